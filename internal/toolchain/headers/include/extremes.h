// CUDA's maxima and minima for dynamic programming, on a word or on its two halves.
#pragma once

namespace gpujob {
namespace extremes {

struct greater { template <class T> GPUJOB_DEVICE static T of(T a, T b) { return a < b ? b : a; } };
struct lesser { template <class T> GPUJOB_DEVICE static T of(T a, T b) { return b < a ? b : a; } };
struct sum { template <class T> GPUJOB_DEVICE static T of(T a, T b) { return T(unsigned(a) + unsigned(b)); } };

// Applies Op to each pair of the T in two words.
template <class Op, class T> GPUJOB_DEVICE unsigned each(unsigned a, unsigned b) {
  const unsigned low = Op::of(T(a), T(b));
  return sizeof(T) == 4 ? low : (low & 0xffff) | unsigned(Op::of(T(a >> 16), T(b >> 16))) << 16;
}

}  // namespace extremes
}  // namespace gpujob

#define GPUJOB_EACH(Op, T, a, b) gpujob::extremes::each<gpujob::extremes::Op, T>(a, b)
#define GPUJOB_THREE(name, Word, value) \
  GPUJOB_FALLBACK Word name(gpujob::loose<Word> a, gpujob::loose<Word> b, gpujob::loose<Word> c) { return value; }
#define GPUJOB_ANY(kind, Op, suffix, Word, T)                                                \
  GPUJOB_THREE(__vi##kind##3_##suffix, Word, GPUJOB_EACH(Op, T, GPUJOB_EACH(Op, T, a, b), c)) \
  GPUJOB_THREE(__viadd##kind##_##suffix, Word, GPUJOB_EACH(Op, T, GPUJOB_EACH(sum, T, a, b), c))
#define GPUJOB_SIGNED(kind, Op, suffix, Word, T)                                                                                           \
  GPUJOB_ANY(kind, Op, suffix, Word, T)                                                                                                    \
  GPUJOB_THREE(__vi##kind##3_##suffix##_relu, Word, GPUJOB_EACH(greater, T, GPUJOB_EACH(Op, T, GPUJOB_EACH(Op, T, a, b), c), 0))           \
  GPUJOB_THREE(__viadd##kind##_##suffix##_relu, Word, GPUJOB_EACH(greater, T, GPUJOB_EACH(Op, T, GPUJOB_EACH(sum, T, a, b), c), 0))        \
  GPUJOB_FALLBACK Word __vi##kind##_##suffix##_relu(gpujob::loose<Word> a, gpujob::loose<Word> b) {                                        \
    return GPUJOB_EACH(greater, T, GPUJOB_EACH(Op, T, a, b), 0);                                                                           \
  }
// These also say whether the first operand won, as it does in a tie.
#define GPUJOB_WORD_WINNER(kind, Op, suffix, T)                                              \
  GPUJOB_FALLBACK T __vib##kind##_##suffix(gpujob::loose<T> a, gpujob::loose<T> b, bool* first) { \
    const T best = GPUJOB_EACH(Op, T, a, b);                                                 \
    *first = best == a.value;                                                                \
    return best;                                                                             \
  }
#define GPUJOB_HALF_WINNERS(kind, Op, suffix, T)                                                                                 \
  GPUJOB_FALLBACK unsigned __vib##kind##_##suffix(gpujob::loose<unsigned> a, gpujob::loose<unsigned> b, bool* high, bool* low) { \
    const unsigned best = GPUJOB_EACH(Op, T, a, b);                                                                              \
    *high = !((best ^ a.value) >> 16), *low = !((best ^ a.value) & 0xffff);                                                      \
    return best;                                                                                                                 \
  }
#define GPUJOB_KIND(kind, Op)                           \
  GPUJOB_SIGNED(kind, Op, s32, int, int)                \
  GPUJOB_SIGNED(kind, Op, s16x2, unsigned, short)       \
  GPUJOB_ANY(kind, Op, u32, unsigned, unsigned)         \
  GPUJOB_ANY(kind, Op, u16x2, unsigned, unsigned short) \
  GPUJOB_WORD_WINNER(kind, Op, s32, int)                \
  GPUJOB_WORD_WINNER(kind, Op, u32, unsigned)           \
  GPUJOB_HALF_WINNERS(kind, Op, s16x2, short)           \
  GPUJOB_HALF_WINNERS(kind, Op, u16x2, unsigned short)
GPUJOB_KIND(max, greater)
GPUJOB_KIND(min, lesser)
#undef GPUJOB_KIND
#undef GPUJOB_HALF_WINNERS
#undef GPUJOB_WORD_WINNER
#undef GPUJOB_SIGNED
#undef GPUJOB_ANY
#undef GPUJOB_THREE
#undef GPUJOB_EACH
