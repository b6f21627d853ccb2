// WarpScan and BlockScan. It is a part of collectives.h.
#pragma once

namespace gpujob {
namespace collectives {

template <class T, int Width = warp_size, int Arch = 0>
class WarpScan : public warp_collective<storage_of<WarpScan<T, Width, Arch>, char, 1>, Width> {
 public:
  using WarpScan::warp_collective::warp_collective;

  GPUJOB_DEVICE T Broadcast(T input, unsigned lane) { return this->lanes.from(lane, input); }

  // With no initial value, the first lane's exclusive result means nothing.
  template <class Op> GPUJOB_DEVICE void Scan(T input, T& inclusive, T& exclusive, Op op) {
    inclusive = this->lanes.scan(input, op);
    exclusive = this->lanes.from_previous(inclusive);
  }
  template <class Op> GPUJOB_DEVICE void Scan(T input, T& inclusive, T& exclusive, T initial, Op op) {
    inclusive = op(initial, this->lanes.scan(input, op));
    exclusive = shifted(inclusive, initial);
  }

  template <class Op> GPUJOB_DEVICE void InclusiveScan(T input, T& output, Op op) { output = this->lanes.scan(input, op); }
  template <class Op> GPUJOB_DEVICE void InclusiveScan(T input, T& output, T initial, Op op) { output = op(initial, this->lanes.scan(input, op)); }
  template <class Op> GPUJOB_DEVICE void InclusiveScan(T input, T& output, Op op, T& total) { output = totalled(input, op, total); }
  template <class Op> GPUJOB_DEVICE void InclusiveScan(T input, T& output, T initial, Op op, T& total) {
    output = op(initial, totalled(input, op, total));
  }
  template <class Op> GPUJOB_DEVICE void ExclusiveScan(T input, T& output, Op op) { output = this->lanes.from_previous(this->lanes.scan(input, op)); }
  template <class Op> GPUJOB_DEVICE void ExclusiveScan(T input, T& output, T initial, Op op) {
    output = shifted(op(initial, this->lanes.scan(input, op)), initial);
  }
  template <class Op> GPUJOB_DEVICE void ExclusiveScan(T input, T& output, Op op, T& total) {
    output = this->lanes.from_previous(totalled(input, op, total));
  }
  template <class Op> GPUJOB_DEVICE void ExclusiveScan(T input, T& output, T initial, Op op, T& total) {
    output = shifted(op(initial, totalled(input, op, total)), initial);
  }

  GPUJOB_DEVICE void InclusiveSum(T input, T& output) { InclusiveScan(input, output, Sum()); }
  GPUJOB_DEVICE void InclusiveSum(T input, T& output, T& total) { InclusiveScan(input, output, Sum(), total); }
  GPUJOB_DEVICE void ExclusiveSum(T input, T& output) { ExclusiveScan(input, output, T(), Sum()); }
  GPUJOB_DEVICE void ExclusiveSum(T input, T& output, T& total) { ExclusiveScan(input, output, T(), Sum(), total); }

 private:
  template <class Op> GPUJOB_DEVICE T totalled(T input, Op& op, T& total) {
    const T inclusive = this->lanes.scan(input, op);
    total = Broadcast(inclusive, Width - 1);
    return inclusive;
  }
  GPUJOB_DEVICE T shifted(T inclusive, T initial) {
    const T previous = this->lanes.from_previous(inclusive);
    return this->lanes.rank ? previous : initial;
  }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

// The storage has each warp's total, and then what a callback gives.
template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int Arch = 0>
class BlockScan : public block_collective<storage_of<BlockScan<T, X, Algorithm, Y, Z, Arch>, T, warps_in(X * Y * Z) + 1>, X, Y, Z> {
  template <class F> using callback = decltype(void(T((*(F*)0)(*(T*)0))));

