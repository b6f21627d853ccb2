__global__ void scale_and_shift(const float* in, float* out, float scale, float shift, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < n) out[j] = scale * in[j] + shift;
}
