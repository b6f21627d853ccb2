// Turns a kernel's signals into faults, and passes all others on to Go's handlers.
#include "runtime.h"

namespace gpujob {
namespace {

constexpr int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
constexpr u64 signal_stack_bytes = 128 << 10;

struct sigaction earlier[NSIG];

int interrupt_signal() { return SIGRTMIN + 5; }
int pause_signal() { return SIGRTMIN + 6; }

struct Registers {
  u64 pc;
  const u64* return_address;  // just after a call
};

Registers registers(const void* context) {
  const mcontext_t& saved = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return {u64(saved.gregs[REG_RIP]), reinterpret_cast<const u64*>(saved.gregs[REG_RSP])};
#else
  return {saved.pc, &saved.regs[30]};
#endif
}

FaultKind classify(int signal, const siginfo_t& info) {
  if (signal == SIGFPE) return FaultKind::division_overflow;
  if (signal == SIGILL || signal == SIGTRAP) return FaultKind::trap;
  // The processor gives no address for a misaligned vector, nor for a pointer outside the address space.
  if (info.si_code == SI_KERNEL || (signal == SIGBUS && info.si_code == BUS_ADRALN)) return FaultKind::misaligned_address;
  const u64 below_stack = reinterpret_cast<u64>(running->stack_top) - stack_bytes - reinterpret_cast<u64>(info.si_addr);
  return below_stack <= fence_bytes ? FaultKind::stack_overflow : FaultKind::illegal_address;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const bool sent = info->si_code <= 0;
  if (!running || sent) {
    if (earlier[signal].sa_flags & SA_SIGINFO) return earlier[signal].sa_sigaction(signal, info, context);
    sigaction(signal, &earlier[signal], nullptr);
    raise(signal);
    return;
  }
  const Registers at = registers(context);
  Fault fault = fault_here(classify(signal, *info), at.pc + 1);
  locate(fault, reinterpret_cast<u64>(info->si_addr));
  // After a call through a bad pointer there is no code to unwind from.
  if (signal == SIGSEGV && at.pc == reinterpret_cast<u64>(info->si_addr)) fault.callers[0] = *at.return_address;
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  fail(fault);
}

bool can_pause(const void* context) {
  return running && running->grid->module->has_code(registers(context).pc) && threadIdx.x < gpujob_row_end;
}

// This may land on a Go thread, so it runs on the signal stack. The signal that it raises arrives as it returns, on the
// kernel's own stack, where the saved registers become part of the paused thread.
void on_interrupt(int, siginfo_t*, void* context) {
  if (can_pause(context)) raise(pause_signal());
}

void on_pause(int, siginfo_t*, void* context) {
  if (can_pause(context)) pause_thread(false);
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), bool on_signal_stack) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART | (on_signal_stack ? SA_ONSTACK : SA_NODEFER);
  if (on_signal_stack) sigfillset(&action.sa_mask);
  sigaction(signal, &action, &earlier[signal]);
}

}  // namespace

void catch_signals() {
  for (int signal : fault_signals) handle(signal, on_fault, true);
  handle(interrupt_signal(), on_interrupt, true);
  handle(pause_signal(), on_pause, false);
}

// Gives a thread what Go's own threads have: a stack for signals, and the signals that a kernel needs.
void prepare_helper_thread() {
  const stack_t stack{resize(nullptr, signal_stack_bytes), 0, signal_stack_bytes};
  sigaltstack(&stack, nullptr);
  sigset_t ours;
  sigemptyset(&ours);
  for (int signal : fault_signals) sigaddset(&ours, signal);
  sigaddset(&ours, interrupt_signal());
  sigaddset(&ours, pause_signal());
  pthread_sigmask(SIG_UNBLOCK, &ours, nullptr);
}

void preempt(pthread_t thread) { pthread_kill(thread, interrupt_signal()); }

}  // namespace gpujob
