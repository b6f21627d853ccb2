// Cooperative groups as CUDA has them: blocks, tiles of up to a warp, coalesced threads, and their collectives.
#pragma once

// Some hipRTCs have a smaller namespace of this name built in.
#define cooperative_groups gpujob__cooperative_groups

namespace cooperative_groups {
namespace detail {

using mask = unsigned long long;

__device__ inline unsigned block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned lane() { return block_rank() % warpSize; }
__device__ inline mask tile_mask(unsigned size) { return ~mask(0) >> (64 - size) << (lane() / size * size); }

}  // namespace detail

// A block, or some lanes of one warp.
class thread_group {
 public:
  __device__ explicit thread_group(detail::mask lanes) : lanes_(lanes) {}
  __device__ unsigned thread_rank() const {
    return lanes_ ? __popcll(lanes_ & ((detail::mask(1) << detail::lane()) - 1)) : detail::block_rank();
  }
  __device__ unsigned num_threads() const { return lanes_ ? __popcll(lanes_) : detail::block_size(); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ bool is_valid() const { return true; }
  __device__ void sync() const {
    if (lanes_)
      __syncwarp(lanes_);
    else
      __syncthreads();
  }

 protected:
  detail::mask lanes_;  // 0 for a block
};

struct thread_block : thread_group {
  __device__ thread_block() : thread_group(0) {}
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned thread_rank() { return detail::block_rank(); }
  __device__ static unsigned num_threads() { return detail::block_size(); }
  __device__ static unsigned size() { return num_threads(); }
  __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __device__ static dim3 group_dim() { return dim_threads(); }
};

// A grid knows its ranks. It has no sync, which needs a cooperative launch.
struct grid_group {
  __device__ static dim3 block_index() { return thread_block::group_index(); }
  __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  __device__ static dim3 group_dim() { return dim_blocks(); }
  __device__ static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned long long block_rank() { return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __device__ static unsigned long long num_threads() { return num_blocks() * detail::block_size(); }
  __device__ static unsigned long long size() { return num_threads(); }
  __device__ static unsigned long long thread_rank() { return block_rank() * detail::block_size() + detail::block_rank(); }
};

namespace detail {

// What tiles and coalesced groups share. Group says which lane has each rank.
template <class Group> class warp_group : public thread_group {
 public:
  __device__ warp_group(mask lanes, unsigned meta_rank, unsigned meta_size)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}
  __device__ unsigned meta_group_rank() const { return meta_rank_; }
  __device__ unsigned meta_group_size() const { return meta_size_; }
  __device__ void sync() const { __syncwarp(lanes_); }

  template <class T> __device__ T shfl(T value, unsigned rank) const {
    const int from = self().lane_of(rank % self().size());
    return gpujob::by_words(value, [&](int word) { return __shfl_sync(lanes_, word, from); });
  }
  template <class T> __device__ T shfl_up(T value, unsigned delta) const { return from_rank(value, self().thread_rank() - delta); }
  template <class T> __device__ T shfl_down(T value, unsigned delta) const { return from_rank(value, self().thread_rank() + delta); }
  template <class T> __device__ T shfl_xor(T value, unsigned bits) const { return from_rank(value, self().thread_rank() ^ bits); }

  __device__ mask lanes_where(bool predicate) const { return __ballot_sync(lanes_, predicate) & lanes_; }
  __device__ mask ballot(int predicate) const { return self().by_rank(lanes_where(predicate)); }
  __device__ int any(int predicate) const { return lanes_where(predicate) != 0; }
  __device__ int all(int predicate) const { return lanes_where(!predicate) == 0; }
  template <class T> __device__ mask match_any(T value) const { return self().by_rank(__match_any_sync(lanes_, value)); }
  template <class T> __device__ mask match_all(T value, int& same) const {
    same = all(value == shfl(value, 0));
    return same ? ballot(1) : 0;
  }