 public:
  using BlockScan::block_collective::block_collective;

// Each function is there for one item and for an array of them. A total leaves out the initial value.
#define GPUJOB_SCANS(Kind, inclusive, SIZE, IN, OUT, in, out, count)                                                                   \
  template <SIZE class Op> GPUJOB_DEVICE void Kind##Scan(IN, OUT, Op op) { scan<inclusive>(in, out, count, op, nullptr); }             \
  template <SIZE class Op> GPUJOB_DEVICE void Kind##Scan(IN, OUT, Op op, T& total) { total = scan<inclusive>(in, out, count, op, nullptr); } \
  template <SIZE class Op> GPUJOB_DEVICE void Kind##Scan(IN, OUT, T initial, Op op) { scan<inclusive>(in, out, count, op, &initial); } \
  template <SIZE class Op> GPUJOB_DEVICE void Kind##Scan(IN, OUT, T initial, Op op, T& total) {                                        \
    total = scan<inclusive>(in, out, count, op, &initial);                                                                             \
  }                                                                                                                                    \
  template <SIZE class Op, class F, class = callback<F>> GPUJOB_DEVICE void Kind##Scan(IN, OUT, Op op, F& prefix_of) {                 \
    scan_after<inclusive>(in, out, count, op, prefix_of);                                                                              \
  }                                                                                                                                    \
  template <SIZE class = void> GPUJOB_DEVICE void Kind##Sum(IN, OUT) { sum<inclusive>(in, out, count); }                               \
  template <SIZE class = void> GPUJOB_DEVICE void Kind##Sum(IN, OUT, T& total) { total = sum<inclusive>(in, out, count); }             \
  template <SIZE class F, class = callback<F>> GPUJOB_DEVICE void Kind##Sum(IN, OUT, F& prefix_of) {                                   \
    scan_after<inclusive>(in, out, count, Sum(), prefix_of);                                                                           \
  }
#define GPUJOB_ITEMS int Items,
  GPUJOB_SCANS(Inclusive, true, , T input, T& output, &input, &output, 1)
  GPUJOB_SCANS(Exclusive, false, , T input, T& output, &input, &output, 1)
  GPUJOB_SCANS(Inclusive, true, GPUJOB_ITEMS, T (&input)[Items], T (&output)[Items], input, output, Items)
  GPUJOB_SCANS(Exclusive, false, GPUJOB_ITEMS, T (&input)[Items], T (&output)[Items], input, output, Items)
#undef GPUJOB_ITEMS
#undef GPUJOB_SCANS

 private:
  static constexpr int warps = warps_in(X * Y * Z);

  // What the earlier threads' items come to, which means nothing in the first thread, and what all of them do.
  struct partial { T before, total; };

  template <class Op> GPUJOB_DEVICE partial across_threads(const T* input, int count, Op& op) {
    T own = input[0];
    for (int n = 1; n < count; ++n) own = op(own, input[n]);
    const team lanes = this->warp();
    const int warp = this->rank() / warp_size;
    const T inclusive = lanes.scan(own, op);
    T before = lanes.from_previous(inclusive);
    if (lanes.rank == lanes.size - 1) this->storage[warp] = inclusive;
    this->barrier();
    T total = this->storage[0];
    for (int n = 1; n < warps; ++n) {
      if (n == warp) before = lanes.rank ? T(op(total, before)) : total;
      total = op(total, this->storage[n]);
    }
    return {before, total};
  }

  template <bool Inclusive, class Op> GPUJOB_DEVICE void within_thread(const T* input, T* output, int count, Op& op, T before, const T* initial) {
    const bool first = this->rank() == 0;
    if (initial) before = first ? *initial : T(op(*initial, before));
    for (int n = 0; n < count; ++n) {
      const T through = n == 0 && first && !initial ? input[0] : T(op(before, input[n]));
      output[n] = Inclusive ? through : before;
      before = through;
    }
  }

  template <bool Inclusive, class Op> GPUJOB_DEVICE T scan(const T* input, T* output, int count, Op op, const T* initial) {
    const partial sums = across_threads(input, count, op);
    within_thread<Inclusive>(input, output, count, op, sums.before, initial);
    return sums.total;
  }

  template <bool Inclusive> GPUJOB_DEVICE T sum(const T* input, T* output, int count) {
    const T zero = T();
    return scan<Inclusive>(input, output, count, Sum(), Inclusive ? nullptr : &zero);
  }

  // The whole first warp calls prefix_of, and its first lane's answer counts.
  template <bool Inclusive, class Op, class F> GPUJOB_DEVICE void scan_after(const T* input, T* output, int count, Op op, F& prefix_of) {
    const partial sums = across_threads(input, count, op);
    if (this->rank() < int(warp_size)) {
      const T prefix = prefix_of(T(sums.total));
      if (this->rank() == 0) this->storage[warps] = prefix;
    }
    this->barrier();
    const T prefix = this->storage[warps];
    within_thread<Inclusive>(input, output, count, op, sums.before, &prefix);
  }
};

}  // namespace collectives
}  // namespace gpujob
