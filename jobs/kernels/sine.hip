__global__ void sine(const float* x, float* y, unsigned n) {
  unsigned j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) y[j] = sinf(x[j]);
}
