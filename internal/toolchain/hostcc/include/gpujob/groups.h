// Cooperative groups: the block, its tiles, coalesced lanes, and the grid without its barrier.
#pragma once
#pragma GCC system_header

namespace cooperative_groups {

class thread_group {
 public:
  GPUJOB_INLINE unsigned size() const { return lanes_ ? __popcll(lanes_) : blockDim.x * blockDim.y * blockDim.z; }
  GPUJOB_INLINE unsigned num_threads() const { return size(); }
  GPUJOB_INLINE unsigned thread_rank() const { return lanes_ ? __popcll(lanes_ & __lanemask_lt()) : gpujob::thread_rank(); }
  GPUJOB_INLINE bool is_valid() const { return true; }
  GPUJOB_INLINE void sync(unsigned line = __builtin_LINE()) const {
    if (lanes_) __syncwarp(lanes_);
    else gpujob_barrier(line, 0);
  }

  gpujob::u64 lanes_;  // 0 for the whole block
};

class thread_block : public thread_group {
 public:
  GPUJOB_INLINE static dim3 group_index() { return blockIdx; }
  GPUJOB_INLINE static dim3 thread_index() { return threadIdx; }
  GPUJOB_INLINE static dim3 group_dim() { return blockDim; }
  GPUJOB_INLINE static dim3 dim_threads() { return blockDim; }
  GPUJOB_INLINE static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  GPUJOB_INLINE static unsigned thread_rank() { return gpujob::thread_rank(); }
};

class grid_group {
 public:
  GPUJOB_INLINE static bool is_valid() { return true; }
  GPUJOB_INLINE static dim3 dim_blocks() { return gridDim; }
  GPUJOB_INLINE static dim3 group_dim() { return gridDim; }
  GPUJOB_INLINE static dim3 block_index() { return blockIdx; }
  GPUJOB_INLINE static gpujob::u64 num_blocks() { return gpujob::u64(gridDim.x) * gridDim.y * gridDim.z; }
  GPUJOB_INLINE static gpujob::u64 block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + gpujob::u64(gridDim.y) * blockIdx.z); }
  GPUJOB_INLINE static gpujob::u64 size() { return num_blocks() * thread_block::size(); }
  GPUJOB_INLINE static gpujob::u64 num_threads() { return size(); }
  GPUJOB_INLINE static gpujob::u64 thread_rank() { return block_rank() * thread_block::size() + gpujob::thread_rank(); }
  template <bool can = false>
  static void sync() { static_assert(can, "grid-wide sync cannot run: it needs a cooperative launch"); }
};

// Some lanes of one warp, numbered from 0.
class coalesced_group : public thread_group {
 public:
  GPUJOB_INLINE unsigned meta_group_rank() const { return rank_; }
  GPUJOB_INLINE unsigned meta_group_size() const { return count_; }

  template <class T> GPUJOB_INLINE T shfl(T value, unsigned rank) const { return gpujob::shuffle(lanes_, value, lane_of(rank % size())); }
  template <class T> GPUJOB_INLINE T shfl_up(T value, unsigned delta) const { return shfl_or_own(value, thread_rank() - delta); }
  template <class T> GPUJOB_INLINE T shfl_down(T value, unsigned delta) const { return shfl_or_own(value, thread_rank() + delta); }
  template <class T> GPUJOB_INLINE T shfl_xor(T value, unsigned bits) const { return shfl_or_own(value, thread_rank() ^ bits); }
  GPUJOB_INLINE int any(int predicate) const { return __any_sync(lanes_, predicate); }
  GPUJOB_INLINE int all(int predicate) const { return __all_sync(lanes_, predicate); }
  GPUJOB_INLINE gpujob::LaneMask ballot(int predicate) const { return ranks_of(__ballot_sync(lanes_, predicate)); }
  template <class T> GPUJOB_INLINE gpujob::LaneMask match_any(T value) const { return ranks_of(__match_any_sync(lanes_, value)); }
  template <class T> GPUJOB_INLINE gpujob::LaneMask match_all(T value, int& all_same) const { return ranks_of(__match_all_sync(lanes_, value, &all_same)); }

  unsigned rank_, count_;

