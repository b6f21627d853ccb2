// __half and bfloat16, and their pairs. Each operation is worked out in double and rounded once.
#pragma once
#pragma GCC system_header

namespace gpujob {

template <int exponent_bits, Rounding mode>
inline unsigned short round_to_16(double x) {
  constexpr int fraction_bits = 15 - exponent_bits, bias = (1 << (exponent_bits - 1)) - 1;
  constexpr u64 infinity = ((1 << exponent_bits) - 1) << fraction_bits;
  const u64 bits = bit_cast<u64>(x), sign = bits >> 48 & 0x8000;
  if (x != x) return 0x7FFF;
  if (x == 0 || __builtin_isinf(x)) return sign | (x == 0 ? 0 : infinity);

  const int exponent = int(bits >> 52 & 0x7FF) - 1023 + bias;
  const int dropped = llmin(52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0), 63);
  const u64 significand = (bits & ((1ull << 52) - 1)) | 1ull << 52, rest = significand & ((1ull << dropped) - 1);
  // The significand's leading bit, and any carry, add to the exponent.
  u64 magnitude = (u64(exponent < 1 ? 0 : exponent - 1) << fraction_bits) + (significand >> dropped);
  const bool away = mode == (sign ? Rounding::rd : Rounding::ru);
  magnitude += mode == Rounding::rn ? rest + (magnitude & 1) > 1ull << (dropped - 1) : away && rest != 0;
  return sign | ullmin(magnitude, mode == Rounding::rn || away ? infinity : infinity - 1);
}

// Makes an inexact double odd, so that rounding it again gives what rounding the exact value would.
template <class Error>
GPUJOB_INLINE double sticky(double nearest, Error error) {
  if (!(error > 0 || error < 0) || bit_cast<u64>(nearest) & 1) return nearest;
  return error > 0 ? redirected<Rounding::ru>(nearest, 1) : redirected<Rounding::rd>(nearest, -1);
}

struct Raw16 {
  unsigned short x;
};

template <int exponent_bits>
struct Float16 {
  unsigned short __x;

  Float16() = default;
  constexpr Float16(Raw16 raw) : __x(raw.x) {}
  template <class T, If<is_number<T>> = 0>
  GPUJOB_INLINE Float16(T value) : Float16(rounded<Rounding::rn>(value)) {}
  template <int other>
  GPUJOB_INLINE explicit Float16(Float16<other> value) : Float16(float(value)) {}
  template <class T = void>
  GPUJOB_INLINE Float16(const volatile Just<If<is_same<T, void>, Float16>>& other) : __x(other.__x) {}
  template <class T = void>
  GPUJOB_INLINE void operator=(const Just<If<is_same<T, void>, Float16>>& other) volatile { __x = other.__x; }

  template <Rounding mode, class T>
  static GPUJOB_INLINE Raw16 rounded(T value) {
    if constexpr (is_real<T> || sizeof(T) < 8) return {round_to_16<exponent_bits, mode>(value)};
    else return {round_to_16<exponent_bits, mode>(sticky(value, (long double)value - double(value)))};
  }

  static GPUJOB_INLINE float widened(unsigned bits) {
    if (exponent_bits == 8) return bit_cast<float>(bits << 16);
    const unsigned magnitude = (bits & 0x7FFF) << 13;
    const float value = magnitude >= 0x7C00 << 13 ? bit_cast<float>(magnitude | 0x7F800000) : bit_cast<float>(magnitude) * 0x1p112f;
    return bits & 0x8000 ? -value : value;
  }
  GPUJOB_INLINE operator float() const { return widened(__x); }
  GPUJOB_INLINE operator float() const volatile { return widened(__x); }
  GPUJOB_INLINE explicit operator Raw16() const { return {__x}; }
};

template <int exponent_bits>
struct alignas(4) Float16Pair {
  Float16<exponent_bits> x, y;

  Float16Pair() = default;
  constexpr Float16Pair(Float16<exponent_bits> x, Float16<exponent_bits> y) : x(x), y(y) {}
};

template <int E>
GPUJOB_INLINE Float16<E> fused(Float16<E> a, Float16<E> b, Float16<E> c) {
  const double product = unfused(double(a) * double(b)), sum = product + double(c);
  return sticky(sum, sum_error<double>(product, c, sum));
}

