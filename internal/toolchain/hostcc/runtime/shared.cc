// Shared memory. A module's __shared__ variables are its thread-local ones, each followed by a margin.
#include "runtime.h"

namespace gpujob {

GPUJOB_PER_CORE char* shared_area;

// Stands in for the C library's, which keeps thread-local variables in the heap, where an overrun would do harm.
EXPORT void* __wrap___tls_get_addr(const u64* module_and_offset) { return shared_area + module_and_offset[1]; }

namespace {

// The least that hostcc leaves after a variable.
constexpr u64 margin_bytes = 4096;
// What is watched in each block, after a variable and before it. The rest of a margin is watched over the whole launch.
constexpr u64 watched_margin = 256, watched_lead = 64;
// Room for a small negative index, which would otherwise fault or not by the order of the variables.
constexpr u64 lead_bytes = 4096;

const Repeated<1024> pattern(poison);

// What lies before a library's first variable is the C library's.
u64 lead_of(const Core& core, const Variable& variable) {
  return core.shared == shared_area || variable.offset >= watched_lead ? watched_lead : 0;
}

struct Stretch {
  char *start, *end;
};

// What the launch leaves of dynamic shared memory counts as margin.
Stretch far_margin(const Core& core, const Variable& variable) {
  char* start = core.shared + variable.offset;
  const u64 room = variable.storage == Storage::dynamic_shared ? max_shared : variable.size;
  return {start + variable.size + watched_margin, start + room + margin_bytes - watched_lead};
}

Fault overrun(const Core& core, FaultKind kind, const char* damage) {
  Fault fault{kind};
  fault.address = damage - core.shared;
  fault.in_shared = true;
  fault.self = actor(0, core.block, 0);
  return fault;
}

}  // namespace

// Gives the core a place for the shared memory of its grid's module.
bool attach_shared(Core& core) {
  const Module& module = *core.grid->module;
  const u64 needed = lead_bytes + module.shared_bytes;
  if (core.area_bytes < needed) {
    if (core.area) unmap_fenced(core.area, core.area_bytes);
    core.area = map_fenced(2 * needed);
    core.area_bytes = core.area ? 2 * needed : 0;
    if (!core.area) return false;
  }
  shared_area = core.area + lead_bytes;
  // The module says where it really is: a library's stays where the C library puts it.
  core.shared = reinterpret_cast<char* (*)()>(module.base + module.locate_dynamic)();
  for (const Variable& variable : module.variables) {
    if (variable.storage == Storage::dynamic_shared) core.shared -= variable.offset;
  }
  return true;
}

// What the last block left must not help the next. A poisoned guard also keeps a constructor from running, as on a GPU.
void poison_shared(const Core& core) {
  for (const Variable& variable : core.grid->shared) {
    char *start = core.shared + variable.offset, *end = start + variable.size;
    for (char* at = start; at < end; at += sizeof pattern) memcpy(at, &pattern, least<u64>(end - at, sizeof pattern));
    fill_margin(start - lead_of(core, variable), start);
    fill_margin(end, end + watched_margin);
  }
}

void check_shared_margins(const Core& core) {
  for (const Variable& variable : core.grid->shared) {
    const char *start = core.shared + variable.offset, *end = start + variable.size;
    const char* damage = damage_in_margin(end, end + watched_margin);
    if (!damage) damage = damage_in_margin(start - lead_of(core, variable), start);
    if (damage) return record(core, overrun(core, FaultKind::overrun_in_block, damage));
  }
}

void fill_far_margins(const Core& core) {
  for (const Variable& variable : core.grid->shared) {
    const Stretch margin = far_margin(core, variable);
    fill_margin(margin.start, margin.end);
  }
}

void check_far_margins(const Core& core) {
  for (const Variable& variable : core.grid->shared) {
    const Stretch margin = far_margin(core, variable);
    if (const char* damage = damage_in_margin(margin.start, margin.end))
      return record_at_end(*core.grid, overrun(core, FaultKind::overrun_in_launch, damage));
  }
}

}  // namespace gpujob
