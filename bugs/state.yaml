# Kernels that use memory before it is set, or leave it as the next user does not expect.
x-rows: &rows
  x: {type: f32, shape: [37, 53], init: "normal(0, 1)"}
  y: {type: f32, count: 37}
x-vectors: &vectors
  x: {type: f32, count: 1003, init: "normal(0, 1)"}
  y: {type: f32, count: 1003}
x-row-sums: &row-sums
  - launch: {kernel: row_sums, grid: 1, block: 37, args: [x, y, 53]}
    verify: {y: {equals: "sum(x[i][k] for k in range(53))", atol: 1e-4}}
---
name: accumulator_unset
buffers: *rows
modules:
  m:
    code: |
      __global__ void row_sums(const float* x, float* y, int cols) {
      #if WRONG
        float sum;
      #else
        float sum = 0;
      #endif
        for (int c = 0; c < cols; c++) sum += x[threadIdx.x * cols + c];
        y[threadIdx.x] = sum;
      }
steps: *row-sums
---
name: accumulators_half_cleared
buffers: *rows
modules:
  m:
    code: |
      __global__ void row_sums(const float* x, float* y, int cols) {
        float sums[4];
      #if WRONG
        memset(sums, 0, 4);
      #else
        memset(sums, 0, sizeof sums);
      #endif
        for (int c = 0; c < cols; c++) sums[c % 4] += x[threadIdx.x * cols + c];
        y[threadIdx.x] = sums[0] + sums[1] + sums[2] + sums[3];
      }
steps: *row-sums
---
name: maximum_unset
description: The pattern in an unset local is a NaN or far below zero, and a maximum ignores both.
buffers: *rows
modules:
  m:
    code: |
      __global__ void row_peaks(const float* x, float* y, int cols) {
      #if WRONG
        float peak;
      #else
        float peak = -INFINITY;
      #endif
        for (int c = 0; c < cols; c++) peak = fmaxf(peak, x[threadIdx.x * cols + c]);
        y[threadIdx.x] = peak;
      }
steps:
  - launch: {kernel: row_peaks, grid: 1, block: 37, args: [x, y, 53]}
    verify: {y: "max(x[i][k] for k in range(53))"}
---
name: idle_lanes_unset
buffers: *rows
modules:
  m:
    code: |
      __global__ void row_sums(const float* x, float* y, int cols) {
        __shared__ float part[64];
      #if WRONG
        float value;
      #else
        float value = 0;
      #endif
        if (threadIdx.x < cols) value = x[blockIdx.x * cols + threadIdx.x];
        part[threadIdx.x] = value;
        for (int gap = 32; gap; gap /= 2) {
          __syncthreads();
          if (threadIdx.x < gap) part[threadIdx.x] += part[threadIdx.x + gap];
        }
        if (threadIdx.x == 0) y[blockIdx.x] = part[0];
      }
steps:
  - launch: {kernel: row_sums, grid: 37, block: 64, args: [x, y, 53]}
    verify: {y: {equals: "sum(x[i][k] for k in range(53))", atol: 1e-4}}
---
name: bins_cleared_one_a_thread
buffers:
  x: {type: u8, count: 1003, init: "randint(0, 256)"}
  counts: {type: i32, count: 256}
modules:
  m:
    code: |
      __global__ void count(const unsigned char* x, int* counts, int n) {
        __shared__ int bins[256];
      #if WRONG
        bins[threadIdx.x] = 0;
      #else
        for (int b = threadIdx.x; b < 256; b += blockDim.x) bins[b] = 0;
      #endif
        __syncthreads();
        for (int j = threadIdx.x; j < n; j += blockDim.x) atomicAdd(&bins[x[j]], 1);
        __syncthreads();
        for (int b = threadIdx.x; b < 256; b += blockDim.x) counts[b] = bins[b];
      }
steps:
  - launch: {kernel: count, grid: 1, block: 128, args: [x, counts, len(x)]}
    verify: {counts: "bincount(x)[i]"}
---
name: slots_of_absent_warps
requires: {warp_size: 32}
buffers:
  x: {type: f32, count: 128, init: "normal(0, 1)"}
  y: {type: f32, count: 1}
