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

#include <gpujob/float16.h>
