# Kernels that count on a warp's size, on lockstep or on lanes that are not there.
x-sums: &sums
  x: {type: i32, shape: [4, 128], init: "randint(-100, 100)"}
  y: {type: i32, count: 4, init: 0}
x-sum-steps: &sum-steps
  - launch: {kernel: total, grid: 4, block: 128, args: [x, y]}
    verify: {y: "sum(x[i][k] for k in range(128))"}
x-ragged: &ragged
  x: {type: i32, count: 1003, init: "randint(-100, 100)"}
  y: {type: i32, count: 1, init: 0}
---
name: shuffles_start_at_16
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        int sum = x[128 * blockIdx.x + threadIdx.x];
      #if WRONG
        for (int gap = 16; gap; gap /= 2) sum += __shfl_down(sum, gap);
      #else
        for (int gap = warpSize / 2; gap; gap /= 2) sum += __shfl_down(sum, gap);
      #endif
        if (threadIdx.x % warpSize == 0) atomicAdd(&y[blockIdx.x], sum);
      }
steps: *sum-steps
---
name: warp_taken_for_64_lanes
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        int sum = x[128 * blockIdx.x + threadIdx.x];
        for (int gap = warpSize / 2; gap; gap /= 2) sum += __shfl_xor(sum, gap);
      #if WRONG
        if (threadIdx.x % 64 == 0) atomicAdd(&y[blockIdx.x], sum);
      #else
        if (threadIdx.x % warpSize == 0) atomicAdd(&y[blockIdx.x], sum);
      #endif
      }
steps: *sum-steps
---
name: ballot_kept_in_32_bits
buffers: *sums
modules:
  m:
    code: |
      __global__ void positives(const int* x, int* y) {
      #if WRONG
        unsigned votes = __ballot(x[128 * blockIdx.x + threadIdx.x] > 0);
      #else
        unsigned long long votes = __ballot(x[128 * blockIdx.x + threadIdx.x] > 0);
      #endif
        if (threadIdx.x % warpSize == 0) atomicAdd(&y[blockIdx.x], __popcll(votes));
      }
steps:
  - launch: {kernel: positives, grid: 4, block: 128, args: [x, y]}
    verify: {y: "sum(x[i][k] > 0 for k in range(128))"}
---
name: broadcast_without_width
buffers:
  x: {type: i32, shape: [8, 32], init: "randint(-100, 100)"}
  y: {type: i32, shape: [8, 32]}
modules:
  m:
    code: |
      __global__ void rebase(const int* x, int* y) {
        int j = 32 * threadIdx.y + threadIdx.x;
      #if WRONG
        y[j] = x[j] - __shfl(x[j], 0);
      #else
        y[j] = x[j] - __shfl(x[j], 0, 32);
      #endif
      }
steps:
  - launch: {kernel: rebase, grid: 1, block: [32, 8], args: [x, y]}
    verify: {y: "x[i] - x[row][0]"}
---
name: volatile_for_lockstep
requires: {warp_size: 32}
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ volatile int part[128];
        int t = threadIdx.x;
        part[t] = x[128 * blockIdx.x + t];
        __syncthreads();
        if (t >= 32) return;
        part[t] = part[t] + part[t + 32] + part[t + 64] + part[t + 96];
        for (int gap = 16; gap; gap /= 2) {
      #if !WRONG
          __syncwarp();
      #endif
          if (t < gap) part[t] = part[t] + part[t + gap];
        }
        if (t == 0) y[blockIdx.x] = part[0];
      }
steps: *sum-steps
---
name: vote_for_a_syncwarp
requires: {warp_size: 32}
buffers:
  x: {type: i32, count: 32, init: "randint(-100, 100)"}
  y: {type: i32, count: 32}
