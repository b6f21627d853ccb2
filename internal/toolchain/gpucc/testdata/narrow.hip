#include <cuda_bf16.h>
#include <hip/hip_fp16.h>

__shared__ __half2 pairs;
__shared__ __nv_bfloat16 sums[2];

__global__ void check_narrow(int two) {
  const half h = __float2half(two + 0.5f);
  assert(__half2float(__hmul(h, h) + h) == 8.75f && __hgt(h, __int2half_rn(two)) && __half2int_rn(h) == 2);
  assert(__half_as_ushort(__float2half(1.0f / 3)) == 0x3555 && float(__hmax(h, -h)) == 2.5f && float(hsqrt(h * h)) == 2.5f);
  assert(__half_as_ushort(__double2half(1 + 0x1p-11 + 0x1p-40 * two)) == 0x3c01);
  const __half_raw raw = h;
  assert(float(__hsub(raw, __float2half(1))) == 1.5f && __hlt(raw, h * h));
  const half2 both = __hfma2(__floats2half2_rn(1, two), __half2half2(h), __float2half2_rn(1));
  assert(__low2float(both) == 3.5f && __half22float2(both + both).y == 12);
  assert(float(__shfl_xor(h, 1)) == 2.5f && float(__shfl_down_sync(0xffffffff, h, 1)) == 2.5f);

  const __nv_bfloat16 b = __float2bfloat16(two + 0.5f);
  const __hip_bfloat162 pair = __floats2bfloat162_rn(1, two);
  assert(__bfloat162float(b * b) == 6.25f && float(__hadd(b, b)) == 5 && __high2float(__hmul2(pair, pair)) == 4);
  assert(__bfloat16_as_ushort(__float2bfloat16(1 + 0x1p-8f * (two + 1))) == 0x3f82);  // a tie goes to even
  assert(__bfloat16_as_ushort(__float2bfloat16_rd(-1.001f)) == 0xbf81 && __bfloat16_as_ushort(__float2bfloat16_rz(-1.001f)) == 0xbf80);

  if (threadIdx.x == 0) pairs = __float2half2_rn(0), sums[0] = sums[1] = __float2bfloat16(0);
  __syncthreads();
  atomicAdd(&pairs, __floats2half2_rn(1, two));
  atomicAdd(&sums[1], __float2bfloat16(1));
  __syncthreads();
  assert(__high2float(pairs) == 2 * blockDim.x && float(sums[1]) == blockDim.x && float(sums[0]) == 0);
}
