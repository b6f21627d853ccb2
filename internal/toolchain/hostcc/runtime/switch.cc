// Moving between threads. One that waits is kept as an image of its stack, with its registers pushed last.
// Every size is a multiple of 16 bytes.
#include "runtime.h"

static_assert(offsetof(gpujob::Core, stack_top) == 0 && offsetof(gpujob::Core, start) == 8);
static_assert(offsetof(gpujob::Fiber, stack) == 0 && offsetof(gpujob::Fiber, size) == 8 && offsetof(gpujob::Fiber, capacity) == 12);

#define FUNCTION(name) ".balign 64; .globl " #name "; .hidden " #name "; .type " #name ", %function; " #name ":"

#if defined(__x86_64__)

// Moves 32 bytes at offset r8: out of the stack to the image at rax, and into it from the image at rsi.
#ifdef __AVX__
#define SWAP_32 "vmovups (%rsp,%r8), %ymm0; vmovups 64(%rsi,%r8), %ymm1; vmovups %ymm0, 64(%rax,%r8); vmovups %ymm1, (%rsp,%r8)"
#define END_SWAPS "vzeroupper"
#else
#define SWAP_32                                                                                                   \
  "movaps (%rsp,%r8), %xmm0; movaps 64(%rsi,%r8), %xmm1; movaps %xmm0, 64(%rax,%r8); movaps %xmm1, (%rsp,%r8);" \
  "movaps 16(%rsp,%r8), %xmm0; movaps 80(%rsi,%r8), %xmm1; movaps %xmm0, 80(%rax,%r8); movaps %xmm1, 16(%rsp,%r8)"
#define END_SWAPS ""
#endif

// A hand-over ends with a jump. A return would be predicted to go where the last thread stopped, and the next is still at the
// barrier before that. A thread that follows one that has ended is resumed by the call that starts threads, so that its own last
// return is predicted.
asm(".pushsection .text\n" FUNCTION(gpujob_switch) R"(
  push %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  push $0
  mov %rdi, %rax
  mov %rsp, %rdi
  test %rsi, %rsi
  cmovnz %rsi, %rsp
  call *%rax
  lea 8(%rax), %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  ret
)" FUNCTION(gpujob_hand_over) R"(
  mov (%rdi), %rcx
  lea 56(%rcx), %r8
  sub %rsp, %r8  # the size of the image
  cmp 12(%rsi), %r8d
  ja gpujob_hand_over_slowly
  mov %r8d, 8(%rsi)
  mov (%rsi), %rax
  mov %r15, 8(%rax)
  mov %r14, 16(%rax)
  mov %r13, 24(%rax)
  mov %r12, 32(%rax)
  mov %rbx, 40(%rax)
  mov %rbp, 48(%rax)
  pop %r9
  mov %r9, 56(%rax)
  cmp 8(%rdx), %r8d
  jne .Lsizes_differ
  mov (%rdx), %rsi
  sub $96, %r8
  jb .Lswap_rest
.Lswap:
)" SWAP_32 R"(
  sub $32, %r8
  jae .Lswap
)" END_SWAPS R"(
.Lswap_rest:
  test $16, %r8b
  jz .Lload_registers
  movaps (%rsp), %xmm0
  movaps 64(%rsi), %xmm1
  movaps %xmm0, 64(%rax)
  movaps %xmm1, (%rsp)
.Lload_registers:
  mov 8(%rsi), %r15
  mov 16(%rsi), %r14
  mov 24(%rsi), %r13
  mov 32(%rsi), %r12
  mov 40(%rsi), %rbx
  mov 48(%rsi), %rbp
  jmp *56(%rsi)
.Lcopy_out:
  movaps -64(%rsp,%r8), %xmm0
  movaps %xmm0, (%rax,%r8)
.Lsizes_differ:
  sub $16, %r8
  cmp $64, %r8
  jae .Lcopy_out
  mov %rcx, %rsp
  cmpl $0, 8(%rdx)
  jne .Lresume
  mov 8(%rdi), %rax
  mov 16(%rdi), %rdx
  jmp .Lcall
)" FUNCTION(gpujob_resume) R"(
  mov %rdi, %rdx
  pop %rax
.Lresume:
  mov 8(%rdx), %r8d
  mov (%rdx), %rsi
  sub $64, %r8
  sub %r8, %rsp
  sub $16, %r8
  jb .Lload_registers
.Lcopy_in:
  movaps 64(%rsi,%r8), %xmm0
  movaps %xmm0, (%rsp,%r8)
  sub $16, %r8
  jae .Lcopy_in
  jmp .Lload_registers
)" FUNCTION(gpujob_run_threads) R"(
  .cfi_startproc
  .cfi_undefined rip
  mov %r15, %rax
  mov %r14, %rdx
.Lcall:
  mov %rdx, %rdi
  call *%rax
  call gpujob_next_call
  jmp .Lcall
  .cfi_endproc
  .popsection
)");
constexpr int frame_words = 8, call_word = 1, return_word = 7;

