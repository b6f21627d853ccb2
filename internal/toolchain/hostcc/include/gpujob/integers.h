// Integer intrinsics, min and max.
#pragma once

namespace gpujob {

// Applies f to each pair of the T that are packed in two words.
template <class T, class F>
GPUJOB_INLINE unsigned packed(unsigned a, unsigned b, F f) {
  unsigned result = 0;
  for (int at = 0; at < 32; at += 8 * sizeof(T)) result |= unsigned(BitsOf<T>(f(int(T(a >> at)), int(T(b >> at))))) << at;
  return result;
}

template <class T, class F>
GPUJOB_INLINE unsigned packed_sum(unsigned a, unsigned b, F f) {
  unsigned sum = 0;
  for (int at = 0; at < 32; at += 8 * sizeof(T)) sum += f(int(T(a >> at)), int(T(b >> at)));
  return sum;
}

template <class T>
GPUJOB_INLINE int saturated(int x) {
  constexpr int high = T(-1) < 0 ? BitsOf<T>(-1) / 2 : BitsOf<T>(-1), low = T(-1) < 0 ? -high - 1 : 0;
  return x < low ? low : x > high ? high : x;
}

}  // namespace gpujob

inline namespace gpujob_builtins {

// Of two floats, one of them NaN, these give the other.
#define GPUJOB_EXTREME(name, op)                                                                              \
  template <class A, class B, class... Unused, gpujob::If<gpujob::is_number<A> && gpujob::is_number<B> && !sizeof...(Unused)> = 0> \
  GPUJOB_INLINE constexpr decltype(A() + B()) name(A first, B second, Unused...) {                            \
    const decltype(A() + B()) a = first, b = second;                                                          \
    return b op a || a != a ? b : a;                                                                          \
  }                                                                                                           \
  GPUJOB_FUNCTION unsigned u##name(unsigned a, unsigned b) { return b op a ? b : a; }                         \
  GPUJOB_FUNCTION long long ll##name(long long a, long long b) { return b op a ? b : a; }                     \
  GPUJOB_FUNCTION unsigned long long ull##name(unsigned long long a, unsigned long long b) { return b op a ? b : a; }
GPUJOB_EXTREME(min, <)
GPUJOB_EXTREME(max, >)

GPUJOB_FUNCTION int __popc(unsigned x) { return __builtin_popcount(x); }
GPUJOB_FUNCTION int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
GPUJOB_FUNCTION int __clz(int x) { return x ? __builtin_clz(x) : 32; }
GPUJOB_FUNCTION int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
GPUJOB_FUNCTION int __ffs(int x) { return __builtin_ffs(x); }
GPUJOB_FUNCTION int __ffsll(long long x) { return __builtin_ffsll(x); }
GPUJOB_FUNCTION unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F));
}
GPUJOB_FUNCTION unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
GPUJOB_FUNCTION unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int n = 0; n < 4; ++n) result |= ((gpujob::u64(y) << 32 | x) >> (selector >> 4 * n & 7) * 8 & 0xFF) << 8 * n;
  return result;
}
#define GPUJOB_BIT_FIELDS(bits, T)                                                                                                         \
  GPUJOB_FUNCTION T __bitextract_u##bits(T x, unsigned start, unsigned width) { return x >> start % bits & ((T(1) << width % bits) - 1); } \
  GPUJOB_FUNCTION T __bitinsert_u##bits(T x, T field, unsigned start, unsigned width) {                                                    \
    return x ^ (__bitextract_u##bits(x >> start % bits ^ field, 0, width) << start % bits);                                                \
  }
GPUJOB_BIT_FIELDS(32, unsigned)
GPUJOB_BIT_FIELDS(64, gpujob::u64)
GPUJOB_FUNCTION unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned n) { return (gpujob::u64(high) << 32 | low) << umin(n, 32) >> 32; }
GPUJOB_FUNCTION unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned n) { return (gpujob::u64(high) << 32 | low) >> umin(n, 32); }
GPUJOB_FUNCTION unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return __funnelshift_lc(low, high, n & 31); }
GPUJOB_FUNCTION unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return __funnelshift_rc(low, high, n & 31); }

GPUJOB_FUNCTION int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
GPUJOB_FUNCTION unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
GPUJOB_FUNCTION int __mulhi(int a, int b) { return (long long)a * b >> 32; }
GPUJOB_FUNCTION unsigned __umulhi(unsigned a, unsigned b) { return gpujob::u64(a) * b >> 32; }
GPUJOB_FUNCTION long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
GPUJOB_FUNCTION unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
GPUJOB_FUNCTION unsigned __sad(int a, int b, unsigned sum) { return (a > b ? a - b : b - a) + sum; }
GPUJOB_FUNCTION unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a > b ? a - b : b - a) + sum; }
GPUJOB_FUNCTION int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
GPUJOB_FUNCTION int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
GPUJOB_FUNCTION unsigned __uhadd(unsigned a, unsigned b) { return (gpujob::u64(a) + b) >> 1; }
GPUJOB_FUNCTION unsigned __urhadd(unsigned a, unsigned b) { return (gpujob::u64(a) + b + 1) >> 1; }

