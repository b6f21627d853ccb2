// The warp functions with masks. HIP lacks them before 6.2, and then refuses CUDA's 32-bit masks, so these take their names.
#pragma once

#define __syncwarp gpujob____syncwarp
#define __activemask gpujob____activemask
#define __ballot_sync gpujob____ballot_sync
#define __any_sync gpujob____any_sync
#define __all_sync gpujob____all_sync
#define __uni_sync gpujob____uni_sync
#define __shfl_sync gpujob____shfl_sync
#define __shfl_up_sync gpujob____shfl_up_sync
#define __shfl_down_sync gpujob____shfl_down_sync
#define __shfl_xor_sync gpujob____shfl_xor_sync
#define __match_any_sync gpujob____match_any_sync
#define __match_all_sync gpujob____match_all_sync
#define __match_any gpujob____match_any
#define __match_all gpujob____match_all
#define __reduce_add_sync gpujob____reduce_add_sync
#define __reduce_min_sync gpujob____reduce_min_sync
#define __reduce_max_sync gpujob____reduce_max_sync
#define __reduce_and_sync gpujob____reduce_and_sync
#define __reduce_or_sync gpujob____reduce_or_sync
#define __reduce_xor_sync gpujob____reduce_xor_sync

namespace gpujob {

#if defined(__GFX8__) || defined(__GFX9__) || __AMDGCN_WAVEFRONT_SIZE == 64
constexpr unsigned warp_size = 64;
#else
constexpr unsigned warp_size = 32;
#endif

template <class T> constexpr bool is_struct = __is_class(T);

// A set of lanes. Thirty-two ones in a 32-bit type are how CUDA says the whole warp.
struct lanes {
  unsigned long long bits;
  template <class T> __device__ lanes(T mask) : bits(sizeof(T) > 4 ? mask : unsigned(mask) == ~0U ? ~0ULL : unsigned(mask)) {}
};

}  // namespace gpujob

// A wavefront runs in lockstep, so only the compiler and the memory need ordering.
__device__ inline void __syncwarp(gpujob::lanes = ~0ULL) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ inline unsigned long long __ballot_sync(gpujob::lanes mask, int predicate) {
  return __ballot(predicate) & mask.bits & ~0ULL >> (64 - gpujob::warp_size);
}
__device__ inline unsigned long long __activemask() { return __ballot_sync(~0ULL, 1); }
__device__ inline int __any_sync(gpujob::lanes mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__device__ inline int __all_sync(gpujob::lanes mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__device__ inline int __uni_sync(gpujob::lanes mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

#define GPUJOB_SHUFFLE(name, Lane)                                                                                               \
  template <class T> __device__ inline gpujob::only_if<gpujob::is_struct<T>, T> name(T value, Lane lane, int width = warpSize) { \
    return gpujob::by_words(value, [=](int word) { return name(word, lane, width); });                                           \
  }                                                                                                                              \
  template <class T> __device__ inline T name##_sync(gpujob::lanes, T value, Lane lane, int width = warpSize) {                  \
    return gpujob::by_words(value, [=](int word) { return name(word, lane, width); });                                           \
  }
GPUJOB_SHUFFLE(__shfl, int)
GPUJOB_SHUFFLE(__shfl_up, unsigned)
GPUJOB_SHUFFLE(__shfl_down, unsigned)
GPUJOB_SHUFFLE(__shfl_xor, int)
#undef GPUJOB_SHUFFLE

namespace gpujob {

// Shows every lane the value of each lane in the mask, in turn.
template <class T, class See> __device__ inline void each_lane(lanes mask, T value, See see) {
  for (unsigned long long rest = __ballot_sync(mask, 1); rest; rest &= rest - 1) {
    const int lane = __builtin_ctzll(rest);
    see(lane, __shfl_sync(mask, value, lane));
  }
}

}  // namespace gpujob

template <class T> __device__ inline unsigned long long __match_any_sync(gpujob::lanes mask, T value) {
  unsigned long long bits = 0, same = 0;
  gpujob::copy_bytes(&bits, &value, sizeof value);
  gpujob::each_lane(mask, bits, [&](int lane, unsigned long long other) { same |= (unsigned long long)(other == bits) << lane; });
  return same;
}
template <class T> __device__ inline unsigned long long __match_all_sync(gpujob::lanes mask, T value, int* same) {
  const unsigned long long present = __ballot_sync(mask, 1);
  *same = __match_any_sync(mask, value) == present;
  return *same ? present : 0;
}
template <class T> __device__ inline unsigned long long __match_any(T value) { return __match_any_sync(~0ULL, value); }
template <class T> __device__ inline unsigned long long __match_all(T value, int* same) { return __match_all_sync(~0ULL, value, same); }

#define GPUJOB_REDUCE(name, first, combined)                                    \
  template <class T> __device__ inline auto name(gpujob::lanes mask, T value) { \
    auto total = +T(first);                                                     \
    gpujob::each_lane(mask, value, [&](int, T x) { total = combined; });        \
    return total;                                                               \
  }
GPUJOB_REDUCE(__reduce_add_sync, 0, total + x)
GPUJOB_REDUCE(__reduce_min_sync, value, x < total ? x : total)
GPUJOB_REDUCE(__reduce_max_sync, value, total < x ? x : total)
GPUJOB_REDUCE(__reduce_and_sync, value, total & x)
GPUJOB_REDUCE(__reduce_or_sync, 0, total | x)
GPUJOB_REDUCE(__reduce_xor_sync, 0, total ^ x)
#undef GPUJOB_REDUCE
