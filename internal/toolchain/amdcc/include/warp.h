// The warp functions with masks, where HIP has none or refuses the mask. HIP's own came with 6.2, are on by default
// from 7, and take only 64-bit masks. Nothing here hides one of them, so the toolkit's other headers find what they expect.
#pragma once

namespace gpujob {

#if defined(__GFX8__) || defined(__GFX9__) || defined(GPUJOB_WAVEFRONT_64) || __AMDGCN_WAVEFRONT_SIZE == 64
constexpr unsigned warp_size = 64;
#else
constexpr unsigned warp_size = 32;
#endif

// A set of lanes. Thirty-two ones in a 32-bit type are how CUDA says the whole warp.
struct lanes {
  unsigned long long bits;
  template <class T> __device__ lanes(T mask) : bits(sizeof(T) > 4 ? mask : unsigned(mask) == ~0U ? ~0ULL : unsigned(mask)) {}
};

__device__ inline unsigned long long ballot(lanes mask, int predicate) {
  return __ballot(predicate) & mask.bits & ~0ULL >> (64 - warp_size);
}

// A wavefront runs in lockstep, so only the compiler and the memory need ordering.
__device__ inline void order_lanes() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Shows every lane the value of each lane in the mask, in turn.
template <class T, class See> __device__ inline void each_lane(lanes mask, T value, See see) {
  for (unsigned long long rest = ballot(mask, 1); rest; rest &= rest - 1) {
    const int lane = __builtin_ctzll(rest);
    see(lane, by_words(value, [=](int word) { return __shfl(word, lane); }));
  }
}

template <class T> __device__ inline unsigned long long match_any(lanes mask, T value) {
  unsigned long long bits = 0, same = 0;
  copy_bytes(&bits, &value, sizeof value);
  each_lane(mask, bits, [&](int lane, unsigned long long other) { same |= (unsigned long long)(other == bits) << lane; });
  return same;
}
template <class T> __device__ inline unsigned long long match_all(lanes mask, T value, int* same) {
  const unsigned long long present = ballot(mask, 1);
  *same = match_any(mask, value) == present;
  return *same ? present : 0;
}

#define GPUJOB_REDUCE(name, first, combined)                            \
  template <class T> __device__ inline decltype(+T()) name(lanes mask, T value) { \
    auto total = +T(first);                                             \
    each_lane(mask, value, [&](int, T x) { total = combined; });        \
    return total;                                                       \
  }
GPUJOB_REDUCE(reduce_add, 0, total + x)
GPUJOB_REDUCE(reduce_min, value, x < total ? x : total)
GPUJOB_REDUCE(reduce_max, value, total < x ? x : total)
GPUJOB_REDUCE(reduce_and, value, total & x)
GPUJOB_REDUCE(reduce_or, 0, total | x)
GPUJOB_REDUCE(reduce_xor, 0, total ^ x)
#undef GPUJOB_REDUCE

}  // namespace gpujob

// The pack at the end of a function is always empty. It makes the function give way to HIP's, or the source's own, that
// has the same parameters.
template <class T, class... None> __device__ inline unsigned long long __match_any(T value, None...) {
  return gpujob::match_any(~0ULL, value);
}
template <class T, class... None> __device__ inline unsigned long long __match_all(T value, int* same, None...) {
  return gpujob::match_all(~0ULL, value, same);
}
GPUJOB_FALLBACK void __syncwarp() { gpujob::order_lanes(); }
GPUJOB_FALLBACK unsigned long long __activemask() { return gpujob::ballot(~0ULL, 1); }
GPUJOB_FALLBACK int __uni_sync(gpujob::lanes mask, int predicate) { return !gpujob::ballot(mask, !predicate) | !gpujob::ballot(mask, predicate); }

#define GPUJOB_SHUFFLE(name, Lane)                                                                                               \
  template <class T> __device__ inline gpujob::only_if<gpujob::narrow<T>::value, T> name(T value, Lane lane, int width = warpSize) { \
    return gpujob::by_words(value, [=](int word) { return name(word, lane, width); });                                           \
  }
