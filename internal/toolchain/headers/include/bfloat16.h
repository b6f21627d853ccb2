// bf16 under both vendors' names, where the toolkit has no header for it.
#pragma once

namespace gpujob {
GPUJOB_BOTH unsigned short encode_bfloat16(float x) {
  const unsigned bits = bit_cast<unsigned>(x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
}  // namespace gpujob

#define NARROW __hip_bfloat16
#define NARROW2 __hip_bfloat162
#define NAME(before, after) before##bfloat16##after
#define ENCODE gpujob::encode_bfloat16
#define DECODE(bits) gpujob::bit_cast<float>(unsigned(bits) << 16)
#include <gpujob/narrow_float.h>

template <class = void> GPUJOB_BOTH __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 h) { return {h, h}; }

typedef __gpujob_bfloat16_raw __hip_bfloat16_raw, __nv_bfloat16_raw;
typedef __gpujob_bfloat162_raw __hip_bfloat162_raw, __nv_bfloat162_raw;
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
// HIP's older type of the same format, which some hipRTCs have built in.
#define hip_bfloat16 __hip_bfloat16
