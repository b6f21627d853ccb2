// The host calls of CUDA's that are more than HIP's by another name.
#pragma once

template <class T> inline hipError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return hipHostMalloc((void**)pointer, bytes, flags);
}
#define cudaHostAlloc cudaMallocHost
#define cudaThreadSynchronize hipDeviceSynchronize