// These are found through their arguments. Beside a float or an integer, a Float16 is a float.
#define GPUJOB_HALF template <int E> GPUJOB_INLINE
#define GPUJOB_HALF_OPERATOR(op)                                                                                     \
  GPUJOB_HALF Float16<E> operator op(Float16<E> a, Float16<E> b) { return double(a) op double(b); }                  \
  GPUJOB_HALF Float16Pair<E> operator op(Float16Pair<E> a, Float16Pair<E> b) { return {a.x op b.x, a.y op b.y}; }    \
  GPUJOB_HALF Float16<E>& operator op##=(Float16<E>& a, Just<Float16<E>> b) { return a = a op b; }                   \
  GPUJOB_HALF void operator op##=(volatile Float16<E>& a, Just<Float16<E>> b) { a = Float16<E>(a) op b; }            \
  GPUJOB_HALF Float16Pair<E>& operator op##=(Float16Pair<E>& a, Float16Pair<E> b) { return a = a op b; }
GPUJOB_HALF_OPERATOR(+)
GPUJOB_HALF_OPERATOR(-)
GPUJOB_HALF_OPERATOR(*)
GPUJOB_HALF_OPERATOR(/)
GPUJOB_HALF Float16<E> operator+(Float16<E> a) { return a; }
GPUJOB_HALF Float16<E> operator-(Float16<E> a) { return Raw16{(unsigned short)(a.__x ^ 0x8000)}; }
GPUJOB_HALF Float16Pair<E> operator-(Float16Pair<E> a) { return {-a.x, -a.y}; }
GPUJOB_HALF Float16<E>& operator++(Float16<E>& a) { return a += 1; }
GPUJOB_HALF Float16<E>& operator--(Float16<E>& a) { return a -= 1; }
GPUJOB_HALF Float16<E> operator++(Float16<E>& a, int) { const Float16<E> old = a; return ++a, old; }
GPUJOB_HALF Float16<E> operator--(Float16<E>& a, int) { const Float16<E> old = a; return --a, old; }
#define GPUJOB_PAIR_COMPARISON(op) GPUJOB_HALF bool operator op(Float16Pair<E> a, Float16Pair<E> b) { return a.x op b.x && a.y op b.y; }
GPUJOB_PAIR_COMPARISON(==) GPUJOB_PAIR_COMPARISON(!=) GPUJOB_PAIR_COMPARISON(<)
GPUJOB_PAIR_COMPARISON(<=) GPUJOB_PAIR_COMPARISON(>) GPUJOB_PAIR_COMPARISON(>=)

}  // namespace gpujob

