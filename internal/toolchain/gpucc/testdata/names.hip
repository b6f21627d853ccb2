enum Mode : short { slow, fast };
struct alignas(16) Pair { char c; double d; };
struct Nothing {};

extern "C" __global__ void plain_c(const float* in, Mode mode, Pair pair, unsigned char* bytes, const Mode* modes) { *bytes = *in; }
__global__ void functor(Nothing, bool flag) {}
namespace outer {
static __device__ int hidden;
__constant__ float table[16];
static __global__ void internal(int* out) { *out = hidden; }
extern "C" __global__ void inner_c(long long n) {}
}  // namespace outer
namespace {
__device__ double unnamed;
__global__ void anonymous(double* out) { *out = unnamed; }
}  // namespace
static __constant__ short coefficients[3];
const __device__ int fixed[2] = {1, 2};

__global__ void put(float* real) { *real = coefficients[1]; }
__global__ void put(int* whole) { *whole = fixed[*whole]; }
template <class T, int N> __global__ void scale(T* values) { *values *= N; }
template <class... A> __global__ void several(A... values) {}
__global__ void max(float* values) {}
__global__ __launch_bounds__(128) void bounded(float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = *out;
  __syncthreads();
  *out = tile[63 - threadIdx.x];
}
