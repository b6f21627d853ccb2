// A port's own function wins over gpujob's, even where gpujob's parameters fit the call better.
#include <cuda_bf16.h>

#include <limits>
#include <new>

#ifdef __CUDA_ARCH__
__device__ int __ballot64(bool) { return 1; }
template <class T> __device__ T unsafeAtomicAdd(T*, T) { return 2; }
__device__ float unsafeAtomicMax(float*, float) { return 3; }
#else
static __device__ int __vsub4(const int, const int) { return 1; }
static __device__ int __dp4a(int, int, int) { return 2; }
__device__ double __fadd_ru(double, double) { return 3; }
template <class T> __device__ T __ldcs(const T*) { return 4; }
#endif

enum Side { port, starboard };
struct Box {
  int held;
  __device__ Box(int value) : held(value) {}
};

__global__ void check_own(int two) {
  const unsigned word = two;
  float real = 0;
#ifdef __CUDA_ARCH__
  assert(__ballot64(two) == 1 && unsafeAtomicAdd(&real, 1.0f) == 2 && unsafeAtomicMax(&real, 1.0) == 3);
#else
  assert(__vsub4(word, word) == 1 && __vsub4(word, two) == 1 && __dp4a(word, word, word) == 2 && __fadd_ru(real, real) == 3 && __ldcs(&real) == 4);
#endif
  assert(__vadd4(word, 1) == 3 && two > starboard && float(__float2bfloat16(two)) == 2);
#if !defined(__CUDACC_RTC__) || __CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__ > 120  // an older NVRTC cannot link it
  assert(__dp4a(make_char4(1, 2, 3, 4), make_char4(1, 1, 1, -1), 1) == 3);
#endif

  alignas(Box) char place[sizeof(Box)];
  assert((new (place) Box(two))->held == 2);

  using Real = std::numeric_limits<float>;
  using Whole = std::numeric_limits<volatile unsigned>;
  static_assert(Real::round_style == std::round_to_nearest && Real::has_denorm == std::denorm_present && !Real::traps, "");
  static_assert(Whole::is_modulo && Whole::max_exponent == 0 && !std::numeric_limits<Side>::is_specialized && !std::is_arithmetic<Side>::value, "");
  assert(Real::has_signaling_NaN && isnan(Real::signaling_NaN()) && isnan(std::numeric_limits<double>::signaling_NaN()));
}
