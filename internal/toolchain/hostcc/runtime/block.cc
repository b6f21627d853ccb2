// Runs the threads of one block on one core: warp by warp, in rounds, each thread until it ends or has to wait.
#include "runtime.h"

GPUJOB_PER_CORE gpujob::Coordinates threadIdx, blockIdx, blockDim, gridDim;
GPUJOB_PER_CORE unsigned gpujob_row_end;

namespace gpujob {

GPUJOB_PER_CORE Core* running;

namespace {

// The highest code address that the thread has passed since it last met its warp.
GPUJOB_PER_CORE u64 furthest;

// A warp that keeps meeting may be waiting for another, so its turn ends.
constexpr int meetings_in_a_turn = 256;
// Atomics often change nothing without being part of a wait.
constexpr int polls_in_a_turn = 16;
// Under the sanitizer the clock moves only when it is read, or a sleep would make the order of threads depend on timing.
constexpr long long sanitized_tick = 250;
long long sanitized_time;

int lane_bits(const Core& core) { return __builtin_ctzll(core.grid->module->warp_size); }
int warp_count(const Core& core) { return ((core.grid->threads - 1) >> lane_bits(core)) + 1; }
u64 current_lane(const Core& core) { return 1ull << (core.current & (core.grid->module->warp_size - 1)); }
bool sanitized(const Core& core) { return core.grid->module->sanitized; }

// Most stacks are a few words that were only just stored, which memcpy's wide loads would stall on.
void* copy_stack(void* to, const void* from, unsigned bytes) {
  if (bytes > 512) return memcpy(to, from, bytes);
  for (unsigned n = 0; n < bytes / sizeof(u64); ++n) static_cast<volatile u64*>(to)[n] = static_cast<const u64*>(from)[n];
  return to;
}

void start_scheduling(Core& core) {
  const int bits = lane_bits(core), last_lane = (1 << bits) - 1;
  core.scheduled = true;
  core.current = thread_rank();
  core.place = core.warp = core.current >> bits;
  for (int n = 0; n < max_warps; ++n) core.warp_order[n] = n;
  core.barrier = {};
  memset(core.warps, 0, warp_count(core) * sizeof(Warp));
  Coordinates index = threadIdx;
  for (int rank = core.current; rank < core.grid->threads; ++rank) {
    core.fibers[rank].size = 0;
    core.fibers[rank].index = index;
    core.fibers[rank].furthest = 0;
    core.warps[rank >> bits].ready = core.warps[rank >> bits].alive |= 1ull << (rank & last_lane);
    if (++index.x < blockDim.x) continue;
    index.x = 0;
    if (++index.y < blockDim.y) continue;
    index.y = 0;
    ++index.z;
  }
  core.warps[core.warp].ready &= ~current_lane(core);
}

void* next_thread(Core&);

void* after_thread_ends(void*) {
  Core& core = *running;
  if (sanitized(core)) sanitizer::thread_stops(core);
  if (!core.scheduled) return core.host_sp;
  core.warps[core.warp].alive &= ~current_lane(core);
  core.changed = true;
  return next_thread(core);
}

void run_one_thread() {
  const Launch& launch = running->grid->launch;
  launch.entry(launch.args);
  gpujob_switch(after_thread_ends, running->host_sp);
}

void run_all_threads() {
  Core& core = *running;
  const Launch& launch = core.grid->launch;
  for (unsigned z = 0; z < blockDim.z && !core.scheduled; ++z) {
    for (unsigned y = 0; y < blockDim.y && !core.scheduled; ++y) {
      threadIdx = {0, y, z};
      gpujob_row_end = blockDim.x;
      launch.entry(launch.args);
    }
  }
  gpujob_switch(after_thread_ends, core.host_sp);
}

void* resume(Core& core, Warp& warp) {
  core.current = (core.warp << lane_bits(core)) + __builtin_ctzll(warp.ready);
  warp.ready &= warp.ready - 1;
  poke(core.steps, core.steps + 1);
  const Fiber& fiber = core.fibers[core.current];
  threadIdx = fiber.index;
  gpujob_row_end = fiber.index.x + 1;
  furthest = fiber.furthest;
  if (fiber.size == 0) return fresh_frame(core.stack_top, run_one_thread);
  return copy_stack(core.stack_top - fiber.size, fiber.stack, fiber.size);
}

Actor first_at_barrier(const Core& core) {
  Actor first = actor(core.barrier.pc, core.block, core.barrier.first);
  first.line = unsigned(core.barrier.site);
  return first;
}

FAILURE void fail_at_other_barrier(const Core& core, u64 site, u64 pc) {
  Fault fault = fault_here(FaultKind::different_barriers, pc);
  fault.self.line = unsigned(site);
  fault.other = first_at_barrier(core);
  fail(fault);
}

// Reports a thread that waits for ever, and the barrier at which others wait for it.
FAILURE void fail_deadlock(Core& core, FaultKind kind, int thread) {
  Fault fault = fault_here(kind, 0);
  fault.self = actor(core.fibers[thread].pc, core.block, thread);
  fault.value = core.fibers[thread].mask;
  if (core.barrier.count.arrived > 0) fault.other = first_at_barrier(core);
  fail(fault);
}

// Makes threads ready for another round, and returns false when all have ended.
bool next_round(Core& core) {
  int paused = -1, meeting = -1;
  u64 ready = 0;
  for (int n = warp_count(core) - 1; n >= 0; --n) {
    Warp& warp = core.warps[n];
    if (warp.paused) paused = (n << lane_bits(core)) + __builtin_ctzll(warp.paused);
    if (warp.meeting) meeting = (n << lane_bits(core)) + __builtin_ctzll(warp.meeting);
    ready |= warp.ready |= warp.paused;
    warp.paused = 0;
  }
  poke(core.stuck, !core.changed);
  core.changed = false;
  if (ready) {
    if (core.stuck && core.barrier.count.arrived > 0 && paused >= 0 && peek(core.grid->deadlocked))
      fail_deadlock(core, FaultKind::barrier_deadlock, paused);
    let_other_blocks_run(core);
    return true;
  }
  if (meeting >= 0) fail_deadlock(core, FaultKind::warp_deadlock, meeting);
  if (core.barrier.count.arrived == 0) return false;
  // Threads that have returned count as arrived.
  core.barrier.result = core.barrier.count;
  core.barrier.count = {};
  for (int n = 0; n < warp_count(core); ++n) core.warps[n].ready = core.warps[n].alive;
  if (!sanitized(core)) return true;
  sanitizer::barrier_passed(core);
  shuffle_warps(core, warp_count(core));
  return true;
}

void* next_thread(Core& core) {
  for (;;) {
    Warp& warp = core.warps[core.warp];
    if (warp.ready) return resume(core, warp);
    if (warp.meeting && hold_meeting(core, core.warp) && ++core.streak < meetings_in_a_turn) continue;
    core.streak = 0;
    if (++core.place == warp_count(core)) {
      core.place = 0;
      if (!next_round(core)) return core.host_sp;
    }
    core.warp = core.warp_order[core.place];
  }
}

void* set_aside(Core& core, void* sp) {
  if (sanitized(core)) sanitizer::thread_stops(core);
  Fiber& fiber = core.fibers[core.current];
  const unsigned size = core.stack_top - static_cast<char*>(sp);
  if (size > fiber.capacity) {
    fiber.stack = static_cast<char*>(resize(fiber.stack, size));
    fiber.capacity = size;
  }
  copy_stack(fiber.stack, sp, fiber.size = size);
  fiber.furthest = furthest;
  return next_thread(core);
}

void* after_thread_waits(void* sp) {
  running->changed = true;
  return set_aside(*running, sp);
}

// A thread that polls, and whose registers and stack are as they were the last time, is getting nowhere.
void* after_thread_polls(void* sp) {
  Core& core = *running;
  const Fiber& fiber = core.fibers[core.current];
  core.changed |= fiber.size != core.stack_top - static_cast<char*>(sp) || memcmp(fiber.stack, sp, fiber.size) != 0;
  return set_aside(core, sp);
}

void* enter_block(void* sp) {
  Core& core = *running;
  core.host_sp = sp;
  if (!sanitized(core)) return fresh_frame(core.stack_top, run_all_threads);
  // Any warp may be the first, so the block is scheduled from its start.
  threadIdx = {0, 0, 0};
  start_scheduling(core);
  core.warps[0].ready = core.warps[0].alive;
  shuffle_warps(core, warp_count(core));
  core.warp = core.warp_order[0];
  core.streak = 0;
  return next_thread(core);
}

bool has_polled_enough(Core& core) {
  const int rank = thread_rank();
  if (core.poller != rank) core.poller = rank, core.polls = 0;
  return ++core.polls % polls_in_a_turn == 0;
}

}  // namespace

Fiber& current_fiber(Core& core) {
  if (!core.scheduled) start_scheduling(core);
  return core.fibers[core.current];
}

void run_block(Core& core) {
  const u64 row = core.block / gridDim.x;
  blockIdx = {unsigned(core.block % gridDim.x), unsigned(row % gridDim.y), unsigned(row / gridDim.y)};
  core.scheduled = false;
  core.changed = true;
  core.poller = -1;
  furthest = 0;
  poke(core.steps, core.steps + 1);
  poison_shared(core);
  if (sanitized(core)) sanitizer::begin_block(core);
  running = &core;
  gpujob_switch(enter_block, nullptr);
  running = nullptr;
  if (sanitized(core)) sanitizer::end_block(core);
  check_shared_margins(core);
  poke(core.stuck, false);
  poke(core.blocks_done, core.blocks_done + 1);
}

void abandon_block() {
  gpujob_switch([](void*) { return running->host_sp; }, nullptr);
  __builtin_unreachable();
}

void wait_in_warp(Core& core) {
  core.warps[core.warp].meeting |= current_lane(core);
  gpujob_switch(after_thread_waits, core.host_sp);
}

// Lets the block's other threads run.
void pause_thread(bool polling) {
  Core& core = *running;
  current_fiber(core);
  core.warps[core.warp].paused |= current_lane(core);
  gpujob_switch(polling ? after_thread_polls : after_thread_waits, core.host_sp);
}

void poll_at(u64 pc) {
  if (!running || !has_polled_enough(*running)) return;
  current_fiber(*running).pc = pc;
  pause_thread(true);
}

// A module whose lanes must reconverge calls this in each basic block, and has those in the source's order.
EXPORT void __sanitizer_cov_trace_pc() { furthest = most(furthest, CALLER); }

EXPORT void gpujob_poll() noexcept { poll_at(CALLER); }

EXPORT BarrierResult gpujob_barrier(u64 site, int predicate) noexcept {
  Core& core = *running;
  current_fiber(core);
  Barrier& barrier = core.barrier;
  if (barrier.count.arrived++ == 0) {
    barrier.site = site;
    barrier.pc = CALLER;
    barrier.first = core.current;
  } else if (site != barrier.site) {
    fail_at_other_barrier(core, site, CALLER);
  }
  barrier.count.agreed += predicate != 0;
  furthest = 0;
  gpujob_switch(after_thread_waits, core.host_sp);
  return barrier.result;
}

EXPORT void gpujob_fence(bool whole_device) noexcept {
  if (running && sanitized(*running)) sanitizer::fence(*running, whole_device);
  if (whole_device) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

EXPORT long long gpujob_clock() noexcept {
  // Threads that wait for the clock do so side by side, as on a GPU.
  if (running && has_polled_enough(*running)) pause_thread(false);
  if (running && sanitized(*running)) return sanitized_time += sanitized_tick;
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ll + now.tv_nsec;
}

}  // namespace gpujob