inline namespace gpujob_builtins {

#define GPUJOB_ONE gpujob::Float16<E>
#define GPUJOB_PAIR gpujob::Float16Pair<E>
#define GPUJOB_ANY_ONE gpujob::Just<GPUJOB_ONE>

#define GPUJOB_HALF_1(name, pair_name, ...)                              \
  GPUJOB_HALF GPUJOB_ONE name(GPUJOB_ONE a) { return __VA_ARGS__; }      \
  GPUJOB_FUNCTION gpujob::Float16<5> name(float a) { return name(gpujob::Float16<5>(a)); } \
  GPUJOB_HALF GPUJOB_PAIR pair_name(GPUJOB_PAIR a) { return {name(a.x), name(a.y)}; }
#define GPUJOB_HALF_2(name, pair_name, ...)                                              \
  GPUJOB_HALF GPUJOB_ONE name(GPUJOB_ONE a, GPUJOB_ANY_ONE b) { return __VA_ARGS__; }    \
  GPUJOB_HALF GPUJOB_PAIR pair_name(GPUJOB_PAIR a, GPUJOB_PAIR b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define GPUJOB_HALF_3(name, pair_name, ...)                                                               \
  GPUJOB_HALF GPUJOB_ONE name(GPUJOB_ONE a, GPUJOB_ANY_ONE b, GPUJOB_ANY_ONE c) { return __VA_ARGS__; }   \
  GPUJOB_HALF GPUJOB_PAIR pair_name(GPUJOB_PAIR a, GPUJOB_PAIR b, GPUJOB_PAIR c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
#define GPUJOB_HALF_ARITHMETIC(name, op)                \
  GPUJOB_HALF_2(__h##name, __h##name##2, a op b)        \
  GPUJOB_HALF_2(__h##name##_rn, __h##name##2_rn, a op b) \
  GPUJOB_HALF_2(__h##name##_sat, __h##name##2_sat, __saturatef(a op b))
#define GPUJOB_HALF_MATHS(name, ...) GPUJOB_HALF_1(h##name, h2##name, __VA_ARGS__(double(a)))
#define GPUJOB_HALF_TEST(name, ...)                                                                          \
  GPUJOB_HALF bool __h##name(GPUJOB_ONE a, GPUJOB_ANY_ONE b) { return __VA_ARGS__; }                         \
  GPUJOB_HALF GPUJOB_PAIR __h##name##2(GPUJOB_PAIR a, GPUJOB_PAIR b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  GPUJOB_HALF bool __hb##name##2(GPUJOB_PAIR a, GPUJOB_PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }

GPUJOB_HALF_ARITHMETIC(add, +)
GPUJOB_HALF_ARITHMETIC(sub, -)
GPUJOB_HALF_ARITHMETIC(mul, *)
GPUJOB_HALF_2(__hdiv, __h2div, a / b)
GPUJOB_HALF_2(__hmax, __hmax2, fmaxf(a, b))
GPUJOB_HALF_2(__hmin, __hmin2, fminf(a, b))
GPUJOB_HALF_2(__hmax_nan, __hmax2_nan, a > b || a != a ? a : b)
GPUJOB_HALF_2(__hmin_nan, __hmin2_nan, a < b || a != a ? a : b)
GPUJOB_HALF_3(__hfma, __hfma2, gpujob::fused(a, b, c))
GPUJOB_HALF_3(__hfma_sat, __hfma2_sat, __saturatef(gpujob::fused(a, b, c)))
GPUJOB_HALF_3(__hfma_relu, __hfma2_relu, __hmax_nan(gpujob::fused(a, b, c), 0))
GPUJOB_HALF_1(__hneg, __hneg2, -a)
GPUJOB_HALF_1(__habs, __habs2, fabsf(a))
GPUJOB_HALF_MATHS(sqrt, ::sqrt) GPUJOB_HALF_MATHS(rsqrt, ::rsqrt) GPUJOB_HALF_MATHS(rcp, 1 /)
GPUJOB_HALF_MATHS(exp, ::exp) GPUJOB_HALF_MATHS(exp2, ::exp2) GPUJOB_HALF_MATHS(exp10, ::exp10)
GPUJOB_HALF_MATHS(log, ::log) GPUJOB_HALF_MATHS(log2, ::log2) GPUJOB_HALF_MATHS(log10, ::log10)
GPUJOB_HALF_MATHS(sin, ::sin) GPUJOB_HALF_MATHS(cos, ::cos) GPUJOB_HALF_MATHS(tanh, ::tanh)
GPUJOB_HALF_MATHS(ceil, ::ceil) GPUJOB_HALF_MATHS(floor, ::floor) GPUJOB_HALF_MATHS(trunc, ::trunc) GPUJOB_HALF_MATHS(rint, ::rint)
GPUJOB_HALF_TEST(eq, a == b) GPUJOB_HALF_TEST(ne, a < b || a > b) GPUJOB_HALF_TEST(lt, a < b)
GPUJOB_HALF_TEST(le, a <= b) GPUJOB_HALF_TEST(gt, a > b) GPUJOB_HALF_TEST(ge, a >= b)
GPUJOB_HALF_TEST(equ, !(a < b || a > b)) GPUJOB_HALF_TEST(neu, a != b) GPUJOB_HALF_TEST(ltu, !(a >= b))
GPUJOB_HALF_TEST(leu, !(a > b)) GPUJOB_HALF_TEST(gtu, !(a <= b)) GPUJOB_HALF_TEST(geu, !(a < b))
GPUJOB_HALF bool __hisnan(GPUJOB_ONE a) { return a != a; }
GPUJOB_HALF GPUJOB_PAIR __hisnan2(GPUJOB_PAIR a) { return {__hisnan(a.x), __hisnan(a.y)}; }
GPUJOB_HALF int __hisinf(GPUJOB_ONE a) { return __builtin_isinf_sign(float(a)); }
GPUJOB_HALF GPUJOB_ONE abs(GPUJOB_ONE a) { return __habs(a); }
GPUJOB_HALF GPUJOB_ONE max(GPUJOB_ONE a, GPUJOB_ONE b) { return __hmax(a, b); }
GPUJOB_HALF GPUJOB_ONE min(GPUJOB_ONE a, GPUJOB_ONE b) { return __hmin(a, b); }

GPUJOB_HALF float __low2float(GPUJOB_PAIR a) { return a.x; }
GPUJOB_HALF float __high2float(GPUJOB_PAIR a) { return a.y; }
GPUJOB_HALF GPUJOB_PAIR __lowhigh2highlow(GPUJOB_PAIR a) { return {a.y, a.x}; }

}  // namespace gpujob_builtins

// The conversions of one type, whose name in them is `name`.
#define GPUJOB_HALF_INTEGER(One, name, Integer, integer, mode)                                                       \
  template <class T = Integer> GPUJOB_INLINE T __##name##2##integer##_##mode(One a) { return gpujob::to_integer<gpujob::Rounding::mode, T>(a); } \
  template <class T = One> GPUJOB_INLINE T __##integer##2##name##_##mode(Integer a) { return T::template rounded<gpujob::Rounding::mode>(a); }
#define GPUJOB_HALF_ROUNDED(One, name, mode)                                                                         \
  template <class T = One> GPUJOB_INLINE T __float2##name##_##mode(float a) { return T::template rounded<gpujob::Rounding::mode>(a); } \
  GPUJOB_HALF_INTEGER(One, name, short, short, mode) GPUJOB_HALF_INTEGER(One, name, unsigned short, ushort, mode)    \
  GPUJOB_HALF_INTEGER(One, name, int, int, mode) GPUJOB_HALF_INTEGER(One, name, unsigned, uint, mode)                \
  GPUJOB_HALF_INTEGER(One, name, long long, ll, mode) GPUJOB_HALF_INTEGER(One, name, unsigned long long, ull, mode)
#define GPUJOB_HALF_CONVERSIONS(One, Pair, name)                                                                     \
  inline namespace gpujob_builtins {                                                                                 \
  GPUJOB_HALF_ROUNDED(One, name, rn) GPUJOB_HALF_ROUNDED(One, name, rz)                                              \
  GPUJOB_HALF_ROUNDED(One, name, ru) GPUJOB_HALF_ROUNDED(One, name, rd)                                              \
  GPUJOB_FUNCTION One __float2##name(float a) { return a; }                                                          \
  GPUJOB_FUNCTION One __double2##name(double a) { return a; }                                                        \
  GPUJOB_FUNCTION float __##name##2float(One a) { return a; }                                                        \
  GPUJOB_FUNCTION short __##name##_as_short(One a) { return a.__x; }                                                 \
  GPUJOB_FUNCTION unsigned short __##name##_as_ushort(One a) { return a.__x; }                                       \
  GPUJOB_FUNCTION One __ushort_as_##name(unsigned short a) { return gpujob::Raw16{a}; }                              \
  GPUJOB_FUNCTION One __short_as_##name(short a) { return __ushort_as_##name(a); }                                   \
  GPUJOB_FUNCTION Pair make_##name##2(One x, One y) { return {x, y}; }                                               \
  GPUJOB_FUNCTION Pair __halves2##name##2(One x, One y) { return {x, y}; }                                           \
  GPUJOB_FUNCTION Pair __##name##2##name##2(One a) { return {a, a}; }                                                \
  GPUJOB_FUNCTION Pair __float2##name##2_rn(float a) { return {a, a}; }                                              \
  GPUJOB_FUNCTION Pair __floats2##name##2_rn(float x, float y) { return {x, y}; }                                    \
  GPUJOB_FUNCTION Pair __float22##name##2_rn(float2 a) { return {a.x, a.y}; }                                        \
  GPUJOB_FUNCTION float2 __##name##22float2(Pair a) { return float2(a.x, a.y); }                                     \
  GPUJOB_FUNCTION One __low2##name(Pair a) { return a.x; }                                                           \
  GPUJOB_FUNCTION One __high2##name(Pair a) { return a.y; }                                                          \
  GPUJOB_FUNCTION Pair __low2##name##2(Pair a) { return {a.x, a.x}; }                                                \
  GPUJOB_FUNCTION Pair __high2##name##2(Pair a) { return {a.y, a.y}; }                                               \
  GPUJOB_FUNCTION Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }                                       \
  GPUJOB_FUNCTION Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }                                      \
  }
