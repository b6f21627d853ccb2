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

  // The other 16-bit float, which has a raw form too.
  template <class T, class = typename T::raw, class = gpujob::only_if<!gpujob::same<T, NARROW>::value>>
  GPUJOB_BOTH explicit NARROW(T other) : NARROW(float(other)) {}
  using raw = NAME(__gpujob_, _raw);

  // As templates, these leave the type trivial.
  template <class T = NARROW> GPUJOB_BOTH NARROW(const volatile gpujob::as<T>& other) : data(other.data) {}
  template <class T = NARROW> GPUJOB_BOTH void operator=(const gpujob::as<T>& other) volatile { data = other.data; }
  GPUJOB_BOTH operator float() const volatile { return DECODE(data); }
};

struct alignas(4) NARROW2 {
  NARROW x, y;
  NARROW2() = default;
  GPUJOB_BOTH constexpr NARROW2(NARROW low, NARROW high) : x(low), y(high) {}
};

// The operators are templates, so the source may define its own. Beside a plain number, the operation is a float's.
#define GPUJOB_OPERATOR template <class = void> GPUJOB_BOTH
#define GPUJOB_MIXED(op)                                                \
  template <class S, class = gpujob::only_if<gpujob::number<S>::any>>   \
  GPUJOB_BOTH auto operator op(NARROW a, S b) { return float(a) op b; } \
  template <class S, class = gpujob::only_if<gpujob::number<S>::any>>   \
  GPUJOB_BOTH auto operator op(S a, NARROW b) { return a op float(b); }
#define GPUJOB_OPERATION(op)                                                                          \
  GPUJOB_MIXED(op)                                                                                    \
  GPUJOB_OPERATOR NARROW operator op(NARROW a, NARROW b) { return float(a) op float(b); }             \
  GPUJOB_OPERATOR NARROW2 operator op(NARROW2 a, NARROW2 b) { return {a.x op b.x, a.y op b.y}; }      \
  GPUJOB_OPERATOR NARROW& operator op##=(NARROW& a, NARROW b) { return a = a op b; }                  \
  GPUJOB_OPERATOR void operator op##=(volatile NARROW& a, NARROW b) { a = NARROW(float(a)) op b; }    \
  GPUJOB_OPERATOR NARROW2& operator op##=(NARROW2& a, NARROW2 b) { return a = a op b; }
GPUJOB_OPERATION(+)
GPUJOB_OPERATION(-)
GPUJOB_OPERATION(*)
GPUJOB_OPERATION(/)
GPUJOB_OPERATOR NARROW operator+(NARROW h) { return h; }
GPUJOB_OPERATOR NARROW operator-(NARROW h) { return NARROW::raw{(unsigned short)(h.data ^ 0x8000)}; }
GPUJOB_OPERATOR NARROW2 operator-(NARROW2 h) { return {-h.x, -h.y}; }
GPUJOB_OPERATOR NARROW& operator++(NARROW& h) { return h += 1; }
GPUJOB_OPERATOR NARROW& operator--(NARROW& h) { return h -= 1; }
GPUJOB_OPERATOR NARROW operator++(NARROW& h, int) { const NARROW old = h; return ++h, old; }
GPUJOB_OPERATOR NARROW operator--(NARROW& h, int) { const NARROW old = h; return --h, old; }

#define GPUJOB_COMPARISON(op)                                                           \
  GPUJOB_MIXED(op)                                                                      \
  GPUJOB_OPERATOR bool operator op(NARROW a, NARROW b) { return float(a) op float(b); } \
  GPUJOB_OPERATOR bool operator op(NARROW2 a, NARROW2 b) { return a.x op b.x && a.y op b.y; }
GPUJOB_COMPARISON(==)
GPUJOB_COMPARISON(!=)
GPUJOB_COMPARISON(<)
GPUJOB_COMPARISON(<=)
GPUJOB_COMPARISON(>)
GPUJOB_COMPARISON(>=)
#undef GPUJOB_COMPARISON
#undef GPUJOB_OPERATION
#undef GPUJOB_MIXED
#undef GPUJOB_OPERATOR
#undef ENCODE
#undef DECODE

#include <gpujob/narrow_functions.h>
