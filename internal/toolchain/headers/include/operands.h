// The types that each atomic and intrinsic takes on at least one vendor's GPUs. gpujob adds a function for no others,
// or it would pass a kernel that no compiler builds.
#pragma once

namespace gpujob {

template <class T, class... List> struct among { static constexpr bool value = false; };
template <class T, class First, class... Rest> struct among<T, First, Rest...> {
  static constexpr bool value = same<T, First>::value || among<T, Rest...>::value;
};

// The headers of the 16-bit floats list each type and its pair here.
template <class T> struct narrow { static constexpr bool value = false; };
#define GPUJOB_NARROW(One, Pair)                                                                     \
  namespace gpujob {                                                                                 \
  template <> struct narrow<One> { static constexpr bool value = true; };                            \
  template <> struct narrow<Pair> { static constexpr bool value = true; using half_of_pair = One; }; \
  }

// The vendor's vector type that T stands for.
template <class T> struct native { using type = T; };
template <class T> using float_vector = among<typename native<T>::type, float2, float4>;

// Each of these is T if the functions take it, and otherwise nothing.
namespace operand {
template <class T, class... More> using word = only_if<among<T, int, unsigned, unsigned long, unsigned long long, More...>::value, T>;
template <class T> using counter = only_if<same<T, unsigned>::value, T>;
template <class T> using real = only_if<among<T, float, double>::value, T>;
template <class T> using any_float = only_if<among<T, float, double>::value || narrow<T>::value, T>;
template <class T> using bitwise = word<T, long long>;
template <class T> using plain = word<T, float, double>;
template <class T> using ordered = word<T, long long, float, double>;
template <class T> using compared = word<T, unsigned short, float, double>;
template <class T>
using summed = only_if<among<T, int, unsigned, unsigned long, unsigned long long, float, double>::value || float_vector<T>::value || narrow<T>::value, T>;

// What converts to a number is shuffled as one.
template <class T, class = void> struct numeric { static constexpr bool value = false; };
template <class T> struct numeric<T, decltype(void(loose<double>::accept(*(T*)0)))> { static constexpr bool value = true; };
template <class T> using shuffled = only_if<numeric<T>::value || narrow<T>::value, T>;

// Loads and stores with a cache hint are of numbers, and of vectors that one instruction moves.
template <class T> struct cached_of
    : only<(number<T>::any && !__is_enum(T) && !among<T, bool, long double>::value) || narrow<T>::value ||
               among<typename native<T>::type, char2, char4, uchar2, uchar4, short2, short4, ushort2, ushort4, int2, int4, uint2, uint4, longlong2, ulonglong2,
                     float2, float4, double2>::value,
           T> {};
template <class T> using cached = typename cached_of<T>::type;
}  // namespace operand

}  // namespace gpujob