GPUJOB_SHUFFLE(__shfl, int)
GPUJOB_SHUFFLE(__shfl_up, unsigned)
GPUJOB_SHUFFLE(__shfl_down, unsigned)
GPUJOB_SHUFFLE(__shfl_xor, int)
#undef GPUJOB_SHUFFLE

#define GPUJOB_SHUFFLE(Mask, name, Lane)                                                          \
  GPUJOB_WITH(class T, ) gpujob::operand::shuffled<T> name##_sync(Mask, T value, Lane lane, int width = warpSize, None...) { \
    return gpujob::by_words(value, [=](int word) { return name(word, lane, width); });            \
  }
// HIP has a function for each type of value, so the two types that CUDA takes are spelt out, to be the closer match.
#define GPUJOB_REDUCE(Mask, name, reduce)                                                               \
  GPUJOB_WITH(class T, ) decltype(+T()) name(Mask mask, T value, None...) { return gpujob::reduce(mask, value); } \
  GPUJOB_WITH() int name(Mask mask, int value, None...) { return gpujob::reduce(mask, value); }         \
  GPUJOB_WITH() unsigned name(Mask mask, unsigned value, None...) { return gpujob::reduce(mask, value); }
#define GPUJOB_MASKED(Mask)                                                                                                          \
  GPUJOB_WITH() void __syncwarp(Mask, None...) { gpujob::order_lanes(); }                                                            \
  GPUJOB_WITH() unsigned long long __ballot_sync(Mask mask, int predicate, None...) { return gpujob::ballot(mask, predicate); }      \
  GPUJOB_WITH() int __any_sync(Mask mask, int predicate, None...) { return gpujob::ballot(mask, predicate) != 0; }                   \
  GPUJOB_WITH() int __all_sync(Mask mask, int predicate, None...) { return gpujob::ballot(mask, !predicate) == 0; }                  \
  GPUJOB_WITH(class T, ) unsigned long long __match_any_sync(Mask mask, T value, None...) { return gpujob::match_any(mask, value); } \
  GPUJOB_WITH(class T, ) unsigned long long __match_all_sync(Mask mask, T value, int* same, None...) {                               \
    return gpujob::match_all(mask, value, same);                                                                                     \
  }                                                                                                                                  \
  GPUJOB_SHUFFLE(Mask, __shfl, int)                                                                                                  \
  GPUJOB_SHUFFLE(Mask, __shfl_up, unsigned)                                                                                          \
  GPUJOB_SHUFFLE(Mask, __shfl_down, unsigned)                                                                                        \
  GPUJOB_SHUFFLE(Mask, __shfl_xor, int)                                                                                              \
  GPUJOB_REDUCE(Mask, __reduce_add_sync, reduce_add)                                                                                 \
  GPUJOB_REDUCE(Mask, __reduce_min_sync, reduce_min)                                                                                 \
  GPUJOB_REDUCE(Mask, __reduce_max_sync, reduce_max)                                                                                 \
  GPUJOB_REDUCE(Mask, __reduce_and_sync, reduce_and)                                                                                 \
  GPUJOB_REDUCE(Mask, __reduce_or_sync, reduce_or)                                                                                   \
  GPUJOB_REDUCE(Mask, __reduce_xor_sync, reduce_xor)

// CUDA's masks match these more closely than they do HIP's templates.
#define GPUJOB_WITH(...) template <__VA_ARGS__ class... None> __device__ inline
GPUJOB_MASKED(unsigned)
GPUJOB_MASKED(int)
#undef GPUJOB_WITH

// Any other mask goes to HIP's function, if there is one.
#define GPUJOB_WITH(...) template <class Mask, __VA_ARGS__ class... None> __device__ inline
GPUJOB_MASKED(Mask)
#undef GPUJOB_WITH

#undef GPUJOB_MASKED
#undef GPUJOB_REDUCE
#undef GPUJOB_SHUFFLE
