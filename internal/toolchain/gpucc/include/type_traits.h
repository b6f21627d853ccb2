// <type_traits> for a run-time compiler.
#pragma once

#if __cplusplus >= 201402L
#define GPUJOB_VARIABLE(...) __VA_ARGS__;
#else
#define GPUJOB_VARIABLE(...)
#endif

namespace std {

using ::ptrdiff_t;
using ::size_t;
using nullptr_t = decltype(nullptr);

template <class T, T V> struct integral_constant {
  static constexpr T value = V;
  using value_type = T;
  using type = integral_constant;
  __host__ __device__ constexpr operator T() const { return V; }
  __host__ __device__ constexpr T operator()() const { return V; }
};
template <bool B> using bool_constant = integral_constant<bool, B>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class T> __host__ __device__ T&& declval() noexcept;

template <bool If, class T = void> struct enable_if : gpujob::only<If, T> {};
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;
template <bool If, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool If, class T, class F> using conditional_t = typename conditional<If, T, F>::type;

#define GPUJOB_MAP(name, ...)                                   \
  template <class T> struct name { using type = __VA_ARGS__; }; \
  template <class T> using name##_t = typename name<T>::type;
#define GPUJOB_CASE(name, pattern) \
  template <class T> struct name<pattern> { using type = T; };
GPUJOB_MAP(type_identity, T)
GPUJOB_MAP(remove_const, T) GPUJOB_CASE(remove_const, const T)
GPUJOB_MAP(remove_volatile, T) GPUJOB_CASE(remove_volatile, volatile T)
GPUJOB_MAP(remove_cv, remove_const_t<remove_volatile_t<T>>)
GPUJOB_MAP(remove_reference, T) GPUJOB_CASE(remove_reference, T&) GPUJOB_CASE(remove_reference, T&&)
GPUJOB_MAP(remove_cvref, remove_cv_t<remove_reference_t<T>>)
GPUJOB_MAP(remove_pointer, T) GPUJOB_CASE(remove_pointer, T*) GPUJOB_CASE(remove_pointer, T* const)
GPUJOB_MAP(remove_extent, T) GPUJOB_CASE(remove_extent, T[])
template <class T, size_t N> struct remove_extent<T[N]> { using type = T; };
GPUJOB_MAP(add_const, const T)
GPUJOB_MAP(add_volatile, volatile T)
GPUJOB_MAP(add_cv, const volatile T)
GPUJOB_MAP(add_pointer, remove_reference_t<T>*)
GPUJOB_MAP(add_lvalue_reference, T&)
GPUJOB_MAP(add_rvalue_reference, T&&)
GPUJOB_MAP(underlying_type, __underlying_type(T))

template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
GPUJOB_VARIABLE(template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value)
template <class Base, class T> struct is_base_of : bool_constant<__is_base_of(Base, T)> {};
GPUJOB_VARIABLE(template <class Base, class T> constexpr bool is_base_of_v = is_base_of<Base, T>::value)
template <class From, class To> struct is_convertible : bool_constant<__is_convertible_to(From, To)> {};
GPUJOB_VARIABLE(template <class From, class To> constexpr bool is_convertible_v = is_convertible<From, To>::value)

#define GPUJOB_TEST(name, ...)                                      \
  template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; \
  GPUJOB_VARIABLE(template <class T> constexpr bool name##_v = name<T>::value)
GPUJOB_TEST(is_void, is_same<remove_cv_t<T>, void>::value)
GPUJOB_TEST(is_null_pointer, is_same<remove_cv_t<T>, nullptr_t>::value)
GPUJOB_TEST(is_integral, gpujob::number<remove_cv_t<T>>::integer)
GPUJOB_TEST(is_arithmetic, gpujob::number<remove_cv_t<T>>::any && !__is_enum(T))
GPUJOB_TEST(is_floating_point, is_arithmetic<T>::value && !is_integral<T>::value)
GPUJOB_TEST(is_signed, conditional_t<is_arithmetic<T>::value, T, unsigned>(-1) < 1 && !is_same<remove_cv_t<T>, bool>::value)
GPUJOB_TEST(is_unsigned, is_arithmetic<T>::value && !is_signed<T>::value)
GPUJOB_TEST(is_const, !is_same<T, remove_const_t<T>>::value)
GPUJOB_TEST(is_volatile, !is_same<T, remove_volatile_t<T>>::value)
GPUJOB_TEST(is_pointer, !is_same<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>::value)
GPUJOB_TEST(is_array, !is_same<T, remove_extent_t<T>>::value)
GPUJOB_TEST(is_reference, !is_same<T, remove_reference_t<T>>::value)
GPUJOB_TEST(is_lvalue_reference, false)
template <class T> struct is_lvalue_reference<T&> : true_type {};
GPUJOB_TEST(is_rvalue_reference, is_reference<T>::value && !is_lvalue_reference<T>::value)
GPUJOB_TEST(is_function, !is_const<const T>::value && !is_reference<T>::value)
GPUJOB_TEST(is_enum, __is_enum(T))
GPUJOB_TEST(is_class, __is_class(T))
GPUJOB_TEST(is_union, __is_union(T))
GPUJOB_TEST(is_empty, __is_empty(T))
GPUJOB_TEST(is_pod, __is_pod(T))
GPUJOB_TEST(is_trivial, __is_trivial(T))
GPUJOB_TEST(is_trivially_copyable, __is_trivially_copyable(T))
GPUJOB_TEST(is_standard_layout, __is_standard_layout(T))
GPUJOB_TEST(is_abstract, __is_abstract(T))
GPUJOB_TEST(is_final, __is_final(T))
GPUJOB_TEST(is_polymorphic, __is_polymorphic(T))
GPUJOB_TEST(is_aggregate, __is_aggregate(T))
GPUJOB_TEST(is_object, !is_function<T>::value && !is_reference<T>::value && !is_void<T>::value)
GPUJOB_TEST(is_fundamental, is_arithmetic<T>::value || is_void<T>::value || is_null_pointer<T>::value)
GPUJOB_TEST(is_scalar, is_arithmetic<T>::value || is_enum<T>::value || is_pointer<T>::value || is_null_pointer<T>::value)
GPUJOB_TEST(is_compound, !is_fundamental<T>::value)
GPUJOB_TEST(negation, !bool(T::value))

template <class T, class = void> struct gpujob_destructible : false_type {};
template <class T> struct gpujob_destructible<T, decltype(declval<T&>().~T())> : true_type {};
template <class T> struct gpujob_destructible<T&> : true_type {};
template <class T> struct gpujob_destructible<T&&> : true_type {};
template <class T, size_t N> struct gpujob_destructible<T[N]> : gpujob_destructible<T> {};
GPUJOB_TEST(is_destructible, gpujob_destructible<T>::value)
#ifdef __clang__
GPUJOB_TEST(is_trivially_destructible, __is_trivially_destructible(T))
#else
GPUJOB_TEST(is_trivially_destructible, is_destructible<T>::value && __has_trivial_destructor(T))
#endif

#define GPUJOB_SPECIAL_MEMBERS(is)                                                                              \
  template <class T, class... A> struct is##constructible : bool_constant<__##is##constructible(T, A...)> {};   \
  GPUJOB_VARIABLE(template <class T, class... A> constexpr bool is##constructible_v = is##constructible<T, A...>::value) \
  template <class T, class From> struct is##assignable : bool_constant<__##is##assignable(T, From)> {};         \
  GPUJOB_VARIABLE(template <class T, class From> constexpr bool is##assignable_v = is##assignable<T, From>::value) \
  GPUJOB_TEST(is##default_constructible, is##constructible<T>::value)                                           \
  GPUJOB_TEST(is##copy_constructible, is##constructible<T, const T&>::value)                                    \
  GPUJOB_TEST(is##move_constructible, is##constructible<T, T&&>::value)                                         \
  GPUJOB_TEST(is##copy_assignable, is##assignable<T&, const T&>::value)                                         \
  GPUJOB_TEST(is##move_assignable, is##assignable<T&, T&&>::value)
GPUJOB_SPECIAL_MEMBERS(is_)
GPUJOB_SPECIAL_MEMBERS(is_trivially_)
GPUJOB_SPECIAL_MEMBERS(is_nothrow_)
#undef GPUJOB_SPECIAL_MEMBERS

template <class...> struct conjunction : true_type {};
template <class B, class... R> struct conjunction<B, R...> : conditional_t<bool(B::value), conjunction<R...>, B> {};
GPUJOB_VARIABLE(template <class... B> constexpr bool conjunction_v = conjunction<B...>::value)
template <class...> struct disjunction : false_type {};
template <class B, class... R> struct disjunction<B, R...> : conditional_t<bool(B::value), B, disjunction<R...>> {};
GPUJOB_VARIABLE(template <class... B> constexpr bool disjunction_v = disjunction<B...>::value)

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
GPUJOB_VARIABLE(template <class T> constexpr size_t alignment_of_v = alignof(T))
template <class T> struct extent : integral_constant<size_t, 0> {};
template <class T, size_t N> struct extent<T[N]> : integral_constant<size_t, N> {};
GPUJOB_VARIABLE(template <class T> constexpr size_t extent_v = extent<T>::value)
template <size_t Bytes, size_t Align = 16> struct aligned_storage {
  struct type { alignas(Align) unsigned char bytes[Bytes]; };
};
template <size_t Bytes, size_t Align = 16> using aligned_storage_t = typename aligned_storage<Bytes, Align>::type;

GPUJOB_MAP(decay, conditional_t<is_array<remove_reference_t<T>>::value || is_function<remove_reference_t<T>>::value,
                                remove_extent_t<remove_reference_t<T>>*, remove_cvref_t<T>>)
template <class T, class... Rest> struct common_type { using type = decay_t<T>; };
template <class... T> using common_type_t = typename common_type<T...>::type;
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...> : common_type<decltype(true ? declval<A>() : declval<B>()), Rest...> {};
template <class F, class... A> using invoke_result_t = decltype(declval<F>()(declval<A>()...));
template <class F, class... A> struct invoke_result { using type = invoke_result_t<F, A...>; };

template <class T, class Char, class Short, class Int, class Long, class LongLong>
using gpujob_of_rank = conditional_t<
    sizeof(T) == 1, Char,
    conditional_t<sizeof(T) == 2, Short,
                  conditional_t<sizeof(T) == 4, Int,
                                conditional_t<is_same<decltype(T() + 0UL), unsigned long>::value, Long, LongLong>>>>;
GPUJOB_MAP(make_signed, gpujob_of_rank<T, signed char, short, int, long, long long>)
GPUJOB_MAP(make_unsigned, gpujob_of_rank<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>)
template <class T> struct make_signed<const T> { using type = const make_signed_t<T>; };
template <class T> struct make_unsigned<const T> { using type = const make_unsigned_t<T>; };

#undef GPUJOB_MAP
#undef GPUJOB_CASE
#undef GPUJOB_TEST
#undef GPUJOB_VARIABLE

}  // namespace std
