# Kernels that reach the right places and compute the wrong values.
x-windows: &windows
  x: {type: f32, shape: [250, 4], init: "normal(0, 1)"}
  y: {type: f32, count: 250}
---
name: maximum_from_flt_min
buffers: *windows
modules:
  m:
    code: |
      #include <float.h>
      __global__ void pool(const float* x, float* y) {
      #if WRONG
        float peak = FLT_MIN;
      #else
        float peak = -FLT_MAX;
      #endif
        for (int k = 0; k < 4; k++) peak = fmaxf(peak, x[4 * threadIdx.x + k]);
        y[threadIdx.x] = peak;
      }
steps:
  - launch: {kernel: pool, grid: 1, block: 250, args: [x, y]}
    verify: {y: "max(x[i][k] for k in range(4))"}
---
name: minimum_padded_with_zeros
buffers:
  x: {type: f32, count: 53, init: "uniform(1, 2)"}
  y: {type: f32, count: 1}
modules:
  m:
    code: |
      __global__ void nearest(const float* x, float* y, int n) {
        __shared__ float part[64];
        int t = threadIdx.x;
      #if WRONG
        part[t] = t < n ? x[t] : 0;
      #else
        part[t] = t < n ? x[t] : INFINITY;
      #endif
        for (int gap = 32; gap; gap /= 2) {
          __syncthreads();
          if (t < gap) part[t] = fminf(part[t], part[t + gap]);
        }
        if (t == 0) *y = part[0];
      }
steps:
  - launch: {kernel: nearest, grid: 1, block: 64, args: [x, y, 53]}
    verify: {y: min(x)}
---
name: floats_ordered_as_integers
buffers:
  x: {type: f32, count: 200, init: "normal(0, 1)"}
  y: {type: f32, count: 1, init: inf}
modules:
  m:
    code: |
      __global__ void lowest(const float* x, float* y) {
        float v = x[threadIdx.x];
      #if !WRONG
        if (v < 0) atomicMax((unsigned*)y, __float_as_uint(v));
        else
      #endif
          atomicMin((int*)y, __float_as_int(v));
      }
steps:
  - launch: {kernel: lowest, grid: 1, block: 200, args: [x, y]}
    verify: {y: min(x)}
---
name: tree_for_powers_of_two
buffers:
  x: {type: i32, count: 96, init: "randint(-100, 100)"}
  y: {type: i32, count: 1}
modules:
  m:
    code: |
      __global__ void total(const int* x, int* y) {
        extern __shared__ int part[];
        int t = threadIdx.x;
        part[t] = x[t];
        for (int left = blockDim.x, half; left > 1; left = half) {
      #if WRONG
          half = left / 2;
      #else
          half = (left + 1) / 2;
      #endif
          __syncthreads();
          if (t < left / 2) part[t] += part[t + half];
        }
        if (t == 0) *y = part[0];
      }
steps:
  - launch: {kernel: total, grid: 1, block: 96, shared: 96 * 4, args: [x, y]}
    verify: {y: sum(x)}
---
name: sum_kept_in_half
buffers:
  x: {type: f16, shape: [4, 4096], init: "uniform(0, 1)"}
  y: {type: f16, count: 4}
modules:
  m:
    code: |
      #include <cuda_fp16.h>
      __global__ void row_sums(const __half* x, __half* y, int cols) {
        float sum = 0;
        for (int c = 0; c < cols; c++) {
          sum += __half2float(x[threadIdx.x * cols + c]);
      #if WRONG
          sum = __half2float(__float2half(sum));
      #endif
        }
        y[threadIdx.x] = __float2half(sum);
      }
steps:
  - launch: {kernel: row_sums, grid: 1, block: 4, args: [x, y, 4096]}
    verify: {y: {equals: "sum(x[i][k] for k in range(4096))", rtol: 1e-2}}
---
name: float_function_of_a_double
buffers:
  x: {type: f64, count: 200, init: "normal(0, 1)"}
  y: {type: f64, count: 200}
modules:
  m:
    code: |
      __global__ void sigmoid(const double* x, double* y) {
      #if WRONG
        y[threadIdx.x] = 1 / (1.0 + expf(-x[threadIdx.x]));
      #else
        y[threadIdx.x] = 1 / (1.0 + exp(-x[threadIdx.x]));
      #endif
      }
steps:
  - launch: {kernel: sigmoid, grid: 1, block: 200, args: [x, y]}
    verify: {y: {equals: "1 / (1 + exp(-x[i]))", rtol: 1e-12}}
