#include <hip/hip_fp16.h>

// Combines one value of each thread, and gives every thread the result.
template <int Threads, class Combine>
__device__ float across_block(float value, Combine combine) {
  __shared__ float partial[Threads];
  partial[threadIdx.x] = value;
  for (unsigned half_width = Threads / 2; half_width > 0; half_width /= 2) {
    __syncthreads();
    if (threadIdx.x < half_width) partial[threadIdx.x] = combine(partial[threadIdx.x], partial[threadIdx.x + half_width]);
  }
  __syncthreads();
  return partial[0];
}

// A block takes one row.
template <int Threads>
__global__ void softmax(const __half* scores, __half* shares, int columns) {
  const __half* in = scores + blockIdx.x * columns;
  __half* out = shares + blockIdx.x * columns;
  float peak = __half2float(in[0]);
  for (int k = threadIdx.x; k < columns; k += Threads) peak = fmaxf(peak, __half2float(in[k]));
  peak = across_block<Threads>(peak, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int k = threadIdx.x; k < columns; k += Threads) sum += expf(__half2float(in[k]) - peak);
  sum = across_block<Threads>(sum, [](float a, float b) { return a + b; });
  for (int k = threadIdx.x; k < columns; k += Threads) out[k] = __float2half(expf(__half2float(in[k]) - peak) / sum);
}