#define GPUJOB_PACKED(name, apply, T, ...)                                      \
  template <class Lane = T>                                                     \
  GPUJOB_INLINE unsigned name(gpujob::loose<unsigned> x, gpujob::loose<unsigned> y = 0) { \
    return gpujob::apply<Lane>(x, y, [](int a, int b) { return __VA_ARGS__; }); \
  }
#define GPUJOB_SIGNED(name, apply, ...) GPUJOB_PACKED(name##2, apply, short, __VA_ARGS__) GPUJOB_PACKED(name##4, apply, signed char, __VA_ARGS__)
#define GPUJOB_UNSIGNED(name, apply, ...) \
  GPUJOB_PACKED(name##2, apply, unsigned short, __VA_ARGS__) GPUJOB_PACKED(name##4, apply, unsigned char, __VA_ARGS__)
#define GPUJOB_EITHER(name, apply, ...) GPUJOB_SIGNED(name##s, apply, __VA_ARGS__) GPUJOB_UNSIGNED(name##u, apply, __VA_ARGS__)

GPUJOB_UNSIGNED(__vadd, packed, a + b)
GPUJOB_UNSIGNED(__vsub, packed, a - b)
GPUJOB_SIGNED(__vaddss, packed, gpujob::saturated<Lane>(a + b))
GPUJOB_SIGNED(__vsubss, packed, gpujob::saturated<Lane>(a - b))
GPUJOB_UNSIGNED(__vaddus, packed, gpujob::saturated<Lane>(a + b))
GPUJOB_UNSIGNED(__vsubus, packed, gpujob::saturated<Lane>(a - b))
GPUJOB_EITHER(__vavg, packed, (a + b + (a + b >= 0)) >> 1)
GPUJOB_UNSIGNED(__vhaddu, packed, (a + b) >> 1)
GPUJOB_UNSIGNED(__vseteq, packed, int(a == b))
GPUJOB_UNSIGNED(__vsetne, packed, int(a != b))
GPUJOB_UNSIGNED(__vcmpeq, packed, -(a == b))
GPUJOB_UNSIGNED(__vcmpne, packed, -(a != b))
GPUJOB_SIGNED(__vabs, packed, a < 0 ? -a : a)
GPUJOB_SIGNED(__vabsss, packed, gpujob::saturated<Lane>(a < 0 ? -a : a))
GPUJOB_SIGNED(__vneg, packed, -a)
GPUJOB_SIGNED(__vnegss, packed, gpujob::saturated<Lane>(-a))
#define GPUJOB_ORDER(name, op) GPUJOB_EITHER(__vcmp##name, packed, -(a op b)) GPUJOB_EITHER(__vset##name, packed, int(a op b))
GPUJOB_ORDER(lt, <) GPUJOB_ORDER(le, <=) GPUJOB_ORDER(gt, >) GPUJOB_ORDER(ge, >=)
GPUJOB_EITHER(__vmax, packed, a > b ? a : b)
GPUJOB_EITHER(__vmin, packed, a < b ? a : b)
GPUJOB_EITHER(__vabsdiff, packed, a > b ? a - b : b - a)
GPUJOB_EITHER(__vsad, packed_sum, a > b ? a - b : b - a)
GPUJOB_PACKED(gpujob_dot, packed_sum, signed char, a * b)
GPUJOB_FUNCTION int __dp4a(gpujob::promoted<int> a, gpujob::promoted<int> b, gpujob::loose<int> sum) { return gpujob_dot(a, b) + sum; }
GPUJOB_FUNCTION unsigned __dp4a(gpujob::promoted<unsigned> a, gpujob::promoted<unsigned> b, gpujob::loose<unsigned> sum) {
  return gpujob_dot<unsigned char>(a, b) + sum;
}
GPUJOB_FUNCTION int __dp4a(char4 a, char4 b, int sum) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + sum; }
GPUJOB_FUNCTION unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + sum; }

#define GPUJOB_DOTS(T, Half, Byte)                                                                                \
  GPUJOB_FUNCTION T __dp2a_lo(T a, T b, T sum) { return Half(a) * Byte(b) + Half(a >> 16) * Byte(b >> 8) + sum; } \
  GPUJOB_FUNCTION T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }
GPUJOB_DOTS(int, (short), (signed char))
GPUJOB_DOTS(unsigned, (unsigned short), (unsigned char))

}  // namespace gpujob_builtins
