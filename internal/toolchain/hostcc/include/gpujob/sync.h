// Barriers, what the lanes of a warp do together, and the clock.
#pragma once

namespace gpujob {

constexpr u64 all_lanes = ~0ull >> (64 - warpSize);

GPUJOB_INLINE unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
GPUJOB_INLINE int lane() { return thread_rank() % warpSize; }

// The lanes that a GPU would have running this instruction together.
struct Converged {};

GPUJOB_INLINE WarpResult meet(Converged, WarpOp op, u64 value, int source = 0) {
  gpujob_warp_converged(op, value, source);
  return gpujob_warp_result();
}

template <class Mask>
GPUJOB_INLINE WarpResult meet(Mask mask, WarpOp op, u64 value, int source = 0) {
  // A mask written for 32 lanes says nothing about 64, and AMD's GPUs need none.
  if constexpr (sizeof mask * 8 < warpSize) gpujob_warp_converged(op, value, source);
  else gpujob_warp_masked(op, value, source, mask & all_lanes);
  return gpujob_warp_result();
}

template <class Mask, class T>
GPUJOB_INLINE T shuffle(Mask mask, T value, int source) {
  u64 words[(sizeof value + 7) / 8] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (u64& word : words) word = meet(mask, WarpOp::shuffle, word, source & (warpSize - 1)).value;
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// Each gives a shuffle's source. A warp is cut into segments of width lanes.
GPUJOB_INLINE int lane_at(int index, int width) { return (lane() & -width) | (index & (width - 1)); }
GPUJOB_INLINE int lane_up(unsigned delta, int width) { return unsigned(lane() & (width - 1)) < delta ? lane() : lane() - delta; }
GPUJOB_INLINE int lane_down(unsigned delta, int width) {
  return u64(lane() & (width - 1)) + delta < u64(width < warpSize ? width : warpSize) ? lane() + delta : lane();
}
GPUJOB_INLINE int lane_xor(int bits, int width) {
  const int source = lane() ^ bits;
  return source > (lane() | (width - 1)) || source >= warpSize ? lane() : source;
}

template <class Mask>
GPUJOB_INLINE bool all_agree(Mask mask, int predicate) { return meet(mask, WarpOp::ballot, !predicate).value == 0; }

template <class Mask, class T>
GPUJOB_INLINE WarpResult match(Mask mask, T value) { return meet(mask, WarpOp::match, bit_cast<BitsOf<T>>(value)); }

template <class Mask, class T>
GPUJOB_INLINE u64 match_all(Mask mask, T value, int* all_same) {
  const WarpResult result = match(mask, value);
  *all_same = result.value == result.lanes;
  return *all_same ? result.lanes : 0;
}

// CUDA's masks have 32 bits, and HIP's 64.
template <bool wide> struct MaskOf { using type = unsigned; };
template <> struct MaskOf<true> { using type = u64; };
using LaneMask = MaskOf<warpSize == 64>::type;

}  // namespace gpujob

// The counter tells apart two barriers on one line.
#define GPUJOB_SITE (gpujob::u64(__COUNTER__ + 1) << 32 | __LINE__)
#define __syncthreads() gpujob_barrier(GPUJOB_SITE)
#define __syncthreads_count(...) gpujob::count_of(gpujob_counting_barrier(GPUJOB_SITE, bool(__VA_ARGS__)))
#define __syncthreads_or(...) gpujob::any_of(gpujob_counting_barrier(GPUJOB_SITE, bool(__VA_ARGS__)))
#define __syncthreads_and(...) gpujob::all_of(gpujob_counting_barrier(GPUJOB_SITE, bool(__VA_ARGS__)))
#define __builtin_amdgcn_s_barrier() __syncthreads()

namespace gpujob {
GPUJOB_INLINE int count_of(BarrierResult result) { return result.agreed; }
GPUJOB_INLINE int any_of(BarrierResult result) { return result.agreed != 0; }
GPUJOB_INLINE int all_of(BarrierResult result) { return result.agreed == result.arrived; }
}  // namespace gpujob

inline namespace gpujob_builtins {

GPUJOB_FUNCTION int syncthreads_count(bool predicate, unsigned line = __builtin_LINE()) { return gpujob::count_of(gpujob_counting_barrier(line, predicate)); }
GPUJOB_FUNCTION bool syncthreads_or(bool predicate, unsigned line = __builtin_LINE()) { return gpujob::any_of(gpujob_counting_barrier(line, predicate)); }
GPUJOB_FUNCTION bool syncthreads_and(bool predicate, unsigned line = __builtin_LINE()) { return gpujob::all_of(gpujob_counting_barrier(line, predicate)); }

#define GPUJOB_SHUFFLE(name, Operand, source)                                                             \
  template <class T, class... Unused>                                                                     \
  GPUJOB_INLINE gpujob::operand::shuffled<T> name(T value, Operand operand, int width = warpSize, Unused...) { \
    return gpujob::shuffle(gpujob::Converged(), value, gpujob::source(operand, width));                   \
  }                                                                                                       \
  template <class Mask, class T, class... Unused>                                                         \
  GPUJOB_INLINE gpujob::operand::shuffled<T> name##_sync(Mask mask, T value, Operand operand, int width = warpSize, Unused...) { \
    return gpujob::shuffle(mask, value, gpujob::source(operand, width));                                  \
  }
GPUJOB_SHUFFLE(__shfl, int, lane_at)
GPUJOB_SHUFFLE(__shfl_up, unsigned, lane_up)
GPUJOB_SHUFFLE(__shfl_down, unsigned, lane_down)
GPUJOB_SHUFFLE(__shfl_xor, int, lane_xor)

#define GPUJOB_MASKED template <class Mask, class... Unused> GPUJOB_INLINE
GPUJOB_MASKED gpujob::LaneMask __ballot_sync(Mask mask, int predicate, Unused...) { return gpujob::meet(mask, gpujob::WarpOp::ballot, predicate).value; }
GPUJOB_MASKED int __any_sync(Mask mask, int predicate, Unused...) { return __ballot_sync(mask, predicate) != 0; }
GPUJOB_MASKED int __all_sync(Mask mask, int predicate, Unused...) { return gpujob::all_agree(mask, predicate); }
GPUJOB_MASKED int __uni_sync(Mask mask, int predicate, Unused...) {
  const gpujob::WarpResult votes = gpujob::meet(mask, gpujob::WarpOp::ballot, predicate);
  return votes.value == 0 || votes.value == votes.lanes;
}
GPUJOB_MASKED void __syncwarp(Mask mask) { gpujob::meet(mask, gpujob::WarpOp::sync, 0); }
GPUJOB_FUNCTION void __syncwarp() { gpujob_warp_sync(); }
GPUJOB_FUNCTION void __builtin_amdgcn_wave_barrier() { gpujob_warp_sync(); }

GPUJOB_FUNCTION unsigned long long __ballot(int predicate) { return __ballot_sync(gpujob::Converged(), predicate); }
GPUJOB_FUNCTION unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
GPUJOB_FUNCTION int __any(int predicate) { return __any_sync(gpujob::Converged(), predicate); }
GPUJOB_FUNCTION int __all(int predicate) { return __all_sync(gpujob::Converged(), predicate); }
GPUJOB_FUNCTION gpujob::LaneMask __activemask() { return gpujob::meet(gpujob::Converged(), gpujob::WarpOp::census, 0).lanes; }

template <class Mask, class T, class = gpujob::operand::shuffled<T>>
GPUJOB_INLINE gpujob::LaneMask __match_any_sync(Mask mask, T value) { return gpujob::match(mask, value).value; }
template <class Mask, class T, class = gpujob::operand::shuffled<T>>
GPUJOB_INLINE gpujob::LaneMask __match_all_sync(Mask mask, T value, int* all_same) { return gpujob::match_all(mask, value, all_same); }
template <class T, class = gpujob::operand::shuffled<T>>
GPUJOB_INLINE unsigned long long __match_any(T value) { return __match_any_sync(gpujob::Converged(), value); }
template <class T, class = gpujob::operand::shuffled<T>>
GPUJOB_INLINE unsigned long long __match_all(T value, int* all_same) { return __match_all_sync(gpujob::Converged(), value, all_same); }

#define GPUJOB_REDUCE(name, op)                                        \
  template <class Mask, class T, gpujob::If<gpujob::is_integer<T>> = 0> \
  GPUJOB_INLINE T __reduce_##name##_sync(Mask mask, T value) { return T(gpujob::meet(mask, gpujob::WarpOp::op, (long long)value).value); }
GPUJOB_REDUCE(add, add) GPUJOB_REDUCE(min, min) GPUJOB_REDUCE(max, max)
GPUJOB_REDUCE(and, bit_and) GPUJOB_REDUCE(or, bit_or) GPUJOB_REDUCE(xor, bit_xor)

GPUJOB_FUNCTION unsigned __lane_id() { return gpujob::lane(); }
GPUJOB_FUNCTION unsigned long long __lanemask_eq() { return 1ull << gpujob::lane(); }
GPUJOB_FUNCTION unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
GPUJOB_FUNCTION unsigned long long __lanemask_gt() { return -2 * __lanemask_eq() & gpujob::all_lanes; }
GPUJOB_FUNCTION int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
GPUJOB_FUNCTION int __builtin_amdgcn_readfirstlane(int value) { return __shfl(value, __builtin_ctzll(__ballot(1))); }
GPUJOB_FUNCTION int __builtin_amdgcn_ds_bpermute(int address, int value) { return __shfl(value, address >> 2); }

GPUJOB_FUNCTION long long clock64() { return gpujob_clock(); }
GPUJOB_FUNCTION long long __clock() { return gpujob_clock(); }
GPUJOB_FUNCTION long long __clock64() { return gpujob_clock(); }
GPUJOB_FUNCTION long long wall_clock64() { return gpujob_clock(); }
GPUJOB_FUNCTION void __nanosleep(gpujob::loose<unsigned> nanoseconds) {
  for (const long long end = gpujob_clock() + (nanoseconds < 1000000 ? nanoseconds.value : 1000000); gpujob_clock() < end;) {}
}
GPUJOB_FUNCTION void __builtin_amdgcn_s_sleep(int) { gpujob_poll(); }
GPUJOB_FUNCTION void __trap() { abort(); }
GPUJOB_FUNCTION void __brkpt() { abort(); }

}  // namespace gpujob_builtins
