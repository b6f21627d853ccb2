// What CUDA's fp16 header has beyond HIP's.
#pragma once
#ifndef __HIPCC_RTC__
#include <hip/hip_fp16.h>
#endif

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
GPUJOB_NARROW(__half, __half2)

GPUJOB_FALLBACK __half __double2half(double x) { return __float2half(gpujob::to_odd(x)); }
GPUJOB_FALLBACK __half htanh(__half h) { return __float2half(tanhf(__half2float(h))); }
GPUJOB_FALLBACK __half2 h2tanh(__half2 h) { return __halves2half2(htanh(__low2half(h)), htanh(__high2half(h))); }

#define GPUJOB_BINARY(name, pair, value)                                                             \
  GPUJOB_FALLBACK __half name(__half a, __half b) {                                                  \
    const float x = __half2float(a), y = __half2float(b);                                            \
    return __float2half(value);                                                                      \
  }                                                                                                  \
  GPUJOB_FALLBACK __half2 pair(__half2 a, __half2 b) {                                               \
    return __halves2half2(name(__low2half(a), __low2half(b)), name(__high2half(a), __high2half(b))); \
  }
GPUJOB_BINARY(__hmax, __hmax2, fmaxf(x, y))
GPUJOB_BINARY(__hmin, __hmin2, fminf(x, y))
GPUJOB_BINARY(__hmax_nan, __hmax2_nan, x != x || y != y ? x + y : fmaxf(x, y))
GPUJOB_BINARY(__hmin_nan, __hmin2_nan, x != x || y != y ? x + y : fminf(x, y))
GPUJOB_BINARY(__hadd_rn, __hadd2_rn, x + y)
GPUJOB_BINARY(__hsub_rn, __hsub2_rn, x - y)
GPUJOB_BINARY(__hmul_rn, __hmul2_rn, x * y)
#undef GPUJOB_BINARY

GPUJOB_FALLBACK __half __hfma_relu(__half a, __half b, __half c) { return __hmax_nan(__hfma(a, b, c), __float2half(0)); }
GPUJOB_FALLBACK __half2 __hfma2_relu(__half2 a, __half2 b, __half2 c) { return __hmax2_nan(__hfma2(a, b, c), __float2half2_rn(0)); }
