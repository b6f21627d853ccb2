// The functions of a 16-bit float and its pair, under narrow_float.h's macros. All are templates, so beside a toolkit's
// own type they give only what the toolkit lacks.

// Functions that are told apart only by a 16-bit argument are templates, which take no float by mistake.
#define GPUJOB_FOR(type, result) \
  template <class T, gpujob::only_if<gpujob::same<T, type>::value, type*> = nullptr> GPUJOB_DEVICE result
#define GPUJOB_CONVERSION template <class = void> GPUJOB_BOTH

GPUJOB_CONVERSION float NAME(__, 2float)(NARROW h) { return h; }
GPUJOB_CONVERSION NARROW NAME(__float2, )(float x) { return x; }
GPUJOB_CONVERSION NARROW NAME(__float2, _rn)(float x) { return x; }
GPUJOB_CONVERSION NARROW NAME(__double2, )(double x) { return x; }
GPUJOB_CONVERSION unsigned short NAME(__, _as_ushort)(NARROW h) { return gpujob::bit_cast<unsigned short>(h); }
GPUJOB_CONVERSION short NAME(__, _as_short)(NARROW h) { return gpujob::bit_cast<short>(h); }
GPUJOB_CONVERSION NARROW NAME(__ushort_as_, )(unsigned short bits) { return gpujob::bit_cast<NARROW>(bits); }
GPUJOB_CONVERSION NARROW NAME(__short_as_, )(short bits) { return gpujob::bit_cast<NARROW>(bits); }
GPUJOB_CONVERSION NARROW NAME(__float2, _rz)(float x) {
  const NARROW near = x;
  return NAME(__ushort_as_, )(NAME(__, _as_ushort)(near) - (x > 0 ? float(near) > x : float(near) < x));
}
GPUJOB_CONVERSION NARROW NAME(__float2, _rd)(float x) {
  const NARROW inner = NAME(__float2, _rz)(x);
  return NAME(__ushort_as_, )(NAME(__, _as_ushort)(inner) + (float(inner) > x));
}
GPUJOB_CONVERSION NARROW NAME(__float2, _ru)(float x) {
  const NARROW inner = NAME(__float2, _rz)(x);
  return NAME(__ushort_as_, )(NAME(__, _as_ushort)(inner) + (float(inner) < x));
}

