name: kernels launch kernels
tags: [nvcc]
requires: {features: [dynamic_parallelism]}
buffers:
  depths: {type: i32, count: 16}
modules:
  m:
    code: |
      __device__ int threads;
      __global__ void halve(int* depths, int count, int depth) {
        atomicAdd(&threads, 1);
        int* own = depths + threadIdx.x * count;
        if (count == 1) *own = depth;
        else halve<<<1, 2>>>(own, count / 2, depth + 1);
      }
    globals: {threads: {type: i32, init: 0}}
steps:
  - launch: {kernel: halve, grid: 1, block: 1, args: [depths, 16, 0]}
    verify: {depths: 4, threads: 31}
