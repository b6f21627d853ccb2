// The maths that GPUs add to the C library's. The fast forms, such as __expf, are as exact as the ordinary ones.
#pragma once

namespace gpujob {

enum class Rounding { rn, rz, ru, rd };

// Hides a result from the compiler, so that it is not fused into the next operation.
template <class T>
GPUJOB_INLINE T unfused(T x) {
#ifdef __x86_64__
  asm("" : "+x"(x));
#else
  asm("" : "+w"(x));
#endif
  return x;
}

// Given the nearest T to a result, and the sign of what it lacks, returns the result rounded another way.
template <Rounding mode, class T, class Error>
GPUJOB_INLINE T redirected(T nearest, Error error) {
  const bool up = error > 0 && (mode == Rounding::ru || (mode == Rounding::rz && nearest < 0));
  const bool down = error < 0 && (mode == Rounding::rd || (mode == Rounding::rz && nearest > 0));
  if (!up && !down) return nearest;
  if constexpr (is_same<T, float>) return nextafterf(nearest, up ? INFINITY : -INFINITY);
  else return nextafter(nearest, double(up ? INFINITY : -INFINITY));
}

// What sum, the rounded a + b, lacks.
template <class T>
GPUJOB_INLINE T sum_error(T a, T b, T sum) {
  if (__builtin_isinf(sum)) return __builtin_isfinite(a) && __builtin_isfinite(b) ? -sum : 0;
  const T part = sum - a;
  return (a - (sum - part)) + (b - part);
}

GPUJOB_INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

template <Rounding mode, class T>
GPUJOB_INLINE T add(T a, T b) {
  a = unfused(a), b = unfused(b);
  return redirected<mode>(a + b, sum_error(a, b, a + b));
}
template <Rounding mode, class T>
GPUJOB_INLINE T multiply(T a, T b) {
  const T product = unfused(a * b);
  return redirected<mode>(product, fused(a, b, -product));
}
template <Rounding mode, class T>
GPUJOB_INLINE T divide(T a, T b) { return redirected<mode>(a / b, fused(-(a / b), b, a) * (b < 0 ? -1 : 1)); }
template <Rounding mode, class T>
GPUJOB_INLINE T root(T a) {
  const T nearest = __builtin_sqrt(a);
  return redirected<mode>(nearest, fused(-nearest, nearest, a));
}
template <Rounding mode, class T, class From>
GPUJOB_INLINE T convert(From x) { return redirected<mode>(T(x), (long double)x - T(x)); }

template <Rounding mode>
GPUJOB_INLINE double whole(double x) {
  return mode == Rounding::rn ? __builtin_rint(x) : mode == Rounding::rz ? __builtin_trunc(x) : mode == Rounding::ru ? __builtin_ceil(x) : __builtin_floor(x);
}

// Saturates, and gives 0 for NaN, as a GPU does.
template <Rounding mode, class T>
GPUJOB_INLINE T to_integer(double x) {
  constexpr T high = T(-1) < 0 ? BitsOf<T>(-1) / 2 : T(-1), low = T(-1) < 0 ? -high - 1 : 0;
  x = whole<mode>(x);
  return x != x ? 0 : x >= double(high) ? high : x <= double(low) ? low : T(x);
}

// sin(pi x), reduced exactly first, so that whole numbers give zero.
inline double sin_pi(double x) {
  const double r = remainder(x, 2.0);
  return sin(M_PI * (r > 0.5 ? 1 - r : r < -0.5 ? -1 - r : r));
}
inline double cos_pi(double x) { return sin_pi(0.5 - fabs(remainder(x, 2.0))); }

// Solves erfc(x) = y, or where that would lose digits erf(x) = 1 - y, by Newton's method.
inline double inverse_erf(double y, double one_less_y) {
  if (y > 1) return -inverse_erf(1 + one_less_y, -one_less_y);
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  double x = y > 0.5 ? 0 : sqrt(-log(y));
  for (int n = 0; n < 12; ++n) {
    const double slope = M_2_SQRTPI * exp(-x * x);
    x += y > 0.5 ? (one_less_y - erf(x)) / slope : log(erfc(x) / y) * erfc(x) / slope;
  }
  return x;
}

// The modified Bessel function of order 0 or 1, from its series, whose terms all have one sign.
inline double bessel_i(int order, double x) {
  long double term = order ? x / 2.0L : 1, sum = term;
  for (int n = 1; fabsl(term) > fabsl(sum) * 1e-20L; ++n) sum += term *= (long double)x * x / (4.0L * n * (n + order));
  return x != x ? x : double(sum);
}

}  // namespace gpujob

