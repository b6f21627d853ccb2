// Runs the threads of one block on one core: in a plain loop, until one of them has to wait.
#include "schedule.h"

GPUJOB_PER_CORE gpujob::Coordinates threadIdx, blockIdx, blockDim, gridDim;
GPUJOB_PER_CORE unsigned gpujob_row_end;

namespace gpujob {

GPUJOB_PER_CORE Core* running;

namespace {

// Atomics often change nothing without being part of a wait.
constexpr int polls_in_a_turn = 16;
// Under the sanitizer the clock moves only when it is read, or a sleep would make the order of threads depend on timing.
constexpr long long sanitized_tick = 250;
long long sanitized_time;

void* after_thread_ends(void*) {
  if (running->sanitized) sanitizer::thread_stops(*running);
  return next_thread(*running);
}

void* enter_block(void* sp) {
  Core& core = *running;
  core.host_sp = sp;
  threadIdx = {0, 0, 0};
  gpujob_row_end = blockDim.x;
  if (!core.sanitized) return fresh_frame(core);
  // Any warp may be the first, so the block is scheduled from its start.
  start_scheduling(core);
  core.warps[0].ready = core.warps[0].alive;
  shuffle_warps(core, core.warp_count);
  turn_to_warp(core, 0);
  return next_thread(core);
}

bool begin_next_row() {
  threadIdx.x = 0;
  if (++threadIdx.y < blockDim.y) return true;
  threadIdx.y = 0;
  return ++threadIdx.z < blockDim.z;
}

bool has_polled_enough(Core& core) {
  const int rank = thread_rank();
  if (core.poller != rank) core.poller = rank, core.polls = 0;
  return ++core.polls % polls_in_a_turn == 0;
}

}  // namespace

CALLED_FROM_ASSEMBLY Call gpujob_next_call() {
  Core& core = *running;
  if (!core.scheduled) {
    if (!begin_next_row()) abandon_block();  // nothing is left of it
    return core.start;
  }
  core.warp->alive &= ~current_bit(core);
  core.changed = true;
  Fiber* next = next_nearby(core);
  if (!next) {
    gpujob_switch(after_thread_ends, core.host_sp);
    __builtin_unreachable();
  }
  return make_current(core, *next).size ? Call{gpujob_resume, next} : core.start;
}

void run_block(Core& core) {
  const u64 row = core.block / gridDim.x;
  blockIdx = {unsigned(core.block % gridDim.x), unsigned(row % gridDim.y), unsigned(row / gridDim.y)};
  core.start = {core.grid->launch.entry, core.grid->launch.args};
  core.sanitized = core.grid->module->sanitized;
  core.scheduled = false;
  core.barrier = {Barrier::unused};
  core.changed = true;
  core.poller = -1;
  core.fibers[0].furthest = 0;
  poke(core.current, core.fibers);
  poke(core.runs, core.runs + 1);
  poison_shared(core);
  if (core.sanitized) sanitizer::begin_block(core);
  running = &core;
  gpujob_switch(enter_block, nullptr);
  running = nullptr;
  if (core.sanitized) sanitizer::end_block(core);
  check_shared_margins(core);
  poke(core.stuck, false);
  poke(core.blocks_done, core.blocks_done + 1);
}

void abandon_block() {
  gpujob_switch([](void*) { return running->host_sp; }, nullptr);
  __builtin_unreachable();
}

// Lets the block's other threads run.
void pause_thread(bool polling) {
  Core& core = *running;
  if (!core.scheduled) start_scheduling(core);
  core.warp->paused |= current_bit(core);
  if (polling) gpujob_switch(after_thread_polls, core.host_sp);
  else give_way(core);
}

void poll_at(u64 pc) {
  if (!running || !has_polled_enough(*running)) return;
  if (!running->scheduled) start_scheduling(*running);
  running->lanes[running->current->rank].pc = pc;
  pause_thread(true);
}

// A module whose lanes must reconverge calls this in each basic block, and has those in the source's order.
EXPORT void __sanitizer_cov_trace_pc() {
  if (running) running->current->furthest = most(running->current->furthest, CALLER);
}

EXPORT void gpujob_poll() noexcept { poll_at(CALLER); }

EXPORT void gpujob_fence(bool whole_device) noexcept {
  if (running && running->sanitized) sanitizer::fence(*running, whole_device);
  if (whole_device) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

EXPORT long long gpujob_clock() noexcept {
  // Threads that wait for the clock do so side by side, as on a GPU.
  if (running && has_polled_enough(*running)) pause_thread(false);
  if (running && running->sanitized) return sanitized_time += sanitized_tick;
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ll + now.tv_nsec;
}

}  // namespace gpujob
