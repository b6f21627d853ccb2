// A block's collectives, in CUB's spelling.
#include <cub/cub.cuh>

// Joins two stretches that meet, so any other order of the operands shows.
struct Stretch { int from, to; };
struct Join {
  __device__ Stretch operator()(const Stretch& a, const Stretch& b) const { return {a.from, a.to == b.from ? b.to : -1}; }
};

struct RunningTotal {
  int total;
  __device__ int operator()(int tile) { return (total += tile) - tile; }
};

template <cub::BlockReduceAlgorithm Algorithm> __device__ void check_block_reduce(int rank) {
  using Floats = cub::BlockReduce<float, 128, Algorithm>;
  using Pair = cub::KeyValuePair<int, float>;
  using Pairs = cub::BlockReduce<Pair, 128, Algorithm>;
  __shared__ union {
    typename Floats::TempStorage floats;
    typename Pairs::TempStorage pairs;
  } storage;
  float items[2] = {float(rank), 1};
  const float sum = Floats(storage.floats).Sum(items);
  __syncthreads();
  const float some = Floats(storage.floats).Reduce(float(rank), cuda::std::plus<>(), 70);
  __syncthreads();
  const float most = Floats(storage.floats).Reduce(float(rank % 100), cuda::maximum<>{});
  __syncthreads();
  const float least = Floats(storage.floats).Reduce(float(5 - rank), cub::Min(), 3);
  __syncthreads();
  const Pair best = Pairs(storage.pairs).Reduce(Pair(rank, rank % 50), cub::ArgMax());
  assert(rank || (sum == 8256 && some == 2415 && most == 99 && least == 3 && best.key == 49 && best.value == 49));
}

template <cub::BlockScanAlgorithm Algorithm> __device__ void check_block_scan(int rank) {
  using Scan = cub::BlockScan<int, 128, Algorithm>;
  __shared__ typename Scan::TempStorage storage;
  int one, total, items[2] = {1, 2};
  Scan(storage).ExclusiveSum(rank, one, total);
  assert(one == rank * (rank - 1) / 2 && total == 8128);
  __syncthreads();
  Scan(storage).InclusiveScan(rank % 100, one, cub::Max());
  assert(one == min(rank, 99));
  __syncthreads();
  Scan(storage).ExclusiveScan(items, items, 10, cub::Sum(), total);
  assert(items[0] == 10 + 3 * rank && items[1] == 11 + 3 * rank && total == 384);
  RunningTotal running{7};
  for (int tile = 0; tile < 2; ++tile) {
    __syncthreads();
    items[0] = items[1] = 1;
    Scan(storage).InclusiveSum(items, items, running);
    assert(items[1] == 7 + 256 * tile + 2 * rank + 2);
  }
}

__device__ int cub_tile[3 * 128];

template <cub::BlockLoadAlgorithm In, cub::BlockStoreAlgorithm Out> __device__ void check_block_transfer(int rank) {
  using Load = cub::BlockLoad<int, 128, 3, In>;
  using Store = cub::BlockStore<int, 128, 3, Out>;
  __shared__ typename Load::TempStorage loading;
  __shared__ typename Store::TempStorage storing;
  int items[3] = {rank, rank + 128, rank + 256};
  cub::StoreDirectStriped<128>(rank, cub_tile, items);
  __syncthreads();
  Load(loading).Load(cub_tile, items, 200, -1);
  for (int n = 0; n < 3; ++n) {
    const int at = In == cub::BLOCK_LOAD_STRIPED ? rank + 128 * n : 3 * rank + n;
    assert(items[n] == (at < 200 ? at : -1));
    items[n] = 1000 + at;
  }
  __syncthreads();
  Store(storing).Store(cub_tile, items, 301);
  __syncthreads();
  for (int at = rank; at < 3 * 128; at += 128) assert(cub_tile[at] == (at < 301 ? 1000 + at : at));
  __syncthreads();
}

__global__ void check_cub(int) {
  const int rank = threadIdx.x;
  check_block_reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(rank);
  check_block_reduce<cub::BLOCK_REDUCE_RAKING>(rank);
  check_block_scan<cub::BLOCK_SCAN_RAKING>(rank);
  check_block_scan<cub::BLOCK_SCAN_WARP_SCANS>(rank);
  check_block_transfer<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_VECTORIZE>(rank);
  check_block_transfer<cub::BLOCK_LOAD_STRIPED, cub::BLOCK_STORE_STRIPED>(rank);
  check_block_transfer<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE>(rank);
  check_block_transfer<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_TRANSPOSE>(rank);

  Stretch stretch;
  cub::BlockScan<Stretch, 128>().InclusiveScan(Stretch{rank, rank + 1}, stretch, Join());
  assert(stretch.from == 0 && stretch.to == rank + 1);
  stretch = cub::BlockReduce<Stretch, 128>().Reduce(Stretch{rank, rank + 1}, Join());
  assert(rank || (stretch.from == 0 && stretch.to == 128));
}