#define GPUJOB_ROUNDED_INTEGER(name, T, mode, whole)                                                         \
  GPUJOB_FALLBACK NARROW NAME(__##name##2, mode)(T n) { return NAME(__float2, mode)(gpujob::to_odd(n)); }    \
  GPUJOB_FALLBACK T NAME(__, 2##name##mode)(NARROW h) { return GPUJOB_TO_INTEGER(T, whole(float(h))); }
#define GPUJOB_INTEGER(name, T)                \
  GPUJOB_ROUNDED_INTEGER(name, T, _rn, rintf)  \
  GPUJOB_ROUNDED_INTEGER(name, T, _rz, truncf) \
  GPUJOB_ROUNDED_INTEGER(name, T, _rd, floorf) \
  GPUJOB_ROUNDED_INTEGER(name, T, _ru, ceilf)
GPUJOB_INTEGER(short, short)
GPUJOB_INTEGER(ushort, unsigned short)
GPUJOB_INTEGER(int, int)
GPUJOB_INTEGER(uint, unsigned)
GPUJOB_INTEGER(ll, long long)
GPUJOB_INTEGER(ull, unsigned long long)
#undef GPUJOB_INTEGER
#undef GPUJOB_ROUNDED_INTEGER

GPUJOB_CONVERSION NARROW2 NAME(make_, 2)(NARROW x, NARROW y) { return {x, y}; }
GPUJOB_CONVERSION NARROW2 NAME(__halves2, 2)(NARROW x, NARROW y) { return {x, y}; }
GPUJOB_CONVERSION NARROW2 NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
GPUJOB_CONVERSION NARROW2 NAME(__float2, 2_rn)(float x) { return {x, x}; }
GPUJOB_CONVERSION NARROW2 NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
GPUJOB_CONVERSION float2 NAME(__, 22float2)(NARROW2 h) { return make_float2(h.x, h.y); }
GPUJOB_CONVERSION NARROW NAME(__low2, )(NARROW2 h) { return h.x; }
GPUJOB_CONVERSION NARROW NAME(__high2, )(NARROW2 h) { return h.y; }
GPUJOB_CONVERSION NARROW2 NAME(__low2, 2)(NARROW2 h) { return {h.x, h.x}; }
GPUJOB_CONVERSION NARROW2 NAME(__high2, 2)(NARROW2 h) { return {h.y, h.y}; }
GPUJOB_CONVERSION NARROW2 NAME(__lows2, 2)(NARROW2 a, NARROW2 b) { return {a.x, b.x}; }
GPUJOB_CONVERSION NARROW2 NAME(__highs2, 2)(NARROW2 a, NARROW2 b) { return {a.y, b.y}; }
GPUJOB_CONVERSION NARROW2 __lowhigh2highlow(NARROW2 h) { return {h.y, h.x}; }
GPUJOB_CONVERSION float __low2float(NARROW2 h) { return h.x; }
GPUJOB_CONVERSION float __high2float(NARROW2 h) { return h.y; }

// A toolkit's fp16 functions take a float by converting it, so gpujob's own fp16 defines NARROW_TAKES_FLOATS.
#ifdef NARROW_TAKES_FLOATS
#define GPUJOB_OF_FLOAT(name) GPUJOB_FALLBACK NARROW name(float x) { return name(NARROW(x)); }
#else
#define GPUJOB_OF_FLOAT(name)
#endif
#define GPUJOB_UNARY(name, pair, value)                                  \
  GPUJOB_FOR(NARROW, T) name(T h) { const float x = h; return value; }   \
  GPUJOB_FOR(NARROW2, T) pair(T h) { return {name(h.x), name(h.y)}; }    \
  GPUJOB_OF_FLOAT(name)
#define GPUJOB_MATHS(name) GPUJOB_UNARY(h##name, h2##name, GPUJOB_NARROW_MATHS(name, x))
GPUJOB_UNARY(__hneg, __hneg2, -h)
GPUJOB_UNARY(__habs, __habs2, fabsf(x))
GPUJOB_UNARY(hrcp, h2rcp, 1 / x)
GPUJOB_UNARY(NAME(gpujob_saturate_, ), NAME(gpujob_saturate_, ), x > 0 ? fminf(x, 1) : 0)
GPUJOB_MATHS(sqrt) GPUJOB_MATHS(rsqrt) GPUJOB_MATHS(exp) GPUJOB_MATHS(exp2) GPUJOB_MATHS(exp10)
GPUJOB_MATHS(log) GPUJOB_MATHS(log2) GPUJOB_MATHS(log10) GPUJOB_MATHS(sin) GPUJOB_MATHS(cos) GPUJOB_MATHS(tanh)
GPUJOB_MATHS(ceil) GPUJOB_MATHS(floor) GPUJOB_MATHS(trunc) GPUJOB_MATHS(rint)
GPUJOB_FOR(NARROW, bool) __hisnan(T h) { return float(h) != float(h); }
GPUJOB_FOR(NARROW2, T) __hisnan2(T h) { return {__hisnan(h.x), __hisnan(h.y)}; }
GPUJOB_FOR(NARROW, int) __hisinf(T h) { return fabsf(float(h)) > 3.4e38f ? (float(h) < 0 ? -1 : 1) : 0; }
#undef GPUJOB_OF_FLOAT
#undef GPUJOB_MATHS
#undef GPUJOB_UNARY

#define GPUJOB_BINARY(name, pair, value)                                                       \
  GPUJOB_FOR(NARROW, T) name(T a, gpujob::as<T> b) { const float x = a, y = b; return value; } \
  GPUJOB_FOR(NARROW, T) name(typename T::raw a, T b) { return name(T(a), b); }                 \
  GPUJOB_FOR(NARROW2, T) pair(T a, T b) { return {name(a.x, b.x), name(a.y, b.y)}; }
GPUJOB_BINARY(__hdiv, __h2div, x / y)
GPUJOB_BINARY(__hmax, __hmax2, fmaxf(x, y))
GPUJOB_BINARY(__hmin, __hmin2, fminf(x, y))
GPUJOB_BINARY(__hmax_nan, __hmax2_nan, x != x || y != y ? x + y : fmaxf(x, y))
GPUJOB_BINARY(__hmin_nan, __hmin2_nan, x != x || y != y ? x + y : fminf(x, y))
#define GPUJOB_ROUNDINGS(name, op)             \
  GPUJOB_BINARY(name, name##2, x op y)         \
  GPUJOB_BINARY(name##_rn, name##2_rn, x op y) \
  GPUJOB_BINARY(name##_sat, name##2_sat, NAME(gpujob_saturate_, )(T(x op y)))
GPUJOB_ROUNDINGS(__hadd, +)
GPUJOB_ROUNDINGS(__hsub, -)
GPUJOB_ROUNDINGS(__hmul, *)
#undef GPUJOB_ROUNDINGS
#undef GPUJOB_BINARY

// The product is exact in a double. The sum may not be, so what it lost pushes it off a tie.
GPUJOB_FOR(NARROW, T) __hfma(T a, gpujob::as<T> b, gpujob::as<T> c) {
  const double product = double(float(a)) * float(b), addend = float(c), sum = product + addend;
  const double part = sum - product, lost = (product - (sum - part)) + (addend - part);
  return gpujob::to_odd(lost > 0 || lost < 0 ? sum + fabs(sum) * (lost > 0 ? 1e-15 : -1e-15) : sum);
}
GPUJOB_FOR(NARROW, T) __hfma_sat(T a, gpujob::as<T> b, gpujob::as<T> c) { return NAME(gpujob_saturate_, )(__hfma(a, b, c)); }
GPUJOB_FOR(NARROW, T) __hfma_relu(T a, gpujob::as<T> b, gpujob::as<T> c) { return __hmax_nan(__hfma(a, b, c), T(0.0f)); }
#define GPUJOB_PAIRED(pair, name) GPUJOB_FOR(NARROW2, T) pair(T a, T b, T c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
GPUJOB_PAIRED(__hfma2, __hfma)
GPUJOB_PAIRED(__hfma2_sat, __hfma_sat)
GPUJOB_PAIRED(__hfma2_relu, __hfma_relu)
#undef GPUJOB_PAIRED

#define GPUJOB_PREDICATE(name, value)                                                                  \
  GPUJOB_FOR(NARROW, bool) __h##name(T a, gpujob::as<T> b) { const float x = a, y = b; return value; } \
  GPUJOB_FOR(NARROW, bool) __h##name(typename T::raw a, T b) { return __h##name(T(a), b); }            \
  GPUJOB_FOR(NARROW2, T) __h##name##2(T a, T b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  GPUJOB_FOR(NARROW2, bool) __hb##name##2(T a, T b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define GPUJOB_COMPARISON(name, op)                  \
  GPUJOB_PREDICATE(name, x op y && x == x && y == y) \
  GPUJOB_PREDICATE(name##u, x op y || x != x || y != y)
GPUJOB_COMPARISON(eq, ==)
GPUJOB_COMPARISON(ne, !=)
GPUJOB_COMPARISON(lt, <)
GPUJOB_COMPARISON(le, <=)
GPUJOB_COMPARISON(gt, >)
GPUJOB_COMPARISON(ge, >=)
#undef GPUJOB_COMPARISON
#undef GPUJOB_PREDICATE

#ifndef __GPUJOB_CPU__  // whose __ldg takes any type
GPUJOB_FOR(NARROW, T) __ldg(const T* p) { return *p; }
GPUJOB_FOR(NARROW2, T) __ldg(const T* p) { return *p; }
#endif

#undef GPUJOB_CONVERSION
#undef GPUJOB_FOR
#undef NARROW
#undef NARROW2
#undef NARROW_TAKES_FLOATS
#undef NAME
