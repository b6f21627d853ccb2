// The centre of a texel lies at a half.
__global__ void enlarge_twice(hipTextureObject_t image, float* large, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) large[row * cols + col] = tex2D<float>(image, 0.5f * col + 0.5f, 0.5f * row + 0.5f);
}
