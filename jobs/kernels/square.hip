#include <hip/hip_runtime.h>

template <class T>
__global__ void vector_square_kernel(T* out, const T* in, unsigned long long size) {
  const unsigned long long stride = static_cast<unsigned long long>(blockDim.x) * gridDim.x;
  for (unsigned long long j = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x; j < size; j += stride)
    out[j] = in[j] * in[j];
}
