# Kernels whose threads do not wait for the rest of their block, or wait in the wrong place.
x-sums: &sums
  x: {type: i32, shape: [4, 128], init: "randint(-100, 100)"}
  y: {type: i32, count: 4}
x-rows: &rows
  x: {type: i32, shape: [4, 128], init: "randint(-100, 100)"}
  y: {type: i32, shape: [4, 128]}
x-sum-steps: &sum-steps
  - launch: {kernel: total, grid: 4, block: 128, args: [x, y]}
    verify: {y: "sum(x[i][k] for k in range(128))"}
---
name: no_barrier_after_load
buffers: *rows
modules:
  m:
    code: |
      __global__ void reverse(const int* x, int* y) {
        __shared__ int tile[128];
        int t = threadIdx.x, j = 128 * blockIdx.x + t;
        tile[t] = x[j];
      #if !WRONG
        __syncthreads();
      #endif
        y[j] = tile[127 - t];
      }
steps:
  - launch: {kernel: reverse, grid: 4, block: 128, args: [x, y]}
    verify: {y: "x[row][127 - col]"}
---
name: tile_refilled_too_soon
buffers:
  a: {type: i32, shape: [32, 32], init: "randint(-9, 9)"}
  b: {type: i32, shape: [32, 32], init: "randint(-9, 9)"}
  c: {type: i32, shape: [32, 32]}
modules:
  m:
    code: |
      __global__ void product(const int* a, const int* b, int* c, int n) {
        __shared__ int left[16][16], right[16][16];
        int u = threadIdx.x, v = threadIdx.y, col = 16 * blockIdx.x + u, row = 16 * blockIdx.y + v, sum = 0;
        for (int base = 0; base < n; base += 16) {
          left[v][u] = a[row * n + base + u], right[v][u] = b[(base + v) * n + col];
          __syncthreads();
          for (int k = 0; k < 16; k++) sum += left[v][k] * right[k][u];
      #if !WRONG
          __syncthreads();
      #endif
        }
        c[row * n + col] = sum;
      }
steps:
  - launch: {kernel: product, grid: [2, 2], block: [16, 16], args: [a, b, c, 32]}
    verify: {c: "sum(a[row][k] * b[k][col] for k in range(32))"}
---
name: barrier_outside_the_tree
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int part[128];
        int t = threadIdx.x;
        part[t] = x[128 * blockIdx.x + t];
        __syncthreads();
        for (int gap = 64; gap; gap /= 2) {
          if (t < gap) part[t] += part[t + gap];
      #if !WRONG
          __syncthreads();
      #endif
        }
        __syncthreads();
        if (t == 0) y[blockIdx.x] = part[0];
      }
steps: *sum-steps
---
name: scan_in_place
buffers: *rows
modules:
  m:
    code: |
      __global__ void scan(const int* x, int* y) {
        __shared__ int part[128];
        int t = threadIdx.x, j = 128 * blockIdx.x + t;
        part[t] = x[j];
        for (int gap = 1; gap < 128; gap *= 2) {
          __syncthreads();
          int before = t >= gap ? part[t - gap] : 0;
      #if !WRONG
          __syncthreads();
      #endif
          part[t] += before;
        }
        y[j] = part[t];
      }
steps:
  - launch: {kernel: scan, grid: 4, block: 128, args: [x, y]}
    verify: {y: "sum(x[row][k] for k in range(col + 1))"}
---
name: scratch_reused_by_a_second_reduction
buffers: *sums
modules:
  m:
    code: |
      __device__ int block_max(int value) {
        __shared__ int part[128];
        part[threadIdx.x] = value;
        for (int gap = 64; __syncthreads(), gap; gap /= 2)
          if (threadIdx.x < gap) part[threadIdx.x] = max(part[threadIdx.x], part[threadIdx.x + gap]);
        value = part[0];
      #if !WRONG
        __syncthreads();
      #endif
        return value;
      }
      __global__ void range(const int* x, int* y) {
        int value = x[128 * blockIdx.x + threadIdx.x], high = block_max(value), low = -block_max(-value);
        if (threadIdx.x == 0) y[blockIdx.x] = high - low;
      }
steps:
  - launch: {kernel: range, grid: 4, block: 128, args: [x, y]}
    verify: {y: "max(x[i][k] for k in range(128)) - min(x[i][k] for k in range(128))"}
