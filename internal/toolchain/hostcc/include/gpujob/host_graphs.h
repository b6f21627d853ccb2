// The host calls for graphs: the rest of host.h. An instantiated graph is a copy, whose nodes answer to the original's handles.
#pragma once
#pragma GCC system_header

typedef struct ihipGraph *hipGraph_t, *cudaGraph_t;
typedef struct ihipGraphExec *hipGraphExec_t, *cudaGraphExec_t;
typedef struct ihipGraphNode *hipGraphNode_t, *cudaGraphNode_t;

typedef enum hipStreamCaptureMode {
  GPUJOB_TWO_SPELLINGS(StreamCaptureModeGlobal, 0), GPUJOB_TWO_SPELLINGS(StreamCaptureModeThreadLocal, 1), GPUJOB_TWO_SPELLINGS(StreamCaptureModeRelaxed, 2),
} cudaStreamCaptureMode;
typedef enum hipStreamCaptureStatus {
  GPUJOB_TWO_SPELLINGS(StreamCaptureStatusNone, 0), GPUJOB_TWO_SPELLINGS(StreamCaptureStatusActive, 1),
} cudaStreamCaptureStatus;
typedef enum hipGraphExecUpdateResult {
  GPUJOB_TWO_SPELLINGS(GraphExecUpdateSuccess, 0), GPUJOB_TWO_SPELLINGS(GraphExecUpdateErrorTopologyChanged, 2),
} cudaGraphExecUpdateResult;
struct cudaGraphExecUpdateResultInfo {
  cudaGraphExecUpdateResult result;
  cudaGraphNode_t errorNode, errorFromNode;
};

typedef struct hipKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
} cudaKernelNodeParams;
typedef struct hipMemsetParams {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} cudaMemsetParams;
typedef struct hipHostNodeParams {
  hipHostFn_t fn;
  void* userData;
} cudaHostNodeParams;

namespace gpujob {

inline hipError_t node_work(const hipKernelNodeParams* p, Target target) {
  return Erased(p->func).start(p->kernelParams, {p->gridDim, p->blockDim, p->sharedMemBytes, target});
}

inline hipError_t node_work(const hipMemsetParams* p, Target target) {
  const size_t width = p->width * p->elementSize;
  return fill({p->dst, p->height > 1 ? p->pitch : width}, p->value, p->elementSize, {width, p->height, 1}, target);
}

inline hipError_t node_work(const hipHostNodeParams* p, Target target) {
  return target.take("a host function", [host = *p] { return host.fn(host.userData), hipSuccess; });
}

inline hipError_t node_work(const hipMemcpy3DParms* p, Target target) { return copy(p, target, false); }

inline hipError_t add_edge(hipGraph_t graph, hipGraphNode_t from, hipGraphNode_t to) {
  u64 later = u64(to);
  return status(hipError_t(gpujob_ask(Request::add_edge, u64(graph), u64(from), &later)));
}

template <class Add>
hipError_t add_node(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, Add add) {
  if (!node) return status(hipErrorInvalidValue);
  *node = nullptr;
  hipError_t error = add(Target(graph, Request::add_node, (void**)node));
  if (!error && !*node) error = status(hipErrorInvalidValue);  // a copy or a memset of nothing
  for (size_t n = 0; n < count && !error; ++n) error = add_edge(graph, after[n], *node);
  return error;
}

// The node is put in a graph of its own, from which the device takes its work.
template <class Params>
hipError_t set_node(const void* graph, hipGraphNode_t node, const Params* params) {
  hipGraph_t spare = nullptr;
  u64 replacement = 0;
  hipError_t error = params ? ask_for(&spare, Request::create_graph) : status(hipErrorInvalidValue);
  if (!error) error = node_work(params, Target(spare, Request::add_node, (void**)&replacement));
  if (!error) error = status(hipError_t(gpujob_ask(Request::set_node, u64(graph), u64(node), &replacement)));
  if (spare) ask(Request::destroy, spare);
  return error;
}

inline hipError_t update(hipGraphExec_t exec, hipGraph_t graph, hipGraphExecUpdateResult* result) {
  const hipError_t error = ask(Request::update_graph, exec, graph);
  if (result) *result = error ? hipGraphExecUpdateErrorTopologyChanged : hipGraphExecUpdateSuccess;
  return error;
}

}  // namespace gpujob

