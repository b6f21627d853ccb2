// Graphs, built or captured. A launch runs the latest node that is ready first, which shows a missing edge.
#pragma once

#include "copy.h"
#include "launch.h"
#include "memset.h"

struct Executable {
  hipGraph_t source;
  std::vector<Node> nodes;
};

inline auto& graphs = *new Handles<hipGraph_t, std::vector<Node>>;
inline auto& executables = *new Handles<hipGraphExec_t, Executable>;
inline auto& nodeHandles = *new std::vector<std::pair<hipGraph_t, size_t>>;

inline auto& originals = *new std::map<hipGraph_t, hipGraph_t>;  // by clone

constexpr uintptr_t firstNodeHandle = uintptr_t{1} << 42;

inline size_t indexIn(hipGraphNode_t node, hipGraph_t graph) {
  uintptr_t n = reinterpret_cast<uintptr_t>(node) - firstNodeHandle;
  require(n < nodeHandles.size() && nodeHandles[n].first == graph);
  return nodeHandles[n].second;
}

inline size_t indexOf(hipGraphNode_t node, hipGraph_t graph) {
  require(graphs.has(graph));
  return indexIn(node, graph);
}

// graphOf stands for the graph that a capture has yet to make.
inline hipGraph_t graphOf(Capture& capture) { return reinterpret_cast<hipGraph_t>(&capture); }

template <class MakeWork>
hipError_t addNode(const char* function, hipGraphNode_t* handle, hipGraph_t graph, const hipGraphNode_t* after, size_t count, MakeWork work) {
  return api(function, [&] {
    require(handle && !after == !count);
    Node node{work(), {}};
    for (size_t n = 0; n < count; n++) require(node.after.insert(indexOf(after[n], graph)).second);
    graphs[graph].push_back(node);
    *handle = reinterpret_cast<hipGraphNode_t>(firstNodeHandle + nodeHandles.size());
    nodeHandles.push_back({graph, graphs[graph].size() - 1});
  });
}

inline void replace(Work& old, const Work& now) {
  insist(!strcmp(old.shape, now.shape), "a node was given work of another kind");
  old = now;
}

template <class MakeWork>
hipError_t setNode(const char* function, hipGraphExec_t handle, hipGraphNode_t node, MakeWork work) {
  return api(function, [&] {
    Executable& executable = executables[handle];
    size_t index = indexOf(node, executable.source);
    require(index < executable.nodes.size());
    replace(executable.nodes[index].work, work());
  });
}

inline Work kernelNode(const hipKernelNodeParams& p) {
  Kernel& kernel = registered.count(p.func) ? registeredKernel(p.func) : kernelOf(static_cast<hipFunction_t>(p.func));
  return kernelWork(kernel, {p.gridDim, p.blockDim, p.sharedMemBytes, nullptr, argumentsOf(kernel, p.kernelParams, p.extra)});
}

inline bool isJoined(const Capture& capture, std::set<size_t> reached) {
  for (size_t n = capture.nodes.size(); n--;) {
    if (!reached.count(n)) return false;
    reached.insert(capture.nodes[n].after.begin(), capture.nodes[n].after.end());
  }
  return true;
}

