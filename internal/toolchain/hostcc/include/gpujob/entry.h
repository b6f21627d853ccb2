// How the runtime enters a kernel, and how gpujob learns a kernel's parameters without running anything.
#pragma once

#define GPUJOB_EXPORT extern "C" __attribute__((__used__, __visibility__("default")))

namespace gpujob {

// The runtime may stop a thread at any instruction. It then looks at threadIdx to see which it was, and moves the row's end.
template <class Thread>
GPUJOB_INLINE void run_row(const Thread& thread) {
  for (unsigned x = threadIdx.x; x < static_cast<volatile unsigned&>(gpujob_row_end);) {
    thread();
    threadIdx.x = ++x;
#ifdef GPUJOB_SANITIZE
    // Each thread must make its own accesses.
    asm volatile("" ::: "memory");
#else
    asm volatile("" ::"m"(threadIdx.x));
#endif
  }
}

// fp16.h and bf16.h give their types a letter.
template <class T> inline constexpr int float16_kind = 0;

// Returns a letter times 256, plus the size, as hostcc's signature.go reads it; 0 is a struct.
template <class T>
constexpr int kind_of() {
  if constexpr (is_pointer<T>) return 'p' << 8 | sizeof(T);
  else if constexpr (float16_kind<T> != 0) return float16_kind<T> << 8 | 2;
  else if constexpr (is_real<T>) return 'f' << 8 | sizeof(T);
  else if constexpr (is_same<T, bool>) return 'b' << 8 | 1;
  else if constexpr (__is_enum(T)) return kind_of<__underlying_type(T)>();
  else if constexpr (is_same<T, char> || is_same<T, signed char> || is_same<T, short> || is_same<T, int> || is_same<T, long> ||
                     is_same<T, long long>) return 'i' << 8 | sizeof(T);
  else if constexpr (is_same<T, unsigned char> || is_same<T, unsigned short> || is_same<T, unsigned> || is_same<T, unsigned long> ||
                     is_same<T, unsigned long long>) return 'u' << 8 | sizeof(T);
  else return 0;
}

template <class T> struct Element { static constexpr int kind = kind_of<Plain<T>>(); };
template <class T, size_t N> struct Element<T[N]> : Element<T> {};
template <class T> inline constexpr int pointee_kind = 0;
template <class T> inline constexpr int pointee_kind<T*> = Element<T>::kind;

// The size of the complete struct that a pointer points to, or 0.
template <class P, class = int> inline constexpr int pointee_size = 0;
template <class T> inline constexpr int pointee_size<T*, If<(sizeof(T) > 0) && (__is_class(T) || __is_union(T))>> = sizeof(T);

// A reference is passed as a pointer.
template <class T> struct Passed {
  using type = T;
  static GPUJOB_INLINE const T& from(const char* bytes) { return *reinterpret_cast<const T*>(bytes); }
};
template <class T> struct Passed<T&> {
  using type = T*;
  static GPUJOB_INLINE T& from(const char* bytes) { return **reinterpret_cast<T* const*>(bytes); }
};

struct Parameter {
  long long offset, size, kind, pointee, alignment, pointee_size;
};

template <int count>
struct Parameters {
  Parameter at[count + 1];  // ends with zeroes
};

template <class... T>
constexpr Parameters<sizeof...(T)> lay_out() {
  Parameters<sizeof...(T)> all{{{0, sizeof(T), kind_of<T>(), pointee_kind<T>, alignof(T), pointee_size<T>}...}};
  long long end = 0;
  for (int n = 0; n < int(sizeof...(T)); ++n) {
    const long long alignment = all.at[n].alignment;
    all.at[n].offset = (end + alignment - 1) / alignment * alignment;
    end = all.at[n].offset + all.at[n].size;
  }
  return all;
}

template <class R, class... P>
constexpr auto parameters_of(R (*)(P...)) {
  static_assert(is_same<R, void>, "this is not a kernel: it returns a value");
  return lay_out<typename Passed<P>::type...>();
}

// Its own copies of small arguments can stay in registers. A large one would only lengthen each waiting thread's stack.
template <class T, bool small = sizeof(T) <= 16> struct Held { using type = T; };
template <class T> struct Held<T, false> { using type = const T&; };

template <auto kernel, class... P>
GPUJOB_INLINE void run_with(typename Held<P>::type... args) { run_row([&] { kernel(args...); }); }

template <auto kernel, class... P, int... n>
GPUJOB_INLINE void unpack(const char* args, Indices<n...>) {
  constexpr auto layout = lay_out<typename Passed<P>::type...>();
  run_with<kernel, P...>(Passed<P>::from(args + layout.at[n].offset)...);
}

template <auto kernel, class R, class... P>
GPUJOB_INLINE void run_kernel(const void* args, R (*)(P...)) {
  unpack<kernel, P...>(static_cast<const char*>(args), typename CountTo<sizeof...(P)>::type());
}

template <class R, class... P>
constexpr auto kernel_pointer(R (*kernel)(P...)) { return kernel; }

// Its instances' symbols spell out the kernels' types.
template <class Kernel> void signature_of() {}

struct GlobalFacts {
  const volatile void* address;
  long long size, read_only;
};

template <class T>
constexpr GlobalFacts facts_of(T& global) { return {__builtin_addressof(global), sizeof(T), is_same<T, const T>}; }

// hostcc makes every `extern __shared__` array another name for this one.
extern "C" {
__attribute__((used, visibility("hidden"), aligned(256))) thread_local char gpujob_dynamic_shared[64 << 10];
}

// Initialises what hostcc puts in place of an `extern __shared__` array whose name has several types.
struct DynamicShared {
  template <class T> GPUJOB_INLINE operator T&() const { return *reinterpret_cast<T*>(gpujob_dynamic_shared); }
};

}  // namespace gpujob

GPUJOB_EXPORT char* gpujob_locate_dynamic() { return gpujob::gpujob_dynamic_shared; }

#define GPUJOB_KERNEL(n, ...)                                                                            \
  constexpr auto gpujob_pointer_##n = __VA_ARGS__;                                                       \
  GPUJOB_EXPORT __attribute__((__flatten__)) void gpujob_kernel_##n(const void* gpujob_args) {           \
    gpujob::run_kernel<gpujob_pointer_##n>(gpujob_args, gpujob_pointer_##n);                             \
  }                                                                                                      \
  GPUJOB_EXPORT const auto gpujob_parameters_##n = gpujob::parameters_of(gpujob_pointer_##n);            \
  GPUJOB_EXPORT void (*const gpujob_signature_##n)() = gpujob::signature_of<gpujob::Plain<decltype(gpujob_pointer_##n)>>;
#define GPUJOB_GLOBAL(n, ...) GPUJOB_EXPORT const gpujob::GlobalFacts gpujob_global_##n = gpujob::facts_of(__VA_ARGS__);
