// A shared library that allocates, launches and checks by itself.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

namespace {

constexpr int count = 10000;
constexpr int block = 256;

__global__ void triple(int* values, int n) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) values[j] *= 3;
}

bool failed(hipError_t status, const char* what) {
  if (status != hipSuccess) std::printf("%s: %s\n", what, hipGetErrorString(status));
  return status != hipSuccess;
}

bool triple_on_device(std::vector<int>& values) {
  const size_t bytes = values.size() * sizeof(int);
  int* on_device = nullptr;
  if (failed(hipMalloc(&on_device, bytes), "allocating")) return false;
  bool ok = !failed(hipMemcpy(on_device, values.data(), bytes, hipMemcpyHostToDevice), "copying in");
  if (ok) {
    triple<<<(count + block - 1) / block, block>>>(on_device, count);
    ok = !failed(hipGetLastError(), "launching") &&
         !failed(hipMemcpy(values.data(), on_device, bytes, hipMemcpyDeviceToHost), "copying out");
  }
  return !failed(hipFree(on_device), "freeing") && ok;
}

}  // namespace

extern "C" int foo() {
  std::vector<int> values(count);
  for (int j = 0; j < count; ++j) values[j] = j + 1;
  if (!triple_on_device(values)) return 1;
  for (int j = 0; j < count; ++j) {
    if (values[j] != 3 * (j + 1)) {
      std::printf("values[%d] is %d, not %d\n", j, values[j], 3 * (j + 1));
      return 2;
    }
  }
  return 0;
}
