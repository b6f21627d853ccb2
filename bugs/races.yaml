# Kernels that share global memory with no atomic, fence or second launch to order them.
x-total: &total
  x: {type: i32, count: 1003, init: "randint(-100, 100)"}
  y: {type: i32, count: 1, init: 0}
---
name: histogram_without_atomics
buffers:
  x: {type: i32, count: 1003, init: "randint(0, 64)"}
  counts: {type: i32, count: 64, init: 0}
modules:
  m:
    code: |
      __global__ void count(const int* x, int* counts, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) counts[x[j]]++;
      #else
        if (j < n) atomicAdd(&counts[x[j]], 1);
      #endif
      }
steps:
  - launch: {kernel: count, threads: len(x), block: 128, args: [x, counts, len(x)]}
    verify: {counts: "bincount(x)[i]"}
---
name: blocks_add_without_atomics
buffers: *total
modules:
  m:
    code: |
      __global__ void positives(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x, found = __syncthreads_count(j < n && x[j] > 0);
      #if WRONG
        if (threadIdx.x == 0) *y += found;
      #else
        if (threadIdx.x == 0) atomicAdd(y, found);
      #endif
      }
steps:
  - launch: {kernel: positives, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: "sum(x[k] > 0 for k in range(len(x)))"}
---
name: test_then_exchange
buffers: *total
modules:
  m:
    code: |
      __global__ void peak(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n && x[j] > *y) atomicExch(y, x[j]);
      #else
        if (j < n) atomicMax(y, x[j]);
      #endif
      }
steps:
  - launch: {kernel: peak, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: max(x)}
---
name: counter_read_after_its_atomic
buffers:
  x: {type: i32, count: 1003, init: "randint(-100, 100)"}
  kept: {type: i32, count: 1003, init: 0}
  count: {type: i32, count: 1, init: 0}
modules:
  m:
    code: |
      __global__ void keep_positive(const int* x, int* kept, int* count, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j >= n || x[j] <= 0) return;
      #if WRONG
        atomicAdd(count, 1);
        kept[*count - 1] = x[j];
      #else
        kept[atomicAdd(count, 1)] = x[j];
      #endif
      }
steps:
  - launch: {kernel: keep_positive, threads: len(x), block: 128, args: [x, kept, count, len(x)]}
    verify: {kept: {equals: "max(x[i], 0)", unordered: true}}
---
name: first_block_clears_the_total
buffers: *total
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j == 0) *y = 0;
        __syncthreads();
      #endif
        if (j < n) atomicAdd(y, x[j]);
      }
steps:
  - launch: {kernel: total, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: sum(x)}
---
name: last_block_without_fence
buffers:
  <<: *total
  parts: {type: i32, count: 8}
modules:
  m:
    code: |
      __device__ unsigned done;
      __global__ void positives(const int* x, int* parts, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x, found = __syncthreads_count(j < n && x[j] > 0);
        if (threadIdx.x != 0) return;
        parts[blockIdx.x] = found;
      #if !WRONG
        __threadfence();
      #endif
        if (atomicInc(&done, gridDim.x - 1) != gridDim.x - 1) return;
        __threadfence();
        for (int b = 0; b < gridDim.x; b++) *y += parts[b];
      }
steps:
  - launch: {kernel: positives, threads: len(x), block: 128, args: [x, parts, y, len(x)]}
    verify: {y: "sum(x[k] > 0 for k in range(len(x)))"}
---
name: unlock_without_fence
buffers: *total
modules:
  m:
    code: |
      __device__ int lock;
      __global__ void positives(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x, found = __syncthreads_count(j < n && x[j] > 0);
        if (threadIdx.x != 0) return;
        while (atomicCAS(&lock, 0, 1)) {}
        __threadfence();
        *y += found;
      #if !WRONG
        __threadfence();
      #endif
        atomicExch(&lock, 0);
      }
steps:
  - launch: {kernel: positives, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: "sum(x[k] > 0 for k in range(len(x)))"}
---
name: fence_of_too_small_a_scope
buffers:
  x: {type: i32, count: 20, init: "randint(-100, 100)"}
  y: {type: i32, count: 20}
  ready: {type: i32, count: 20, init: 0}
