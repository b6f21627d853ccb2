name: a grid syncs many times
requires: {features: [cooperative]}
params: {N: 1000, ROUNDS: 5}
buffers:
  a: {type: i32, count: N, init: i}
  b: {type: i32, count: N}
modules:
  m:
    code: |
      #include <cooperative_groups.h>
      namespace cg = cooperative_groups;
      __device__ void shift(cg::grid_group& grid, const int* from, int* to, int n) {
        for (int j = grid.thread_rank(); j < n; j += grid.size()) to[j] = from[(j + 77) % n] + grid.is_valid();
        cg::sync(grid);
      }
      __global__ void rotate(int* a, int* b, int n, int rounds) {
        cg::grid_group grid = cg::this_grid();
        while (rounds--) shift(grid, a, b, n), shift(grid, b, a, n);
      }
steps:
  - launch: {kernel: rotate, cooperative: true, grid: [3, 2], block: [8, 8], args: [a, b, N, ROUNDS]}
    verify: {a: (i + 2 * 77 * ROUNDS) % N + 2 * ROUNDS}
  - launch: {kernel: rotate, cooperative: true, grid: resident + 1, block: 64, args: [a, b, N, 1]}
    fails: refused
---
name: clusters
tags: [clusters]
requires: {features: [clusters]}
buffers:
  y: {type: i32, count: 8}
modules:
  m:
    code: |
      #include <cooperative_groups.h>
      __global__ void pass_on(int* y) {
        __shared__ int own;
        auto cluster = cooperative_groups::this_cluster();
        own = 10 * blockIdx.x;
        cluster.sync();
        y[blockIdx.x] = *cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
        cluster.sync();
      }
steps:
  - launch: {kernel: pass_on, grid: 8, block: 1, cluster: 4, args: [y]}
    verify: {y: 10 * (i / 4 * 4 + (i + 1) % 4)}
---
name: ext
buffers:
  y: {type: i32, count: 100}
modules:
  m: {code: "__global__ void number(int* y, int from) { y[blockIdx.x * blockDim.x + threadIdx.x] = from + blockIdx.x; }"}
steps:
  - for: from in [1, 256, 65536]
    steps:
      - launch: {kernel: number, grid: 4, block: 25, via: ext, args: [y, from]}
        verify: {y: from + i / 25}
---
name: the runtime suggests a block
params: {N: 3000}
buffers:
  size: {type: i32, count: N}
modules:
  m:
    code: |
      __global__ void __launch_bounds__(128) measure(int* size, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j < n) size[j] = blockDim.x;
      }
steps:
  - launch: {kernel: measure, threads: N, block: best, shared: 1024, args: [size, N]}
    verify:
      size: {holds: "actual[i] > 0 && actual[i] <= 128 && actual[i] % device.warp_size == 0"}
  - launch: {kernel: measure, threads: N, block: "min(best, 7)", args: [size, N]}
    verify: {size: 7}
