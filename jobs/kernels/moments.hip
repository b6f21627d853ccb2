__global__ void add_powers(const int* values, unsigned long long* total, int power, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= n) return;
  unsigned long long product = 1;
  for (int k = 0; k < power; ++k) product *= values[j];
  atomicAdd(total, product);
}

// n² times the variance, which is a whole number.
__global__ void spread(const unsigned long long* totals, unsigned long long* result, int n) {
  *result = n * totals[1] - totals[0] * totals[0];
}
