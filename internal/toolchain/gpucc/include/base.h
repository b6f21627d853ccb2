// What gpujob's other headers are written with. They come before the job's own macros, so plain names are safe here.
#pragma once

// A template loses to a plain function, so the vendor or the job may define the same one.
#define GPUJOB_FALLBACK template <class = void> __device__ inline
#define GPUJOB_BOTH __host__ __device__ inline

namespace gpujob {

template <bool If, class T = void> struct only {};
template <class T> struct only<true, T> { using type = T; };
template <bool If, class T = void> using only_if = typename only<If, T>::type;
// A parameter that takes no part in deduction.
template <class T> using as = typename only<true, T>::type;

template <class A, class B> struct same { static constexpr bool value = false; };
template <class T> struct same<T, T> { static constexpr bool value = true; };

template <class T> struct number { static constexpr bool any = false, integer = false; };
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
#undef GPUJOB_NUMBER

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

// Narrows to a float with a sticky last bit, which keeps a second rounding from going the wrong way.
template <class = void> GPUJOB_BOTH float to_odd(double x) {
  const float near = float(x);
  if (double(near) == x || x != x) return near;
  const bool away = x > 0 ? near > x : near < x;
  return bit_cast<float>((bit_cast<unsigned>(near) - away) | 1);
}

// Shuffles move 32 bits at a time, so this gives them a value of any type.
template <class T, class Move> __device__ inline T by_words(T value, Move move) {
  int words[(sizeof(T) + 3) / 4] = {};
  copy_bytes(words, &value, sizeof value);
  for (int& word : words) word = move(word);
  copy_bytes(&value, words, sizeof value);
  return value;
}

}  // namespace gpujob

#ifndef hipThreadIdx_x
#define hipThreadIdx_x (+threadIdx.x)
#define hipThreadIdx_y (+threadIdx.y)
#define hipThreadIdx_z (+threadIdx.z)
#define hipBlockIdx_x (+blockIdx.x)
#define hipBlockIdx_y (+blockIdx.y)
#define hipBlockIdx_z (+blockIdx.z)
#define hipBlockDim_x (+blockDim.x)
#define hipBlockDim_y (+blockDim.y)
#define hipBlockDim_z (+blockDim.z)
#define hipGridDim_x (+gridDim.x)
#define hipGridDim_y (+gridDim.y)
#define hipGridDim_z (+gridDim.z)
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
