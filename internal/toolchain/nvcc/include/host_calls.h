// The host calls of HIP's that are more than CUDA's by another name.
#pragma once

#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)
#undef hipStreamDefault  // HIP source also gives it as a stream
#define hipStreamDefault 0

template <class T> inline cudaError_t hipHostMalloc(T** pointer, size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc((void**)pointer, bytes, flags);
}
#define hipHostAlloc hipHostMalloc
#define hipMallocHost hipHostMalloc
#define hipFreeHost cudaFreeHost

typedef void* hipDeviceptr_t;
inline cudaError_t hipInit(unsigned) { return cudaFree(nullptr); }
inline cudaError_t hipMemcpyHtoD(void* to, const void* from, size_t bytes) { return cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice); }
inline cudaError_t hipMemcpyDtoH(void* to, const void* from, size_t bytes) { return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost); }
inline cudaError_t hipMemcpyDtoD(void* to, const void* from, size_t bytes) { return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice); }
inline cudaError_t hipMemsetD8(void* to, unsigned char value, size_t bytes) { return cudaMemset(to, value, bytes); }
inline cudaError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaError_t error = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return error == cudaSuccess ? cudaStreamSynchronize(stream) : error;
}
