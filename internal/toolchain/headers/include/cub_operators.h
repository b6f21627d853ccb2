// The operators that CUB had before version 3, and those of namespace cuda that took their place. Each vendor's namespace
// gets them by a using-directive, so a name that the toolkit or the source declares there wins.
#pragma once

#define GPUJOB_OPERATOR(value) \
  template <class A, class B> GPUJOB_BOTH constexpr auto operator()(A a, B b) const -> typename by_value<decltype(value)>::type { return value; }
#define GPUJOB_TYPED(name, value)                                                                                    \
  template <class T = void> struct name { GPUJOB_BOTH constexpr T operator()(const T& a, const T& b) const { return value; } }; \
  template <> struct name<void> { GPUJOB_OPERATOR(value) };

namespace gpujob {

template <class T> struct by_value { using type = T; };
template <class T> struct by_value<T&> { using type = T; };

namespace cub_operators {
struct Sum { GPUJOB_OPERATOR(a + b) };
struct Difference { GPUJOB_OPERATOR(a - b) };
struct Division { GPUJOB_OPERATOR(a / b) };
struct Max { GPUJOB_OPERATOR(b > a ? b : a) };
struct Min { GPUJOB_OPERATOR(b < a ? b : a) };
struct Equality { GPUJOB_OPERATOR(a == b) };
struct Inequality { GPUJOB_OPERATOR(a != b) };
}  // namespace cub_operators

namespace cuda_extremes {
GPUJOB_TYPED(maximum, a < b ? b : a)
GPUJOB_TYPED(minimum, a < b ? a : b)
}  // namespace cuda_extremes

namespace cuda_arithmetic {
GPUJOB_TYPED(plus, a + b)
GPUJOB_TYPED(minus, a - b)
GPUJOB_TYPED(multiplies, a * b)
GPUJOB_TYPED(divides, a / b)
GPUJOB_TYPED(bit_and, a & b)
GPUJOB_TYPED(bit_or, a | b)
GPUJOB_TYPED(bit_xor, a ^ b)
}  // namespace cuda_arithmetic

}  // namespace gpujob

#undef GPUJOB_TYPED
#undef GPUJOB_OPERATOR
