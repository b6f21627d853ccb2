extern "C" __global__ void square(const float* x, float* y, unsigned long long n) {
  const unsigned long long j = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (j < n) y[j] = x[j] * x[j];
}

extern "C" __global__ void add(long long* total, long long amount) { *total += amount; }
