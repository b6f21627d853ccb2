// Cooperative groups as CUDA has them: grids, clusters, blocks, tiles of up to a warp, coalesced threads, and their collectives.
#pragma once

#include <gpujob/grid_sync.h>

// Some hipRTCs have a smaller namespace of this name built in.
#define cooperative_groups gpujob__cooperative_groups

namespace cooperative_groups {
namespace detail {

using mask = unsigned long long;

// What a vote gives its caller: CUDA's masks have 32 bits.
template <bool Wide> struct votes_of { using type = unsigned; };
template <> struct votes_of<true> { using type = mask; };
using votes = votes_of<gpujob::warp_size == 64>::type;

GPUJOB_DEVICE unsigned block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
GPUJOB_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
GPUJOB_DEVICE unsigned lane() { return block_rank() % warpSize; }
GPUJOB_DEVICE mask tile_mask(unsigned size) { return ~mask(0) >> (64 - size) << (lane() / size * size); }

}  // namespace detail

// A block, or some lanes of one warp.
class thread_group {
 public:
  GPUJOB_DEVICE explicit thread_group(detail::mask lanes) : lanes_(lanes) {}
  GPUJOB_DEVICE unsigned thread_rank() const {
    return lanes_ ? __popcll(lanes_ & ((detail::mask(1) << detail::lane()) - 1)) : detail::block_rank();
  }
  GPUJOB_DEVICE unsigned num_threads() const { return lanes_ ? __popcll(lanes_) : detail::block_size(); }
  GPUJOB_DEVICE unsigned size() const { return num_threads(); }
  GPUJOB_DEVICE bool is_valid() const { return true; }
  GPUJOB_DEVICE void sync(unsigned line = GPUJOB_CALLERS_LINE) const {
    if (lanes_)
      __syncwarp(lanes_);
    else
      GPUJOB_BLOCK_BARRIER(line);
  }

  detail::mask lanes_;  // 0 for a block
};

struct thread_block : thread_group {
  GPUJOB_DEVICE thread_block() : thread_group(0) {}
  GPUJOB_DEVICE static void sync(unsigned line = GPUJOB_CALLERS_LINE) { GPUJOB_BLOCK_BARRIER(line); }
  GPUJOB_DEVICE static unsigned thread_rank() { return detail::block_rank(); }
  GPUJOB_DEVICE static unsigned num_threads() { return detail::block_size(); }
  GPUJOB_DEVICE static unsigned size() { return num_threads(); }
  GPUJOB_DEVICE static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  GPUJOB_DEVICE static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  GPUJOB_DEVICE static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  GPUJOB_DEVICE static dim3 group_dim() { return dim_threads(); }
};

struct grid_group {
  GPUJOB_DEVICE static void sync(unsigned line = GPUJOB_CALLERS_LINE) { gpujob::sync_grid(line); }
  GPUJOB_DEVICE static bool is_valid() { return gpujob::is_cooperative(); }
  GPUJOB_DEVICE static dim3 block_index() { return thread_block::group_index(); }
  GPUJOB_DEVICE static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  GPUJOB_DEVICE static dim3 group_dim() { return dim_blocks(); }
  GPUJOB_DEVICE static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  GPUJOB_DEVICE static unsigned long long block_rank() { return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  GPUJOB_DEVICE static unsigned long long num_threads() { return num_blocks() * detail::block_size(); }
  GPUJOB_DEVICE static unsigned long long size() { return num_threads(); }
  GPUJOB_DEVICE static unsigned long long thread_rank() { return block_rank() * detail::block_size() + detail::block_rank(); }
};

namespace detail {

// What tiles and coalesced groups share. Group says which lane has each rank.
template <class Group> class warp_group : public thread_group {
 public:
  GPUJOB_DEVICE warp_group(mask lanes, unsigned meta_rank, unsigned meta_size)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}
  GPUJOB_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  GPUJOB_DEVICE unsigned meta_group_size() const { return meta_size_; }
  GPUJOB_DEVICE void sync(unsigned = 0) const { __syncwarp(lanes_); }

