// cuComplex.h and hip_complex.h.
#pragma once
#pragma GCC system_header

#define GPUJOB_COMPLEX_TYPE(v, Name, T, f)                                                                            \
  typedef T##2 v##Name##Complex;                                                                                      \
  inline namespace gpujob_builtins {                                                                                  \
  GPUJOB_FUNCTION T##2 make_##v##Name##Complex(T real, T imaginary) { return {real, imaginary}; }                     \
  GPUJOB_FUNCTION T v##Creal##f(T##2 a) { return a.x; }                                                               \
  GPUJOB_FUNCTION T v##Cimag##f(T##2 a) { return a.y; }                                                               \
  GPUJOB_FUNCTION T v##Cabs##f(T##2 a) { return ::hypot##f(a.x, a.y); }                                               \
  GPUJOB_FUNCTION T v##Csqabs##f(T##2 a) { return a.x * a.x + a.y * a.y; }                                            \
  GPUJOB_FUNCTION T##2 v##Conj##f(T##2 a) { return {a.x, -a.y}; }                                                     \
  GPUJOB_FUNCTION T##2 v##Cadd##f(T##2 a, T##2 b) { return {a.x + b.x, a.y + b.y}; }                                  \
  GPUJOB_FUNCTION T##2 v##Csub##f(T##2 a, T##2 b) { return {a.x - b.x, a.y - b.y}; }                                  \
  GPUJOB_FUNCTION T##2 v##Cmul##f(T##2 a, T##2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }          \
  GPUJOB_FUNCTION T##2 v##Cfma##f(T##2 a, T##2 b, T##2 c) { return v##Cadd##f(v##Cmul##f(a, b), c); }                 \
  GPUJOB_FUNCTION T##2 v##Cdiv##f(T##2 a, T##2 b) {                                                                   \
    const T scale = ::fabs##f(b.x) + ::fabs##f(b.y);                                                                  \
    const T##2 unit{b.x / scale, -b.y / scale}, product = v##Cmul##f({a.x / scale, a.y / scale}, unit);               \
    return {product.x / v##Csqabs##f(unit), product.y / v##Csqabs##f(unit)};                                          \
  }                                                                                                                   \
  }
#define GPUJOB_COMPLEX(v)                                                                  \
  GPUJOB_COMPLEX_TYPE(v, Float, float, f)                                                  \
  GPUJOB_COMPLEX_TYPE(v, Double, double, )                                                 \
  typedef float2 v##Complex;                                                               \
  inline namespace gpujob_builtins {                                                       \
  GPUJOB_FUNCTION float2 make_##v##Complex(float real, float imaginary) { return {real, imaginary}; } \
  GPUJOB_FUNCTION double2 v##ComplexFloatToDouble(float2 a) { return double2(a); }         \
  GPUJOB_FUNCTION float2 v##ComplexDoubleToFloat(double2 a) { return float2(a); }          \
  }

GPUJOB_COMPLEX(cu)
GPUJOB_COMPLEX(hip)
