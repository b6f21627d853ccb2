// The way from one thread of a block to the next. It is taken for each thread at each barrier, so the usual case is inline.
#pragma once

#include "runtime.h"

namespace gpujob {

void start_scheduling(Core&);
// Each returns what gpujob_switch is to resume.
void* next_thread(Core&);
void* after_thread_waits(void* sp);
void* after_thread_polls(void* sp);

// barrier.cc
Actor first_at_barrier(const Core&);

INLINE u64 current_bit(const Core& core) { return 1ull << core.current->lane; }

INLINE void turn_to_warp(Core& core, int place) {
  core.place = place;
  core.warp = &core.warps[core.warp_order[place]];
  core.streak = 0;
}

INLINE Fiber& make_current(Core& core, Fiber& fiber) {
  threadIdx = fiber.index;
  gpujob_row_end = fiber.index.x + 1;
  poke(core.current, &fiber);
  return fiber;
}

// Takes the first run of ready lanes from the running warp. The sanitizer must see each thread stop, so it gets runs of one.
INLINE Fiber& begin_run(Core& core) {
  const u64 ready = core.warp->ready, first = ready & -ready;
  const u64 run = core.sanitized ? first : ready & ~(ready + first);
  Fiber* fibers = core.fibers + ((core.warp - core.warps) << core.lane_bits);
  core.warp->ready = ready & ~run;
  core.last_of_run = fibers + (63 - __builtin_clzll(run));
  poke(core.runs, core.runs + 1);
  return fibers[__builtin_ctzll(run)];
}

// Most threads are followed by one of their own warp or of the next, with nothing for next_thread to do between them.
INLINE Fiber* next_nearby(Core& core) {
  if (__builtin_expect(core.current != core.last_of_run, true)) return &core.current[1];
  if (core.sanitized) return nullptr;
  if (!core.warp->ready) {
    if (core.warp->meeting || core.place + 1 == core.warp_count || !core.warp[1].ready) return nullptr;
    turn_to_warp(core, core.place + 1);
  }
  return &begin_run(core);
}

// Its callers end with it, so that no frame of theirs is copied and the next thread resumes straight in its kernel.
INLINE void give_way(Core& core) {
  Fiber &fiber = *core.current, *next = next_nearby(core);
  core.changed = true;
  if (next) gpujob_hand_over(core, fiber, make_current(core, *next));
  else gpujob_switch(after_thread_waits, core.host_sp);
}

}  // namespace gpujob