  template <class T> GPUJOB_DEVICE T shfl(T value, unsigned rank) const {
    const int from = self().lane_of(rank % self().size());
    return gpujob::by_words(value, [&](int word) { return __shfl_sync(lanes_, word, from); });
  }
  template <class T> GPUJOB_DEVICE T shfl_up(T value, unsigned delta) const { return from_rank(value, self().thread_rank() - delta); }
  template <class T> GPUJOB_DEVICE T shfl_down(T value, unsigned delta) const { return from_rank(value, self().thread_rank() + delta); }
  template <class T> GPUJOB_DEVICE T shfl_xor(T value, unsigned bits) const { return from_rank(value, self().thread_rank() ^ bits); }

  GPUJOB_DEVICE mask lanes_where(bool predicate) const { return __ballot_sync(lanes_, predicate) & lanes_; }
  GPUJOB_DEVICE votes ballot(int predicate) const { return self().by_rank(lanes_where(predicate)); }
  GPUJOB_DEVICE int any(int predicate) const { return lanes_where(predicate) != 0; }
  GPUJOB_DEVICE int all(int predicate) const { return lanes_where(!predicate) == 0; }
  template <class T> GPUJOB_DEVICE votes match_any(T value) const { return self().by_rank(__match_any_sync(lanes_, value)); }
  template <class T> GPUJOB_DEVICE votes match_all(T value, int& same) const {
    same = all(value == shfl(value, 0));
    return same ? ballot(1) : 0;
  }

 private:
  GPUJOB_DEVICE const Group& self() const { return static_cast<const Group&>(*this); }
  template <class T> GPUJOB_DEVICE T from_rank(T value, unsigned rank) const {
    return shfl(value, rank < self().size() ? rank : self().thread_rank());
  }
  unsigned meta_rank_, meta_size_;
};

}  // namespace detail

struct coalesced_group : detail::warp_group<coalesced_group> {
  GPUJOB_DEVICE explicit coalesced_group(detail::mask lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : warp_group(lanes, meta_rank, meta_size) {}
  GPUJOB_DEVICE int lane_of(unsigned rank) const {
    detail::mask rest = lanes_;
    while (rank--) rest &= rest - 1;
    return __ffsll(rest) - 1;
  }
  GPUJOB_DEVICE detail::mask by_rank(detail::mask lanes) const {
    detail::mask ranks = 0, bit = 1;
    for (detail::mask rest = lanes_; rest; rest &= rest - 1, bit <<= 1)
      if (lanes & rest & -rest) ranks |= bit;
    return ranks;
  }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : thread_block_tile<Size, void> {
  GPUJOB_DEVICE thread_block_tile(const thread_block_tile<Size, void>& tile) : thread_block_tile<Size, void>(tile) {}
};

template <unsigned Size> struct thread_block_tile<Size, void> : detail::warp_group<thread_block_tile<Size, void>> {
  static_assert(Size <= gpujob::warp_size && Size && !(Size & (Size - 1)), "a tile's size must be a power of two, and at most the warp's");
  GPUJOB_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : detail::warp_group<thread_block_tile>(detail::tile_mask(Size), meta_rank, meta_size) {}
  GPUJOB_DEVICE operator coalesced_group() const { return coalesced_group(this->lanes_, this->meta_group_rank(), this->meta_group_size()); }
  GPUJOB_DEVICE static constexpr unsigned num_threads() { return Size; }
  GPUJOB_DEVICE static constexpr unsigned size() { return Size; }
  GPUJOB_DEVICE static unsigned thread_rank() { return detail::block_rank() % Size; }
  GPUJOB_DEVICE static int lane_of(unsigned rank) { return detail::lane() / Size * Size + rank; }
  GPUJOB_DEVICE static detail::mask by_rank(detail::mask lanes) { return lanes >> lane_of(0); }
};

GPUJOB_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned> struct block_tile_memory {};
template <unsigned N> GPUJOB_DEVICE thread_block this_thread_block(block_tile_memory<N>&) { return {}; }
GPUJOB_DEVICE grid_group this_grid() { return {}; }
#if __CUDA_ARCH__ >= 900
#include <gpujob/cluster_group.h>
#endif
GPUJOB_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }
template <class = void> GPUJOB_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent> GPUJOB_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}
GPUJOB_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const unsigned tile = parent.thread_rank() / size;
  detail::mask lanes = parent.lanes_ ? 0 : detail::tile_mask(size), rest = parent.lanes_;
  for (unsigned rank = 0; rest; ++rank, rest &= rest - 1)
    if (rank / size == tile) lanes |= rest & -rest;
  return coalesced_group(lanes, tile, (parent.size() + size - 1) / size);
}
template <class Group, class Label> GPUJOB_DEVICE coalesced_group labeled_partition(const Group& group, Label label) {
  return coalesced_group(__match_any_sync(group.lanes_, label));
}
template <class Group> GPUJOB_DEVICE coalesced_group binary_partition(const Group& group, bool side) {
  const detail::mask chosen = group.lanes_where(side), rest = group.lanes_where(!side);
  return coalesced_group(side ? chosen : rest, side, 2);
}