#define GPUJOB_NODE(name, parameters, ...)                                                                                                \
  GPUJOB_CALL(GraphAdd##name, (hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count GPUJOB_LIST parameters), \
              add_node(node, graph, after, count, [&](Target target) { return __VA_ARGS__; }))
#define GPUJOB_SETTABLE_NODE(name, Params)                                                                                      \
  GPUJOB_NODE(name, (, const Params* params), params ? node_work(params, target) : status(hipErrorInvalidValue))               \
  GPUJOB_CALL(Graph##name##SetParams, (hipGraphNode_t node, const Params* params), set_node(nullptr, node, params))            \
  GPUJOB_CALL(GraphExec##name##SetParams, (hipGraphExec_t exec, hipGraphNode_t node, const Params* params), set_node(exec, node, params))

GPUJOB_CALL(GraphCreate, (hipGraph_t* graph, unsigned), ask_for(graph, Request::create_graph))
GPUJOB_SETTABLE_NODE(KernelNode, hipKernelNodeParams)
GPUJOB_SETTABLE_NODE(MemsetNode, hipMemsetParams)
GPUJOB_SETTABLE_NODE(MemcpyNode, hipMemcpy3DParms)
GPUJOB_SETTABLE_NODE(HostNode, hipHostNodeParams)
GPUJOB_NODE(MemcpyNode1D, (, void* to, const void* from, size_t bytes, hipMemcpyKind), copy(to, from, bytes, target, false))
GPUJOB_NODE(EmptyNode, (), target.take("an empty node", [] { return hipSuccess; }))
GPUJOB_CALL(GraphAddDependencies, (hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to, size_t count), [&](hipError_t error) {
  for (size_t n = 0; n < count && !error; ++n) error = add_edge(graph, from[n], to[n]);
  return error;
}(hipSuccess))
GPUJOB_CALL(GraphGetNodes, (hipGraph_t graph, hipGraphNode_t* nodes, size_t* count),
            nodes ? status(hipErrorNotSupported) : ask_for(count, Request::count_nodes, graph))
GPUJOB_CALL(GraphClone, (hipGraph_t* clone, hipGraph_t graph), ask_for(clone, Request::copy_graph, graph))
GPUJOB_CALL(GraphInstantiateWithFlags, (hipGraphExec_t* exec, hipGraph_t graph, unsigned long long), ask_for(exec, Request::copy_graph, graph))
GPUJOB_CALL(GraphInstantiate, (hipGraphExec_t* exec, hipGraph_t graph, unsigned long long = 0), ask_for(exec, Request::copy_graph, graph))
GPUJOB_CALL(GraphInstantiate, (hipGraphExec_t* exec, hipGraph_t graph, hipGraphNode_t*, char*, size_t), ask_for(exec, Request::copy_graph, graph))
GPUJOB_CALL(GraphExecUpdate, (hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t*, hipGraphExecUpdateResult* result), update(exec, graph, result))
GPUJOB_CALL(GraphExecUpdate, (hipGraphExec_t exec, hipGraph_t graph, cudaGraphExecUpdateResultInfo* info), update(exec, graph, info ? &info->result : nullptr))
GPUJOB_CALL(GraphLaunch, (hipGraphExec_t exec, hipStream_t stream), ask(Request::launch_graph, stream, exec))
GPUJOB_CALL(GraphDestroy, (hipGraph_t graph), ask(Request::destroy, graph))
GPUJOB_CALL(GraphExecDestroy, (hipGraphExec_t exec), ask(Request::destroy, exec))

GPUJOB_CALL(StreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode), ask(Request::begin_capture, stream))
GPUJOB_CALL(StreamEndCapture, (hipStream_t stream, hipGraph_t* graph), ask_for(graph, Request::end_capture, stream))
GPUJOB_CALL(StreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus* is), ask_for(is, Request::is_capturing, stream))