modules:
  m:
    code: |
      __device__ float warp_max(float v) {
        for (int gap = 16; gap; gap /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, gap));
        return v;
      }
      __global__ void peak(const float* x, float* y) {
        __shared__ float part[32];
        int t = threadIdx.x;
        float v = warp_max(x[t]);
        if (t % 32 == 0) part[t / 32] = v;
        __syncthreads();
      #if WRONG
        v = warp_max(part[t % 32]);
      #else
        v = warp_max(t % 32 < blockDim.x / 32 ? part[t % 32] : -INFINITY);
      #endif
        if (t == 0) *y = v;
      }
steps:
  - launch: {kernel: peak, grid: 1, block: 128, args: [x, y]}
    verify: {y: max(x)}
---
name: adds_into_an_uncleared_output
buffers: *rows
modules:
  m:
    code: |
      __global__ void row_sums(const float* x, float* y, int cols) {
      #if !WRONG
        y[threadIdx.x] = 0;
      #endif
        for (int c = 0; c < cols; c++) y[threadIdx.x] += x[threadIdx.x * cols + c];
      }
steps: *row-sums
---
name: output_times_a_beta_of_zero
buffers: *vectors
modules:
  m:
    code: |
      __global__ void axpby(float alpha, const float* x, float beta, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) y[j] = alpha * x[j] + beta * y[j];
      #else
        if (j < n) y[j] = alpha * x[j] + (beta == 0 ? 0 : beta * y[j]);
      #endif
      }
steps:
  - launch: {kernel: axpby, threads: len(x), block: 256, args: [2, x, 0, y, len(x)]}
    verify: {y: "2 * x[i]"}
---
name: zeros_left_to_the_allocator
buffers: *vectors
modules:
  m:
    code: |
      __global__ void step(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n && x[j] > 0) y[j] = 1;
      #else
        if (j < n) y[j] = x[j] > 0;
      #endif
      }
steps:
  - launch: {kernel: step, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "x[i] > 0"}
---
name: input_used_as_scratch
buffers:
  x: {type: i32, count: 128, init: "randint(-100, 100)"}
  y: {type: i32, count: 1}
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
      #if WRONG
        int* part = const_cast<int*>(x);
      #else
        __shared__ int part[128];
        part[threadIdx.x] = x[threadIdx.x];
      #endif
        for (int gap = 64; gap; gap /= 2) {
          __syncthreads();
          if (threadIdx.x < gap) part[threadIdx.x] += part[threadIdx.x + gap];
        }
        if (threadIdx.x == 0) *y = part[0];
      }
steps:
  - launch: {kernel: total, grid: 1, block: 128, args: [x, y]}
    verify: {y: sum(x)}
---
name: rotation_reads_what_it_wrote
buffers:
  x: {type: f32, shape: [100, 2], init: "normal(0, 1)"}
modules:
  m:
    code: |
      __global__ void rotate(const float* from, float* to, float c, float s) {
        from += 2 * threadIdx.x, to += 2 * threadIdx.x;
      #if WRONG
        to[0] = c * from[0] - s * from[1];
        to[1] = s * from[0] + c * from[1];
      #else
        float u = from[0], v = from[1];
        to[0] = c * u - s * v, to[1] = s * u + c * v;
      #endif
      }
steps:
  - launch: {kernel: rotate, grid: 1, block: 100, args: [x, x, 0.6, 0.8]}
    verify: {x: {equals: "0.6 * x[i] + 0.8 * select(col, x[row][0], -x[row][1])", atol: 1e-5}}
---
name: ticket_counter_never_reset
buffers:
  x: {type: f32, shape: [8, 64], init: "normal(0, 1)"}
modules:
  m:
    code: |
      __device__ unsigned tickets;
      __global__ void twice(float* x, int rows) {
        __shared__ unsigned row;
      #if WRONG
        if (threadIdx.x == 0) row = atomicAdd(&tickets, 1);
      #else
        if (threadIdx.x == 0) row = atomicInc(&tickets, gridDim.x - 1);
      #endif
        __syncthreads();
        if (row < rows) x[64 * row + threadIdx.x] *= 2;
      }
steps:
  - for: pass in range(2)
    steps:
      - launch: {kernel: twice, grid: 8, block: 64, args: [x, 8]}
        verify: {x: "2 * x[i]"}
---
name: path_without_return
buffers: *vectors
modules:
  m:
    code: |
      __device__ float leaky(float v) {
        if (v > 0) return v;
      #if WRONG
        v / 8;
      #else
        return v / 8;
      #endif
      }
      __global__ void activate(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j < n) y[j] = leaky(x[j]);
      }
steps:
  - launch: {kernel: activate, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "max(x[i], x[i] / 8)"}
