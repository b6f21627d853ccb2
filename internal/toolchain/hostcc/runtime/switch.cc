// Moving between stacks. Calls and returns stay paired, so the processor predicts the return into a resumed thread.
#include "runtime.h"

#if defined(__x86_64__)

asm(R"(
  .pushsection .text
  .globl gpujob_switch
  .hidden gpujob_switch
  .type gpujob_switch, @function
gpujob_switch:
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  mov %rdi, %rax
  mov %rsp, %rdi
  test %rsi, %rsi
  cmovnz %rsi, %rsp
  and $-16, %rsp
  call *%rax
  mov %rax, %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  ret
  .popsection
)");
constexpr int frame_words = 8, return_word = 6;

#elif defined(__aarch64__)

asm(R"(
  .pushsection .text
  .balign 4
  .globl gpujob_switch
  .hidden gpujob_switch
  .type gpujob_switch, %function
gpujob_switch:
  stp x29, x30, [sp, #-160]!
  stp x19, x20, [sp, #16]
  stp x21, x22, [sp, #32]
  stp x23, x24, [sp, #48]
  stp x25, x26, [sp, #64]
  stp x27, x28, [sp, #80]
  stp d8, d9, [sp, #96]
  stp d10, d11, [sp, #112]
  stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x2, x0
  mov x0, sp
  cbz x1, 1f
  mov sp, x1
1:
  blr x2
  mov sp, x0
  ldp x19, x20, [sp, #16]
  ldp x21, x22, [sp, #32]
  ldp x23, x24, [sp, #48]
  ldp x25, x26, [sp, #64]
  ldp x27, x28, [sp, #80]
  ldp d8, d9, [sp, #96]
  ldp d10, d11, [sp, #112]
  ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldp x29, x30, [sp], #160
  ret
  .popsection
)");
constexpr int frame_words = 20, return_word = 1;

#else
#error the cpu device needs an x86-64 or AArch64 processor
#endif

// Returns a stack pointer from which gpujob_switch enters start, which must not return.
void* gpujob::fresh_frame(char* stack_top, void (*start)()) {
  auto* frame = reinterpret_cast<void (**)()>(stack_top) - frame_words;
  frame[return_word] = start;
  frame[frame_words - 1] = nullptr;  // on x86-64, where an unwinder looks for start's caller
  return frame;
}
