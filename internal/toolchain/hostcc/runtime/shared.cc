// Shared memory. A module's __shared__ variables are its thread-local ones, each followed by a margin.
#include "runtime.h"

namespace gpujob {

GPUJOB_PER_CORE char* shared_area;

// Stands in for the C library's, which keeps thread-local variables in the heap, where an overrun would do harm.
EXPORT void* __wrap___tls_get_addr(const u64* module_and_offset) { return shared_area + module_and_offset[1]; }

namespace {

constexpr u64 watched_margin = 64;
// Room for a small negative index, which would otherwise fault or not by the order of the variables.
constexpr u64 lead_bytes = 4096;

const struct Pattern {
  u64 words[128];
  constexpr Pattern() : words() {
    for (u64& word : words) word = poison;
  }
} pattern;

const char* pattern_at(u64 offset) { return reinterpret_cast<const char*>(pattern.words) + offset % 2; }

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
    const u64 size = variable.size + watched_margin;
    for (u64 done = 0; done < size; done += sizeof pattern)
      memcpy(core.shared + variable.offset + done, &pattern, least<u64>(size - done, sizeof pattern));
  }
}

void check_shared_margins(const Core& core) {
  for (const Variable& variable : core.grid->shared) {
    const char* margin = core.shared + variable.offset + variable.size;
    const char* expected = pattern_at(variable.size);
    if (memcmp(margin, expected, watched_margin) == 0) continue;
    int changed = 0;
    while (margin[changed] == expected[changed]) ++changed;
    Fault fault{FaultKind::shared_overrun};
    fault.address = variable.offset + variable.size + changed;
    fault.in_shared = true;
    fault.self = actor(0, core.block, 0);
    return record(core, fault);
  }
}

}  // namespace gpujob