modules:
  m:
    code: |
      __global__ void compact(const int* x, int* y) {
        __shared__ int kept[32];
        int lane = threadIdx.x, value = x[lane];
        unsigned votes = __ballot_sync(0xffffffff, value > 0);
        if (value > 0) kept[__popc(votes & ((1u << lane) - 1))] = value;
        int count = __popc(__ballot_sync(0xffffffff, value > 0));
      #if !WRONG
        __syncwarp();
      #endif
        y[lane] = lane < count ? kept[lane] : 0;
      }
steps:
  - launch: {kernel: compact, grid: 1, block: 32, args: [x, y]}
    verify: {y: {equals: "max(x[i], 0)", unordered: true}}
---
name: syncwarp_between_warps
requires: {warp_size: 32}
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int part[4];
        int sum = x[128 * blockIdx.x + threadIdx.x];
        for (int gap = 16; gap; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
        if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
      #if WRONG
        __syncwarp();
      #else
        __syncthreads();
      #endif
        if (threadIdx.x == 0) y[blockIdx.x] = part[0] + part[1] + part[2] + part[3];
      }
steps: *sum-steps
---
name: shuffle_from_lanes_that_returned
requires: {warp_size: 32}
buffers: *ragged
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j >= n) return;
      #endif
        int sum = j < n ? x[j] : 0;
        for (int gap = 16; gap; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
        if (j % 32 == 0) atomicAdd(y, sum);
      }
steps:
  - launch: {kernel: total, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: sum(x)}
---
name: full_mask_in_a_branch
requires: {warp_size: 32}
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        __shared__ int part[4];
        int t = threadIdx.x, sum = x[128 * blockIdx.x + t];
        for (int gap = 16; gap; gap /= 2) sum += __shfl_xor_sync(0xffffffff, sum, gap);
        if (t % 32 == 0) part[t / 32] = sum;
        __syncthreads();
      #if WRONG
        const unsigned mask = 0xffffffff;
      #else
        const unsigned mask = 0xf;
      #endif
        if (t < 4) {
          sum = part[t];
          for (int gap = 2; gap; gap /= 2) sum += __shfl_xor_sync(mask, sum, gap);
        }
        __syncthreads();
        if (t == 0) y[blockIdx.x] = sum;
      }
steps: *sum-steps
---
name: mask_of_the_lower_half
requires: {warp_size: 32}
buffers: *sums
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
      #if WRONG
        unsigned mask = 0xffff;
      #else
        unsigned mask = 0xffffu << (threadIdx.x & 16);
      #endif
        int sum = x[128 * blockIdx.x + threadIdx.x];
        for (int gap = 8; gap; gap /= 2) sum += __shfl_xor_sync(mask, sum, gap, 16);
        if (threadIdx.x % 16 == 0) atomicAdd(&y[blockIdx.x], sum);
      }
steps: *sum-steps
---
name: scan_adds_in_the_low_lanes
requires: {warp_size: 32}
buffers:
  x: {type: i32, count: 32, init: "randint(-100, 100)"}
  y: {type: i32, count: 32}
modules:
  m:
    code: |
      __global__ void scan(const int* x, int* y) {
        int sum = x[threadIdx.x];
        for (int gap = 1; gap < 32; gap *= 2) {
          int before = __shfl_up_sync(0xffffffff, sum, gap);
      #if !WRONG
          if (threadIdx.x >= gap)
      #endif
            sum += before;
        }
        y[threadIdx.x] = sum;
      }
steps:
  - launch: {kernel: scan, grid: 1, block: 32, args: [x, y]}
    verify: {y: "cumsum(x)[i]"}
---
name: leader_taken_for_lane_0
buffers: *ragged
modules:
  m:
    code: |
      __global__ void positives(const int* x, int* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j >= n || x[j] <= 0) return;
        unsigned long long active = __activemask();
      #if WRONG
        int leader = 0;
      #else
        int leader = __ffsll(active) - 1;
      #endif
        if (j % warpSize == leader) atomicAdd(y, __popcll(active));
      }
steps:
  - launch: {kernel: positives, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: "sum(x[k] > 0 for k in range(len(x)))"}
