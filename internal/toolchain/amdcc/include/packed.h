// CUDA's intrinsics on the bytes or halves of a 32-bit word.
#pragma once

namespace gpujob {

template <class T> __device__ inline int part(unsigned word, int n) { return T(word >> 8 * sizeof(T) * n); }

template <class T> __device__ inline int saturate(int x) {
  const int low = T(-1) < 0 ? -(1 << (8 * sizeof(T) - 1)) : 0, high = low + (1 << 8 * sizeof(T)) - 1;
  return x < low ? low : x > high ? high : x;
}

template <class T, class Op> __device__ inline unsigned by_parts(unsigned a, unsigned b, Op op) {
  unsigned word = 0;
  for (int n = 0; n < int(4 / sizeof(T)); ++n)
    word |= (op(part<T>(a, n), part<T>(b, n)) & ((1U << 8 * sizeof(T)) - 1)) << 8 * sizeof(T) * n;
  return word;
}

template <class A, class B> __device__ inline unsigned dot(unsigned a, unsigned b, unsigned total) {
  for (int n = 0; n < int(4 / sizeof(A)); ++n) total += unsigned(part<A>(a, n) * part<B>(b, n));
  return total;
}

}  // namespace gpujob

#define GPUJOB_PACKED(name, Part, value)                                  \
  GPUJOB_FALLBACK unsigned name(gpujob::loose<unsigned> a, gpujob::loose<unsigned> b = 0) { \
    using T = Part;                                                       \
    return gpujob::by_parts<T>(a, b, [](int x, int y) { return value; }); \
  }
#define GPUJOB_SIGNED(name, value) GPUJOB_PACKED(name##2, short, value) GPUJOB_PACKED(name##4, signed char, value)
#define GPUJOB_UNSIGNED(name, value) GPUJOB_PACKED(name##2, unsigned short, value) GPUJOB_PACKED(name##4, unsigned char, value)
#define GPUJOB_EITHER(name, value) GPUJOB_SIGNED(name##s, value) GPUJOB_UNSIGNED(name##u, value)
#define GPUJOB_ORDER(name, op) GPUJOB_EITHER(__vcmp##name, -(x op y)) GPUJOB_EITHER(__vset##name, int(x op y))
GPUJOB_SIGNED(__vadd, x + y)
GPUJOB_SIGNED(__vsub, x - y)
GPUJOB_SIGNED(__vneg, y - x)
GPUJOB_SIGNED(__vabs, x < y ? -x : x)
GPUJOB_SIGNED(__vnegss, gpujob::saturate<T>(y - x))
GPUJOB_SIGNED(__vabsss, gpujob::saturate<T>(x < y ? -x : x))
GPUJOB_SIGNED(__vaddss, gpujob::saturate<T>(x + y))
GPUJOB_SIGNED(__vsubss, gpujob::saturate<T>(x - y))
GPUJOB_UNSIGNED(__vaddus, gpujob::saturate<T>(x + y))
GPUJOB_UNSIGNED(__vsubus, gpujob::saturate<T>(x - y))
GPUJOB_UNSIGNED(__vhaddu, (x + y) >> 1)
GPUJOB_EITHER(__vavg, (x + y + (x + y >= 0)) >> 1)
GPUJOB_EITHER(__vabsdiff, x < y ? y - x : x - y)
GPUJOB_EITHER(__vmin, x < y ? x : y)
GPUJOB_EITHER(__vmax, x < y ? y : x)
GPUJOB_SIGNED(__vcmpeq, -(x == y))
GPUJOB_SIGNED(__vcmpne, -(x != y))
GPUJOB_SIGNED(__vseteq, int(x == y))
GPUJOB_SIGNED(__vsetne, int(x != y))
GPUJOB_ORDER(lt, <)
GPUJOB_ORDER(le, <=)
GPUJOB_ORDER(gt, >)
GPUJOB_ORDER(ge, >=)
#undef GPUJOB_ORDER
#undef GPUJOB_EITHER
#undef GPUJOB_UNSIGNED
#undef GPUJOB_SIGNED
#undef GPUJOB_PACKED

#define GPUJOB_SAD(suffix, Part) \
  GPUJOB_FALLBACK unsigned __vsad##suffix(gpujob::loose<unsigned> a, gpujob::loose<unsigned> b) { return gpujob::dot<Part, char>(__vabsdiff##suffix(a, b), 0x01010101, 0); }
GPUJOB_SAD(s2, unsigned short)
GPUJOB_SAD(u2, unsigned short)
GPUJOB_SAD(s4, unsigned char)
GPUJOB_SAD(u4, unsigned char)
#undef GPUJOB_SAD

#define GPUJOB_DOTS(Word, Half, Byte, Bytes)                                                                \
  GPUJOB_FALLBACK Word __dp4a(gpujob::promoted<Word> a, gpujob::promoted<Word> b, gpujob::loose<Word> c) {  \
    return gpujob::dot<Byte, Byte>(a, b, c);                                                                \
  }                                                                                                         \
  GPUJOB_FALLBACK Word __dp2a_lo(Word a, Word b, Word c) { return gpujob::dot<Half, Byte>(a, b, c); }       \
  GPUJOB_FALLBACK Word __dp2a_hi(Word a, Word b, Word c) { return gpujob::dot<Half, Byte>(a, b >> 16, c); } \
  GPUJOB_FALLBACK Word __dp4a(Bytes a, Bytes b, Word c) { return __dp4a(gpujob::bit_cast<Word>(a), gpujob::bit_cast<Word>(b), c); }
GPUJOB_DOTS(int, short, signed char, char4)
GPUJOB_DOTS(unsigned, unsigned short, unsigned char, uchar4)
#undef GPUJOB_DOTS
