// Host calls, in the spelling that SPELL gives. Each function returns 0, or the line on which something went wrong.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <hip/hip_version.h>

#ifdef IN_CUDA
#define SPELL(name) cuda##name
#define MAKE(name) make_cuda##name
#else
#define SPELL(name) hip##name
#define MAKE(name) make_hip##name
#endif
#define EXPECT(truth) if (!(truth)) return __LINE__
#define DO(call) EXPECT(SPELL(call) == SPELL(Success))

__global__ void add(int* x, int amount) { x[threadIdx.x] += amount; }

__global__ void reverse(int* x) {
  const int other = x[gridDim.x - 1 - blockIdx.x];
  cooperative_groups::this_grid().sync();
  x[blockIdx.x] = other;
}

static void twice(void* x) { *static_cast<int*>(x) *= 2; }

// Four ints on the device, all 0, and a stream.
struct Bench {
  int* data = nullptr;
  SPELL(Stream_t) stream = nullptr;
  Bench() {
    (void)SPELL(StreamCreateWithFlags)(&stream, SPELL(StreamNonBlocking));
    (void)SPELL(Malloc)(&data, 16);
    (void)SPELL(MemsetAsync)(data, 0, 16, stream);
  }
  ~Bench() {
    (void)SPELL(Free)(data);
    (void)SPELL(StreamDestroy)(stream);
  }
  int at(int n) {
    int value = -1;
    (void)SPELL(StreamSynchronize)(stream);
    (void)SPELL(Memcpy)(&value, data + n, 4, SPELL(MemcpyDeviceToHost));
    return value;
  }
};

extern "C" int boxes() {
  const SPELL(Extent) whole = MAKE(Extent)(8, 3, 2);
  Bench b;
  SPELL(PitchedPtr) cube;
  DO(Malloc3D(&cube, whole));
  DO(Memset3DAsync(cube, 1, whole, b.stream));
  DO(Memset2DAsync((char*)cube.ptr + 4 * cube.pitch, cube.pitch, 2, 5, 2, b.stream));
  SPELL(Memcpy3DParms) copy = {};
  copy.srcPtr = cube, copy.srcPos = MAKE(Pos)(4, 1, 0), copy.dstPtr = MAKE(PitchedPtr)(b.data, 4, 4, 2);
  copy.extent = MAKE(Extent)(4, 2, 2), copy.kind = SPELL(MemcpyDeviceToDevice);
  DO(Memcpy3DAsync(&copy, b.stream));
  EXPECT(b.at(1) == 0x01010101 && b.at(2) == 0x01010102);
  DO(Free(cube.ptr));
#ifndef IN_CUDA
  DO(MemsetD32Async((hipDeviceptr_t)b.data, 0x01020304, 3, b.stream));
  DO(MemsetD16Async((hipDeviceptr_t)b.data, 0x0a0b, 3, b.stream));
  EXPECT(b.at(1) == 0x01020a0b && b.at(2) == 0x01020304 && b.at(3) == 0x01010102);
  DO(MemcpyDtoDAsync((hipDeviceptr_t)(b.data + 3), (hipDeviceptr_t)b.data, 4, b.stream));
  EXPECT(b.at(3) == 0x0a0b0a0b);
#endif
  return 0;
}

extern "C" int events() {
  Bench first, second;
  SPELL(Event_t) done;
  DO(EventCreate(&done));
#ifdef IN_CUDA
  add<<<1, 4, 0, first.stream>>>(first.data, 3);
  DO(EventRecord(done, first.stream));
  DO(StreamWaitEvent(second.stream, done));
#else
  hipExtLaunchKernelGGL(add, dim3(1), dim3(4), 0, first.stream, nullptr, done, 0, first.data, 3);
  DO(StreamWaitEvent(second.stream, done, 0));
#endif
  DO(MemcpyAsync(second.data, first.data, 16, SPELL(MemcpyDeviceToDevice), second.stream));
  EXPECT(second.at(3) == 3);
  DO(EventDestroy(done));
  return 0;
}

