// The pitches are in bytes, as hipMallocPitch gives them.
__device__ float at(const float* field, size_t pitch, int row, int col) {
  return reinterpret_cast<const float*>(reinterpret_cast<const char*>(field) + row * pitch)[col];
}

__global__ void laplacian(const float* in, size_t in_pitch, float* out, size_t out_pitch, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols) return;
  float around = at(in, in_pitch, row, col + 1) + at(in, in_pitch, row + 2, col + 1) +
                 at(in, in_pitch, row + 1, col) + at(in, in_pitch, row + 1, col + 2);
  reinterpret_cast<float*>(reinterpret_cast<char*>(out) + row * out_pitch)[col] = around - 4 * at(in, in_pitch, row + 1, col + 1);
}
