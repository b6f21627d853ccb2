// Shuffles, votes and the like. Lanes wait in a meeting until it is known who takes part; then each gets its result.
#include "schedule.h"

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

void exchange(Core& core, Lane* lanes, u64 group) {
  const int first = __builtin_ctzll(group);
  const WarpOp op = lanes[first].op;
  u64 offers[max_lanes];
  FOR_LANES(lane, group) {
    const u64 offer = lanes[lane].result.value;
    offers[lane] = op == WarpOp::ballot ? u64(offer != 0) << lane : offer;
  }
  u64 total = offers[first];
  if (op != WarpOp::shuffle && op != WarpOp::match) {
    FOR_LANES(lane, group & (group - 1)) total = combine(op, total, offers[lane]);
  }
  FOR_LANES(lane, group) {
    Lane& own = lanes[lane];
    own.result = {total, group};
    if (op == WarpOp::shuffle) {
      // What a lane that takes no part gives is undefined on a GPU, so nothing may depend on it.
      const bool present = group >> own.source & 1;
      own.result.value = present ? offers[own.source] : poison;
      if (!present) core.has_read_poison = true;
    } else if (op == WarpOp::match) {
      own.result.value = 0;
      FOR_LANES(peer, group) own.result.value |= u64(offers[peer] == offers[lane]) << peer;
    }
  }
}

bool same_meeting(const Lane& a, const Lane& b) {
  return a.meeting == b.meeting && a.op == b.op && a.mask == b.mask && (a.meeting != Meeting::converged || a.pc == b.pc);
}

// A GPU runs first the lanes that are furthest behind, so that they catch up with the others. A lane that has gone
// round a loop again has passed the loop's end, and so is ahead of those still in its body.
bool is_behind(const Lane* lanes, const Fiber* fibers, int a, int b) {
  return fibers[a].furthest != fibers[b].furthest ? fibers[a].furthest < fibers[b].furthest : lanes[a].pc < lanes[b].pc;
}

u64 group_of(const Lane* lanes, u64 among, const Lane& member) {
  u64 group = 0;
  FOR_LANES(lane, among) group |= u64(same_meeting(lanes[lane], member)) << lane;
  return group;
}

// Returns the lanes of a meeting that has no one else to wait for, or 0.
u64 complete_meeting(const Warp& warp, const Lane* lanes, const Fiber* fibers) {
  u64 converged = 0, open = 0;
  for (u64 left = warp.meeting; left;) {
    const Lane& first = lanes[__builtin_ctzll(left)];
    const u64 group = group_of(lanes, left, first);
    if (group == (first.mask & warp.alive)) return group;
    if (first.meeting == Meeting::converged) converged |= group;
    if (first.meeting == Meeting::whoever_comes) open |= group;
    left &= ~group;
  }
  if (!converged) return warp.paused ? 0 : open;
  int last = __builtin_ctzll(converged);
  FOR_LANES(lane, converged) {
    if (is_behind(lanes, fibers, lane, last)) last = lane;
  }
  FOR_LANES(lane, warp.paused) {
    if (fibers[lane].furthest <= fibers[last].furthest) return 0;
  }
  return group_of(lanes, converged, lanes[last]);
}

// CUDA's masked shuffles and votes order none, nor does __activemask. Those without a mask are for warps that run in lockstep.
bool orders_memory(const Lane& member) {
  return member.op == WarpOp::sync || (member.meeting != Meeting::masked && member.op != WarpOp::census);
}

FAILURE void fail_outside_mask(u64 mask, u64 pc) {
  Fault fault = fault_here(FaultKind::lane_outside_mask, pc);
  fault.value = mask;
  fail(fault);
}

// The first shuffle from a lane that took no part. Its value is often discarded, so it can only explain a failure.
Fault clue;

SELDOM WarpResult look_for_clue(const Lane& lane) {
  if (lane.op == WarpOp::shuffle && !(lane.result.lanes >> lane.source & 1) && clue.kind == FaultKind::none) {
    clue = with_callers(fault_here(FaultKind::absent_lane, lane.pc));
    clue.module = running->grid->module->base;
    clue.value = lane.source;
  }
  return lane.result;
}

INLINE void join(Core& core, WarpOp op, u64 value, int source, u64 mask, Meeting meeting, u64 pc) {
  if (!(mask >> core.current->lane & 1)) fail_outside_mask(mask, pc);
  Lane& lane = core.lanes[core.current->rank];
  lane.meeting = meeting;
  lane.op = op;
  lane.source = source;
  lane.mask = mask;
  lane.pc = pc;
  lane.result.value = value;
  core.warp->meeting |= current_bit(core);
  give_way(core);
}

// Apart from meet, which then need keep nothing across a call.
SELDOM void join_as_first_to_wait(WarpOp op, u64 value, int source, u64 mask, Meeting meeting, u64 pc) {
  start_scheduling(*running);
  join(*running, op, value, source, mask, meeting, pc);
}

INLINE void meet(Meeting meeting, WarpOp op, u64 value, int source, u64 mask, u64 pc) {
  if (running->scheduled) join(*running, op, value, source, mask, meeting, pc);
  else join_as_first_to_wait(op, value, source, mask, meeting, pc);
}

}  // namespace

// Holds a meeting in a warp none of whose lanes is ready, if one can be held.
bool hold_meeting(Core& core, int index) {
  Warp& warp = core.warps[index];
  Lane* lanes = core.lanes + (index << core.lane_bits);
  Fiber* fibers = core.fibers + (index << core.lane_bits);
  const u64 group = complete_meeting(warp, lanes, fibers);
  if (!group) return false;
  exchange(core, lanes, group);
  FOR_LANES(lane, group) fibers[lane].furthest = 0;
  warp.meeting &= ~group;
  warp.ready = group;
  if (core.sanitized) sanitizer::lanes_met(core, index, group, orders_memory(lanes[__builtin_ctzll(group)]));
  return true;
}

EXPORT void gpujob_warp_masked(WarpOp op, u64 value, int source, u64 mask) noexcept { meet(Meeting::masked, op, value, source, mask, CALLER); }

EXPORT void gpujob_warp_converged(WarpOp op, u64 value, int source) noexcept { meet(Meeting::converged, op, value, source, ~0ull, CALLER); }

EXPORT WarpResult gpujob_warp_result() noexcept {
  const Lane& lane = running->lanes[running->current->rank];
  if (running->sanitized) return look_for_clue(lane);
  return lane.result;
}

EXPORT void gpujob_take_clue(Fault* taken) {
  *taken = clue;
  clue.kind = FaultKind::none;
}

EXPORT void gpujob_warp_sync() noexcept { meet(Meeting::whoever_comes, WarpOp::sync, 0, 0, ~0ull, CALLER); }

}  // namespace gpujob