 private:
  __device__ const Group& self() const { return static_cast<const Group&>(*this); }
  template <class T> __device__ T from_rank(T value, unsigned rank) const {
    return shfl(value, rank < self().size() ? rank : self().thread_rank());
  }
  unsigned meta_rank_, meta_size_;
};

}  // namespace detail

struct coalesced_group : detail::warp_group<coalesced_group> {
  __device__ explicit coalesced_group(detail::mask lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : warp_group(lanes, meta_rank, meta_size) {}
  __device__ int lane_of(unsigned rank) const {
    detail::mask rest = lanes_;
    while (rank--) rest &= rest - 1;
    return __ffsll(rest) - 1;
  }
  __device__ detail::mask by_rank(detail::mask lanes) const {
    detail::mask ranks = 0, bit = 1;
    for (detail::mask rest = lanes_; rest; rest &= rest - 1, bit <<= 1)
      if (lanes & rest & -rest) ranks |= bit;
    return ranks;
  }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : detail::warp_group<thread_block_tile<Size, Parent>> {
  static_assert(Size <= gpujob::warp_size && Size && !(Size & (Size - 1)), "a tile is a power of two, and no larger than a warp");
  __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : detail::warp_group<thread_block_tile>(detail::tile_mask(Size), meta_rank, meta_size) {}
  template <class Other>
  __device__ thread_block_tile(const thread_block_tile<Size, Other>& tile) : thread_block_tile(tile.meta_group_rank(), tile.meta_group_size()) {}
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static unsigned thread_rank() { return detail::block_rank() % Size; }
  __device__ static int lane_of(unsigned rank) { return detail::lane() / Size * Size + rank; }
  __device__ static detail::mask by_rank(detail::mask lanes) { return lanes >> lane_of(0); }
};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned> struct block_tile_memory {};
template <unsigned N> __device__ inline thread_block this_thread_block(block_tile_memory<N>&) { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block_tile<1> this_thread() { return {0, 1}; }
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent> __device__ inline thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}
__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  return coalesced_group(detail::tile_mask(size), parent.thread_rank() / size, (parent.size() + size - 1) / size);
}
template <class Group, class Label> __device__ inline coalesced_group labeled_partition(const Group& group, Label label) {
  return coalesced_group(__match_any_sync(group.lanes_where(true), label));
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned tile = parent.thread_rank() / size;
  return coalesced_group(__match_any_sync(parent.lanes_where(true), tile), tile, (parent.size() + size - 1) / size);
}
template <class Group> __device__ inline coalesced_group binary_partition(const Group& group, bool side) {
  const detail::mask chosen = group.lanes_where(side), rest = group.lanes_where(!side);
  return coalesced_group(side ? chosen : rest, side, 2);
}

template <class Group> __device__ inline void sync(const Group& group) { group.sync(); }
template <class Group> __device__ inline void synchronize(const Group& group) { group.sync(); }
template <class Group> __device__ inline auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> __device__ inline auto group_size(const Group& group) { return group.size(); }

#define GPUJOB_OPERATOR(name, value) \
  template <class T> struct name { __device__ T operator()(T a, T b) const { return value; } };
GPUJOB_OPERATOR(plus, a + b)
GPUJOB_OPERATOR(less, b < a ? b : a)
GPUJOB_OPERATOR(greater, a < b ? b : a)
GPUJOB_OPERATOR(bit_and, a & b)
GPUJOB_OPERATOR(bit_or, a | b)
GPUJOB_OPERATOR(bit_xor, a ^ b)
#undef GPUJOB_OPERATOR

template <class Group, class T, class Op = plus<T>> __device__ inline T inclusive_scan(const Group& group, T value, Op op = {}) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const T below = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = op(below, value);
  }
  return value;
}
template <class Group, class T, class Op = plus<T>> __device__ inline T exclusive_scan(const Group& group, T value, Op op = {}) {
  const T below = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() ? below : T{};
}
template <class Group, class T, class Op> __device__ inline T reduce(const Group& group, T value, Op op) {
  return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

template <class Group, class F, class... A> __device__ inline void invoke_one(const Group& group, F f, A&&... arguments) {
  if (group.thread_rank() == 0) f(static_cast<A&&>(arguments)...);
}

// The copy is made at once, so waiting for it is a barrier.
template <class Group> __device__ inline void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t n = group.thread_rank(); n < bytes; n += group.size()) ((char*)to)[n] = ((const char*)from)[n];
}
template <class Group> __device__ inline void wait(const Group& group) { group.sync(); }
template <unsigned, class Group> __device__ inline void wait_prior(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
