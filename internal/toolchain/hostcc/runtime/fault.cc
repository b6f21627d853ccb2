// Keeps a launch's fault for gpujob to put into words, and stands in for the C library where a kernel calls it.
#include "runtime.h"

namespace gpujob {
namespace {

pthread_mutex_t recording = PTHREAD_MUTEX_INITIALIZER;
Fault recorded, postponed;

// Collects the module's return addresses, in case a fault's own is in a function that is not the user's.
_Unwind_Reason_Code add_caller(_Unwind_Context* frame, void* data) {
  auto& callers = static_cast<Fault*>(data)->callers;
  int interrupted = 0;
  const u64 pc = _Unwind_GetIPInfo(frame, &interrupted);
  if (!running->grid->module->has_code(pc)) return callers[0] ? _URC_END_OF_STACK : _URC_NO_REASON;
  for (u64& caller : callers) {
    if (caller) continue;
    caller = pc + interrupted;
    return _URC_NO_REASON;
  }
  return _URC_END_OF_STACK;
}

// Keeps the fault of the lowest block, so that a run reports the same one each time.
void keep(Grid& grid, u64 block, const Fault& fault) {
  Lock lock(recording);
  if (block >= grid.faulted_block) return;
  poke(grid.faulted_block, block);
  recorded = fault;
  recorded.module = grid.module->base;
  recorded.dynamic_bytes = grid.launch.dynamic_bytes;
}

}  // namespace

Actor actor(u64 pc, u64 block, int thread, Act act) {
  const u64 row = block / gridDim.x, line = thread / blockDim.x;
  return {pc, 0, act, {block % gridDim.x, row % gridDim.y, row / gridDim.y}, {thread % blockDim.x, line % blockDim.y, line / blockDim.y}};
}

// Describes a fault of the running thread. An instruction is named by an address just past its start, as a call is.
Fault fault_here(FaultKind kind, u64 pc) {
  Fault fault{kind};
  fault.self = actor(pc, running->block, thread_rank());
  return fault;
}

void locate(Fault& fault, u64 address) {
  const u64 offset = address - reinterpret_cast<u64>(running->shared);
  const bool near_area = running->shared == shared_area &&
                         offset + fence_bytes < running->area_bytes + 2 * fence_bytes;
  fault.in_shared = near_area || offset < running->grid->module->shared_bytes;
  fault.address = fault.in_shared ? offset : address;
}

Fault with_callers(Fault fault) {
  if (!fault.callers[0]) _Unwind_Backtrace(add_caller, &fault);
  return fault;
}

void record(const Core& core, const Fault& fault) { keep(*core.grid, core.block, fault); }

// For what shows only when all blocks have ended. Any block's own fault comes first.
void record_at_end(Grid& grid, const Fault& fault) { keep(grid, grid.blocks - 1, fault); }

void fail(Fault fault) {
  record(*running, with_callers(fault));
  abandon_block();
}

// For a fault that a race between streams, found later, would explain better.
void put_off(Fault fault) {
  if (postponed.kind != FaultKind::none) return;
  postponed = with_callers(fault);
  postponed.module = running->grid->module->base;
}

EXPORT void gpujob_raise_postponed() {
  if (postponed.kind != FaultKind::none) recorded = postponed;
  postponed.kind = FaultKind::none;
}

EXPORT bool gpujob_cooperative(bool needed) noexcept {
  if (needed && !running->grid->launch.cooperative) fail(fault_here(FaultKind::not_cooperative, CALLER));
  return running->grid->launch.cooperative;
}

EXPORT void gpujob_misused_view(ViewMisuse how, const void* texels, int axes, bool layered) noexcept {
  Fault fault = fault_here(FaultKind::misused_view, CALLER);
  fault.value = u64(how);
  __builtin_snprintf(fault.text, sizeof fault.text, axes ? "%dD%s" : "1Dfetch", axes, layered ? "Layered" : "");
  fault.address = reinterpret_cast<u64>(texels);
  fail(fault);
}

EXPORT bool gpujob_faulted() noexcept { return recorded.kind != FaultKind::none; }

EXPORT void gpujob_take_fault(Fault* fault) {
  *fault = recorded;
  recorded.kind = FaultKind::none;
}

// A module is linked with --wrap for each of these. A library's host code gets the real one.

EXPORT int __wrap_printf(const char* format, ...) {
  // A bad argument faults here, and not while the stream is locked.
  char* text = nullptr;
  va_list args;
  va_start(args, format);
  const int length = vasprintf(&text, format, args);
  va_end(args);
  if (length < 0) return length;
  fwrite(text, 1, length, stdout);
  free(text);
  // The kernel may never end.
  if (running) fflush(stdout);
  return length;
}

extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

EXPORT void __wrap___assert_fail(const char* expression, const char* file, unsigned line, const char* function) {
  if (!running) __assert_fail(expression, file, line, function);
  Fault fault = fault_here(FaultKind::assertion, CALLER);
  fault.self.line = line;
  snprintf(fault.text, sizeof fault.text, "%s", expression);
  snprintf(fault.file, sizeof fault.file, "%s", file);
  __wrap_printf("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line, function, blockIdx.x,
                blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, expression);
  fail(fault);
}

EXPORT void __wrap_abort() {
  if (!running) abort();
  fail(fault_here(FaultKind::trap, CALLER));
}

EXPORT clock_t __wrap_clock() { return running ? gpujob_clock() : clock(); }

}  // namespace gpujob
