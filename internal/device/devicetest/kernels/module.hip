// The strict HIP runtime runs these by name: a change here needs the same in hiptest/runtime/kernels.h.

__device__ int counter = 5;
__constant__ int steps[4] = {1, 2, 3, 4};
static __device__ int hidden = 7;
static __device__ int secret[2] = {8, 9};
__device__ int* secret_address = secret;

struct Triple {
  signed char c;
  short s;
  int i;
};

extern "C" {

__global__ void nothing() {}

__global__ void add(const int* a, const int* b, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// There is padding between these parameters, and there would be more after the last.
__global__ void mixed(int* sum, signed char c, short s, int i, Triple t, double d, signed char last) {
  *sum = c + s + i + t.c + t.s + t.i + int(d) + last;
}

__global__ void shape(unsigned* extents) {
  if (blockIdx.x + 1 < gridDim.x || blockIdx.y + 1 < gridDim.y || blockIdx.z + 1 < gridDim.z) return;
  if (threadIdx.x + 1 < blockDim.x || threadIdx.y + 1 < blockDim.y || threadIdx.z + 1 < blockDim.z) return;
  extents[0] = gridDim.x, extents[1] = gridDim.y, extents[2] = gridDim.z;
  extents[3] = blockDim.x, extents[4] = blockDim.y, extents[5] = blockDim.z;
}

// Given the address of counter, this shows whether the argument and the name are one variable.
__global__ void bump(int* through) {
  counter += steps[1];
  *through += 10;
  hidden += counter;
  secret[1] += secret[0];
}

// A block of 256 threads uses 1 KiB of static shared memory, and that many words of dynamic.
__global__ void stage(int* sum, int words) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = threadIdx.x;
  for (int i = threadIdx.x; i < words; i += blockDim.x) dynamic[i] = i + 1;
  __syncthreads();
  if (threadIdx.x == 0) *sum = dynamic[words - 1] + fixed[blockDim.x - 1];
}

__global__ void __launch_bounds__(64) bounded(int* threads) {
  if (threadIdx.x == 0) *threads = blockDim.x;
}
}
