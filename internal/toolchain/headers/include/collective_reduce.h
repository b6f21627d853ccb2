// WarpReduce and BlockReduce. It is a part of collectives.h.
#pragma once

namespace gpujob {
namespace collectives {

template <class T, int Width = warp_size, int Arch = 0>
class WarpReduce : public warp_collective<storage_of<WarpReduce<T, Width, Arch>, char, 1>, Width> {
 public:
  using WarpReduce::warp_collective::warp_collective;

  template <class Op> GPUJOB_DEVICE T Reduce(T input, Op op, int valid = Width) { return this->lanes.reduce(input, op, valid < Width ? valid : Width); }
  GPUJOB_DEVICE T Sum(T input, int valid = Width) { return Reduce(input, cub_operators::Sum(), valid); }
  GPUJOB_DEVICE T Max(T input, int valid = Width) { return Reduce(input, cub_operators::Max(), valid); }
  GPUJOB_DEVICE T Min(T input, int valid = Width) { return Reduce(input, cub_operators::Min(), valid); }

  template <class Flag, class Op> GPUJOB_DEVICE T HeadSegmentedReduce(T input, Flag head, Op op) {
    return to_tail(input, this->lanes.ranks_where(head) >> 1, op);
  }
  template <class Flag, class Op> GPUJOB_DEVICE T TailSegmentedReduce(T input, Flag tail, Op op) {
    return to_tail(input, this->lanes.ranks_where(tail), op);
  }
  template <class Flag> GPUJOB_DEVICE T HeadSegmentedSum(T input, Flag head) { return HeadSegmentedReduce(input, head, cub_operators::Sum()); }
  template <class Flag> GPUJOB_DEVICE T TailSegmentedSum(T input, Flag tail) { return TailSegmentedReduce(input, tail, cub_operators::Sum()); }

 private:
  template <class Op> GPUJOB_DEVICE T to_tail(T input, unsigned long long tails, Op op) {
    const unsigned long long ahead = tails >> this->lanes.rank;
    return Reduce(input, op, ahead ? this->lanes.rank + __ffsll(ahead) : Width);
  }
};

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

template <class T, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int Arch = 0>
class BlockReduce : public block_collective<storage_of<BlockReduce<T, X, Algorithm, Y, Z, Arch>, T, warps_in(X * Y * Z)>, X, Y, Z> {
 public:
  using BlockReduce::block_collective::block_collective;

  template <class Op> GPUJOB_DEVICE T Reduce(T input, Op op, int valid = X * Y * Z) {
    const team lanes = this->warp();
    const int rank = this->rank(), end = valid < X * Y * Z ? valid : X * Y * Z, left = end - (rank - lanes.rank);
    T total = lanes.reduce(input, op, left < int(warp_size) ? left : int(warp_size));
    if (lanes.rank == 0) this->storage[rank / warp_size] = total;
    this->barrier();
    if (rank == 0)
      for (int n = 1; n < warps_in(end); ++n) total = op(total, this->storage[n]);
    return total;
  }
  template <int Items, class Op> GPUJOB_DEVICE T Reduce(T (&inputs)[Items], Op op) {
    T own = inputs[0];
    for (int n = 1; n < Items; ++n) own = op(own, inputs[n]);
    return Reduce(own, op);
  }
  GPUJOB_DEVICE T Sum(T input, int valid = X * Y * Z) { return Reduce(input, cub_operators::Sum(), valid); }
  template <int Items> GPUJOB_DEVICE T Sum(T (&inputs)[Items]) { return Reduce(inputs, cub_operators::Sum()); }
};

}  // namespace collectives
}  // namespace gpujob