#define GPUJOB_EACH_ROUNDING(define) define(rn) define(rz) define(ru) define(rd)

// The C library declares these names but does not define them.
#define __expf expf
#define __exp2f exp2f
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf gpujob__tanhf  // which HIP lacks, so a port may define it
#define __sincosf sincosf

#ifdef GPUJOB_C_LIBRARY_ALONE
#undef isnan
#undef isinf
#undef isfinite
#undef isnormal
#undef signbit
#endif

inline namespace gpujob_builtins {

#define GPUJOB_FOR_FLOAT template <class T, gpujob::If<gpujob::is_same<T, float>> = 0> GPUJOB_INLINE

#ifdef GPUJOB_C_LIBRARY_ALONE
// The overloads that <cmath> would give.
#define GPUJOB_1(name) GPUJOB_FOR_FLOAT auto name(T x) { return name##f(x); }
#define GPUJOB_2(name) GPUJOB_FOR_FLOAT T name(T x, T y) { return name##f(x, y); }
#define GPUJOB_AND(name, Other) GPUJOB_FOR_FLOAT T name(T x, Other y) { return name##f(x, y); }
#define GPUJOB_TEST(name) template <class T, gpujob::If<gpujob::is_number<T>> = 0, class... Unused> GPUJOB_INLINE bool name(T x, Unused...) { return __builtin_##name(decltype(x + 0.0f)(x)); }
GPUJOB_1(acos) GPUJOB_1(acosh) GPUJOB_1(asin) GPUJOB_1(asinh) GPUJOB_1(atan) GPUJOB_1(atanh) GPUJOB_1(cbrt) GPUJOB_1(ceil)
GPUJOB_1(cos) GPUJOB_1(cosh) GPUJOB_1(erf) GPUJOB_1(erfc) GPUJOB_1(exp) GPUJOB_1(exp2) GPUJOB_1(expm1) GPUJOB_1(fabs)
GPUJOB_1(floor) GPUJOB_1(ilogb) GPUJOB_1(lgamma) GPUJOB_1(llrint) GPUJOB_1(llround) GPUJOB_1(log) GPUJOB_1(log10)
GPUJOB_1(log1p) GPUJOB_1(log2) GPUJOB_1(logb) GPUJOB_1(lrint) GPUJOB_1(lround) GPUJOB_1(nearbyint) GPUJOB_1(rint)
GPUJOB_1(round) GPUJOB_1(sin) GPUJOB_1(sinh) GPUJOB_1(sqrt) GPUJOB_1(tan) GPUJOB_1(tanh) GPUJOB_1(tgamma) GPUJOB_1(trunc)
GPUJOB_2(atan2) GPUJOB_2(copysign) GPUJOB_2(fdim) GPUJOB_2(fmax) GPUJOB_2(fmin) GPUJOB_2(fmod) GPUJOB_2(hypot)
GPUJOB_2(nextafter) GPUJOB_2(pow) GPUJOB_2(remainder)
GPUJOB_AND(frexp, int*) GPUJOB_AND(ldexp, int) GPUJOB_AND(scalbn, int) GPUJOB_AND(modf, float*)
GPUJOB_TEST(isnan) GPUJOB_TEST(isinf) GPUJOB_TEST(isfinite) GPUJOB_TEST(isnormal)
template <class T> GPUJOB_INLINE bool signbit(T x) { return __builtin_signbit(double(x)); }
GPUJOB_FOR_FLOAT T fma(T a, T b, T c) { return fmaf(a, b, c); }
template <class T, class... Unused, gpujob::If<gpujob::is_real<T> || (gpujob::is_same<T, long> || gpujob::is_same<T, long long>)> = 0>
GPUJOB_INLINE T abs(T x, Unused...) { return x <= 0 ? 0 - x : x; }
#endif

GPUJOB_FOR_FLOAT T exp10(T x) { return exp10f(x); }
GPUJOB_FOR_FLOAT void sincos(T x, T* sine, T* cosine) { sincosf(x, sine, cosine); }

// Each is worked out in double.
#define GPUJOB_EXTRA(name, ...)                                                            \
  template <class = void> GPUJOB_INLINE double name(double x) { return __VA_ARGS__; }      \
  GPUJOB_FUNCTION float name##f(float x) { return name(double(x)); }                       \
  GPUJOB_FOR_FLOAT T name(T x) { return name(double(x)); }
GPUJOB_EXTRA(rsqrt, 1 / __builtin_sqrt(x))
GPUJOB_EXTRA(rcbrt, 1 / __builtin_cbrt(x))
GPUJOB_EXTRA(sinpi, gpujob::sin_pi(x))
GPUJOB_EXTRA(cospi, gpujob::cos_pi(x))
GPUJOB_EXTRA(erfinv, x < 0 ? -gpujob::inverse_erf(1 + x, -x) : gpujob::inverse_erf(1 - x, x))
GPUJOB_EXTRA(erfcinv, gpujob::inverse_erf(x, 1 - x))
GPUJOB_EXTRA(erfcx, x < 100 ? double(expl((long double)x * x) * erfcl(x)) : (1 - (0.5 - 0.75 / (x * x)) / (x * x)) * M_2_SQRTPI / 2 / x)
GPUJOB_EXTRA(cyl_bessel_i0, gpujob::bessel_i(0, x))
GPUJOB_EXTRA(cyl_bessel_i1, gpujob::bessel_i(1, x))
GPUJOB_EXTRA(normcdf, __builtin_erfc(-x * M_SQRT1_2) / 2)
GPUJOB_EXTRA(normcdfinv, -M_SQRT2 * erfcinv(2 * x))

#define GPUJOB_NORMS(T, f)                                                                                              \
  GPUJOB_FUNCTION void sincospi##f(T x, T* sine, T* cosine) { *sine = gpujob::sin_pi(x), *cosine = gpujob::cos_pi(x); } \
  GPUJOB_FUNCTION T rhypot##f(T a, T b) { return 1 / __builtin_hypot(a, b); }                                           \
  GPUJOB_FUNCTION T norm4d##f(T a, T b, T c, T d) { return __builtin_hypot(__builtin_hypot(a, b), __builtin_hypot(c, d)); } \
  GPUJOB_FUNCTION T norm3d##f(T a, T b, T c) { return norm4d##f(a, b, c, 0); }                                          \
  GPUJOB_FUNCTION T rnorm4d##f(T a, T b, T c, T d) { return 1 / norm4d(a, b, c, d); }                                   \
  GPUJOB_FUNCTION T rnorm3d##f(T a, T b, T c) { return 1 / norm3d(a, b, c); }                                           \
  GPUJOB_FUNCTION T norm##f(int count, const T* values) {                                                               \
    double length = 0;                                                                                                  \
    for (int n = 0; n < count; ++n) length = __builtin_hypot(length, values[n]);                                        \
    return length;                                                                                                      \
  }                                                                                                                     \
  GPUJOB_FUNCTION T rnorm##f(int count, const T* values) { return 1 / norm##f(count, values); }
