// A block computes a tile of c, ROWS by COLUMNS, from slices that are DEPTH deep. A thread computes DOWN by ACROSS of it.
#ifdef ROWS
extern "C" __global__ void product(float* c, const float* a, const float* b, int n) {
  const int threads = ROWS / DOWN * (COLUMNS / ACROSS);
  const int top = threadIdx.x / (COLUMNS / ACROSS) * DOWN, left = threadIdx.x % (COLUMNS / ACROSS) * ACROSS;
  __shared__ float rows[DEPTH][ROWS], columns[DEPTH][COLUMNS];
  float sums[DOWN][ACROSS] = {};
  a += blockIdx.y * ROWS * n;
  b += blockIdx.x * COLUMNS;
  for (int done = 0; done < n; done += DEPTH, a += DEPTH, b += DEPTH * n) {
    for (int j = threadIdx.x; j < DEPTH * ROWS; j += threads) rows[j % DEPTH][j / DEPTH] = a[j / DEPTH * n + j % DEPTH];
    for (int j = threadIdx.x; j < DEPTH * COLUMNS; j += threads) columns[j / COLUMNS][j % COLUMNS] = b[j / COLUMNS * n + j % COLUMNS];
    __syncthreads();
    for (int k = 0; k < DEPTH; k++)
      for (int j = 0; j < DOWN * ACROSS; j++) sums[j / ACROSS][j % ACROSS] += rows[k][top + j / ACROSS] * columns[k][left + j % ACROSS];
    __syncthreads();
  }
  c += (blockIdx.y * ROWS + top) * n + blockIdx.x * COLUMNS + left;
  for (int j = 0; j < DOWN * ACROSS; j++) c[j / ACROSS * n + j % ACROSS] = sums[j / ACROSS][j % ACROSS];
}
#endif

__device__ float warp_sum(float v) {
  for (int apart = 1; apart < 32; apart *= 2) v += __shfl_xor_sync(0xFFFFFFFF, v, apart);
  return v;
}

// A warp has one query of 64 values, two for each thread.
extern "C" __global__ void attention(float2* out, const float2* queries, const float2* keys, const float2* values, int length) {
  const int head = blockIdx.y * length * 32 + threadIdx.x;
  const float2 query = queries[head + blockIdx.x * 32];
  float x = 0, y = 0, total = 0;
  for (int at = head; at < head + length * 32; at += 32) {
    const float weight = expf(warp_sum(query.x * keys[at].x + query.y * keys[at].y) / 8);
    x += weight * values[at].x, y += weight * values[at].y, total += weight;
  }
  out[head + blockIdx.x * 32] = make_float2(x / total, y / total);
}

// A warp has one row.
extern "C" __global__ void softmax(float* out, const float* in, int length) {
  const size_t first = size_t(blockIdx.x) * length + threadIdx.x, end = size_t(blockIdx.x + 1) * length;
  float total = 0;
  for (size_t j = first; j < end; j += 32) total += expf(in[j]);
  total = warp_sum(total);
  for (size_t j = first; j < end; j += 32) out[j] = expf(in[j]) / total;
}
