// The functions of a 16-bit float and its pair, under narrow_float.h's macros. All are templates, so beside a toolkit's
// own type they give only what the toolkit lacks.

// Functions that are told apart only by a 16-bit argument are templates, which take no float by mistake.
#define GPUJOB_FOR(type, result) \
  template <class T, gpujob::only_if<gpujob::same<T, type>::value, type*> = nullptr> __device__ inline result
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

#define GPUJOB_INTEGER(name, T)                                                                 \
  GPUJOB_FALLBACK NARROW NAME(__##name##2, _rn)(T n) { return gpujob::to_odd(double(n)); }      \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rn)(NARROW h) { return (T)rintf(float(h)); }             \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rz)(NARROW h) { return (T)truncf(float(h)); }            \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rd)(NARROW h) { return (T)floorf(float(h)); }            \
  GPUJOB_FALLBACK T NAME(__, 2##name##_ru)(NARROW h) { return (T)ceilf(float(h)); }
GPUJOB_INTEGER(short, short)
GPUJOB_INTEGER(ushort, unsigned short)
GPUJOB_INTEGER(int, int)
GPUJOB_INTEGER(uint, unsigned)
GPUJOB_INTEGER(ll, long long)
GPUJOB_INTEGER(ull, unsigned long long)
#undef GPUJOB_INTEGER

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

#define GPUJOB_UNARY(name, pair, value)                                \
  GPUJOB_FOR(NARROW, T) name(T h) { const float x = h; return value; } \
  GPUJOB_FOR(NARROW2, T) pair(T h) { return {name(h.x), name(h.y)}; }
#define GPUJOB_MATHS(name, value) GPUJOB_UNARY(h##name, h2##name, value)
GPUJOB_UNARY(__hneg, __hneg2, -x)
GPUJOB_UNARY(__habs, __habs2, fabsf(x))
GPUJOB_UNARY(NAME(gpujob_saturate_, ), NAME(gpujob_saturate_, ), x > 0 ? fminf(x, 1) : 0)
GPUJOB_MATHS(sqrt, sqrtf(x))
GPUJOB_MATHS(rsqrt, rsqrtf(x))
GPUJOB_MATHS(rcp, 1 / x)
GPUJOB_MATHS(exp, expf(x))
GPUJOB_MATHS(exp2, exp2f(x))
GPUJOB_MATHS(exp10, exp10f(x))
GPUJOB_MATHS(log, logf(x))
GPUJOB_MATHS(log2, log2f(x))
GPUJOB_MATHS(log10, log10f(x))
GPUJOB_MATHS(sin, sinf(x))
GPUJOB_MATHS(cos, cosf(x))
GPUJOB_MATHS(tanh, tanhf(x))
GPUJOB_MATHS(ceil, ceilf(x))
GPUJOB_MATHS(floor, floorf(x))
GPUJOB_MATHS(trunc, truncf(x))
GPUJOB_MATHS(rint, rintf(x))
GPUJOB_FOR(NARROW, bool) __hisnan(T h) { return float(h) != float(h); }
GPUJOB_FOR(NARROW, int) __hisinf(T h) { return isinf(float(h)) ? (float(h) < 0 ? -1 : 1) : 0; }
#undef GPUJOB_MATHS
#undef GPUJOB_UNARY

#define GPUJOB_BINARY(name, pair, value)                                                       \
  GPUJOB_FOR(NARROW, T) name(T a, gpujob::as<T> b) { const float x = a, y = b; return value; } \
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

GPUJOB_FOR(NARROW, T) __hfma(T a, gpujob::as<T> b, gpujob::as<T> c) { return double(float(a)) * float(b) + float(c); }
GPUJOB_FOR(NARROW, T) __hfma_sat(T a, T b, T c) { return NAME(gpujob_saturate_, )(__hfma(a, b, c)); }
GPUJOB_FOR(NARROW2, T) __hfma2(T a, T b, T c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
GPUJOB_FOR(NARROW2, T) __hfma2_sat(T a, T b, T c) { return NAME(gpujob_saturate_, )(__hfma2(a, b, c)); }

#define GPUJOB_PREDICATE(name, value)                                                                  \
  GPUJOB_FOR(NARROW, bool) __h##name(T a, gpujob::as<T> b) { const float x = a, y = b; return value; } \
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

GPUJOB_FOR(NARROW, T) __ldg(const T* p) { return *p; }
GPUJOB_FOR(NARROW2, T) __ldg(const T* p) { return *p; }

#undef GPUJOB_CONVERSION
#undef GPUJOB_FOR
#undef NARROW
#undef NARROW2
#undef NAME
