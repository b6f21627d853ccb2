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

inline cudaError_t hipMemcpyHtoDAsync(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream);
}
inline cudaError_t hipMemcpyDtoHAsync(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream);
}
inline cudaError_t hipMemcpyDtoDAsync(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

namespace gpujob {
// Only the driver sets wider patterns, and a library is not linked to it. Each byte of the pattern is set as a column.
inline cudaError_t set_pattern(void* to, unsigned pattern, size_t size, size_t count, cudaStream_t stream) {
  cudaError_t error = cudaSuccess;
  for (size_t n = 0; n < size && error == cudaSuccess; n++) error = cudaMemset2DAsync((char*)to + n, size, pattern >> 8 * n & 255, 1, count, stream);
  return error;
}
}  // namespace gpujob
inline cudaError_t hipMemsetD8Async(void* to, unsigned char value, size_t count, cudaStream_t stream = 0) {
  return cudaMemsetAsync(to, value, count, stream);
}
inline cudaError_t hipMemsetD16Async(void* to, unsigned short value, size_t count, cudaStream_t stream = 0) {
  return gpujob::set_pattern(to, value, 2, count, stream);
}
inline cudaError_t hipMemsetD32Async(void* to, int value, size_t count, cudaStream_t stream = 0) {
  return gpujob::set_pattern(to, value, 4, count, stream);
}
inline cudaError_t hipMemsetD16(void* to, unsigned short value, size_t count) { return hipMemsetD16Async(to, value, count); }
inline cudaError_t hipMemsetD32(void* to, int value, size_t count) { return hipMemsetD32Async(to, value, count); }

// The flags only let AMD's runtime start the kernel early.
#define hipExtLaunchKernelGGL(kernel, grid, block, shared, stream, start, stop, flags, ...)          \
  do {                                                                                               \
    const cudaStream_t gpujob__stream = (stream);                                                    \
    if (const cudaEvent_t gpujob__event = (start)) cudaEventRecord(gpujob__event, gpujob__stream);   \
    kernel<<<(grid), (block), (shared), gpujob__stream>>>(__VA_ARGS__);                              \
    if (const cudaEvent_t gpujob__event = (stop)) cudaEventRecord(gpujob__event, gpujob__stream);    \
  } while (false)

// CUDA 13 gave these more arguments.
#if CUDART_VERSION >= 13000
#undef hipMemPrefetchAsync
#undef hipGraphAddDependencies
#undef hipGraphRemoveDependencies
#undef hipGraphGetEdges
#undef hipGraphNodeGetDependencies
#undef hipGraphNodeGetDependentNodes
inline cudaError_t hipMemPrefetchAsync(const void* start, size_t bytes, int device, cudaStream_t stream = 0) {
  cudaMemLocation place = {};
  place.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  place.id = device;
  return cudaMemPrefetchAsync(start, bytes, place, 0, stream);
}
inline cudaError_t hipGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t hipGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
inline cudaError_t hipGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}
inline cudaError_t hipGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* others, size_t* count) {
  return cudaGraphNodeGetDependencies(node, others, nullptr, count);
}
inline cudaError_t hipGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* others, size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, others, nullptr, count);
}
#endif
