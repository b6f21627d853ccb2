#include <cuda_runtime.h>

#define TRY(call) if (int error = call) return error

__global__ void between(cudaTextureObject_t image, float* out) { out[threadIdx.x] = tex2D<float>(image, threadIdx.x + 0.5f, 1); }

// Gives the mean of an image's two rows of four.
extern "C" int blend_rows(const float* rows, float* out) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  TRY(cudaMallocArray(&resource.res.array.array, &format, 4, 2));
  TRY(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, rows, 16, 16, 2, cudaMemcpyDeviceToDevice));
  cudaTextureDesc sampling = {};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t image;
  TRY(cudaCreateTextureObject(&image, &resource, &sampling, NULL));
  between<<<1, 4>>>(image, out);
  TRY(cudaDeviceSynchronize());
  TRY(cudaDestroyTextureObject(image));
  return cudaFreeArray(resource.res.array.array);
}
