#include <hip/hip_runtime.h>

__device__ float myDeviceGlobal;
__device__ float myDeviceGlobalArray[16];

extern "C" __global__ void hello_world(const float* a, float* b) {
  const unsigned t = threadIdx.x;
  b[t] = a[t];
}

extern "C" __global__ void test_globals(const float* a, float* b) {
  const unsigned t = threadIdx.x;
  b[t] = a[t] + myDeviceGlobal + myDeviceGlobalArray[t % 16];
}
