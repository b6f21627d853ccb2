// CUDA's fused multiply-add with a rounding direction. It takes the nearest result and moves it by the sign of its exact error.
#pragma once

namespace gpujob {

// Returns a number with the sign of a * b + c - near, all of which are finite.
GPUJOB_DEVICE double fma_error(double a, double b, double c, double near) {
  if (a == 0 || b == 0) return 0;
  // Scaled so, nothing overflows or underflows. A term that is far below the other counts only by its sign.
  int exponent_a, exponent_b, exponent_c;
  a = frexp(a, &exponent_a), b = frexp(b, &exponent_b), c = frexp(c, &exponent_c);
  const int of_product = exponent_a + exponent_b, top = c != 0 && exponent_c > of_product ? exponent_c : of_product, far = -300;
  a = ldexp(a, of_product - top < far ? far : of_product - top), c = ldexp(c, exponent_c - top < far ? far : exponent_c - top);
  const double product = fma(a, b, 0.0);  // which the compiler cannot fuse with a later sum
  // The sum is kept exactly, in parts that do not overlap, the smallest first.
  double parts[4] = {fma(a, b, -product), product, c, -ldexp(near, -top)};
  for (int next = 2; next < 4; ++next)
    for (int n = 0; n < next; ++n) {
      const double sum = parts[next] + parts[n], taken = sum - parts[next];
      parts[n] = (parts[next] - (sum - taken)) + (parts[n] - taken), parts[next] = sum;
    }
  return parts[3] != 0 ? parts[3] : parts[2] != 0 ? parts[2] : parts[1] != 0 ? parts[1] : parts[0];
}

// Direction is 1 for up, -1 for down and 0 for towards zero.
template <int Direction, class T> GPUJOB_DEVICE T directed_fma(T a, T b, T c) {
  const T near = fma(a, b, c);
  if (!isfinite(a) || !isfinite(b) || !isfinite(c)) return near;
  const double error = isfinite(near) ? fma_error(a, b, c, near) : -double(near);
  if (Direction < 0 && near == 0 && error == 0) return c == 0 && !signbit(c) && !signbit(a) == !signbit(b) ? T(0) : T(-0.0);
  const int way = Direction ? Direction : near > 0 ? -1 : near < 0 ? 1 : 0;
  return way * error > 0 ? nextafter(near, T(way * HUGE_VAL)) : near;
}

}  // namespace gpujob

#define GPUJOB_FMA(name, T, direction) \
  GPUJOB_FALLBACK T name(gpujob::loose<T> a, gpujob::loose<T> b, gpujob::loose<T> c) { return gpujob::directed_fma<direction, T>(a, b, c); }
#define GPUJOB_FMAS(mode, direction) \
  GPUJOB_FMA(__fma_##mode, double, direction) GPUJOB_FMA(__fmaf_##mode, float, direction) GPUJOB_FMA(__fmaf_ieee_##mode, float, direction)
GPUJOB_FMAS(ru, 1)
GPUJOB_FMAS(rd, -1)
GPUJOB_FMAS(rz, 0)
#undef GPUJOB_FMAS
#undef GPUJOB_FMA

GPUJOB_FALLBACK float __fmaf_ieee_rn(gpujob::loose<float> a, gpujob::loose<float> b, gpujob::loose<float> c) { return fmaf(a, b, c); }
