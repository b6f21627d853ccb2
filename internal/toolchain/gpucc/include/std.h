// The rest of namespace std that kernels use, for a run-time compiler.
#pragma once
#include <gpujob/type_traits.h>

#define GPUJOB_CONSTEXPR __host__ __device__ constexpr
// C++11 allows a constexpr function one statement, and no change to its object.
#if __cplusplus >= 201402L
#define GPUJOB_CONSTEXPR_14 GPUJOB_CONSTEXPR
#else
#define GPUJOB_CONSTEXPR_14 __host__ __device__ inline
#endif

namespace std {

// Host code's `using namespace` may outlive it.
namespace chrono {}
namespace chrono_literals {}
namespace literals {}
namespace placeholders {}

#ifndef __CUDACC_RTC__  // NVRTC has these two built in
template <class T> GPUJOB_CONSTEXPR remove_reference_t<T>&& move(T&& x) { return static_cast<remove_reference_t<T>&&>(x); }
template <class T> GPUJOB_CONSTEXPR T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }
#endif
template <class T> GPUJOB_CONSTEXPR_14 void swap(T& a, T& b) {
  T held = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(held);
}

template <class T> GPUJOB_CONSTEXPR const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> GPUJOB_CONSTEXPR const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T, class Less> GPUJOB_CONSTEXPR const T& min(const T& a, const T& b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> GPUJOB_CONSTEXPR const T& max(const T& a, const T& b, Less less) { return less(a, b) ? b : a; }
template <class T, size_t N> GPUJOB_CONSTEXPR_14 T min(const T (&list)[N]) {
  T least = list[0];
  for (const T& x : list) least = std::min(least, x);
  return least;
}
template <class T, size_t N> GPUJOB_CONSTEXPR_14 T max(const T (&list)[N]) {
  T most = list[0];
  for (const T& x : list) most = std::max(most, x);
  return most;
}
template <class T> GPUJOB_CONSTEXPR const T& clamp(const T& x, const T& low, const T& high) {
  return x < low ? low : high < x ? high : x;
}

template <class A, class B> struct pair {
  using first_type = A;
  using second_type = B;
  A first;
  B second;
  GPUJOB_CONSTEXPR pair() : first(), second() {}
  GPUJOB_CONSTEXPR pair(const A& a, const B& b) : first(a), second(b) {}
  template <class C, class D> GPUJOB_CONSTEXPR pair(const pair<C, D>& p) : first(p.first), second(p.second) {}
  GPUJOB_CONSTEXPR bool operator==(const pair& p) const { return first == p.first && second == p.second; }
  GPUJOB_CONSTEXPR bool operator<(const pair& p) const { return first < p.first || (!(p.first < first) && second < p.second); }
};
template <class A, class B> GPUJOB_CONSTEXPR pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class T, size_t N> struct array {
  using value_type = T;
  using size_type = size_t;
  T elements[N ? N : 1];
  GPUJOB_CONSTEXPR size_t size() const { return N; }
  GPUJOB_CONSTEXPR bool empty() const { return N == 0; }
  GPUJOB_CONSTEXPR_14 void fill(const T& value) {
    for (T& x : *this) x = value;
  }
#define GPUJOB_ACCESS(qualifier)                                                       \
  GPUJOB_CONSTEXPR_14 qualifier T& operator[](size_t n) qualifier { return elements[n]; } \
  GPUJOB_CONSTEXPR_14 qualifier T& front() qualifier { return elements[0]; }              \
  GPUJOB_CONSTEXPR_14 qualifier T& back() qualifier { return elements[N - 1]; }           \
  GPUJOB_CONSTEXPR_14 qualifier T* data() qualifier { return elements; }                  \
  GPUJOB_CONSTEXPR_14 qualifier T* begin() qualifier { return elements; }                 \
  GPUJOB_CONSTEXPR_14 qualifier T* end() qualifier { return elements + N; }
  GPUJOB_ACCESS()
  GPUJOB_ACCESS(const)
#undef GPUJOB_ACCESS
};

template <class T, T... I> struct integer_sequence {
  GPUJOB_CONSTEXPR static size_t size() { return sizeof...(I); }
};
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, size_t N, T... I> struct gpujob_count : gpujob_count<T, N - 1, T(N - 1), I...> {};
template <class T, T... I> struct gpujob_count<T, 0, I...> { using type = integer_sequence<T, I...>; };
template <class T, T N> using make_integer_sequence = typename gpujob_count<T, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;

#define GPUJOB_FUNCTOR(name, op, Result)                                                            \
  template <class T = void> struct name {                                                           \
    GPUJOB_CONSTEXPR Result operator()(const T& a, const T& b) const { return a op b; }             \
  };                                                                                                \
  template <> struct name<void> {                                                                   \
    template <class A, class B> GPUJOB_CONSTEXPR auto operator()(A a, B b) const -> decltype(a op b) { return a op b; } \
  };
GPUJOB_FUNCTOR(plus, +, T)
GPUJOB_FUNCTOR(minus, -, T)
GPUJOB_FUNCTOR(multiplies, *, T)
GPUJOB_FUNCTOR(divides, /, T)
GPUJOB_FUNCTOR(less, <, bool)
GPUJOB_FUNCTOR(greater, >, bool)
GPUJOB_FUNCTOR(equal_to, ==, bool)
#undef GPUJOB_FUNCTOR
#undef GPUJOB_CONSTEXPR
#undef GPUJOB_CONSTEXPR_14

using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uint_least8_t; using ::uint_least16_t;
using ::uint_least32_t; using ::uint_least64_t; using ::uint_fast8_t; using ::uint_fast16_t; using ::uint_fast32_t;
using ::uint_fast64_t; using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::int_least8_t;
using ::int_least16_t; using ::int_least32_t; using ::int_least64_t; using ::int_fast8_t; using ::int_fast16_t;
using ::int_fast32_t; using ::int_fast64_t; using ::uintmax_t; using ::uintptr_t; using ::intmax_t; using ::intptr_t;
using ::clock_t;
using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset; using ::abort; using ::clock;
using ::abs; using ::labs; using ::llabs; using ::isfinite; using ::isinf; using ::isnan; using ::isnormal;
using ::signbit; using ::fpclassify; using ::isgreater; using ::isgreaterequal; using ::isless; using ::islessequal;
using ::islessgreater; using ::isunordered;
using ::acos; using ::acosf; using ::acosh; using ::acoshf; using ::asin; using ::asinf; using ::asinh;
using ::asinhf; using ::atan; using ::atanf; using ::atan2; using ::atan2f; using ::atanh; using ::atanhf;
using ::cbrt; using ::cbrtf; using ::ceil; using ::ceilf; using ::copysign; using ::copysignf; using ::cos;
using ::cosf; using ::cosh; using ::coshf; using ::erf; using ::erff; using ::erfc; using ::erfcf; using ::exp;
using ::expf; using ::exp2; using ::exp2f; using ::expm1; using ::expm1f; using ::fabs; using ::fabsf; using ::fdim;
using ::fdimf; using ::floor; using ::floorf; using ::fma; using ::fmaf; using ::fmax; using ::fmaxf; using ::fmin;
using ::fminf; using ::fmod; using ::fmodf; using ::frexp; using ::frexpf; using ::hypot; using ::hypotf;
using ::ilogb; using ::ilogbf; using ::ldexp; using ::ldexpf; using ::lgamma; using ::lgammaf; using ::llrint;
using ::llrintf; using ::llround; using ::llroundf; using ::log; using ::logf; using ::log10; using ::log10f;
using ::log1p; using ::log1pf; using ::log2; using ::log2f; using ::logb; using ::logbf; using ::lrint;
using ::lrintf; using ::lround; using ::lroundf; using ::modf; using ::modff; using ::nan; using ::nanf;
using ::nearbyint; using ::nearbyintf; using ::nextafter; using ::nextafterf; using ::pow; using ::powf;
using ::remainder; using ::remainderf; using ::remquo; using ::remquof; using ::rint; using ::rintf; using ::round;
using ::roundf; using ::scalbln; using ::scalblnf; using ::scalbn; using ::scalbnf; using ::sin; using ::sinf;
using ::sinh; using ::sinhf; using ::sqrt; using ::sqrtf; using ::tan; using ::tanf; using ::tanh; using ::tanhf;
using ::tgamma; using ::tgammaf; using ::trunc; using ::truncf;

}  // namespace std
