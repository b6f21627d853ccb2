// A 16-bit float, its pair and their functions, computed in float, which rounds + - * / and sqrt correctly for both
// formats. The including header defines NARROW and NARROW2, the types; NAME(before, after), which puts the format's name
// between two words; and ENCODE and DECODE, which round a float to the bits and widen them.

struct NAME(__gpujob_, _raw) { unsigned short x; };

struct alignas(2) NARROW {
  unsigned short data;
  NARROW() = default;
  GPUJOB_BOTH NARROW(float x) : data(ENCODE(x)) {}
  template <class T, class = gpujob::only_if<gpujob::number<T>::any>> GPUJOB_BOTH NARROW(T x) : NARROW(gpujob::to_odd(x)) {}
  GPUJOB_BOTH constexpr NARROW(NAME(__gpujob_, _raw) raw) : data(raw.x) {}
  GPUJOB_BOTH operator NAME(__gpujob_, _raw)() const { return {data}; }
  GPUJOB_BOTH operator float() const { return DECODE(data); }
};

struct alignas(4) NARROW2 {
  NARROW x, y;
  NARROW2() = default;
  GPUJOB_BOTH NARROW2(NARROW low, NARROW high) : x(low), y(high) {}
};

// Functions that are told apart only by a 16-bit argument are templates, which take no float by mistake.
#define GPUJOB_FOR(type, result) \
  template <class T, gpujob::only_if<gpujob::same<T, type>::value, type*> = nullptr> __device__ inline result

GPUJOB_BOTH float NAME(__, 2float)(NARROW h) { return h; }
GPUJOB_BOTH NARROW NAME(__float2, )(float x) { return x; }
GPUJOB_BOTH NARROW NAME(__float2, _rn)(float x) { return x; }
GPUJOB_BOTH NARROW NAME(__double2, )(double x) { return x; }
GPUJOB_BOTH NARROW NAME(__float2, _rz)(float x) {
  NARROW h = x;
  h.data -= x > 0 ? float(h) > x : float(h) < x;
  return h;
}
GPUJOB_BOTH NARROW NAME(__float2, _rd)(float x) {
  NARROW h = NAME(__float2, _rz)(x);
  h.data += float(h) > x;
  return h;
}
GPUJOB_BOTH NARROW NAME(__float2, _ru)(float x) {
  NARROW h = NAME(__float2, _rz)(x);
  h.data += float(h) < x;
  return h;
}
GPUJOB_BOTH short NAME(__, _as_short)(NARROW h) { return h.data; }
GPUJOB_BOTH unsigned short NAME(__, _as_ushort)(NARROW h) { return h.data; }
GPUJOB_BOTH NARROW NAME(__short_as_, )(short bits) { return gpujob::bit_cast<NARROW>(bits); }
GPUJOB_BOTH NARROW NAME(__ushort_as_, )(unsigned short bits) { return gpujob::bit_cast<NARROW>(bits); }

