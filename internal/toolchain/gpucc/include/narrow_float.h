// A 16-bit float, its pair and their operators, computed in float, which rounds + - * / and sqrt correctly for both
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

#define GPUJOB_COMPARISON(op)                                                       \
  GPUJOB_MIXED(op)                                                                  \
  GPUJOB_BOTH bool operator op(NARROW a, NARROW b) { return float(a) op float(b); } \
  GPUJOB_BOTH bool operator op(NARROW2 a, NARROW2 b) { return a.x op b.x && a.y op b.y; }
GPUJOB_COMPARISON(==)
GPUJOB_COMPARISON(!=)
GPUJOB_COMPARISON(<)
GPUJOB_COMPARISON(<=)
GPUJOB_COMPARISON(>)
GPUJOB_COMPARISON(>=)
#undef GPUJOB_COMPARISON
#undef GPUJOB_ARITHMETIC
#undef GPUJOB_MIXED
#undef ENCODE
#undef DECODE

#include <gpujob/narrow_functions.h>
