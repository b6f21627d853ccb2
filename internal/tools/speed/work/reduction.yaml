params: {N: 1 << 21}
buffers:
  x: {type: f32, count: N, init: i % 256}
  y: {type: f32, count: N / 256}
modules:
  m:
    code: |
      __global__ void tree_sum(float* y, const float* x) {
        __shared__ float tile[256];
        tile[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
        for (int half = 128; half > 0; half /= 2) {
          __syncthreads();
          if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
        }
        if (threadIdx.x == 0) y[blockIdx.x] = tile[0];
      }
steps:
  - name: reduce
    launch: {kernel: tree_sum, threads: N, block: 256, args: [y, x], bench: {cache: warm}}
    verify:
      y: 255 * 128
