// A 16-bit float, its pair and their operators, computed in float, which rounds + - * / and sqrt correctly for both
// formats. The including header defines NARROW and NARROW2, the types; NAME(before, after), which puts the format's name
// between two words; and ENCODE and DECODE, which round a float to the bits and widen them.

struct NAME(__gpujob_, _raw) { unsigned short x; };
struct alignas(4) NAME(__gpujob_, 2_raw) { unsigned short x, y; };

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
  template <class Raw, class = gpujob::only_if<gpujob::same<Raw, NAME(__gpujob_, 2_raw)>::value>>
  GPUJOB_BOTH NARROW2(Raw raw) : x(NARROW::raw{raw.x}), y(NARROW::raw{raw.y}) {}
  GPUJOB_BOTH operator NAME(__gpujob_, 2_raw)() const { return {x.data, y.data}; }
};
GPUJOB_NARROW(NARROW, NARROW2)

// The operators are templates, so the source may define its own. Beside a plain number, the operation is a float's.
#define GPUJOB_OPERATOR template <class = void> GPUJOB_BOTH
// Both types are deduced, or an int beside an enum would convert and make the built-in operator ambiguous.
#define GPUJOB_WITH_NUMBER \
  template <class N, class S, gpujob::only_if<gpujob::same<N, NARROW>::value && gpujob::number<S>::any, NARROW*> = nullptr> GPUJOB_BOTH
#define GPUJOB_MIXED(op)                                                                           \
  GPUJOB_WITH_NUMBER auto operator op(N a, S b) -> decltype(0.0f op S()) { return float(a) op b; } \
  GPUJOB_WITH_NUMBER auto operator op(S a, N b) -> decltype(S() op 0.0f) { return a op float(b); }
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
#undef GPUJOB_WITH_NUMBER
#undef GPUJOB_OPERATOR
#undef ENCODE
#undef DECODE

#include <gpujob/narrow_functions.h>
