// Scans each block's part of `in`, and leaves the part's total in `totals` unless that is null.
__global__ void scan_blocks(const int* in, int* out, int* totals, int n) {
  extern __shared__ int running[];
  const int t = threadIdx.x;
  const int width = blockDim.x;
  const int j = blockIdx.x * width + t;
  running[t] = j < n ? in[j] : 0;
  for (int gap = 1; gap < width; gap *= 2) {
    __syncthreads();
    const int earlier = t >= gap ? running[t - gap] : 0;
    __syncthreads();
    running[t] += earlier;
  }
  if (j < n) out[j] = running[t];
  if (totals && t == width - 1) totals[blockIdx.x] = running[t];
}

__global__ void add_offsets(int* sums, const int* offsets, int n) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && j < n) sums[j] += offsets[blockIdx.x - 1];
}
