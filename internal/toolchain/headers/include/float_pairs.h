// CUDA's arithmetic on both fields of a float2, which only its newest GPUs have.
#pragma once
#include <gpujob/directed_fma.h>

// zero is the one that leaves the sign of a product as it is.
#define GPUJOB_PAIRS(mode, zero)                                                                                                  \
  GPUJOB_FALLBACK float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                                                           \
    return make_float2(__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y));                                               \
  }                                                                                                                               \
  GPUJOB_FALLBACK float2 __fadd2_##mode(float2 a, float2 b) { return __ffma2_##mode(a, make_float2(1, 1), b); }                   \
  GPUJOB_FALLBACK float2 __fmul2_##mode(float2 a, float2 b) { return __ffma2_##mode(a, b, make_float2(zero, zero)); }
GPUJOB_PAIRS(ru, -0.0f)
GPUJOB_PAIRS(rz, -0.0f)
GPUJOB_PAIRS(rd, 0.0f)
#undef GPUJOB_PAIRS

GPUJOB_FALLBACK float2 __ffma2_rn(float2 a, float2 b, float2 c) { return make_float2(fmaf(a.x, b.x, c.x), fmaf(a.y, b.y, c.y)); }
GPUJOB_FALLBACK float2 __fadd2_rn(float2 a, float2 b) { return make_float2(__fadd_rn(a.x, b.x), __fadd_rn(a.y, b.y)); }
GPUJOB_FALLBACK float2 __fmul2_rn(float2 a, float2 b) { return make_float2(__fmul_rn(a.x, b.x), __fmul_rn(a.y, b.y)); }