modules:
  m:
    code: |
      __global__ void chained_sum(const int* x, int* y, int* ready) {
        int b = blockIdx.x;
        while (b > 0 && atomicAdd(&ready[b - 1], 0) == 0) {}
        __threadfence();
        y[b] = x[b] + (b > 0 ? y[b - 1] : 0);
      #if WRONG
        __threadfence_block();
      #else
        __threadfence();
      #endif
        atomicExch(&ready[b], 1);
      }
steps:
  - launch: {kernel: chained_sum, grid: 20, block: 1, args: [x, y, ready]}
    verify: {y: "cumsum(x)[i]"}
---
name: block_barrier_for_the_grid
buffers:
  x: {type: i32, count: 512, init: "randint(-100, 100)"}
  squares: {type: i32, count: 512, init: 0}
  y: {type: i32, count: 512}
modules:
  m:
    code: |
      __global__ void next_square(const int* x, int* squares, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x, next = (j + 1) % n;
        squares[j] = x[j] * x[j];
      #if WRONG
        __syncthreads();
        y[j] = squares[next];
      #else
        y[j] = x[next] * x[next];
      #endif
      }
steps:
  - launch: {kernel: next_square, threads: 512, block: 128, args: [x, squares, y, 512]}
    verify: {y: "x[(i + 1) % 512] * x[(i + 1) % 512]"}
---
name: neighbours_share_a_byte
buffers:
  x: {type: u8, count: 1000, init: "randint(0, 16)"}
  packed: {type: u8, count: 500, init: 0}
modules:
  m:
    code: |
      __global__ void pack(const unsigned char* x, unsigned char* packed, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) packed[j / 2] |= x[j] << j % 2 * 4;
      #else
        if (j < n && j % 2 == 0) packed[j / 2] = x[j] | x[j + 1] << 4;
      #endif
      }
steps:
  - launch: {kernel: pack, threads: 1000, block: 128, args: [x, packed, 1000]}
    verify: {packed: "x[2 * i] + 16 * x[2 * i + 1]"}
---
name: index_stored_beside_an_atomic_max
buffers:
  x: {type: i32, count: 1003, init: "permutation(1003)[i]"}
  best: {type: u32, count: 2, init: 0}
modules:
  m:
    code: |
      __global__ void argmax(const int* x, unsigned* best, int n) {
        unsigned j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j >= n) return;
      #if WRONG
        if (atomicMax(&best[1], x[j]) < x[j]) best[0] = j;
      #else
        atomicMax((unsigned long long*)best, (unsigned long long)x[j] << 32 | j);
      #endif
      }
steps:
  - launch: {kernel: argmax, threads: len(x), block: 128, args: [x, best, len(x)]}
    verify: {best: ["sum(k * (x[k] == 1002) for k in range(1003))", 1002]}
---
name: reversed_in_place
buffers:
  x: {type: f32, count: 1003, init: "normal(0, 1)"}
modules:
  m:
    code: |
      __global__ void reverse(float* x, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j >= n) return;
      #else
        if (j >= n / 2) return;
      #endif
        float own = x[j];
        x[j] = x[n - 1 - j], x[n - 1 - j] = own;
      }
steps:
  - launch: {kernel: reverse, threads: len(x), block: 128, args: [x, len(x)]}
    verify: {x: "x[len(x) - 1 - i]"}
---
name: workspace_shared_by_all_blocks
buffers:
  x: {type: f32, shape: [4, 64], init: "normal(0, 1)"}
  work: {type: f32, shape: [4, 64]}
  y: {type: f32, shape: [4, 64]}
modules:
  m:
    code: |
      __global__ void mirror(const float* x, float* work, float* y) {
        int t = threadIdx.x, j = 64 * blockIdx.x + t;
      #if !WRONG
        work += 64 * blockIdx.x;
      #endif
        work[t] = x[j];
        __syncthreads();
        y[j] = work[63 - t];
      }
steps:
  - launch: {kernel: mirror, grid: 4, block: 64, args: [x, work, y]}
    verify: {y: "x[row][63 - col]"}
