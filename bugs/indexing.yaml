# Kernels that work out the wrong place, or cast a pointer to a type for which it is not aligned.
x-vectors: &vectors
  x: {type: f32, count: 1003, init: "normal(0, 1)"}
  y: {type: f32, count: 1003}
x-image: &image
  x: {type: f32, shape: [37, 53], init: "normal(0, 1)"}
  y: {type: f32, shape: [37, 53]}
---
name: transpose_with_one_stride
buffers:
  x: {type: f32, shape: [37, 53], init: "normal(0, 1)"}
  y: {type: f32, shape: [53, 37]}
modules:
  m:
    code: |
      __global__ void transpose(const float* x, float* y, int rows, int cols) {
        int r = blockIdx.x, c = threadIdx.x;
      #if WRONG
        y[c * cols + r] = x[r * cols + c];
      #else
        y[c * rows + r] = x[r * cols + c];
      #endif
      }
steps:
  - launch: {kernel: transpose, grid: 37, block: 53, args: [x, y, 37, 53]}
    verify: {y: "x[col][row]"}
---
name: leading_dimension_ignored
buffers:
  x: {type: f32, shape: [37, 64], init: "normal(0, 1)"}
  y: {type: f32, shape: [37, 53]}
modules:
  m:
    code: |
      __global__ void pack(const float* x, float* y, int cols, int leading) {
      #if WRONG
        const float* row = x + blockIdx.x * cols;
      #else
        const float* row = x + blockIdx.x * leading;
      #endif
        y[blockIdx.x * cols + threadIdx.x] = row[threadIdx.x];
      }
steps:
  - launch: {kernel: pack, grid: 37, block: 53, args: [x, y, 53, 64]}
    verify: {y: "x[row][col]"}
---
name: grid_stride_of_one_block
buffers:
  y: {type: f32, count: 1003, init: "normal(0, 1)"}
modules:
  m:
    code: |
      __global__ void halve(float* y, int n) {
      #if WRONG
        int stride = blockDim.x;
      #else
        int stride = blockDim.x * gridDim.x;
      #endif
        for (int j = blockIdx.x * blockDim.x + threadIdx.x; j < n; j += stride) y[j] /= 2;
      }
steps:
  - launch: {kernel: halve, grid: 4, block: 64, args: [y, len(y)]}
    verify: {y: "y[i] / 2"}
---
name: batch_offset_forgotten
buffers:
  x: {type: f32, shape: [3, 100], init: "normal(0, 1)"}
  scale: {type: f32, count: 3, init: "uniform(1, 2)"}
  y: {type: f32, shape: [3, 100]}
modules:
  m:
    code: |
      __global__ void scale_rows(const float* x, const float* scale, float* y) {
        x += blockIdx.x * blockDim.x, y += blockIdx.x * blockDim.x;
      #if !WRONG
        scale += blockIdx.x;
      #endif
        y[threadIdx.x] = x[threadIdx.x] * *scale;
      }
steps:
  - launch: {kernel: scale_rows, grid: 3, block: 100, args: [x, scale, y]}
    verify: {y: "x[i] * scale[row]"}
---
name: block_size_of_the_other_axis
buffers: *image
modules:
  m:
    code: |
      __global__ void copy(const float* x, float* y, int rows, int cols) {
        int c = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        int r = blockIdx.y * blockDim.x + threadIdx.y;
      #else
        int r = blockIdx.y * blockDim.y + threadIdx.y;
      #endif
        if (r < rows && c < cols) y[r * cols + c] = x[r * cols + c];
      }
steps:
  - launch: {kernel: copy, threads: [53, 37], block: [32, 8], args: [x, y, 37, 53]}
    verify: {y: "x[i]"}
---
name: unsigned_index_below_zero
buffers: *vectors
modules:
  m:
    code: |
      __global__ void delay(const float* x, float* y, int n) {
      #if WRONG
        auto j = blockIdx.x * blockDim.x + threadIdx.x;
      #else
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #endif
        if (j < n) y[j] = j - 1 >= 0 ? x[j - 1] : 0;
      }
steps:
  - launch: {kernel: delay, threads: len(x), block: 256, args: [x, y, len(x)]}
    verify: {y: "select(i > 0, x[i - 1], 0)"}
---
name: remainder_of_a_negative
buffers: *vectors
modules:
  m:
    code: |
      __global__ void roll(const float* x, float* y, int n, int shift) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < n) y[j] = x[(j - shift) % n];
      #else
        if (j < n) y[j] = x[(j - shift + n) % n];
      #endif
      }
steps:
  - launch: {kernel: roll, threads: len(x), block: 256, args: [x, y, len(x), 5]}
    verify: {y: "x[(i - 5 + len(x)) % len(x)]"}
