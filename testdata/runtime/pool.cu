#include <cuda_runtime.h>

// Sets the default pool's threshold, and copies what the pool then says to the device.
extern "C" int threshold(unsigned long long* to, unsigned long long bytes) {
  cudaMemPool_t pool;
  unsigned long long said = 0;
  return cudaDeviceGetDefaultMemPool(&pool, 0) || cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes) ||
         cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &said) || cudaMemcpy(to, &said, sizeof said, cudaMemcpyHostToDevice);
}
