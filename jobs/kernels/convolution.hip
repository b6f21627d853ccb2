constexpr int side = 2 * RADIUS + 1;

__constant__ float weights[side][side];

__global__ void convolve(const float* image, float* result, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  float sum = 0;
  for (int dy = 0; dy < side; ++dy) {
    for (int dx = 0; dx < side; ++dx) {
      const int y = row + dy - RADIUS;
      const int x = column + dx - RADIUS;
      if (y >= 0 && y < rows && x >= 0 && x < columns) sum += weights[dy][dx] * image[y * columns + x];
    }
  }
  result[row * columns + column] = sum;
}
