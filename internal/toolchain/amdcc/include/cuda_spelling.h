// CUDA's spelling, and what hipRTC leaves out of HIP's.
#pragma once

#ifndef __managed__
#define __managed__ __device__
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__ __align__
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(count)

#ifdef __HIPCC_RTC__
typedef struct ihipStream_t *hipStream_t, *cudaStream_t;
typedef struct ihipEvent_t *hipEvent_t, *cudaEvent_t;
// Some hipRTCs have HIP's two, and others neither.
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
#define hipPitchedPtr cudaPitchedPtr
#define hipExtent cudaExtent
// hipRTC has a part of namespace std built in, and which part depends on its version.
#define std gpujob__std
namespace std {}
#endif

GPUJOB_FALLBACK void __trap() { __builtin_trap(); }
GPUJOB_FALLBACK void __brkpt() { __builtin_trap(); }
GPUJOB_FALLBACK void __nanosleep(gpujob::loose<unsigned> nanoseconds) {
  for (unsigned slept = 0; slept < nanoseconds && slept < 1000000; slept += 40) __builtin_amdgcn_s_sleep(1);
}
GPUJOB_FALLBACK float __tanhf(gpujob::loose<float> x) { return tanhf(x); }
GPUJOB_FALLBACK void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
GPUJOB_FALLBACK void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
GPUJOB_FALLBACK int __ffsll(long x) { return __ffsll((long long)x); }
GPUJOB_FALLBACK int __ffsll(unsigned long x) { return __ffsll((long long)x); }
GPUJOB_FALLBACK double fdivide(double x, double y) { return x / y; }
GPUJOB_FALLBACK unsigned __isShared(const void* p) { return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)p); }
GPUJOB_FALLBACK unsigned __isLocal(const void* p) { return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)p); }
GPUJOB_FALLBACK unsigned __isGlobal(const void* p) { return !__isShared(p) && !__isLocal(p); }
GPUJOB_FALLBACK int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
GPUJOB_FALLBACK bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
GPUJOB_FALLBACK bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }

// HIP gives a double for integers of two types, where CUDA gives an integer.
#define GPUJOB_EXTREMES(prefix, A, B, R)                                        \
  GPUJOB_FALLBACK R prefix##min(A a, B b) { return (R)b < (R)a ? (R)b : (R)a; } \
  GPUJOB_FALLBACK R prefix##max(A a, B b) { return (R)a < (R)b ? (R)b : (R)a; }
#define GPUJOB_MIXED(A, B) GPUJOB_EXTREMES(, A, B, B) GPUJOB_EXTREMES(, B, A, B)
GPUJOB_MIXED(int, unsigned)
GPUJOB_MIXED(int, long)
GPUJOB_MIXED(int, unsigned long)
GPUJOB_MIXED(int, long long)
GPUJOB_MIXED(unsigned, unsigned long)
GPUJOB_MIXED(long, unsigned long)
GPUJOB_MIXED(long, long long)
GPUJOB_MIXED(long long, unsigned long long)
GPUJOB_MIXED(unsigned long, unsigned long long)
GPUJOB_MIXED(unsigned char, int)
GPUJOB_MIXED(short, int)
GPUJOB_MIXED(unsigned short, int)
GPUJOB_EXTREMES(u, unsigned, unsigned, unsigned)
GPUJOB_EXTREMES(ll, long long, long long, long long)
GPUJOB_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef GPUJOB_MIXED
#undef GPUJOB_EXTREMES

// Cache hints have no meaning here. The empty pack makes the source's own template the more specialised.
template <class T, class... None> __device__ inline gpujob::operand::cached<T> __ldca(const T* p, None...) { return *p; }
template <class T, class... None> __device__ inline gpujob::operand::cached<T> __ldcg(const T* p, None...) { return *p; }
template <class T, class... None> __device__ inline gpujob::operand::cached<T> __ldcs(const T* p, None...) { return *p; }
template <class T, class... None> __device__ inline gpujob::operand::cached<T> __ldlu(const T* p, None...) { return *p; }
template <class T, class... None> __device__ inline gpujob::operand::cached<T> __ldcv(const T* p, None...) { return *(const volatile T*)p; }
template <class T, class... None> __device__ inline void __stwb(T* p, gpujob::operand::cached<T> value, None...) { *p = value; }
template <class T, class... None> __device__ inline void __stcg(T* p, gpujob::operand::cached<T> value, None...) { *p = value; }
template <class T, class... None> __device__ inline void __stcs(T* p, gpujob::operand::cached<T> value, None...) { *p = value; }
template <class T, class... None> __device__ inline void __stwt(T* p, gpujob::operand::cached<T> value, None...) { *p = value; }