---
name: softmax_without_its_shift
description: Goes wrong only where an input is above 88.
buffers:
  x: {type: f32, shape: [37, 53], init: "normal(0, 1)"}
  y: {type: f32, shape: [37, 53]}
modules:
  m:
    code: |
      __global__ void softmax(const float* x, float* y, int cols) {
        x += threadIdx.x * cols, y += threadIdx.x * cols;
        float shift = 0, sum = 0;
      #if !WRONG
        shift = x[0];
        for (int c = 1; c < cols; c++) shift = fmaxf(shift, x[c]);
      #endif
        for (int c = 0; c < cols; c++) sum += expf(x[c] - shift);
        for (int c = 0; c < cols; c++) y[c] = expf(x[c] - shift) / sum;
      }
steps:
  - launch: {kernel: softmax, grid: 1, block: 37, args: [x, y, 53]}
    verify: {y: {equals: "exp(x[i]) / sum(exp(x[row][k]) for k in range(53))", rtol: 1e-5}}
---
name: running_sum_not_rescaled
buffers: *windows
modules:
  m:
    code: |
      __global__ void log_sum_exp(const float* x, float* y) {
        float peak = -INFINITY, sum = 0;
        for (int k = 0; k < 4; k++) {
          float v = x[4 * threadIdx.x + k], higher = fmaxf(peak, v);
      #if !WRONG
          sum *= expf(peak - higher);
      #endif
          sum += expf(v - higher), peak = higher;
        }
        y[threadIdx.x] = peak + logf(sum);
      }
steps:
  - launch: {kernel: log_sum_exp, grid: 1, block: 250, args: [x, y]}
    verify: {y: {equals: "log(sum(exp(x[i][k]) for k in range(4)))", atol: 1e-5}}
---
name: quantiser_truncates
buffers:
  x: {type: f32, count: 200, init: "uniform(-1, 1)"}
  q: {type: i8, count: 200}
modules:
  m:
    code: |
      __global__ void quantise(const float* x, signed char* q) {
      #if WRONG
        q[threadIdx.x] = int(64 * x[threadIdx.x] + 0.5f);
      #else
        q[threadIdx.x] = roundf(64 * x[threadIdx.x]);
      #endif
      }
steps:
  - launch: {kernel: quantise, grid: 1, block: 200, args: [x, q]}
    verify: {q: "i8(round(64 * x[i]))"}
---
name: bfloat_by_truncation
buffers:
  x: {type: f32, count: 200, init: "normal(0, 1)"}
  y: {type: bf16, count: 200}
modules:
  m:
    code: |
      __global__ void narrow(const float* x, unsigned short* y) {
        unsigned bits = __float_as_uint(x[threadIdx.x]);
      #if !WRONG
        bits += 0x7fff + (bits >> 16 & 1);
      #endif
        y[threadIdx.x] = bits >> 16;
      }
steps:
  - launch: {kernel: narrow, grid: 1, block: 200, args: [x, ptr(y)]}
    verify: {y: "x[i]"}
---
name: product_widened_too_late
buffers:
  x: {type: i32, count: 200, init: "randint(-1000000, 1000000)"}
  y: {type: i64, count: 200}
modules:
  m:
    code: |
      __global__ void square(const int* x, long long* y) {
        int v = x[threadIdx.x];
      #if WRONG
        y[threadIdx.x] = (long long)(v * v);
      #else
        y[threadIdx.x] = (long long)v * v;
      #endif
      }
steps:
  - launch: {kernel: square, grid: 1, block: 200, args: [x, y]}
    verify: {y: "x[i] * x[i]"}
---
name: mean_of_an_empty_group
buffers:
  sums: {type: i32, count: 200, init: "randint(0, 1000)"}
  counts: {type: i32, count: 200, init: "randint(0, 10)"}
  y: {type: i32, count: 200}
modules:
  m:
    code: |
      __global__ void means(const int* sums, const int* counts, int* y) {
      #if WRONG
        y[threadIdx.x] = sums[threadIdx.x] / counts[threadIdx.x];
      #else
        y[threadIdx.x] = sums[threadIdx.x] / max(counts[threadIdx.x], 1);
      #endif
      }
steps:
  - launch: {kernel: means, grid: 1, block: 200, args: [sums, counts, y]}
    verify: {y: "sums[i] / max(counts[i], 1)"}
