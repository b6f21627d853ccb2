// Loaded modules, and launches of their kernels.
#include "runtime.h"

namespace gpujob {

Facts facts;
SameSource same_source;

namespace {

// A library may launch from several threads.
pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;
List<Module> modules;
using AnswerRequest = int (*)(Request, u64, u64, u64*);
AnswerRequest answer_request;

const Module* module_with(Entry entry) {
  for (const Module& module : modules) {
    if (module.has_code(reinterpret_cast<u64>(entry))) return &module;
  }
  return nullptr;
}

// Lists the shared memory that a grid's kernel uses, and returns how much the launch asks for.
u64 gather_shared(Grid& grid) {
  const Module& module = *grid.module;
  u64 bytes = grid.launch.dynamic_bytes;
  grid.shared.count = 0;
  for (const Use& use : module.uses) {
    if (module.base + use.entry != reinterpret_cast<u64>(grid.launch.entry)) continue;
    Variable variable = module.variables[use.variable];
    if (variable.storage == Storage::dynamic_shared) variable.size = grid.launch.dynamic_bytes;
    if (variable.storage == Storage::shared) bytes += variable.size;
    grid.shared.add(variable);
  }
  return bytes;
}

}  // namespace

u64 module_at(u64 address) {
  for (const Module& module : modules) {
    if (address - module.base < module.end) return module.base;
  }
  return 0;
}

EXPORT int gpujob_ask(Request request, u64 handle, u64 argument, u64* answer) noexcept { return answer_request(request, handle, argument, answer); }

EXPORT void gpujob_start(const Facts* known, MapBuffer map, SameSource same, u64 remote, AnswerRequest answer) {
  answer_request = answer;
  same_source = same;
  remote_space = remote;
  map_buffer = map;
  facts = *known;
  catch_signals();
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 2);  // or each waiting block's thread takes 64 MiB of address space
#endif
}

EXPORT Facts gpujob_facts() noexcept { return facts; }

EXPORT void gpujob_add_module(const ModuleLayout* layout, const Variable* variables, u64 variable_count, const Use* uses,
                              u64 use_count) {
  Module module{*layout};
  for (u64 n = 0; n < variable_count; ++n) module.variables.add(variables[n]);
  for (u64 n = 0; n < use_count; ++n) module.uses.add(uses[n]);
  if (!module.sanitized) guard_globals(module);
  Lock lock(launching);
  modules.add(module);
}

EXPORT void gpujob_remove_module(u64 base) {
  Lock lock(launching);
  for (Module& module : modules) {
    if (module.base != base) continue;
    module.variables.release();
    module.uses.release();
    return modules.remove(&module);
  }
}

EXPORT Outcome gpujob_launch(const Launch* launch) noexcept {
  if (running) return Outcome::refused;
  Lock lock(launching);
  if (gpujob_faulted()) return Outcome::faulted;
  static List<Variable> shared;
  Grid grid{*launch, module_with(launch->entry), shared};
  if (!grid.module) return Outcome::refused;
  const u64 shared_bytes = gather_shared(grid);
  shared = grid.shared;
  if (shared_bytes > max_shared) return Outcome::too_much_shared;

  // No launch lasts long enough to count past this.
  constexpr u64 most_blocks = 1ull << 62;
  const u64 plane = launch->grid[0] * launch->grid[1];
  grid.faulted_block = grid.blocks = plane > most_blocks / launch->grid[2] ? most_blocks : plane * launch->grid[2];
  grid.threads = launch->block[0] * launch->block[1] * launch->block[2];
  if (grid.module->sanitized) sanitizer::begin_grid();
  run_grid(grid);
  if (grid.module->sanitized) sanitizer::end_grid(grid);
  else check_global_margins(grid);
  return gpujob_faulted() ? Outcome::faulted : Outcome::done;
}

}  // namespace gpujob