#define GPUJOB_INTEGER(name, T)                                               \
  GPUJOB_FALLBACK NARROW NAME(__##name##2, _rn)(T n) { return n; }            \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rn)(NARROW h) { return (T)rintf(h); }  \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rz)(NARROW h) { return (T)truncf(h); } \
  GPUJOB_FALLBACK T NAME(__, 2##name##_rd)(NARROW h) { return (T)floorf(h); } \
  GPUJOB_FALLBACK T NAME(__, 2##name##_ru)(NARROW h) { return (T)ceilf(h); } 
GPUJOB_INTEGER(short, short)
GPUJOB_INTEGER(ushort, unsigned short)
GPUJOB_INTEGER(int, int)
GPUJOB_INTEGER(uint, unsigned)
GPUJOB_INTEGER(ll, long long)
GPUJOB_INTEGER(ull, unsigned long long)
#undef GPUJOB_INTEGER

GPUJOB_BOTH NARROW2 NAME(make_, 2)(NARROW x, NARROW y) { return {x, y}; }
GPUJOB_BOTH NARROW2 NAME(__halves2, 2)(NARROW x, NARROW y) { return {x, y}; }
GPUJOB_BOTH NARROW2 NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
GPUJOB_BOTH NARROW2 NAME(__float2, 2_rn)(float x) { return {x, x}; }
GPUJOB_BOTH NARROW2 NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
GPUJOB_BOTH float2 NAME(__, 22float2)(NARROW2 h) { return make_float2(h.x, h.y); }
GPUJOB_BOTH NARROW NAME(__low2, )(NARROW2 h) { return h.x; }
GPUJOB_BOTH NARROW NAME(__high2, )(NARROW2 h) { return h.y; }
GPUJOB_BOTH NARROW2 NAME(__low2, 2)(NARROW2 h) { return {h.x, h.x}; }
GPUJOB_BOTH NARROW2 NAME(__high2, 2)(NARROW2 h) { return {h.y, h.y}; }
GPUJOB_BOTH NARROW2 NAME(__lows2, 2)(NARROW2 a, NARROW2 b) { return {a.x, b.x}; }
GPUJOB_BOTH NARROW2 NAME(__highs2, 2)(NARROW2 a, NARROW2 b) { return {a.y, b.y}; }
GPUJOB_BOTH NARROW2 __lowhigh2highlow(NARROW2 h) { return {h.y, h.x}; }
GPUJOB_BOTH float __low2float(NARROW2 h) { return h.x; }
GPUJOB_BOTH float __high2float(NARROW2 h) { return h.y; }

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

// With a plain number on one side, the operation is a float's.
#define GPUJOB_MIXED(op)                                                \
  template <class S, class = gpujob::only_if<gpujob::number<S>::any>>   \
  GPUJOB_BOTH auto operator op(NARROW a, S b) { return float(a) op b; } \
  template <class S, class = gpujob::only_if<gpujob::number<S>::any>>   \
  GPUJOB_BOTH auto operator op(S a, NARROW b) { return a op float(b); }
#define GPUJOB_ARITHMETIC(op)                                                                \
  GPUJOB_MIXED(op)                                                                           \
  GPUJOB_BOTH NARROW operator op(NARROW a, NARROW b) { return float(a) op float(b); }        \
  GPUJOB_BOTH NARROW2 operator op(NARROW2 a, NARROW2 b) { return {a.x op b.x, a.y op b.y}; } \
  GPUJOB_BOTH NARROW& operator op##=(NARROW& a, NARROW b) { return a = a op b; }             \
  GPUJOB_BOTH NARROW2& operator op##=(NARROW2& a, NARROW2 b) { return a = a op b; }
GPUJOB_ARITHMETIC(+)
GPUJOB_ARITHMETIC(-)
GPUJOB_ARITHMETIC(*)
GPUJOB_ARITHMETIC(/)
GPUJOB_BOTH NARROW operator-(NARROW h) { return -float(h); }
GPUJOB_BOTH NARROW2 operator-(NARROW2 h) { return {-h.x, -h.y}; }

#define GPUJOB_PREDICATE(name, value)                                                                  \
  GPUJOB_FOR(NARROW, bool) __h##name(T a, gpujob::as<T> b) { const float x = a, y = b; return value; } \
  GPUJOB_FOR(NARROW2, T) __h##name##2(T a, T b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  GPUJOB_FOR(NARROW2, bool) __hb##name##2(T a, T b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define GPUJOB_COMPARISON(name, op)                                                       \
  GPUJOB_MIXED(op)                                                                        \
  GPUJOB_BOTH bool operator op(NARROW a, NARROW b) { return float(a) op float(b); }       \
  GPUJOB_BOTH bool operator op(NARROW2 a, NARROW2 b) { return a.x op b.x && a.y op b.y; } \
  GPUJOB_PREDICATE(name, x op y && x == x && y == y)                                      \
  GPUJOB_PREDICATE(name##u, x op y || x != x || y != y)
GPUJOB_COMPARISON(eq, ==)
GPUJOB_COMPARISON(ne, !=)
GPUJOB_COMPARISON(lt, <)
GPUJOB_COMPARISON(le, <=)
GPUJOB_COMPARISON(gt, >)
GPUJOB_COMPARISON(ge, >=)
#undef GPUJOB_COMPARISON
#undef GPUJOB_PREDICATE
#undef GPUJOB_ARITHMETIC
#undef GPUJOB_MIXED

GPUJOB_FOR(NARROW, T) __ldg(const T* p) { return *p; }
GPUJOB_FOR(NARROW2, T) __ldg(const T* p) { return *p; }

#undef GPUJOB_FOR
#undef NARROW
#undef NARROW2
#undef NAME
#undef ENCODE
#undef DECODE
