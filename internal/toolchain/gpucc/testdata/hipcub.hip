// A warp's collectives, in hipCUB's spelling.
#include <hipcub/hipcub.hpp>

__device__ int hipcub_tile[2 * 128];

template <int Width> __device__ void check_logical_warp() {
  const int team = threadIdx.x / Width, rank = threadIdx.x % Width;
  using Reduce = hipcub::WarpReduce<double, Width>;
  __shared__ typename Reduce::TempStorage reducing[4][128 / Width];
  const double sum = Reduce(reducing[0][team]).Sum(rank + team), most = Reduce(reducing[1][team]).Reduce(double(rank), hipcub::Max(), 3);
  assert(rank || (sum == Width * (Width - 1) / 2 + Width * team && most == 2));
  const double heads = Reduce(reducing[2][team]).HeadSegmentedSum(1.0, rank % 3 == 0);
  const double tails = Reduce(reducing[3][team]).TailSegmentedSum(1.0, rank % 3 == 2);
  assert(rank % 3 || (heads == min(3, Width - rank) && tails == heads));

  using Scan = hipcub::WarpScan<int, Width>;
  __shared__ typename Scan::TempStorage scanning[4][128 / Width];
  int before, through, total;
  Scan(scanning[0][team]).ExclusiveSum(2, before, total);
  Scan(scanning[1][team]).InclusiveScan(-rank, through, hipcub::Min());
  assert(before == 2 * rank && total == 2 * Width && through == -rank);
  Scan(scanning[2][team]).Scan(1, through, before, 5, hipcub::Sum());
  assert(through == 6 + rank && before == 5 + rank);
  total = Scan(scanning[3][team]).Broadcast(threadIdx.x, 2);
  assert(total == team * Width + 2);

  using Store = hipcub::WarpStore<int, 2, hipcub::WARP_STORE_STRIPED, Width>;
  using Load = hipcub::WarpLoad<int, 2, hipcub::WARP_LOAD_TRANSPOSE, Width>;
  __shared__ typename Store::TempStorage storing[128 / Width];
  __shared__ typename Load::TempStorage loading[128 / Width];
  int items[2] = {rank, rank + Width};
  Store(storing[team]).Store(hipcub_tile + 2 * Width * team, items);
  __syncthreads();
  Load(loading[team]).Load(hipcub_tile + 2 * Width * team, items, 5, -1);
  assert(items[0] == (rank < 3 ? 2 * rank : -1) && items[1] == (rank < 2 ? 2 * rank + 1 : -1));
  __syncthreads();
}

__global__ void check_hipcub(int two) {
  check_logical_warp<8>();
  check_logical_warp<32>();

  __shared__ hipcub::WarpReduce<int>::TempStorage storage[4];
  const int sum = hipcub::WarpReduce<int>(storage[threadIdx.x / warpSize]).Sum(two);
  assert(threadIdx.x % warpSize || sum == 2 * warpSize);
}
