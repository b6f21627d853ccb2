#include <hip/hip_cooperative_groups.h>

// Every thread needs the whole sum, which an ordinary kernel would leave to a second launch.
__global__ void subtract_total(int* values, int* total, int n) {
  cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  int own = 0;
  for (int j = grid.thread_rank(); j < n; j += grid.size()) own += values[j];
  atomicAdd(total, own);
  grid.sync();
  for (int j = grid.thread_rank(); j < n; j += grid.size()) values[j] -= *total;
}