---
name: product_overflows_before_division
params: {FROM: 48000, TO: 50000}
buffers:
  x: {type: f32, count: FROM, init: "normal(0, 1)"}
  y: {type: f32, count: TO}
modules:
  m:
    code: |
      __global__ void resample(const float* x, float* y, int from, int to) {
        int j = blockIdx.x * blockDim.x + threadIdx.x;
      #if WRONG
        if (j < to) y[j] = x[j * from / to];
      #else
        if (j < to) y[j] = x[(long long)j * from / to];
      #endif
      }
steps:
  - launch: {kernel: resample, threads: TO, block: 256, args: [x, y, FROM, TO]}
    verify: {y: "x[i * FROM / TO]"}
---
name: offset_in_32_bits
description: Goes wrong only past 2^31 elements.
buffers: *image
modules:
  m:
    code: |
      __global__ void copy_rows(const float* x, float* y, int cols) {
      #if WRONG
        int first = int(blockIdx.x) * cols;
      #else
        size_t first = size_t(blockIdx.x) * cols;
      #endif
        for (int c = threadIdx.x; c < cols; c += blockDim.x) y[first + c] = x[first + c];
      }
steps:
  - launch: {kernel: copy_rows, grid: 37, block: 32, args: [x, y, 53]}
    verify: {y: "x[i]"}
---
name: float4_on_any_row
buffers: *image
modules:
  m:
    code: |
      __global__ void copy_rows(const float* x, float* y, int cols) {
        x += blockIdx.x * cols, y += blockIdx.x * cols;
      #if WRONG
        int quads = cols / 4;
      #else
        int quads = cols % 4 ? 0 : cols / 4;
      #endif
        for (int q = threadIdx.x; q < quads; q += blockDim.x) ((float4*)y)[q] = ((const float4*)x)[q];
        for (int c = 4 * quads + threadIdx.x; c < cols; c += blockDim.x) y[c] = x[c];
      }
steps:
  - launch: {kernel: copy_rows, grid: 37, block: 32, args: [x, y, 53]}
    verify: {y: "x[i]"}
---
name: word_read_from_a_packed_block
description: Each block of 18 bytes has a scale of two bytes, and then four words.
buffers:
  blocks: {type: u8, shape: [50, 18], init: "randint(0, 256)"}
  ones: {type: i32, shape: [50, 4]}
modules:
  m:
    code: |
      __global__ void count_ones(const unsigned char* blocks, int* ones) {
        const unsigned char* at = blocks + 18 * blockIdx.x + 2 + 4 * threadIdx.x;
      #if WRONG
        unsigned word = *(const unsigned*)at;
      #else
        unsigned word = ((const unsigned short*)at)[0] | unsigned(((const unsigned short*)at)[1]) << 16;
      #endif
        ones[4 * blockIdx.x + threadIdx.x] = __popc(word);
      }
steps:
  - launch: {kernel: count_ones, grid: 50, block: 4, args: [blocks, ones]}
    verify: {ones: "sum(popcount(blocks[row][2 + 4 * col + k]) for k in range(4))"}
---
name: doubles_after_ints_in_shared
buffers:
  x: {type: f64, count: 53, init: "normal(0, 1)"}
  y: {type: f64, count: 53}
modules:
  m:
    code: |
      __global__ void reverse(const double* x, double* y, int n) {
        extern __shared__ double space[];
      #if WRONG
        int* from = (int*)space;
        double* values = (double*)(from + n);
      #else
        double* values = space;
        int* from = (int*)(values + n);
      #endif
        int t = threadIdx.x;
        from[t] = n - 1 - t, values[t] = x[t];
        __syncthreads();
        y[t] = values[from[t]];
      }
steps:
  - launch: {kernel: reverse, grid: 1, block: 53, shared: 53 * 12, args: [x, y, 53]}
    verify: {y: "x[52 - i]"}
---
name: float4_in_a_padded_tile
buffers:
  x: {type: f32, shape: [16, 16], init: "normal(0, 1)"}
  y: {type: f32, shape: [16, 16]}
modules:
  m:
    code: |
      __global__ void transpose(const float* x, float* y) {
      #if WRONG
        __shared__ __align__(16) float tile[16][16 + 1];
      #else
        __shared__ __align__(16) float tile[16][16 + 4];
      #endif
        int r = threadIdx.x / 4, c = threadIdx.x % 4 * 4;
        *(float4*)&tile[r][c] = *(const float4*)&x[16 * r + c];
        __syncthreads();
        for (int k = c; k < c + 4; k++) y[16 * r + k] = tile[k][r];
      }
steps:
  - launch: {kernel: transpose, grid: 1, block: 64, args: [x, y]}
    verify: {y: "x[col][row]"}