GPUJOB_NORMS(double, )
GPUJOB_NORMS(float, f)

GPUJOB_FUNCTION double powi(double x, int n) { return __builtin_pow(x, n); }
GPUJOB_FUNCTION float powif(float x, int n) { return powi(x, n); }
GPUJOB_FUNCTION double fdivide(double a, double b) { return a / b; }
GPUJOB_FUNCTION float fdividef(float a, float b) { return a / b; }
GPUJOB_FUNCTION float __fdividef(float a, float b) { return a / b; }
GPUJOB_FUNCTION float __tanhf(gpujob::loose<float> x) { return tanhf(x); }
GPUJOB_FUNCTION float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
GPUJOB_FUNCTION float __frsqrt_rn(float x) { return rsqrtf(x); }
GPUJOB_FUNCTION float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
GPUJOB_FUNCTION double __fma_rn(double a, double b, double c) { return gpujob::fused(a, b, c); }

#define GPUJOB_ARITHMETIC(T, letter, mode)                                                                              \
  template <class F = T> GPUJOB_INLINE T __##letter##add_##mode(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::add<gpujob::Rounding::mode, F>(a, b); }      \
  template <class F = T> GPUJOB_INLINE T __##letter##sub_##mode(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::add<gpujob::Rounding::mode, F>(a, -b); }     \
  template <class F = T> GPUJOB_INLINE T __##letter##mul_##mode(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::multiply<gpujob::Rounding::mode, F>(a, b); } \
  template <class F = T> GPUJOB_INLINE T __##letter##div_##mode(gpujob::loose<T> a, gpujob::loose<T> b) { return gpujob::divide<gpujob::Rounding::mode, F>(a, b); }   \
  template <class F = T> GPUJOB_INLINE T __##letter##rcp_##mode(gpujob::loose<T> a) { return gpujob::divide<gpujob::Rounding::mode, F>(1, a); }        \
  template <class F = T> GPUJOB_INLINE T __##letter##sqrt_##mode(gpujob::loose<T> a) { return gpujob::root<gpujob::Rounding::mode, F>(a); }
