// Arriving at a block's barrier. Threads pass it when the scheduler finds that none is left to run.
#include "schedule.h"

namespace gpujob {
namespace {

FAILURE void fail_at_other_barrier(const Core& core, u64 site, u64 pc) {
  Fault fault = fault_here(FaultKind::different_barriers, pc);
  fault.self.line = unsigned(site);
  fault.other = first_at_barrier(core);
  fail(fault);
}

SELDOM void open_barrier(Core& core, u64 site, u64 pc) {
  if (core.barrier.in_use()) fail_at_other_barrier(core, site, pc);
  if (!core.scheduled) start_scheduling(core);
  core.barrier.site = site;
  core.barrier.pc = pc;
  core.barrier.first = core.current->rank;
  core.current->furthest = 0;
  give_way(core);
}

INLINE void wait_at_barrier(Core& core, u64 site, u64 pc) {
  if (site != core.barrier.site) return open_barrier(core, site, pc);
  core.current->furthest = 0;
  give_way(core);
}

}  // namespace

Actor first_at_barrier(const Core& core) {
  Actor first = actor(core.barrier.pc, core.block, core.barrier.first);
  first.line = unsigned(core.barrier.site);
  return first;
}

EXPORT void gpujob_barrier(u64 site) noexcept { wait_at_barrier(*running, site, CALLER); }

EXPORT BarrierResult gpujob_counting_barrier(u64 site, bool predicate) noexcept {
  Core& core = *running;
  ++core.barrier.count.arrived;
  core.barrier.count.agreed += predicate;
  wait_at_barrier(core, site, CALLER);
  return core.barrier.result;
}

}  // namespace gpujob
