#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__device__ int rank_in(cg::thread_group group) {
  group.sync();
  return group.thread_rank();
}

__global__ void check_groups(int two) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  const int rank = tile.thread_rank();
  assert(rank_in(block) == threadIdx.x && rank_in(tile) == threadIdx.x % 8 && block.group_index().x == blockIdx.x);
  assert(tile.meta_group_rank() == threadIdx.x / 8 && tile.meta_group_size() == block.size() / 8);
  assert(tile.shfl(threadIdx.x, 1) == threadIdx.x / 8 * 8 + 1 && tile.shfl_down(rank, two) == (rank < 6 ? rank + 2 : rank));
  assert(tile.ballot(rank % 2) == 0xaa && tile.any(rank == 7) && !tile.all(rank));
  assert(cg::reduce(tile, rank, cg::plus<int>()) == 28 && cg::reduce(tile, rank * 0.5, cg::greater<double>()) == 3.5);
  assert(cg::inclusive_scan(tile, two) == 2 * rank + 2 && cg::exclusive_scan(tile, two) == 2 * rank);
  const auto odd = cg::binary_partition(tile, rank % 2);
  assert(odd.size() == 4 && odd.thread_rank() == rank / 2 && odd.shfl(rank, 3) == 6 + rank % 2);
  assert(rank_in(cg::tiled_partition(block, 4)) == rank % 4 && cg::this_grid().thread_rank() == threadIdx.x);
  cg::sync(block);
}