 private:
  template <class T> GPUJOB_INLINE T shfl_or_own(T value, unsigned rank) const { return shfl(value, rank < size() ? rank : thread_rank()); }
  GPUJOB_INLINE int lane_of(unsigned rank) const {
    gpujob::u64 left = lanes_;
    while (rank--) left &= left - 1;
    return __builtin_ctzll(left);
  }
  GPUJOB_INLINE gpujob::u64 ranks_of(gpujob::u64 lanes) const {
    gpujob::u64 ranks = 0;
    for (; lanes; lanes &= lanes - 1) ranks |= 1ull << __popcll(lanes_ & ((lanes & -lanes) - 1));
    return ranks;
  }
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size, void> {};

template <unsigned Size>
class thread_block_tile<Size, void> : public coalesced_group {
  static_assert(Size > 0 && Size <= warpSize && (Size & (Size - 1)) == 0, "a tile's size must be a power of two, and at most the warp's");

 public:
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  GPUJOB_INLINE static unsigned thread_rank() { return gpujob::thread_rank() % Size; }
};

GPUJOB_INLINE thread_block this_thread_block() { return {}; }
template <unsigned> struct block_tile_memory {};
template <unsigned N> GPUJOB_INLINE thread_block this_thread_block(block_tile_memory<N>&) { return {}; }
GPUJOB_INLINE grid_group this_grid() { return {}; }
GPUJOB_FUNCTION coalesced_group coalesced_threads() { return {{__ballot(1)}, 0, 1}; }

GPUJOB_INLINE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned rank = parent.thread_rank() / size, count = (parent.size() + size - 1) / size;
  if (!parent.lanes_) return {{(~0ull >> (64 - size)) << (gpujob::lane() & -size)}, rank, count};
  gpujob::u64 lanes = 0, left = parent.lanes_;
  for (unsigned n = 0; left; ++n, left &= left - 1) lanes |= n / size == rank ? left & -left : 0;
  return {{lanes}, rank, count};
}

template <unsigned Size, class Parent>
GPUJOB_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) { return {{tiled_partition(parent, Size)}}; }
GPUJOB_FUNCTION thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
GPUJOB_INLINE coalesced_group labeled_partition(const coalesced_group& parent, Label label) { return {{__match_any_sync(parent.lanes_, label)}, 0, 1}; }
GPUJOB_FUNCTION coalesced_group binary_partition(const coalesced_group& parent, bool side) { return {labeled_partition(parent, side), side, 2}; }

GPUJOB_INLINE void sync(const thread_group& group, unsigned line = __builtin_LINE()) { group.sync(line); }
GPUJOB_INLINE void synchronize(const thread_group& group, unsigned line = __builtin_LINE()) { group.sync(line); }
template <bool can = false> void sync(const grid_group&) { grid_group::sync<can>(); }
template <class Group> GPUJOB_INLINE auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> GPUJOB_INLINE auto group_size(const Group& group) { return group.size(); }

#define GPUJOB_FUNCTOR(name, ...) template <class T> struct name { GPUJOB_INLINE T operator()(T a, T b) const { return __VA_ARGS__; } };
GPUJOB_FUNCTOR(plus, a + b) GPUJOB_FUNCTOR(less, b < a ? b : a) GPUJOB_FUNCTOR(greater, a < b ? b : a)
GPUJOB_FUNCTOR(bit_and, a & b) GPUJOB_FUNCTOR(bit_or, a | b) GPUJOB_FUNCTOR(bit_xor, a ^ b)

template <class T, class Op = plus<T>>
GPUJOB_INLINE T inclusive_scan(const coalesced_group& group, T value, Op op = {}) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const T earlier = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = op(earlier, value);
  }
  return value;
}

template <class T, class Op = plus<T>>
GPUJOB_INLINE T exclusive_scan(const coalesced_group& group, T value, Op op = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

template <class T, class Op>
GPUJOB_INLINE T reduce(const coalesced_group& group, T value, Op op) { return group.shfl(inclusive_scan(group, value, op), group.size() - 1); }

template <class Group, class F, class... A>
GPUJOB_INLINE void invoke_one(const Group& group, F f, A&&... arguments) {
  if (group.thread_rank() == 0) f(static_cast<A&&>(arguments)...);
}

// The copy is done at once; wait is the barrier that makes it visible.
template <class Group>
GPUJOB_INLINE void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t n = group.thread_rank(); n < bytes; n += group.size()) static_cast<char*>(to)[n] = static_cast<const char*>(from)[n];
}
template <unsigned> GPUJOB_INLINE void wait_prior(const thread_group& group, unsigned line = __builtin_LINE()) { group.sync(line); }
GPUJOB_INLINE void wait(const thread_group& group, unsigned line = __builtin_LINE()) { group.sync(line); }

}  // namespace cooperative_groups
