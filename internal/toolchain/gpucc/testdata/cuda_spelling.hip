#include <cuComplex.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math_constants.h>

// CUDA source often defines what HIP has built in.
inline __host__ __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
inline __host__ __device__ void operator+=(float3& a, float3 b) { a = a + b; }
inline __host__ __device__ void operator*=(float2& a, float2 b) { a = make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

static __device__ float atomicMax(float* address, float value) {
  return __int_as_float(atomicMax((int*)address, __float_as_int(value)));
}

__global__ void check_cuda_spelling(const __grid_constant__ int two) {
  float3 v = make_float3(1, 2, 3);
  v += v;
  float2 z = make_float2(0, two);
  z *= z;
  assert(z.x == -4 && (z + z).x == -8);
  assert(v.z == 6 && cuCabsf(make_cuComplex(3, 2 * two)) > 4.99f && CUDART_INF_F > 1e38f && umin(two, 1) == 1);
  assert(fabs(CUDART_SQRT_2PI * CUDART_SQRT_2PI - two * HIP_PI) < 1e-14 && CUDART_MAX_NORMAL_F == FLT_MAX && HIP_MIN_DENORM_F > 0 && 1 / CUDART_NEG_ZERO_F < 0);
  assert(__vaddus4(0xf0010203, 0x20010101) == 0xff020304);
  assert(__vabsdiffs2(0xffff0005, 0x00010007) == 0x00020002 && __vcmpgtu4(0x01020304, 0x02020202) == 0xffff);
  assert(__vsadu4(0x01020304, 0x04030201) == 8 && __vavgs2(0xfffd0003, 0) == 0xfffe0002);
  assert(__vcmpleu4(0x01020304, 0x02020202) == 0xffff0000 && __vsetges2(0xffff0002, two) == 1 && __vnegss2(0x80000001) == 0x7fffffff);
#if !defined(__CUDACC_RTC__) || __CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__ > 120  // an older NVRTC cannot link these
  assert(__dp2a_lo(0x0003ffff, 0x0102ff00 + two, 1) == -4 && __dp2a_hi(0x0003ffffu, 0x01020000u, 0u) == 131073);
  assert(__dp4a(0x01ff0203, 0x01010101 * two, 1) == 11 && __vimax3_s32(-1, two, 0) == 2);
#endif
  assert(__fadd_ru(1, 1e-10f * two) == 1 + 0x1p-23f && __fadd_rd(1, 1e-10f * two) == 1 && __fmul_rz(3e38f, two) < CUDART_INF_F);
  assert(__ddiv_ru(1, two + 1) - __ddiv_rd(1, two + 1) == 0x1p-54 && __fsqrt_ru(two) > __fsqrt_rd(two));

  float sine, cosine;
  sincos(two - 2.0f, &sine, &cosine);
  assert(sine == 0 && cosine == 1);

  const uint3 thread = threadIdx;
  const dim3 block = blockDim;
  assert(thread.x == threadIdx.x && thread.z == 0 && block.x == blockDim.x && block.y == 1);

  __shared__ alignas(64) float most;
  static __shared__ alignas(alignof(double2)) int count;
  assert((size_t)&most % 64 == 0 && (size_t)&count % 16 == 0);
  if (threadIdx.x == 0) most = 0, count = 0;
  __syncthreads();
  atomicMax(&most, float(threadIdx.x));
  atomicAdd_block(&count, two);
  __nanosleep(10);
  __syncthreads();
  assert(most == blockDim.x - 1 && count == 2 * blockDim.x);
}
