constexpr int bin_count = 256;

__global__ void histogram(const unsigned char* bytes, unsigned* bins, int n) {
  __shared__ unsigned own[bin_count];
  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int j = blockIdx.x * blockDim.x + threadIdx.x; j < n; j += blockDim.x * gridDim.x) atomicAdd(&own[bytes[j]], 1u);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}
