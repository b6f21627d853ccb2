#include <hip/hip_runtime.h>

// The sum is taken unsigned, since a signed overflow is undefined.
__global__ void wrapping_add(const int* a, const int* b, int* sum, int n) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) sum[j] = static_cast<unsigned>(a[j]) + static_cast<unsigned>(b[j]);
}
