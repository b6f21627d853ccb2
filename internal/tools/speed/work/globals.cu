__device__ float offset;
__device__ float table[16];

extern "C" __global__ void copy_floats(const float* a, float* b) { b[threadIdx.x] = a[threadIdx.x]; }

extern "C" __global__ void add_globals(const float* a, float* b) {
  b[threadIdx.x] = a[threadIdx.x] + offset + table[threadIdx.x % 16];
}
