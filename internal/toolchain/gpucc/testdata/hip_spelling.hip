#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>

template <class T> __device__ T first_shared() {
  extern __shared__ T area[];
  return area[0];
}

namespace physics {
struct Body { float4 at; };
__device__ Body operator+(Body a, Body b) { return {a.at + b.at}; }
}  // namespace physics

__global__ void check_hip_spelling(int two) {
  float4 v = make_float4(1, 2, 3, 4) * two + make_float4(1, 1, 1, 1);
  v -= 1.0f;
  v /= make_float4(2, 2, 2, 2);
  assert((-v).w == -4 && v == make_float4(1, 2, 3, 4) && (physics::Body{v} + physics::Body{v}).at.z == 6);
  assert((make_int2(5, 6) % make_int2(two, 4)).y == 2 && (make_uint3(1, 2, 3) << make_uint3(1, 1, 1)).z == 6);
  assert(hipCreal(hipCmul(make_hipDoubleComplex(0, two), make_hipDoubleComplex(0, 1))) == -2 && HIP_PI_F > 3.14f);
  assert(__bitextract_u32(0xabcd, 4, 8) == 0xbc && __bitinsert_u32(0xabcd, 0x110 + two, 4, 8) == 0xa12d && __bitextract_u64(0xabULL << 40, 44, 8) == 0xa);

  __shared__ float most;
  __shared__ unsigned long count;
  __shared__ double least;
  constexpr int lanes = warpSize;
  HIP_DYNAMIC_SHARED(unsigned, area)
  if (threadIdx.x == 0) most = -1, count = 1000, least = 1, area[0] = 0x3f800000;
  __syncthreads();
  atomicMax(&most, float(threadIdx.x));
  atomicSub(&count, 1UL);
  atomicMin(&least, -1.0 * threadIdx.x);
  __syncthreads();
  assert(most == blockDim.x - 1 && count == 1000 - blockDim.x && least == -most && lanes >= 32);
  assert(first_shared<float>() == 1 && first_shared<int>() == 0x3f800000);
}
