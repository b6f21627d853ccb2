// One sweep over a plate whose edges stay fixed. `moved` counts the cells that changed by more than `enough`.
__global__ void sweep(const double* now, double* next, unsigned* moved, double enough, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  const int cell = row * columns + column;
  double value = now[cell];
  if (row > 0 && row < rows - 1 && column > 0 && column < columns - 1)
    value = (now[cell - columns] + now[cell + columns] + now[cell - 1] + now[cell + 1]) / 4;
  next[cell] = value;
  if (fabs(value - now[cell]) > enough) atomicAdd(moved, 1u);
}