extern "C" {

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0);
    *graph = graphs.add({});
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api(__func__, [&] { graphs.remove(graph); });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t original) {
  return api(__func__, [&] {
    *clone = graphs.add(graphs[original]);
    originals[*clone] = original;
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* node, hipGraphNode_t original, hipGraph_t clone) {
  return api(__func__, [&] {
    require(originals.count(clone));
    size_t index = indexOf(original, originals[clone]);
    require(index < graphs[clone].size());
    *node = reinterpret_cast<hipGraphNode_t>(firstNodeHandle + nodeHandles.size());
    nodeHandles.push_back({clone, index});
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return api(__func__, [&] {
    require(stream, hipErrorStreamCaptureUnsupported);
    require(unsigned(mode) <= hipStreamCaptureModeRelaxed);
    require(!streams[stream].captured(), hipErrorIllegalState);
    streams[stream] = {std::make_shared<Capture>(Capture{stream, mode}), {}};
    state().captures++;
  });
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long*, hipGraph_t*,
                                      const hipGraphNode_t** nodes, size_t* count) {
  return api(__func__, [&] {
    static std::vector<hipGraphNode_t> last;  // good until the next call
    require(status && nodes && count);
    const Position& at = positionOf(stream);
    *status = at.captured() ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    if (!at.captured()) return;
    last.clear();
    for (size_t n : at.last) {
      last.push_back(reinterpret_cast<hipGraphNode_t>(firstNodeHandle + nodeHandles.size()));
      nodeHandles.push_back({graphOf(*at.capture), n});
    }
    *nodes = last.data();
    *count = last.size();
  });
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, size_t count, unsigned flags) {
  return api(__func__, [&] {
    Position& at = positionOf(stream);
    require(at.captured(), hipErrorIllegalState);
    require(flags == hipStreamAddCaptureDependencies && count <= at.capture->nodes.size());
    for (size_t n = 0; n < count; n++) at.last.insert(indexIn(nodes[n], graphOf(*at.capture)));
  });
}

// As in ROCm 6.3, a capture that fails to end keeps its streams.
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return api(__func__, [&] {
    const Position& at = positionOf(stream);
    require(at.captured(), hipErrorIllegalState);
    Capture& capture = *at.capture;
    insist(capture.origin, "a capture was ended twice");
    require(capture.origin == stream, hipErrorStreamCaptureUnmatched);
    require(capture.mode == hipStreamCaptureModeRelaxed || capture.thread == std::this_thread::get_id(), hipErrorStreamCaptureWrongThread);
    capture.origin = nullptr;
    state().captures--;
    at.allow(isJoined(capture, at.last), hipErrorStreamCaptureUnjoined);
    capture.ended = true;
    *graph = graphs.add(capture.nodes);
  });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipKernelNodeParams* p) {
  return addNode(__func__, node, graph, after, count, [&] { return kernelNode(*p); });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipKernelNodeParams* p) {
  return setNode(__func__, executable, node, [&] { return kernelNode(*p); });
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, void* to, const void* from,
                                   size_t size, hipMemcpyKind kind) {
  return addNode(__func__, node, graph, after, count, [&] { return rowNode(to, from, size, kind); });
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable, hipGraphNode_t node, void* to, const void* from, size_t size,
                                             hipMemcpyKind kind) {
  return setNode(__func__, executable, node, [&] { return rowNode(to, from, size, kind); });
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipMemcpy3DParms* p) {
  return addNode(__func__, node, graph, after, count, [&] { return boxNode(*p); });
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipMemcpy3DParms* p) {
  return setNode(__func__, executable, node, [&] { return boxNode(*p); });
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipMemsetParams* p) {
  return addNode(__func__, node, graph, after, count, [&] { return fillNode(*p); });
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipMemsetParams* p) {
  return setNode(__func__, executable, node, [&] { return fillNode(*p); });
}

hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, const hipHostNodeParams* p) {
  return addNode(__func__, node, graph, after, count, [&] { return hostWork(p->fn, p->userData); });
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipHostNodeParams* p) {
  return setNode(__func__, executable, node, [&] { return hostWork(p->fn, p->userData); });
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t*, char* log, size_t logSize) {
  return api(__func__, [&] {
    require(log || !logSize);
    *executable = executables.add({graph, graphs[graph]});
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* culprit, hipGraphExecUpdateResult* result) {
  return api(__func__, [&] {
    require(culprit && result);
    std::vector<Node>&old = executables[executable].nodes, &now = graphs[graph];
    *culprit = nullptr;
    *result = hipGraphExecUpdateErrorTopologyChanged;
    require(old.size() == now.size(), hipErrorGraphExecUpdateFailure);
    for (size_t n = 0; n < old.size(); n++) {
      require(old[n].after.size() == now[n].after.size() && old[n].work.shape[0] == now[n].work.shape[0], hipErrorGraphExecUpdateFailure);
      insist(old[n].after == now[n].after, "an update moves an edge, which ROCm 6.3 does not notice");
      replace(old[n].work, now[n].work);
    }
    *result = hipGraphExecUpdateSuccess;
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return api(__func__, [&] {
    positionOf(stream).allow(false);
    const std::vector<Node>& nodes = executables[executable].nodes;
    bool calledHost = false;
    for (std::set<size_t> done; done.size() < nodes.size();) {
      size_t n = nodes.size() - 1;
      while (done.count(n) || !std::includes(done.begin(), done.end(), nodes[n].after.begin(), nodes[n].after.end())) n--;
      const Work& work = nodes[n].work;
      insist(!calledHost || !work.source || !isPageable(work.source), "the real runtime reads pageable memory before an earlier host function has run");
      calledHost |= !strcmp(work.shape, "host");
      work();
      done.insert(n);
    }
    state().busy = true;
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return api(__func__, [&] {
    insist(!state().busy, "a graph was destroyed while it may be running");
    executables.remove(executable);
  });
}
}
