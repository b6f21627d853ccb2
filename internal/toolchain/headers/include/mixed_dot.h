// AMD's dot products of narrow elements with a wide sum, for the other devices.
#pragma once
#ifndef __HIP__

namespace gpujob {

// Sum says whether the elements, of Bits each, have signs.
template <int Bits, class Sum, class Packed> GPUJOB_DEVICE Sum mixed_dot(Packed a, Packed b, Sum start, bool saturate) {
  const unsigned x = bit_cast<unsigned>(a), y = bit_cast<unsigned>(b);
  long long total = start;
  for (int above = 0; above < 32; above += Bits) total += (long long)(Sum(x << above) >> (32 - Bits)) * (Sum(y << above) >> (32 - Bits));
  const long long low = same<Sum, int>::value ? -0x80000000LL : 0, high = low + 0xffffffffLL;
  return Sum(!saturate ? total : total < low ? low : total > high ? high : total);
}

}  // namespace gpujob

#define GPUJOB_DOT(Packed, bits, Sum) \
  GPUJOB_FALLBACK Sum amd_mixed_dot(Packed a, Packed b, Sum c, bool saturate) { return gpujob::mixed_dot<bits>(a, b, c, saturate); }
GPUJOB_DOT(short2, 16, int)
GPUJOB_DOT(ushort2, 16, unsigned)
GPUJOB_DOT(char4, 8, int)
GPUJOB_DOT(uchar4, 8, unsigned)
GPUJOB_DOT(int, 4, int)
GPUJOB_DOT(unsigned, 4, unsigned)
#undef GPUJOB_DOT

// A float has no limit to saturate at.
template <class Half2> __device__ inline auto amd_mixed_dot(Half2 a, Half2 b, float c, bool) -> decltype(+__half22float2(a).x) {
  return fmaf(__high2float(a), __high2float(b), fmaf(__low2float(a), __low2float(b), c));
}

#endif
