// The warp functions without masks. As on AMD's GPUs, the lanes that are active take part.
#pragma once

// nvcc declares some of these names for the host, and for old architectures.
#define __shfl gpujob____shfl
#define __shfl_up gpujob____shfl_up
#define __shfl_down gpujob____shfl_down
#define __shfl_xor gpujob____shfl_xor
#define __ballot gpujob____ballot
#define __ballot64 gpujob____ballot64
#define __any gpujob____any
#define __all gpujob____all
#define __match_any gpujob____match_any
#define __match_all gpujob____match_all

// The empty pack makes the source's own template the more specialised.
#define GPUJOB_SHUFFLE(name, masked, Lane)                                                       \
  template <class T, class... None>                                                              \
  __device__ inline gpujob::operand::shuffled<T> name(T value, Lane lane, int width = 32, None...) { \
    const unsigned active = __activemask();                                                      \
    return gpujob::by_words(value, [=](int word) { return masked(active, word, lane, width); }); \
  }
GPUJOB_SHUFFLE(__shfl, __shfl_sync, int)
GPUJOB_SHUFFLE(__shfl_up, __shfl_up_sync, unsigned)
GPUJOB_SHUFFLE(__shfl_down, __shfl_down_sync, unsigned)
GPUJOB_SHUFFLE(__shfl_xor, __shfl_xor_sync, int)
#undef GPUJOB_SHUFFLE

GPUJOB_FALLBACK unsigned long long __ballot(gpujob::loose<int> predicate) { return __ballot_sync(__activemask(), predicate); }
GPUJOB_FALLBACK unsigned long long __ballot64(gpujob::loose<int> predicate) { return __ballot(predicate); }
GPUJOB_FALLBACK int __any(gpujob::loose<int> predicate) { return __any_sync(__activemask(), predicate); }
GPUJOB_FALLBACK int __all(gpujob::loose<int> predicate) { return __all_sync(__activemask(), predicate); }
template <class T> __device__ inline unsigned long long __match_any(T value) { return __match_any_sync(__activemask(), value); }
template <class T> __device__ inline unsigned long long __match_all(T value, int* same) {
  return __match_all_sync(__activemask(), value, same);
}
