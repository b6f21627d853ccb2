// Instances of signature_of carry facts about the wanted kernels and globals out in their mangled names.
#pragma once

namespace gpujob {

template <class F> __global__ void signature_of() {}
template <int Index, class P, P Address, unsigned long... Numbers> struct facts;
// Naming something here makes the compiler emit it, and leaves no symbol of its own.
template <int Index, class P, P Address> struct keep {};

// A mangled name does not tell an enum from a struct, so each parameter is listed again with enums as their integers.
template <class T, bool = __is_enum(T)> struct plain { using type = T; };
template <class T> struct plain<T, true> { using type = __underlying_type(T); };
template <class T> struct plain<T*, false> { using type = typename plain<T>::type*; };

template <class... A> using function = void (*)(A...);
template <class... A> __host__ __device__ function<A...> kernel_type(void (*)(A...));

template <int Index, unsigned long... Numbers> using answers = function<facts<Index, int, 0, Numbers...>*>;

// The size of the complete struct that a pointer points to, or 0.
template <class P, class = void> struct pointee { static constexpr unsigned long size = 0; };
template <class T> struct pointee<T*, only_if<(sizeof(T) > 0) && (__is_class(T) || __is_union(T))>> { static constexpr unsigned long size = sizeof(T); };

template <class P> struct kernel;
template <class... A> struct kernel<function<A...>> {
  template <int Index, function<A...> Address>
  using probe = function<facts<Index, function<A...>, Address, alignof(A)..., pointee<A>::size...>*, A..., typename plain<A>::type...>;
};

template <class P> struct variable;
template <class T> struct variable<T*> {
  template <int Index, T* Address> using probe = function<facts<Index, T*, Address, sizeof(T), same<T, const T>::value>*>;
  template <int Index> using sized = answers<Index, sizeof(T), same<T, const T>::value>;
};

}  // namespace gpujob
