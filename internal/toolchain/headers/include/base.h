// What gpujob's other headers are written with. They come before the job's own macros, so plain names are safe here.
#pragma once

// A template loses to a plain function, so the vendor or the job may define the same one.
#define GPUJOB_FALLBACK template <class = void> __device__ inline

// The cpu device defines these in its own way first.
#ifndef GPUJOB_BOTH
#define GPUJOB_BOTH __host__ __device__ inline
#define GPUJOB_DEVICE __device__ inline
#define GPUJOB_BUILT_IN(index) (+index)
#define GPUJOB_CALLERS_LINE 0
#define GPUJOB_BLOCK_BARRIER(line) __syncthreads()
// A maths function of a 16-bit float, and a whole float as an integer that saturates.
#define GPUJOB_NARROW_MATHS(function, x) function##f(x)
#define GPUJOB_TO_INTEGER(T, x) (T) x
#endif

namespace gpujob {

template <bool If, class T = void> struct only {};
template <class T> struct only<true, T> { using type = T; };
template <bool If, class T = void> using only_if = typename only<If, T>::type;
// A parameter that takes no part in deduction.
template <class T> using as = typename only<true, T>::type;

template <class A, class B> struct same { static constexpr bool value = false; };
template <class T> struct same<T, T> { static constexpr bool value = true; };

template <class T> struct number { static constexpr bool any = __is_enum(T), integer = false; };
#define GPUJOB_NUMBER(T, whole) \
  template <> struct number<T> { static constexpr bool any = true, integer = whole; };
GPUJOB_NUMBER(bool, true)
GPUJOB_NUMBER(char, true)
GPUJOB_NUMBER(signed char, true)
GPUJOB_NUMBER(unsigned char, true)
GPUJOB_NUMBER(wchar_t, true)
GPUJOB_NUMBER(char16_t, true)
GPUJOB_NUMBER(char32_t, true)
GPUJOB_NUMBER(short, true)
GPUJOB_NUMBER(unsigned short, true)
GPUJOB_NUMBER(int, true)
GPUJOB_NUMBER(unsigned, true)
GPUJOB_NUMBER(long, true)
GPUJOB_NUMBER(unsigned long, true)
GPUJOB_NUMBER(long long, true)
GPUJOB_NUMBER(unsigned long long, true)
GPUJOB_NUMBER(float, false)
GPUJOB_NUMBER(double, false)
GPUJOB_NUMBER(long double, false)
#undef GPUJOB_NUMBER

// A parameter of a function that one vendor lacks, and that a port may therefore define with other types. Every
// argument fits this worse than it fits a plain parameter, so the source's own function is the one called.
template <class T> struct loose {
  GPUJOB_BOTH static T accept(T value) { return value; }
  template <class U, class = decltype(accept(*(U*)0))> GPUJOB_BOTH loose(U given) : value(given) {}
  GPUJOB_BOTH operator T() const { return value; }
  T value;
};
// The same where gpujob has the function for several types: this takes only those that promote to T.
template <class T> struct promoted {
  template <class U, class = only_if<number<U>::any && same<decltype(+U()), T>::value>> GPUJOB_BOTH promoted(U given) : value(given) {}
  GPUJOB_BOTH operator T() const { return value; }
  T value;
};

GPUJOB_BOTH void copy_bytes(void* to, const void* from, unsigned long bytes) {
#ifdef __CUDACC_RTC__
  memcpy(to, from, bytes);
#else
  __builtin_memcpy(to, from, bytes);
#endif
}

template <class To, class From> GPUJOB_BOTH To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  copy_bytes(&to, &from, sizeof to);
  return to;
}

template <class T> GPUJOB_BOTH bool same_bits(const T& a, const T& b) {
  unsigned long long x = 0, y = 0;
  copy_bytes(&x, &a, sizeof a);
  copy_bytes(&y, &b, sizeof b);
  return x == y;
}

// Narrows to a float with a sticky last bit, which keeps a second rounding from going the wrong way.
template <class T> GPUJOB_BOTH float to_odd(T value) {
  double x = double(value);
  if (number<T>::integer && sizeof(T) == 8 && (x >= 9e15 || x <= -9e15)) {  // which a double may not hold
    const unsigned long long bits = (unsigned long long)value, sticky = (bits & ~0x7FFULL) | (bits & 0x7FF ? 0x800 : 0);
    x = x < 0 ? double((long long)sticky) : double(sticky);
  }
  const float near = float(x);
  if (double(near) == x || x != x) return near;
  const bool away = x > 0 ? near > x : near < x;
  return bit_cast<float>((bit_cast<unsigned>(near) - away) | 1);
}

// Shuffles move 32 bits at a time, so this gives them a value of any type.
template <class T, class Move> GPUJOB_DEVICE T by_words(T value, Move move) {
  int words[(sizeof(T) + 3) / 4] = {};
  copy_bytes(words, &value, sizeof value);
  for (int& word : words) word = move(word);
  copy_bytes(&value, words, sizeof value);
  return value;
}

}  // namespace gpujob

#ifndef hipThreadIdx_x
#define hipThreadIdx_x GPUJOB_BUILT_IN(threadIdx.x)
#define hipThreadIdx_y GPUJOB_BUILT_IN(threadIdx.y)
#define hipThreadIdx_z GPUJOB_BUILT_IN(threadIdx.z)
#define hipBlockIdx_x GPUJOB_BUILT_IN(blockIdx.x)
#define hipBlockIdx_y GPUJOB_BUILT_IN(blockIdx.y)
#define hipBlockIdx_z GPUJOB_BUILT_IN(blockIdx.z)
#define hipBlockDim_x GPUJOB_BUILT_IN(blockDim.x)
#define hipBlockDim_y GPUJOB_BUILT_IN(blockDim.y)
#define hipBlockDim_z GPUJOB_BUILT_IN(blockDim.z)
#define hipGridDim_x GPUJOB_BUILT_IN(gridDim.x)
#define hipGridDim_y GPUJOB_BUILT_IN(gridDim.y)
#define hipGridDim_z GPUJOB_BUILT_IN(gridDim.z)
#endif
#ifndef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif
#ifndef HIP_KERNEL_NAME
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#endif
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(name) name
#endif
