// The functions of 16-bit floats that only one vendor has. They take a toolkit's types as well as gpujob's.
#pragma once

namespace gpujob {

template <class Pair> struct halves { typename narrow<Pair>::half_of_pair low, high; };
template <class Pair, class Result = Pair> using for_pair = only_if<sizeof(typename narrow<Pair>::half_of_pair) == 2, Result>;

GPUJOB_DEVICE int truncated(float x, int low, int high) { return x != x ? 0 : x < low ? low : x > high ? high : int(x); }

}  // namespace gpujob

// The pack is always empty. It makes a function give way to the source's own template.
#define GPUJOB_NARROW_FUNCTION template <class T, class... None> __device__ inline

#define GPUJOB_MASK(name, holds)                                                              \
  GPUJOB_NARROW_FUNCTION gpujob::for_pair<T, unsigned> __h##name##2_mask(T a, T b, None...) { \
    const auto half_mask = [](float x, float y) { return holds ? 0xffffu : 0; };              \
    return half_mask(__low2float(a), __low2float(b)) | half_mask(__high2float(a), __high2float(b)) << 16; \
  }
#define GPUJOB_MASKS(name, op) GPUJOB_MASK(name, (x op y && x == x && y == y)) GPUJOB_MASK(name##u, (x op y || x != x || y != y))
GPUJOB_MASKS(eq, ==)
GPUJOB_MASKS(ne, !=)
GPUJOB_MASKS(lt, <)
GPUJOB_MASKS(le, <=)
GPUJOB_MASKS(gt, >)
GPUJOB_MASKS(ge, >=)
#undef GPUJOB_MASKS
#undef GPUJOB_MASK

// Each pair is a complex number.
GPUJOB_NARROW_FUNCTION gpujob::for_pair<T> __hcmadd(T first, T second, T addend, None...) {
  using Halves = gpujob::halves<T>;
  const Halves a = gpujob::bit_cast<Halves>(first), b = gpujob::bit_cast<Halves>(second), c = gpujob::bit_cast<Halves>(addend);
  return gpujob::bit_cast<T>(Halves{__hfma(__hneg(a.high), b.high, __hfma(a.low, b.low, c.low)), __hfma(a.high, b.low, __hfma(a.low, b.high, c.high))});
}

GPUJOB_NARROW_FUNCTION auto __hisinf2(T h, None...) -> decltype(void(__half22float2(h)), T()) {
  return __floats2half2_rn(isinf(__low2float(h)) != 0, isinf(__high2float(h)) != 0);
}

GPUJOB_NARROW_FUNCTION gpujob::only_if<gpujob::narrow<T>::value && sizeof(T) == 2, T> htanh_approx(T h, None...) { return T(tanhf(float(h))); }
GPUJOB_NARROW_FUNCTION gpujob::for_pair<T> h2tanh_approx(T pair, None...) {
  const gpujob::halves<T> h = gpujob::bit_cast<gpujob::halves<T>>(pair);
  return gpujob::bit_cast<T>(gpujob::halves<T>{htanh_approx(h.low), htanh_approx(h.high)});
}

#define GPUJOB_TO_BYTE(format, name, Byte, low)                                                                          \
  GPUJOB_NARROW_FUNCTION auto __##format##2##name##_rz(T h, None...) -> gpujob::only_if<sizeof(__##format##2float(h)) == 4, Byte> { \
    return gpujob::truncated(__##format##2float(h), low, low + 255);                                                     \
  }
GPUJOB_TO_BYTE(half, char, signed char, -128)
GPUJOB_TO_BYTE(half, uchar, unsigned char, 0)
GPUJOB_TO_BYTE(bfloat16, char, signed char, -128)
GPUJOB_TO_BYTE(bfloat16, uchar, unsigned char, 0)
#undef GPUJOB_TO_BYTE
#undef GPUJOB_NARROW_FUNCTION