#elif defined(__aarch64__)

// Stores or loads the registers of the image at x3.
#define REGISTERS(op)                                                                                                       \
  op " x29, x30, [x3]\n" op " x19, x20, [x3, #16]\n" op " x21, x22, [x3, #32]\n" op " x23, x24, [x3, #48]\n"                 \
  op " x25, x26, [x3, #64]\n" op " x27, x28, [x3, #80]\n" op " d8, d9, [x3, #96]\n" op " d10, d11, [x3, #112]\n"             \
  op " d12, d13, [x3, #128]\n" op " d14, d15, [x3, #144]\n"

// A hand-over ends with a return, since branch protection would refuse a jump into the middle of a kernel.
asm(".pushsection .text\n" FUNCTION(gpujob_switch) R"(
  sub sp, sp, #160
  mov x3, sp
)" REGISTERS("stp") R"(
  mov x2, x0
  mov x0, sp
  cbz x1, 1f
  mov sp, x1
1:
  blr x2
  mov x3, x0
)" REGISTERS("ldp") R"(
  add sp, x3, #160
  ret
)" FUNCTION(gpujob_hand_over) R"(
  ldr x4, [x0]
  mov x5, sp
  sub x6, x4, x5
  add x6, x6, #160  // the size of the image
  ldr w7, [x1, #12]
  cmp w6, w7
  b.hi gpujob_hand_over_slowly
  str w6, [x1, #8]
  ldr x3, [x1]
)" REGISTERS("stp") R"(
  add x3, x3, #160
  b 2f
1:
  ldp x6, x7, [x5], #16
  stp x6, x7, [x3], #16
2:
  cmp x5, x4
  b.lo 1b
  mov sp, x4
  ldr w6, [x2, #8]
  cbnz w6, .Lresume
  ldp x0, x1, [x0, #8]
  b .Lcall
)" FUNCTION(gpujob_resume) R"(
  hint #34  // bti c
  mov x2, x0
  mov x4, sp
  ldr w6, [x2, #8]
.Lresume:
  ldr x3, [x2]
  sub x6, x6, #160
  sub x5, x4, x6
  mov sp, x5
  add x2, x3, #160
  b 2f
1:
  ldp x6, x7, [x2], #16
  stp x6, x7, [x5], #16
2:
  cmp x5, x4
  b.lo 1b
)" REGISTERS("ldp") R"(
  ret
)" FUNCTION(gpujob_run_threads) R"(
  .cfi_startproc
  .cfi_undefined x30
  mov x0, x19
  mov x1, x20
.Lcall:
  mov x2, x0
  mov x0, x1
  blr x2
  bl gpujob_next_call
  b .Lcall
  .cfi_endproc
  .popsection
)");
constexpr int frame_words = 20, call_word = 2, return_word = 1;

#else
#error the cpu device needs an x86-64 or AArch64 processor
#endif

// Returns a stack pointer from which gpujob_switch enters gpujob_run_threads, with nothing on the stack.
void* gpujob::fresh_frame(const Core& core) {
  auto* frame = reinterpret_cast<void (**)()>(core.stack_top) - frame_words;
  memcpy(frame + call_word, &core.start, sizeof core.start);
  frame[return_word] = gpujob_run_threads;
  return frame;
}
