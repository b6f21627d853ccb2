// Shuffles, votes and the like. Lanes wait in a meeting until it is known who takes part; then each gets its result.
#include "runtime.h"

namespace gpujob {
namespace {

u64 combine(WarpOp op, u64 a, u64 b) {
  switch (op) {
    case WarpOp::min: return least<long long>(a, b);
    case WarpOp::max: return most<long long>(a, b);
    case WarpOp::bit_and: return a & b;
    case WarpOp::bit_xor: return a ^ b;
    case WarpOp::add: return a + b;
    default: return a | b;
  }
}

void exchange(Core& core, Fiber* fibers, u64 group) {
  const int first = __builtin_ctzll(group);
  const WarpOp op = fibers[first].op;
  u64 offers[max_lanes];
  FOR_LANES(lane, group) {
    const u64 offer = fibers[lane].result.value;
    offers[lane] = op == WarpOp::ballot ? u64(offer != 0) << lane : offer;
  }
  u64 total = offers[first];
  if (op != WarpOp::shuffle && op != WarpOp::match) {
    FOR_LANES(lane, group & (group - 1)) total = combine(op, total, offers[lane]);
  }
  FOR_LANES(lane, group) {
    Fiber& fiber = fibers[lane];
    fiber.result = {total, group};
    fiber.furthest = 0;
    if (op == WarpOp::shuffle) {
      // What a lane that takes no part gives is undefined on a GPU, so nothing may depend on it.
      const bool present = group >> fiber.source & 1;
      fiber.result.value = present ? offers[fiber.source] : poison;
      if (!present) core.has_read_poison = true;
    } else if (op == WarpOp::match) {
      fiber.result.value = 0;
      FOR_LANES(peer, group) fiber.result.value |= u64(offers[peer] == offers[lane]) << peer;
    }
  }
}

bool same_meeting(const Fiber& a, const Fiber& b) {
  return a.meeting == b.meeting && a.op == b.op && a.mask == b.mask && (a.meeting != Meeting::converged || a.pc == b.pc);
}

// A GPU runs first the lanes that are furthest behind, so that they catch up with the others. A lane that has gone
// round a loop again has passed the loop's end, and so is ahead of those still in its body.
bool is_behind(const Fiber& a, const Fiber& b) { return a.furthest != b.furthest ? a.furthest < b.furthest : a.pc < b.pc; }

u64 group_of(const Fiber* fibers, u64 among, const Fiber& member) {
  u64 group = 0;
  FOR_LANES(lane, among) group |= u64(same_meeting(fibers[lane], member)) << lane;
  return group;
}

// Returns the lanes of a meeting that has no one else to wait for, or 0.
u64 complete_meeting(const Warp& warp, const Fiber* fibers) {
  u64 converged = 0, open = 0;
  for (u64 left = warp.meeting; left;) {
    const Fiber& first = fibers[__builtin_ctzll(left)];
    const u64 group = group_of(fibers, left, first);
    if (group == (first.mask & warp.alive)) return group;
    if (first.meeting == Meeting::converged) converged |= group;
    if (first.meeting == Meeting::whoever_comes) open |= group;
    left &= ~group;
  }
  if (!converged) return warp.paused ? 0 : open;
  const Fiber* last = &fibers[__builtin_ctzll(converged)];
  FOR_LANES(lane, converged) {
    if (is_behind(fibers[lane], *last)) last = &fibers[lane];
  }
  FOR_LANES(lane, warp.paused) {
    if (fibers[lane].furthest <= last->furthest) return 0;
  }
  return group_of(fibers, converged, *last);
}

// CUDA's masked shuffles and votes order none, nor does __activemask. Those without a mask are for warps that run in lockstep.
bool orders_memory(const Fiber& member) {
  return member.op == WarpOp::sync || (member.meeting != Meeting::masked && member.op != WarpOp::census);
}

FAILURE void fail_outside_mask(u64 mask, u64 pc) {
  Fault fault = fault_here(FaultKind::lane_outside_mask, pc);
  fault.value = mask;
  fail(fault);
}

// The first shuffle from a lane that took no part. Its value is often discarded, so it can only explain a failure.
Fault clue;

__attribute__((noinline, cold)) void note_absent_lane(int lane, u64 pc) {
  clue = with_callers(fault_here(FaultKind::absent_lane, pc));
  clue.module = running->grid->module->base;
  clue.value = lane;
}

inline WarpResult meet(Meeting meeting, WarpOp op, u64 value, int source, u64 mask, u64 pc) {
  Core& core = *running;
  Fiber& fiber = current_fiber(core);
  fiber.meeting = meeting;
  fiber.op = op;
  fiber.source = source;
  fiber.mask = mask;
  fiber.pc = pc;
  fiber.result.value = value;
  wait_in_warp(core);
  const bool is_absent = op == WarpOp::shuffle && !(fiber.result.lanes >> source & 1);
  if (is_absent && core.grid->module->sanitized && clue.kind == FaultKind::none) note_absent_lane(source, pc);
  return fiber.result;
}

}  // namespace

// Holds a meeting in a warp none of whose lanes is ready, if one can be held.
bool hold_meeting(Core& core, int index) {
  Warp& warp = core.warps[index];
  Fiber* fibers = core.fibers + index * core.grid->module->warp_size;
  const u64 group = complete_meeting(warp, fibers);
  if (!group) return false;
  exchange(core, fibers, group);
  warp.meeting &= ~group;
  warp.ready = group;
  if (core.grid->module->sanitized) sanitizer::lanes_met(core, index, group, orders_memory(fibers[__builtin_ctzll(group)]));
  return true;
}

EXPORT WarpResult gpujob_warp_masked(WarpOp op, u64 value, int source, u64 mask) noexcept {
  if (!(mask >> (thread_rank() & (running->grid->module->warp_size - 1)) & 1)) fail_outside_mask(mask, CALLER);
  return meet(Meeting::masked, op, value, source, mask, CALLER);
}

EXPORT WarpResult gpujob_warp_converged(WarpOp op, u64 value, int source) noexcept {
  return meet(Meeting::converged, op, value, source, ~0ull, CALLER);
}

EXPORT void gpujob_take_clue(Fault* taken) {
  *taken = clue;
  clue.kind = FaultKind::none;
}

EXPORT void gpujob_warp_sync() noexcept { meet(Meeting::whoever_comes, WarpOp::sync, 0, 0, ~0ull, CALLER); }

}  // namespace gpujob
