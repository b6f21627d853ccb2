// The four 8-bit float formats, rounded and widened in software.
#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

namespace gpujob {
namespace fp8 {

// Both vendors number the formats so. The fnuz ones have no infinity, and their negative zero is NaN.
enum format { e4m3, e5m2, e4m3_fnuz, e5m2_fnuz };

GPUJOB_BOTH bool is_fnuz(int f) { return f >= e4m3_fnuz; }
GPUJOB_BOTH int fraction_bits(int f) { return f % 2 ? 2 : 3; }
GPUJOB_BOTH int bias(int f) { return (f % 2 ? 15 : 7) + is_fnuz(f); }
GPUJOB_BOTH unsigned largest(int f) { return is_fnuz(f) ? 0x7f : f == e4m3 ? 0x7e : 0x7b; }
GPUJOB_BOTH double power_of_two(int n) { return bit_cast<double>((1023ULL + n) << 52); }

GPUJOB_BOTH unsigned char encode(double x, int f, bool saturate) {
  const unsigned long long bits = bit_cast<unsigned long long>(x);
  const unsigned sign = unsigned(bits >> 56) & 0x80;
  if (x != x) return is_fnuz(f) ? 0x80 : 0x7f;
  int exponent = int(bits >> 52 & 0x7ff) - 1023;
  if (exponent < 1 - bias(f)) exponent = 1 - bias(f);
  unsigned code = 0xff;
  if (exponent < 32) {
    const double steps = rint(fabs(x) * power_of_two(fraction_bits(f) - exponent));
    code = ((exponent + bias(f) - 1) << fraction_bits(f)) + unsigned(steps);
  }
  // The code after the largest is the format's infinity, or its NaN.
  if (code > largest(f)) code = largest(f) + !saturate;
  return is_fnuz(f) && code == 0 ? 0 : sign | code;
}

GPUJOB_BOTH float decode(unsigned char byte, int f) {
  const unsigned code = byte & 0x7f, one = 1U << fraction_bits(f), exponent = code >> fraction_bits(f);
  if (is_fnuz(f) ? byte == 0x80 : code > largest(f) + (f == e5m2)) return NAN;
  const double steps = exponent ? one + code % one : code;
  const float size = code > largest(f) ? INFINITY : float(steps * power_of_two(int(exponent ? exponent : 1) - bias(f) - fraction_bits(f)));
  return byte & 0x80 ? -size : size;
}

GPUJOB_BOTH float of_half(unsigned bits) { return __half2float(bit_cast<__half>((unsigned short)bits)); }
GPUJOB_BOTH float of_bfloat16(unsigned bits) { return bit_cast<float>(bits << 16); }

template <class T> GPUJOB_BOTH only_if<!number<T>::integer || same<T, bool>::value, T> to_number(float x) { return T(x); }
// An integer saturates, and NaN gives 0.
template <class T> GPUJOB_BOTH only_if<number<T>::integer && !same<T, bool>::value, T> to_number(float x) {
  const bool is_signed = T(-1) < T(1);
  const T high = T(~0ULL >> (64 - 8 * sizeof(T) + is_signed)), low = is_signed ? T(-high - 1) : T(0);
  return x != x ? T(0) : x >= float(high) ? high : x <= float(low) ? low : T(x);
}

}  // namespace fp8
}  // namespace gpujob
