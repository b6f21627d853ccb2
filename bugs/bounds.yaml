# Kernels that reach past their arrays, or stop short of the end.
x-vectors: &vectors
  x: {type: f32, count: 1003, init: "normal(0, 1)"}
  y: {type: f32, count: 1003}
x-image: &image
  x: {type: f32, shape: [37, 53], init: "normal(0, 1)"}
  y: {type: f32, shape: [37, 53]}
---
name: no_bound
buffers: *vectors
modules:
  m:
    code: |
      __global__ void relu(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if !WRONG
        if (j >= n) return;
      #endif
        y[j] = fmaxf(x[j], 0);
      }
steps:
  - launch: {kernel: relu, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "max(x[i], 0)"}
---
name: bound_off_by_one
buffers: *vectors
modules:
  m:
    code: |
      __global__ void negate(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j > n) return;
      #else
        if (j >= n) return;
      #endif
        y[j] = -x[j];
      }
steps:
  - launch: {kernel: negate, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "-x[i]"}
---
name: load_before_bound
buffers: *vectors
modules:
  m:
    code: |
      __global__ void staged(const float* x, float* y, int n) {
        __shared__ float tile[256];
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        tile[threadIdx.x] = x[j];
      #else
        tile[threadIdx.x] = j < n ? x[j] : 0;
      #endif
        __syncthreads();
        if (j < n) y[j] = tile[threadIdx.x] - tile[0];
      }
steps:
  - launch: {kernel: staged, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "x[i] - x[i / 256 * 256]"}
---
name: vector_tail_dropped
buffers: *vectors
modules:
  m:
    code: |
      __global__ void copy(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j < n / 4) ((float4*)y)[j] = ((const float4*)x)[j];
      #if !WRONG
        if (j < n % 4) y[n - 1 - j] = x[n - 1 - j];
      #endif
      }
steps:
  - launch: {kernel: copy, threads: "cdiv(len(x), 4)", block: 128, args: [x, y, len(x)]}
    verify: {y: "x[i]"}
---
name: vector_tail_overread
buffers: *vectors
modules:
  m:
    code: |
      __global__ void twice(const float* x, float* y, int n) {
        int j = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
        alignas(16) float v[4];
      #if WRONG
        if (j < n) *(float4*)v = *(const float4*)(x + j);
      #else
        if (j + 4 <= n) *(float4*)v = *(const float4*)(x + j);
        else for (int k = 0; j + k < n; k++) v[k] = x[j + k];
      #endif
        for (int k = 0; k < 4 && j + k < n; k++) y[j + k] = 2 * v[k];
      }
steps:
  - launch: {kernel: twice, threads: "cdiv(len(x), 4)", block: 128, args: [x, y, len(x)]}
    verify: {y: "2 * x[i]"}
---
name: unrolled_bound_tests_the_first
buffers: *vectors
modules:
  m:
    code: |
      __global__ void magnitude(const float* x, float* y, int n) {
        int first = 4 * blockIdx.x * blockDim.x + threadIdx.x;
        for (int k = 0; k < 4; k++) {
          int j = first + k * blockDim.x;
      #if WRONG
          if (first < n) y[j] = fabsf(x[j]);
      #else
          if (j < n) y[j] = fabsf(x[j]);
      #endif
        }
      }
steps:
  - launch: {kernel: magnitude, grid: "cdiv(len(x), 512)", block: 128, args: [x, y, len(x)]}
    verify: {y: "abs(x[i])"}
---
name: prefetch_past_the_end
buffers: *vectors
modules:
  m:
    code: |
      __global__ void pipelined(const float* x, float* y, int n) {
        float next = x[threadIdx.x];
        for (int j = threadIdx.x; j < n; j += blockDim.x) {
          float now = next;
      #if !WRONG
          if (j + blockDim.x < n)
      #endif
            next = x[j + blockDim.x];
          y[j] = now + 1;
        }
      }
steps:
  - launch: {kernel: pipelined, grid: 1, block: 128, args: [x, y, len(x)]}
    verify: {y: "x[i] + 1"}
---
name: edge_masked_by_a_product
buffers: *vectors
modules:
  m:
    code: |
      __global__ void difference(const float* x, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) y[j] = x[j] - (j > 0) * x[j - 1];
      #else
        if (j < n) y[j] = x[j] - (j > 0 ? x[j - 1] : 0);
      #endif
      }
steps:
  - launch: {kernel: difference, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "x[i] - select(i > 0, x[i - 1], 0)"}
---
name: one_bound_for_two_axes
buffers: *image
modules:
  m:
    code: |
      __global__ void add_row(const float* x, float* y, int rows, int cols) {
        int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
      #if WRONG
        if (r * cols + c >= rows * cols) return;
      #else
        if (r >= rows || c >= cols) return;
      #endif
        y[r * cols + c] = x[r * cols + c] + r;
      }
steps:
  - launch: {kernel: add_row, threads: [53, 37], block: [16, 16], args: [x, y, 37, 53]}
    verify: {y: "x[i] + row"}