---
name: broadcast_without_barrier
buffers: *rows
modules:
  m:
    code: |
      __global__ void rebase(const int* x, int* y) {
        __shared__ int base;
        int j = 128 * blockIdx.x + threadIdx.x;
        if (threadIdx.x == 0) base = x[j];
      #if !WRONG
        __syncthreads();
      #endif
        y[j] = x[j] - base;
      }
steps:
  - launch: {kernel: rebase, grid: 4, block: 128, args: [x, y]}
    verify: {y: "x[i] - x[row][0]"}
---
name: cleared_while_others_add
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int sum;
        if (threadIdx.x == 0) sum = 0;
      #if !WRONG
        __syncthreads();
      #endif
        atomicAdd(&sum, x[128 * blockIdx.x + threadIdx.x]);
        __syncthreads();
        if (threadIdx.x == 0) y[blockIdx.x] = sum;
      }
steps: *sum-steps
---
name: read_while_others_add
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int sum;
        if (threadIdx.x == 0) sum = 0;
        __syncthreads();
        atomicAdd(&sum, x[128 * blockIdx.x + threadIdx.x]);
      #if !WRONG
        __syncthreads();
      #endif
        if (threadIdx.x == blockDim.x - 1) y[blockIdx.x] = sum;
      }
steps: *sum-steps
---
name: barrier_inside_the_branch
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int part[128];
        int t = threadIdx.x;
        part[t] = x[128 * blockIdx.x + t];
        for (int gap = 64; gap; gap /= 2) {
      #if WRONG
          if (t < gap) __syncthreads();
      #else
          __syncthreads();
      #endif
          if (t < gap) part[t] += part[t + gap];
        }
        __syncthreads();
        if (t == 0) y[blockIdx.x] = part[0];
      }
steps: *sum-steps
---
name: barrier_in_an_uneven_loop
buffers:
  x: {type: i32, count: 1003, init: "randint(-100, 100)"}
  y: {type: i32, count: 128}
modules:
  m:
    code: |
      __global__ void weigh(const int* x, int* y, int n) {
        __shared__ int tile[128];
        int t = threadIdx.x, sum = 0;
      #if WRONG
        for (int j = t; j < n; j += 128) {
      #else
        for (int j = t; j - t < n; j += 128) {
      #endif
          if (j < n) tile[t] = x[j];
          __syncthreads();
          for (int k = 0; k < min(128, n - (j - t)); k++) sum += t * tile[k];
          __syncthreads();
        }
        y[t] = sum;
      }
steps:
  - launch: {kernel: weigh, grid: 1, block: 128, args: [x, y, len(x)]}
    verify: {y: i * sum(x)}
---
name: return_before_filling_the_tile
buffers:
  x: {type: i32, count: 1003, init: "randint(-100, 100)"}
  y: {type: i32, count: 1, init: 0}
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y, int n) {
        __shared__ int part[128];
        int t = threadIdx.x, j = 128 * blockIdx.x + t;
      #if WRONG
        if (j >= n) return;
      #endif
        part[t] = j < n ? x[j] : 0;
        for (int gap = 64; gap; gap /= 2) {
          __syncthreads();
          if (t < gap) part[t] += part[t + gap];
        }
        if (t == 0) atomicAdd(y, part[0]);
      }
steps:
  - launch: {kernel: total, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: sum(x)}
---
name: fence_for_a_barrier
buffers: *rows
modules:
  m:
    code: |
      __global__ void rotate(const int* x, int* y) {
        __shared__ int tile[128];
        int t = threadIdx.x, j = 128 * blockIdx.x + t;
        tile[t] = x[j];
      #if WRONG
        __threadfence_block();
      #else
        __syncthreads();
      #endif
        y[j] = tile[(t + 1) % 128];
      }
steps:
  - launch: {kernel: rotate, grid: 4, block: 128, args: [x, y]}
    verify: {y: "x[row][(col + 1) % 128]"}
---
name: flag_reset_while_it_is_read
buffers: *sums
modules:
  m:
    code: |
      __global__ void halvings(const int* x, int* y) {
        __shared__ int busy;
        int value = x[128 * blockIdx.x + threadIdx.x], rounds = 0;
        for (bool again = true; again; rounds++) {
          if (threadIdx.x == 0) busy = 0;
          __syncthreads();
          if (value /= 2) busy = 1;
          __syncthreads();
          again = busy;
      #if !WRONG
          __syncthreads();
      #endif
        }
        if (threadIdx.x == 0) y[blockIdx.x] = rounds;
      }
steps:
  - launch: {kernel: halvings, grid: 4, block: 128, args: [x, y]}
    verify: {y: "64 - clz(max(abs(x[i][k]) for k in range(128)))"}
