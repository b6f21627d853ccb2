__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) y[j] = a * x[j] + y[j];
}
