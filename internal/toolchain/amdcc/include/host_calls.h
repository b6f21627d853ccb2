// The host calls of CUDA's that are more than HIP's by another name.
#pragma once

template <class T> inline hipError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return hipHostMalloc((void**)pointer, bytes, flags);
}
#define cudaHostAlloc cudaMallocHost
#define cudaThreadSynchronize hipDeviceSynchronize
#define CUDART_CB

// CUDA's have defaults for arguments that HIP's want.
#undef cudaStreamWaitEvent
inline hipError_t cudaStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags = 0) { return hipStreamWaitEvent(stream, event, flags); }

#undef cudaMalloc3DArray
template <class Array> inline hipError_t cudaMalloc3DArray(Array* array, const hipChannelFormatDesc* format, hipExtent extent, unsigned flags = 0) {
  return hipMalloc3DArray(array, format, extent, flags);
}

#undef cudaLaunchCooperativeKernel
template <class Kernel>
inline hipError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** args, size_t shared = 0, hipStream_t stream = 0) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, args, unsigned(shared), stream);
}

// These have had two forms each, and source of either age is taken.
#undef cudaGraphInstantiate
inline hipError_t cudaGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph, unsigned long long flags = 0) {
  return flags ? hipGraphInstantiateWithFlags(exec, graph, flags) : hipGraphInstantiate(exec, graph, nullptr, nullptr, 0);
}
inline hipError_t cudaGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph, hipGraphNode_t* node, char* log, size_t bytes) {
  return hipGraphInstantiate(exec, graph, node, log, bytes);
}

struct cudaGraphExecUpdateResultInfo {
  hipGraphExecUpdateResult result;
  hipGraphNode_t errorNode, errorFromNode;
};
#undef cudaGraphExecUpdate
inline hipError_t cudaGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t* node, hipGraphExecUpdateResult* result) {
  return hipGraphExecUpdate(exec, graph, node, result);
}
inline hipError_t cudaGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  *info = {};
  return hipGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}

// CUDA 13 puts the edges' data, which HIP has none of, before the count.
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#define GPUJOB_EDGES(name, Count, parameters, ...)                                                            \
  inline hipError_t cuda##name(GPUJOB_LIST parameters, Count count) { return hip##name(__VA_ARGS__, count); } \
  inline hipError_t cuda##name(GPUJOB_LIST parameters, decltype(nullptr), Count count) { return hip##name(__VA_ARGS__, count); }
#define GPUJOB_LIST(...) __VA_ARGS__
GPUJOB_EDGES(GraphAddDependencies, size_t, (hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to), graph, from, to)
GPUJOB_EDGES(GraphRemoveDependencies, size_t, (hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to), graph, from, to)
GPUJOB_EDGES(GraphGetEdges, size_t*, (hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to), graph, from, to)
GPUJOB_EDGES(GraphNodeGetDependencies, size_t*, (hipGraphNode_t node, hipGraphNode_t* others), node, others)
GPUJOB_EDGES(GraphNodeGetDependentNodes, size_t*, (hipGraphNode_t node, hipGraphNode_t* others), node, others)
#undef GPUJOB_LIST
#undef GPUJOB_EDGES
