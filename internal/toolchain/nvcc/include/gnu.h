// The GNU keywords and builtins that NVRTC lacks.
#pragma once

namespace gpujob {
template <class T> struct referred { using type = T; };
template <class T> struct referred<T&> { using type = T; };
}  // namespace gpujob

#define __typeof__(...) typename gpujob::referred<decltype(__VA_ARGS__)>::type
#define __typeof __typeof__
#define __asm__ asm
#define __const__ const
#define __signed__ signed
#define __volatile__ volatile
#define __extension__
#define register

#define __builtin_clz __clz
#define __builtin_clzll __clzll
#define __builtin_ffs __ffs
#define __builtin_ffsll __ffsll
#define __builtin_popcount __popc
#define __builtin_popcountll __popcll
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define __builtin_bswap32(x) __byte_perm(x, 0, 0x0123)
#define __builtin_memcpy memcpy
#define __builtin_memset memset
#define __builtin_trap __trap
#define __builtin_inff() INFINITY
#define __builtin_inf() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() HUGE_VAL

#define __INT_MAX__ INT_MAX
#define __FLT_MAX__ FLT_MAX
#define __FLT_MIN__ FLT_MIN
#define __FLT_EPSILON__ FLT_EPSILON
#define __DBL_MAX__ DBL_MAX
#define __DBL_MIN__ DBL_MIN
#define __DBL_EPSILON__ DBL_EPSILON
