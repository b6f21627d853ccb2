// <limits> for a run-time compiler.
#pragma once
#include <gpujob/type_traits.h>

#define GPUJOB_LIMIT(name, ...) \
  __host__ __device__ static constexpr T name() noexcept { return T(__VA_ARGS__); }

namespace std {
enum float_round_style { round_indeterminate = -1, round_toward_zero, round_to_nearest, round_toward_infinity, round_toward_neg_infinity };
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };
}  // namespace std

namespace gpujob {

struct no_limits {
  static constexpr bool is_specialized = false, is_signed = false, is_integer = false, is_exact = false, is_bounded = false,
                        is_modulo = false, is_iec559 = false, has_infinity = false, has_quiet_NaN = false,
                        has_signaling_NaN = false, has_denorm_loss = false, traps = false, tinyness_before = false;
  static constexpr int radix = 0, digits = 0, digits10 = 0, max_digits10 = 0, min_exponent = 0, max_exponent = 0,
                       min_exponent10 = 0, max_exponent10 = 0;
  static constexpr std::float_denorm_style has_denorm = std::denorm_absent;
  static constexpr std::float_round_style round_style = std::round_toward_zero;
};

// A type with no limits of its own has no functions that give any: a silent zero would make a reduction wrong.
template <class T, bool = std::is_arithmetic<T>::value, bool = number<T>::integer> struct limits : no_limits {};

template <class T> struct limits<T, true, true> : no_limits {
  static constexpr bool is_specialized = true, is_signed = std::is_signed<T>::value, is_integer = true, is_exact = true,
                        is_bounded = true, is_modulo = !is_signed && !same<T, bool>::value, traps = true;
  static constexpr int radix = 2, digits = same<T, bool>::value ? 1 : 8 * sizeof(T) - is_signed, digits10 = digits * 301 / 1000;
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
template <class T> struct limits<T, true, false> : no_limits {
  static constexpr bool is_specialized = true, is_signed = true, is_bounded = true, is_iec559 = true, has_infinity = true,
                        has_quiet_NaN = true, has_signaling_NaN = true;
  static constexpr std::float_denorm_style has_denorm = std::denorm_present;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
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
#ifdef __clang__
  GPUJOB_LIMIT(signaling_NaN, __builtin_choose_expr(sizeof(T) == 4, __builtin_nansf(""), __builtin_nans("")))
#else  // NVRTC has no constant for it
  __device__ static T signaling_NaN() noexcept {
    return bit_cast<T>(std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>(sizeof(T) == 4 ? 0x7fa00000 : 0x7ff4ULL << 48));
  }
#endif
  GPUJOB_LIMIT(denorm_min, GPUJOB_EITHER(TRUE_MIN))
};
#undef GPUJOB_EITHER
#undef GPUJOB_LIMIT

}  // namespace gpujob

namespace std {
template <class T> struct numeric_limits : gpujob::limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
template <class T> struct numeric_limits<volatile T> : numeric_limits<T> {};
template <class T> struct numeric_limits<const volatile T> : numeric_limits<T> {};
}  // namespace std
