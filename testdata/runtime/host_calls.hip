#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#define TRY(call) if (int error = call) return error

__global__ void add(int* y, int amount) { y[threadIdx.x] += amount; }

__global__ void reverse(int* y) {
  const int own = y[blockIdx.x];
  cooperative_groups::this_grid().sync();
  y[gridDim.x - 1 - blockIdx.x] = own;
}

extern "C" int launch_add(int* y, int amount, hipStream_t stream) {
  add<<<1, 8, 0, stream>>>(y, amount);
  return hipGetLastError();
}

extern "C" void double_on_host(int* values, int n) {
  while (n--) values[n] *= 2;
}

extern "C" int reverse_cooperatively(int* y) {
  void* args[] = {&y};
  TRY(hipLaunchCooperativeKernel((void*)reverse, dim3(8), dim3(1), args, 0, 0));
  return hipDeviceSynchronize();
}

extern "C" int clear_then_add(int* y, int waits) {
  hipStream_t first, second;
  hipEvent_t cleared;
  TRY(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
  TRY(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  TRY(hipEventCreate(&cleared));
  TRY(hipMemsetAsync(y, 0, 8 * sizeof *y, first));
  TRY(hipEventRecord(cleared, first));
  if (waits) TRY(hipStreamWaitEvent(second, cleared, 0));
  TRY(launch_add(y, 5, second));
  return hipDeviceSynchronize();
}

extern "C" int replay_capture(int* y, int times) {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t instance;
  TRY(hipStreamCreate(&stream));
  TRY(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  TRY(launch_add(y, 100, stream));
  TRY(hipStreamEndCapture(stream, &graph));
  TRY(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  while (times--) TRY(hipGraphLaunch(instance, stream));
  TRY(hipStreamSynchronize(stream));
  TRY(hipGraphExecDestroy(instance));
  return hipGraphDestroy(graph);
}
