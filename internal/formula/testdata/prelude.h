// What C++ needs in order to read the random formulas of oracle_test.go.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>

using I = long long;
using UI = unsigned long long;

inline I wide(bool x) { return x; }
inline I wide(int x) { return x; }
inline I wide(I x) { return x; }
inline UI wide(UI x) { return x; }
inline double wide(double x) { return x; }

template <class To, class From> To narrow(From x) { return To(x); }
template <class To> To narrow(double x) {
  using limits = std::numeric_limits<To>;
  return x != x ? 0 : x <= double(limits::min()) ? limits::min() : x >= double(limits::max()) ? limits::max() : To(x);
}
template <class T> I i8(T x) { return narrow<std::int8_t>(x); }
template <class T> I u8(T x) { return narrow<std::uint8_t>(x); }
template <class T> I u16(T x) { return narrow<std::uint16_t>(x); }
template <class T> I i32(T x) { return narrow<std::int32_t>(x); }
template <class T> I u32(T x) { return narrow<std::uint32_t>(x); }
template <class T> I i64(T x) { return narrow<I>(x); }
template <class T> UI u64(T x) { return narrow<UI>(x); }
template <class T> double f32(T x) { return float(x); }
template <class T> double f64(T x) { return double(x); }

// These pass a NaN on, and put -0 before +0.
template <class T> bool before(T a, T b) { return a < b || (a == b && std::signbit(double(a))); }
template <class X, class Y> auto min(X x, Y y) {
  decltype(wide(x + y)) a = x, b = y;
  return a != a || before(a, b) ? a : b;
}
template <class X, class Y> auto max(X x, Y y) {
  decltype(wide(x + y)) a = x, b = y;
  return a != a || before(b, a) ? a : b;
}

#define REDUCTION(name, first, next)                                \
  template <class F> auto reduce_##name(F f, I k, I end, I step) { \
    decltype(f(k)) total = first;                                   \
    for (; k != end; k += step) total = next;                       \
    return total;                                                   \
  }
REDUCTION(sum, 0, total + f(k))
REDUCTION(min, f(k), min(total, f(k)))
REDUCTION(max, f(k), max(total, f(k)))
REDUCTION(any, 0, total || f(k))
REDUCTION(all, 1, total && f(k))

struct { I operator[](I j) const { return j * j % 23 - 9; } } A;
struct { UI operator[](I j) const { return UI(j) * 0x9E3779B97F4A7C15ull; } } U;
struct { double operator[](I j) const { return float(j % 101 - 40) / 7; } } F;

inline void print(I x) { std::printf("i64 %llu\n", UI(x)); }
inline void print(UI x) { std::printf("u64 %llu\n", x); }
inline void print(double x) {
  UI bits;
  std::memcpy(&bits, &x, sizeof bits);
  std::printf("f64 %llu\n", bits);
}