---
name: clamp_to_the_size
buffers: *image
modules:
  m:
    code: |
      __global__ void below(const float* x, float* y, int rows, int cols) {
      #if WRONG
        int r = min(int(blockIdx.x) + 1, rows);
      #else
        int r = min(int(blockIdx.x) + 1, rows - 1);
      #endif
        y[blockIdx.x * cols + threadIdx.x] = x[r * cols + threadIdx.x];
      }
steps:
  - launch: {kernel: below, grid: 37, block: 53, args: [x, y, 37, 53]}
    verify: {y: "x[min(row + 1, 36)][col]"}
---
name: tile_without_halo
buffers: *vectors
modules:
  m:
    code: |
      __global__ void plus_next(const float* x, float* y, int n) {
      #if WRONG
        __shared__ float tile[128];
      #else
        __shared__ float tile[128 + 1];
      #endif
        int first = blockIdx.x * 128, t = threadIdx.x;
        for (int k = t; k <= 128; k += 128) tile[k] = first + k < n ? x[first + k] : 0;
        __syncthreads();
        if (first + t < n) y[first + t] = tile[t] + tile[t + 1];
      }
steps:
  - launch: {kernel: plus_next, threads: len(x), block: 128, args: [x, y, len(x)]}
    verify: {y: "x[i] + select(i + 1 < len(x), x[i + 1], 0)"}
---
name: dynamic_shared_carved_in_bytes
buffers: *vectors
modules:
  m:
    code: |
      __global__ void spread(const float* x, float* y, int n) {
        extern __shared__ float space[];
      #if WRONG
        float *low = space, *high = space + blockDim.x * sizeof(float);
      #else
        float *low = space, *high = space + blockDim.x;
      #endif
        int t = threadIdx.x, j = blockIdx.x * blockDim.x + t;
        if (j >= n) return;
        low[t] = fminf(x[j], 0), high[t] = fmaxf(x[j], 0);
        y[j] = high[t] - low[t];
      }
steps:
  - launch: {kernel: spread, threads: len(x), block: 128, shared: 2 * 128 * sizeof(f32), args: [x, y, len(x)]}
    verify: {y: "abs(x[i])"}
---
name: signed_byte_as_bin
buffers:
  text: {type: u8, count: 1003, init: "randint(0, 256)"}
  counts: {type: i32, count: 256, init: 0}
modules:
  m:
    code: |
      __global__ void count(const signed char* text, int* counts, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) atomicAdd(&counts[text[j]], 1);
      #else
        if (j < n) atomicAdd(&counts[(unsigned char)text[j]], 1);
      #endif
      }
steps:
  - launch: {kernel: count, threads: len(text), block: 256, args: [text, counts, len(text)]}
    verify: {counts: "bincount(text)[i]"}
---
name: constant_table_too_short
buffers:
  codes: {type: u8, count: 1003, init: "randint(0, 256)"}
  y: {type: f32, count: 1003}
modules:
  m:
    code: |
      __constant__ float levels[8] = {0, 0.5f, 1, 1.5f, 2, 2.5f, 3, 3.5f};
      __device__ float decode(const float* table, int code) { return code & 8 ? -table[code & 7] : table[code]; }
      __global__ void dequantise(const unsigned char* codes, float* y, int n) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) y[j] = decode(levels, codes[j]);
      #else
        if (j < n) y[j] = decode(levels, codes[j] & 15);
      #endif
      }
steps:
  - launch: {kernel: dequantise, threads: len(y), block: 256, args: [codes, y, len(y)]}
    verify: {y: "(codes[i] & 7) * select(codes[i] & 8, -0.5, 0.5)"}
---
name: local_array_too_short
buffers: *vectors
modules:
  m:
    code: |
      __global__ void window_peak(const float* x, float* y, int n, int radius) {
      #if WRONG
        float window[2 * 2];
      #else
        float window[2 * 2 + 1];
      #endif
        int j = blockIdx.x * blockDim.x + threadIdx.x;
        if (j >= n) return;
        for (int k = 0; k <= 2 * radius; k++) window[k] = x[min(j + k, n - 1)];
        float peak = window[0];
        for (int k = 1; k <= 2 * radius; k++) peak = fmaxf(peak, window[k]);
        y[j] = peak;
      }
steps:
  - launch: {kernel: window_peak, threads: len(x), block: 256, args: [x, y, len(x), 2]}
    verify: {y: "max(x[min(i + k, len(x) - 1)] for k in range(5))"}
---
name: ignored_label_used_as_index
buffers:
  scores: {type: f32, shape: [37, 10], init: "normal(0, 1)"}
  labels: {type: i32, count: 37, init: "randint(-1, 10)"}
  loss: {type: f32, count: 37}
modules:
  m:
    code: |
      __global__ void pick(const float* scores, const int* labels, float* loss, int classes) {
        int r = threadIdx.x;
      #if WRONG
        loss[r] = -scores[r * classes + labels[r]];
      #else
        loss[r] = labels[r] < 0 ? 0 : -scores[r * classes + labels[r]];
      #endif
      }
steps:
  - launch: {kernel: pick, grid: 1, block: 37, args: [scores, labels, loss, 10]}
    verify: {loss: "select(labels[i] < 0, 0, -scores[i][labels[i]])"}