extern "C" int built_graph() {
  Bench b;
  int *host, amount = 4;
  DO(MallocHost((void**)&host, 4));
  SPELL(Graph_t) graph;
  SPELL(GraphNode_t) set, kernel, copy, call;
  DO(GraphCreate(&graph, 0));
  SPELL(MemsetParams) fill = {};
  fill.dst = b.data, fill.value = 6, fill.elementSize = 4, fill.width = 4, fill.height = 1;
  DO(GraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  void* args[] = {&b.data, &amount};
  SPELL(KernelNodeParams) launch = {};
  launch.func = (void*)add, launch.gridDim = dim3(1), launch.blockDim = dim3(4), launch.kernelParams = args;
  DO(GraphAddKernelNode(&kernel, graph, &set, 1, &launch));
  DO(GraphAddMemcpyNode1D(&copy, graph, &kernel, 1, host, b.data, 4, SPELL(MemcpyDeviceToHost)));
  SPELL(HostNodeParams) function = {twice, host};
  DO(GraphAddHostNode(&call, graph, nullptr, 0, &function));
  size_t edges = 0;
#if defined(IN_CUDA) && (!defined(CUDART_VERSION) || CUDART_VERSION >= 13000)
  DO(GraphAddDependencies(graph, &copy, &call, nullptr, 1));
  DO(GraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
#else
  DO(GraphAddDependencies(graph, &copy, &call, 1));
  DO(GraphGetEdges(graph, nullptr, nullptr, &edges));
#endif
  EXPECT(edges == 3);

  SPELL(GraphExec_t) exec;
  DO(GraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  DO(GraphLaunch(exec, b.stream));
  EXPECT(b.at(3) == 10 && *host == 20);
  amount = 5;
  DO(GraphExecKernelNodeSetParams(exec, kernel, &launch));
  DO(GraphLaunch(exec, b.stream));
  EXPECT(b.at(3) == 11 && *host == 22);
  DO(GraphExecDestroy(exec));
  DO(GraphDestroy(graph));
  DO(FreeHost(host));
  return 0;
}

extern "C" int captured_graph() {
  Bench b;
  SPELL(Graph_t) graphs[2];
  for (int n = 0; n < 2; n++) {
    SPELL(StreamCaptureStatus) status;
    DO(StreamBeginCapture(b.stream, SPELL(StreamCaptureModeGlobal)));
    add<<<1, 4, 0, b.stream>>>(b.data, n ? 10 : 1);
    DO(StreamIsCapturing(b.stream, &status));
    DO(StreamEndCapture(b.stream, &graphs[n]));
    EXPECT(status == SPELL(StreamCaptureStatusActive));
  }
  SPELL(GraphExec_t) exec;
#if defined(IN_CUDA) && (!defined(CUDART_VERSION) || CUDART_VERSION >= 12000)
  cudaGraphExecUpdateResultInfo info;
  DO(GraphInstantiate(&exec, graphs[0]));
  DO(GraphLaunch(exec, b.stream));
  EXPECT(b.at(0) == 1);
  DO(GraphExecUpdate(exec, graphs[1], &info));
  EXPECT(info.result == cudaGraphExecUpdateSuccess);
#else
  SPELL(GraphNode_t) node;
  SPELL(GraphExecUpdateResult) result;
  DO(GraphInstantiateWithFlags(&exec, graphs[0], 0));
  DO(GraphLaunch(exec, b.stream));
  EXPECT(b.at(0) == 1);
  DO(GraphExecUpdate(exec, graphs[1], &node, &result));
#endif
  DO(GraphLaunch(exec, b.stream));
  EXPECT(b.at(0) == 11);
  DO(GraphExecDestroy(exec));
  for (auto graph : graphs) DO(GraphDestroy(graph));
  return 0;
}

extern "C" int cooperative() {
  Bench b;
  int supported = 0, blocks = 0;
#ifdef IN_CUDA
  DO(DeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
#else
  DO(DeviceGetAttribute(&supported, hipDeviceAttributeCooperativeLaunch, 0));
#endif
  DO(OccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 1, 0));
  EXPECT(supported && blocks > 0);
  add<<<1, 1, 0, b.stream>>>(b.data, 7);
  void* args[] = {&b.data};
  DO(LaunchCooperativeKernel(reverse, dim3(4), dim3(1), args, 0, b.stream));
  EXPECT(b.at(0) == 0 && b.at(3) == 7);
  return 0;
}

#ifdef IMAGES
__global__ void resample(SPELL(TextureObject_t) from, SPELL(SurfaceObject_t) to) {
  surf2Dwrite(tex2D<float>(from, threadIdx.x + 1.0f, 1.5f), to, threadIdx.x * sizeof(float), 0);
}

extern "C" int images() {
  const SPELL(ChannelFormatDesc) format = SPELL(CreateChannelDesc)<float>();
  float texels[] = {0, 0, 2, 4};
  SPELL(Array_t) from, to;
  DO(MallocArray(&from, &format, 2, 2));
  DO(Malloc3DArray(&to, &format, MAKE(Extent)(2, 2, 0), SPELL(ArraySurfaceLoadStore)));
  DO(Memcpy2DToArray(from, 0, 0, texels, 8, 8, 2, SPELL(MemcpyHostToDevice)));

  SPELL(ResourceDesc) resource = {};
  resource.resType = SPELL(ResourceTypeArray), resource.res.array.array = from;
  SPELL(TextureDesc) sampling = {};
  sampling.addressMode[0] = sampling.addressMode[1] = SPELL(AddressModeClamp);
  sampling.filterMode = SPELL(FilterModeLinear), sampling.readMode = SPELL(ReadModeElementType);
  SPELL(TextureObject_t) texture;
  SPELL(SurfaceObject_t) surface;
  DO(CreateTextureObject(&texture, &resource, &sampling, nullptr));
  resource.res.array.array = to;
  DO(CreateSurfaceObject(&surface, &resource));

  resample<<<1, 2>>>(texture, surface);
  DO(Memcpy2DFromArray(texels, 8, to, 0, 0, 8, 1, SPELL(MemcpyDeviceToHost)));
  EXPECT(texels[0] == 3 && texels[1] == 4);
  DO(DestroyTextureObject(texture));
  DO(DestroySurfaceObject(surface));
  DO(FreeArray(from));
  DO(FreeArray(to));
  return 0;
}
#endif
