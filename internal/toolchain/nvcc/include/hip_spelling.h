// HIP's spelling of what kernels use.
#pragma once

#define __HIP_PLATFORM_NVIDIA__ 1
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

namespace gpujob {
constexpr unsigned warp_size = 32;
}

#ifdef __CUDACC_RTC__
// NVRTC refuses host functions, and is told to take every unmarked one as the device's.
#undef __host__
#define __host__
typedef cudaStream_t hipStream_t;
typedef struct CUevent_st* hipEvent_t;
typedef cudaError_t hipError_t;
typedef cudaPitchedPtr hipPitchedPtr;
typedef cudaExtent hipExtent;
GPUJOB_FALLBACK void abort() { __trap(); }
#endif

// clang's cache hints, which HIP source uses freely.
#define __builtin_nontemporal_load(pointer) (*(pointer))
#define __builtin_nontemporal_store(value, pointer) (void)(*(pointer) = (value))

GPUJOB_FALLBACK unsigned __lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}
GPUJOB_FALLBACK unsigned __smid() {
  unsigned unit;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
  return unit;
}
GPUJOB_FALLBACK long long wall_clock64() {
  long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}
GPUJOB_FALLBACK unsigned long long __lanemask_eq() { return 1ULL << __lane_id(); }
GPUJOB_FALLBACK unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
GPUJOB_FALLBACK unsigned long long __lanemask_gt() { return ~1U << __lane_id(); }
GPUJOB_FALLBACK long long __clock() { return clock64(); }
GPUJOB_FALLBACK long long __clock64() { return clock64(); }
GPUJOB_FALLBACK float __tanhf(gpujob::loose<float> x) { return tanhf(x); }  // which older CUDAs lack
GPUJOB_FALLBACK float powif(float x, int n) { return powf(x, n); }
GPUJOB_FALLBACK double powi(double x, int n) { return pow(x, double(n)); }

#define GPUJOB_FIELDS(suffix, T)                                                                 \
  GPUJOB_FALLBACK T __bitextract_##suffix(T x, unsigned offset, unsigned width) {                \
    return x >> offset % (8 * sizeof x) & (((T)1 << width % (8 * sizeof x)) - 1);                \
  }                                                                                              \
  GPUJOB_FALLBACK T __bitinsert_##suffix(T x, T field, unsigned offset, unsigned width) {        \
    const T ones = ((T)1 << width % (8 * sizeof x)) - 1;                                         \
    return (x & ~(ones << offset % (8 * sizeof x))) | (field & ones) << offset % (8 * sizeof x); \
  }
GPUJOB_FIELDS(u32, unsigned)
GPUJOB_FIELDS(u64, unsigned long long)
#undef GPUJOB_FIELDS

// HIP takes two numbers of any types.
template <class A, class B, class R = decltype(gpujob::only_if<gpujob::number<A>::any && gpujob::number<B>::any, A>() + B())>
GPUJOB_BOTH gpujob::only_if<!gpujob::same<A, B>::value, R> min(A a, B b) { return min(R(a), R(b)); }
template <class A, class B, class R = decltype(gpujob::only_if<gpujob::number<A>::any && gpujob::number<B>::any, A>() + B())>
GPUJOB_BOTH gpujob::only_if<!gpujob::same<A, B>::value, R> max(A a, B b) { return max(R(a), R(b)); }
