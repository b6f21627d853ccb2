// The overloads of <cmath> that NVRTC lacks: integers, and arguments of two types, are computed as doubles.
#pragma once

#define GPUJOB_UNARY(name) \
  template <class T, class = gpujob::only_if<gpujob::number<T>::integer>> \
  __device__ inline auto name(T x) -> decltype(name(0.0)) { return name(double(x)); }
#define GPUJOB_BINARY(name)                                                                              \
  template <class A, class B, class = gpujob::only_if<gpujob::number<A>::any && gpujob::number<B>::any>> \
  __device__ inline double name(A a, B b) { return name(double(a), double(b)); }
GPUJOB_UNARY(acos) GPUJOB_UNARY(acosh) GPUJOB_UNARY(asin) GPUJOB_UNARY(asinh) GPUJOB_UNARY(atan) GPUJOB_UNARY(atanh)
GPUJOB_UNARY(cbrt) GPUJOB_UNARY(ceil) GPUJOB_UNARY(cos) GPUJOB_UNARY(cosh) GPUJOB_UNARY(erf) GPUJOB_UNARY(erfc)
GPUJOB_UNARY(exp) GPUJOB_UNARY(exp2) GPUJOB_UNARY(expm1) GPUJOB_UNARY(fabs) GPUJOB_UNARY(floor) GPUJOB_UNARY(lgamma)
GPUJOB_UNARY(log) GPUJOB_UNARY(log10) GPUJOB_UNARY(log1p) GPUJOB_UNARY(log2) GPUJOB_UNARY(lrint) GPUJOB_UNARY(lround)
GPUJOB_UNARY(nearbyint) GPUJOB_UNARY(rint) GPUJOB_UNARY(round) GPUJOB_UNARY(rsqrt) GPUJOB_UNARY(sin)
GPUJOB_UNARY(sinh) GPUJOB_UNARY(sqrt) GPUJOB_UNARY(tan) GPUJOB_UNARY(tanh) GPUJOB_UNARY(tgamma) GPUJOB_UNARY(trunc)
GPUJOB_UNARY(isfinite) GPUJOB_UNARY(isinf) GPUJOB_UNARY(isnan) GPUJOB_UNARY(signbit)
GPUJOB_BINARY(atan2) GPUJOB_BINARY(copysign) GPUJOB_BINARY(fdim) GPUJOB_BINARY(fmax) GPUJOB_BINARY(fmin)
GPUJOB_BINARY(fmod) GPUJOB_BINARY(hypot) GPUJOB_BINARY(nextafter) GPUJOB_BINARY(pow) GPUJOB_BINARY(remainder)
#undef GPUJOB_UNARY
#undef GPUJOB_BINARY

template <class A, class B, class C, class = gpujob::only_if<gpujob::number<A>::any && gpujob::number<B>::any && gpujob::number<C>::any>>
__device__ inline double fma(A a, B b, C c) { return fma(double(a), double(b), double(c)); }

template <class T> __device__ inline bool isnormal(T x) { return isfinite(x) && fabs(x) >= (sizeof x == 4 ? FLT_MIN : DBL_MIN); }

#define GPUJOB_COMPARISON(name, holds) \
  GPUJOB_FALLBACK bool name(gpujob::loose<double> a, gpujob::loose<double> b) { const double x = a, y = b; return holds; }
GPUJOB_COMPARISON(isgreater, x > y)
GPUJOB_COMPARISON(isgreaterequal, x >= y)
GPUJOB_COMPARISON(isless, x < y)
GPUJOB_COMPARISON(islessequal, x <= y)
GPUJOB_COMPARISON(islessgreater, x < y || x > y)
GPUJOB_COMPARISON(isunordered, x != x || y != y)
#undef GPUJOB_COMPARISON
