// <limits> for a run-time compiler.
#pragma once
#include <gpujob/type_traits.h>

#define GPUJOB_LIMIT(name, ...) \
  __host__ __device__ static constexpr T name() noexcept { return T(__VA_ARGS__); }

namespace gpujob {

// A type with no limits of its own has no members that give any: a silent zero would make a reduction wrong.
template <class T, bool = number<T>::any, bool = number<T>::integer> struct limits {
  static constexpr bool is_specialized = false, is_signed = false, is_integer = false, has_infinity = false;
};

template <class T> struct limits<T, true, true> {
  static constexpr bool is_specialized = true, is_signed = std::is_signed_v<T>, is_integer = true, is_exact = true,
                        is_bounded = true, is_modulo = !is_signed, is_iec559 = false, has_infinity = false,
                        has_quiet_NaN = false, has_signaling_NaN = false;
  static constexpr int radix = 2, digits = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T) - is_signed,
                       digits10 = digits * 301 / 1000, max_digits10 = 0;
  GPUJOB_LIMIT(max, ~0ULL >> (64 - digits))
  GPUJOB_LIMIT(min, is_signed ? ~0ULL << (digits - !is_signed) : 0)
  GPUJOB_LIMIT(lowest, min())
  GPUJOB_LIMIT(epsilon, 0)
  GPUJOB_LIMIT(round_error, 0)
  GPUJOB_LIMIT(infinity, 0)
  GPUJOB_LIMIT(quiet_NaN, 0)
  GPUJOB_LIMIT(signaling_NaN, 0)
  GPUJOB_LIMIT(denorm_min, 0)
};

#define GPUJOB_EITHER(name) (sizeof(T) == 4 ? FLT_##name : DBL_##name)
template <class T> struct limits<T, true, false> {
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false, is_bounded = true,
                        is_modulo = false, is_iec559 = true, has_infinity = true, has_quiet_NaN = true,
                        has_signaling_NaN = false;
  static constexpr int radix = 2, digits = GPUJOB_EITHER(MANT_DIG), digits10 = GPUJOB_EITHER(DIG),
                       max_digits10 = sizeof(T) == 4 ? 9 : 17, min_exponent = GPUJOB_EITHER(MIN_EXP),
                       max_exponent = GPUJOB_EITHER(MAX_EXP), min_exponent10 = GPUJOB_EITHER(MIN_10_EXP),
                       max_exponent10 = GPUJOB_EITHER(MAX_10_EXP);
  GPUJOB_LIMIT(max, GPUJOB_EITHER(MAX))
  GPUJOB_LIMIT(min, GPUJOB_EITHER(MIN))
  GPUJOB_LIMIT(lowest, -max())
  GPUJOB_LIMIT(epsilon, GPUJOB_EITHER(EPSILON))
  GPUJOB_LIMIT(round_error, 0.5)
  GPUJOB_LIMIT(infinity, INFINITY)
  GPUJOB_LIMIT(quiet_NaN, NAN)
  GPUJOB_LIMIT(signaling_NaN, NAN)
  GPUJOB_LIMIT(denorm_min, GPUJOB_EITHER(TRUE_MIN))
};
#undef GPUJOB_EITHER
#undef GPUJOB_LIMIT

}  // namespace gpujob

namespace std {
template <class T> struct numeric_limits : gpujob::limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
}  // namespace std