#define GPUJOB_CONVERSIONS(Real, Integer, name, mode)                                                                   \
  template <class T = Integer> GPUJOB_INLINE T __##Real##2##name##_##mode(Real x) { return gpujob::to_integer<gpujob::Rounding::mode, T>(x); } \
  template <class T = Real> GPUJOB_INLINE T __##name##2##Real##_##mode(Integer x) { return gpujob::convert<gpujob::Rounding::mode, T>(x); }
#define GPUJOB_ROUNDED_TYPE(Real, letter, mode)  \
  GPUJOB_ARITHMETIC(Real, letter, mode)          \
  GPUJOB_CONVERSIONS(Real, int, int, mode)       \
  GPUJOB_CONVERSIONS(Real, unsigned, uint, mode) \
  GPUJOB_CONVERSIONS(Real, long long, ll, mode)  \
  GPUJOB_CONVERSIONS(Real, unsigned long long, ull, mode)
#define GPUJOB_ROUNDED(mode)           \
  GPUJOB_ROUNDED_TYPE(float, f, mode)  \
  GPUJOB_ROUNDED_TYPE(double, d, mode) \
  template <class T = float> GPUJOB_INLINE T __double2float_##mode(double x) { return gpujob::convert<gpujob::Rounding::mode, T>(x); }
GPUJOB_EACH_ROUNDING(GPUJOB_ROUNDED)

#define GPUJOB_REINTERPRET(name, From, To) template <class T = To> GPUJOB_INLINE T name(From x) { return gpujob::bit_cast<T>(x); }
GPUJOB_REINTERPRET(__float_as_int, float, int)
GPUJOB_REINTERPRET(__float_as_uint, float, unsigned)
GPUJOB_REINTERPRET(__int_as_float, int, float)
GPUJOB_REINTERPRET(__uint_as_float, unsigned, float)
GPUJOB_REINTERPRET(__double_as_longlong, double, long long)
GPUJOB_REINTERPRET(__longlong_as_double, long long, double)
GPUJOB_FUNCTION int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
GPUJOB_FUNCTION int __double2loint(double x) { return __double_as_longlong(x); }
GPUJOB_FUNCTION double __hiloint2double(int high, int low) { return __longlong_as_double(gpujob::u64(high) << 32 | unsigned(low)); }

}  // namespace gpujob_builtins
