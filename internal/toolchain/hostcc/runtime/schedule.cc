// The turns of a block's threads: warp by warp, in rounds, each thread until it ends or has to wait.
#include "schedule.h"

namespace gpujob {
namespace {

// A warp that keeps meeting may be waiting for another, so its turn ends.
constexpr int meetings_in_a_turn = 256;

// Most stacks are a few words that were only just stored, which memcpy's wide loads would stall on.
void* copy_stack(void* to, const void* from, unsigned bytes) {
  if (bytes > 512) return memcpy(to, from, bytes);
  for (unsigned n = 0; n < bytes / sizeof(u64); ++n) static_cast<volatile u64*>(to)[n] = static_cast<const u64*>(from)[n];
  return to;
}

void save(const Core& core, Fiber& fiber, const void* sp) {
  const unsigned size = core.stack_top - static_cast<const char*>(sp);
  if (size > fiber.capacity) {
    fiber.stack = static_cast<char*>(resize(fiber.stack, size));
    fiber.capacity = size;
  }
  copy_stack(fiber.stack, sp, fiber.size = size);
}

void* restore(const Core& core, const Fiber& fiber) {
  return fiber.size ? copy_stack(core.stack_top - fiber.size, fiber.stack, fiber.size) : fresh_frame(core);
}

void index_fibers(Core& core, int lanes) {
  int rank = 0;
  for (unsigned z = 0; z < blockDim.z; ++z) {
    for (unsigned y = 0; y < blockDim.y; ++y) {
      for (unsigned x = 0; x < blockDim.x; ++x, ++rank) {
        Fiber& fiber = core.fibers[rank];
        fiber.index = {x, y, z};
        fiber.rank = rank;
        fiber.lane = rank & (lanes - 1);
      }
    }
  }
  core.indexed = {blockDim, lanes};
}

// Reports a thread that waits for ever, and the barrier at which others wait for it.
FAILURE void fail_deadlock(Core& core, FaultKind kind, int thread) {
  Fault fault = fault_here(kind, 0);
  fault.self = actor(core.lanes[thread].pc, core.block, thread);
  fault.value = core.lanes[thread].mask;
  if (core.barrier.in_use()) fault.other = first_at_barrier(core);
  fail(fault);
}

// Makes threads ready for another round, and returns false when all have ended.
bool next_round(Core& core) {
  int paused = -1, meeting = -1;
  u64 ready = 0;
  for (int n = core.warp_count - 1; n >= 0; --n) {
    Warp& warp = core.warps[n];
    if (warp.paused) paused = (n << core.lane_bits) + __builtin_ctzll(warp.paused);
    if (warp.meeting) meeting = (n << core.lane_bits) + __builtin_ctzll(warp.meeting);
    ready |= warp.ready |= warp.paused;
    warp.paused = 0;
  }
  poke(core.stuck, !core.changed);
  core.changed = false;
  if (ready) {
    if (core.stuck && core.barrier.in_use() && paused >= 0 && peek(core.grid->deadlocked))
      fail_deadlock(core, FaultKind::barrier_deadlock, paused);
    let_other_blocks_run(core);
    return true;
  }
  if (meeting >= 0) fail_deadlock(core, FaultKind::warp_deadlock, meeting);
  if (!core.barrier.in_use()) return false;
  // Threads that have returned count as arrived.
  core.barrier.result = core.barrier.count;
  core.barrier.count = {};
  core.barrier.site = Barrier::unused;
  for (int n = 0; n < core.warp_count; ++n) core.warps[n].ready = core.warps[n].alive;
  if (!core.sanitized) return true;
  sanitizer::barrier_passed(core);
  shuffle_warps(core, core.warp_count);
  return true;
}

}  // namespace

// The threads before the running one have ended, and those after it have not begun.
SELDOM void start_scheduling(Core& core) {
  const int threads = core.grid->threads, lanes = core.grid->module->warp_size, first = thread_rank();
  core.scheduled = true;
  core.lane_bits = __builtin_ctz(lanes);
  core.warp_count = (threads + lanes - 1) >> core.lane_bits;
  const Shape shape{blockDim, lanes};
  if (memcmp(&core.indexed, &shape, sizeof shape) != 0) index_fibers(core, lanes);
  const u64 furthest = core.current->furthest;
  for (int rank = first; rank < threads; ++rank) core.fibers[rank].size = core.fibers[rank].furthest = 0;
  core.fibers[first].furthest = furthest;
  poke(core.current, core.last_of_run = &core.fibers[first]);
  for (int n = 0; n < core.warp_count; ++n) {
    const auto before = [=](int rank) { return rank <= n * lanes ? 0 : ~0ull >> (64 - least(rank - n * lanes, lanes)); };
    const u64 alive = before(threads) & ~before(first);
    core.warps[n] = {alive, alive};
    core.warp_order[n] = n;
  }
  turn_to_warp(core, first >> core.lane_bits);
  core.warp->ready &= ~current_bit(core);
}

void* next_thread(Core& core) {
  if (core.current != core.last_of_run) return restore(core, make_current(core, core.current[1]));
  while (!core.warp->ready) {
    if (core.warp->meeting && hold_meeting(core, core.warp - core.warps) && ++core.streak < meetings_in_a_turn) continue;
    const bool ends_round = core.place + 1 == core.warp_count;
    if (ends_round && !next_round(core)) return core.host_sp;
    turn_to_warp(core, ends_round ? 0 : core.place + 1);
  }
  return restore(core, make_current(core, begin_run(core)));
}

void* after_thread_waits(void* sp) {
  Core& core = *running;
  if (core.sanitized) sanitizer::thread_stops(core);
  save(core, *core.current, sp);
  return next_thread(core);
}

// A thread that polls, and whose registers and stack are as they were the last time, is getting nowhere.
void* after_thread_polls(void* sp) {
  Core& core = *running;
  const Fiber& fiber = *core.current;
  core.changed |= fiber.size != core.stack_top - static_cast<char*>(sp) || memcmp(fiber.stack, sp, fiber.size) != 0;
  return after_thread_waits(sp);
}

CALLED_FROM_ASSEMBLY void gpujob_hand_over_slowly(Core& core, Fiber& from) {
  core.leaving = &from;
  const auto swap = [](void* sp) {
    save(*running, *running->leaving, sp);
    return restore(*running, *running->current);
  };
  gpujob_switch(swap, core.host_sp);
}

}  // namespace gpujob
