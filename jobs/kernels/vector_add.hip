#include <hip/hip_runtime.h>

__global__ void vector_add(float* sum, const float* a, const float* b, size_t n) {
  const size_t stride = static_cast<size_t>(hipBlockDim_x) * hipGridDim_x;
  for (size_t j = static_cast<size_t>(hipBlockIdx_x) * hipBlockDim_x + hipThreadIdx_x; j < n; j += stride)
    sum[j] = a[j] + b[j];
}
