// fp16, where the toolkit has no header for it.
#pragma once

namespace gpujob {
__device__ inline unsigned short encode_half(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
__device__ inline float decode_half(unsigned short bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
}  // namespace gpujob

#define NARROW __half
#define NARROW2 __half2
#define NAME(before, after) before##half##after
#define ENCODE gpujob::encode_half
#define DECODE gpujob::decode_half
#include <gpujob/narrow_float.h>

__device__ inline __half2 __half2half2(__half h) { return {h, h}; }

typedef __gpujob_half_raw __half_raw;
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
