// The little of <type_traits> that the prelude needs.
#pragma once

namespace gpujob {

template <bool condition, class T = int> using If = only_if<condition, T>;

template <class A, class B> inline constexpr bool is_same = false;
template <class A> inline constexpr bool is_same<A, A> = true;

template <class T> struct Unqualified { using type = T; };
template <class T> struct Unqualified<const T> : Unqualified<T> {};
template <class T> struct Unqualified<volatile T> : Unqualified<T> {};
template <class T> struct Unqualified<const volatile T> : Unqualified<T> {};
template <class T> using Plain = typename Unqualified<T>::type;

template <class T> inline constexpr bool is_pointer = false;
template <class T> inline constexpr bool is_pointer<T*> = true;

template <class T> inline constexpr bool is_real = is_same<T, float> || is_same<T, double> || is_same<T, long double>;
// An arithmetic type or an enum.
template <class T> inline constexpr bool is_number = !__is_class(T) && !__is_union(T) && !is_pointer<T>;
template <class T> inline constexpr bool is_integer = is_number<T> && !is_real<T>;

template <int bytes> struct Word;
template <> struct Word<1> { using type = unsigned char; };
template <> struct Word<2> { using type = unsigned short; };
template <> struct Word<4> { using type = unsigned; };
template <> struct Word<8> { using type = unsigned long long; };
template <class T> using BitsOf = typename Word<sizeof(T)>::type;

template <int...> struct Indices {};
template <int count, int... rest> struct CountTo : CountTo<count - 1, count - 1, rest...> {};
template <int... all> struct CountTo<0, all...> { using type = Indices<all...>; };

}  // namespace gpujob
