// c (m by n) = a (m by k) times b (k by n). A block computes one tile of c.
template <class T, int Tile>
__global__ void matmul(const T* a, const T* b, T* c, int m, int n, int k) {
  __shared__ T left[Tile][Tile];
  __shared__ T right[Tile][Tile];
  const int across = threadIdx.x;
  const int down = threadIdx.y;
  const int row = blockIdx.y * Tile + down;
  const int column = blockIdx.x * Tile + across;
  T dot = 0;
  for (int start = 0; start < k; start += Tile) {
    left[down][across] = 0;
    right[down][across] = 0;
    if (row < m && start + across < k) left[down][across] = a[row * k + start + across];
    if (column < n && start + down < k) right[down][across] = b[(start + down) * n + column];
    __syncthreads();
    for (int step = 0; step < Tile; ++step) dot += left[down][step] * right[step][across];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = dot;
}
