// fp16, which this device rounds in software.
#pragma once
#pragma GCC system_header

namespace gpujob {

inline unsigned short encode_half(float x) {
  const unsigned bits = bit_cast<unsigned>(x), sign = bits >> 16 & 0x8000, magnitude = bits & 0x7FFFFFFF;
  if (x != x) return 0x7FFF;
  if (fabsf(x) >= 65520) return sign | 0x7C00;
  if (fabsf(x) < 0x1p-14f) return sign | unsigned(rintf(fabsf(x) * 0x1p24f));
  return sign | (magnitude - ((127 - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
}

GPUJOB_INLINE float decode_half(unsigned bits) {
  const unsigned magnitude = (bits & 0x7FFF) << 13;
  const float value = magnitude >= 0x7C00 << 13 ? bit_cast<float>(magnitude | 0x7F800000) : bit_cast<float>(magnitude) * 0x1p112f;
  return bits & 0x8000 ? -value : value;
}

}  // namespace gpujob

#include <gpujob/float16.h>

#define GPUJOB_NARROW_TYPE(Narrow, letter)                                                                                 \
  template <> inline constexpr int gpujob::float16_kind<Narrow> = letter;                                                  \
  inline namespace gpujob_builtins {                                                                                       \
  template <class T, gpujob::If<gpujob::is_same<T, Narrow>, Narrow*> = nullptr> GPUJOB_INLINE T abs(T a) { return __habs(a); }          \
  template <class T, gpujob::If<gpujob::is_same<T, Narrow>, Narrow*> = nullptr> GPUJOB_INLINE T max(T a, T b) { return __hmax(a, b); }  \
  template <class T, gpujob::If<gpujob::is_same<T, Narrow>, Narrow*> = nullptr> GPUJOB_INLINE T min(T a, T b) { return __hmin(a, b); }  \
  }
GPUJOB_NARROW_TYPE(__half, 'h')