template <class Group> GPUJOB_DEVICE void sync(const Group& group, unsigned line = GPUJOB_CALLERS_LINE) { group.sync(line); }
template <class Group> GPUJOB_DEVICE void synchronize(const Group& group, unsigned line = GPUJOB_CALLERS_LINE) { group.sync(line); }
template <class Group> GPUJOB_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> GPUJOB_DEVICE auto group_size(const Group& group) -> decltype(group.size()) { return group.size(); }

#define GPUJOB_OPERATOR(name, value) \
  template <class T> struct name { GPUJOB_DEVICE T operator()(T a, T b) const { return value; } };
GPUJOB_OPERATOR(plus, a + b)
GPUJOB_OPERATOR(less, b < a ? b : a)
GPUJOB_OPERATOR(greater, a < b ? b : a)
GPUJOB_OPERATOR(bit_and, a & b)
GPUJOB_OPERATOR(bit_or, a | b)
GPUJOB_OPERATOR(bit_xor, a ^ b)
#undef GPUJOB_OPERATOR

template <class Group, class T, class Op = plus<T>> GPUJOB_DEVICE T inclusive_scan(const Group& group, T value, Op op = {}) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const T below = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = op(below, value);
  }
  return value;
}
template <class Group, class T, class Op = plus<T>> GPUJOB_DEVICE T exclusive_scan(const Group& group, T value, Op op = {}) {
  const T below = group.shfl_up(inclusive_scan(group, value, op), 1);
  return group.thread_rank() ? below : T{};
}
template <class Group, class T, class Op> GPUJOB_DEVICE T reduce(const Group& group, T value, Op op) {
  return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

template <class Group, class F, class... A> GPUJOB_DEVICE void invoke_one(const Group& group, F f, A&&... arguments) {
  if (group.thread_rank() == 0) f(static_cast<A&&>(arguments)...);
}

// The copy is made at once, so waiting for it is a barrier.
template <class Group> GPUJOB_DEVICE void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t n = group.thread_rank(); n < bytes; n += group.size()) ((char*)to)[n] = ((const char*)from)[n];
}
template <class Group> GPUJOB_DEVICE void wait(const Group& group, unsigned line = GPUJOB_CALLERS_LINE) { group.sync(line); }
template <unsigned, class Group> GPUJOB_DEVICE void wait_prior(const Group& group, unsigned line = GPUJOB_CALLERS_LINE) { group.sync(line); }

}  // namespace cooperative_groups
