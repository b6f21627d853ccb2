#include <hip/hip_runtime.h>

extern "C" __global__ void add(const int* a, const int* b, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

extern "C" int count_calls() {
  static int calls;
  return ++calls;
}

extern "C" int count_devices() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : -1;
}

// Neither waits for its kernel nor asks whether it was launched.
extern "C" int twice(int* data, int n) {
  add<<<1, n>>>(data, data, data, n);
  return 0;
}

extern "C" int twice_on(hipStream_t stream, int* data, int n) {
  add<<<1, n, 0, stream>>>(data, data, data, n);
  return 0;
}

// No capture allows this.
extern "C" int wait_for(hipStream_t stream) { return hipStreamSynchronize(stream) != hipSuccess; }
