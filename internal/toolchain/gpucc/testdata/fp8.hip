#include <cuda_fp8.h>
#include <hip/hip_fp8.h>

// Each number comes back from float as it was, and a value halfway to the next goes to the even one.
template <class T> __device__ void check_format(unsigned largest_code, float largest, float smallest) {
  T here, next;
  here.__x = threadIdx.x % largest_code, next.__x = here.__x + 1;
  assert(T(float(here)).__x == here.__x && float(T(-float(next))) == -float(next) && float(here) < float(next));
  assert(T((float(here) + float(next)) / 2).__x == (next.__x & ~1));
  here.__x = 1;
  assert(float(here) == smallest && T(1e9f).__x == largest_code && float(T(-1e9)) == -largest && int(T(-3)) == -3);
}

__global__ void check_fp8(int two) {
  check_format<__nv_fp8_e4m3>(0x7e, 448, 1.0f / 512);
  check_format<__nv_fp8_e5m2>(0x7b, 57344, 1.0f / 65536);
#if HIP_FP8_TYPE_OCP
  check_format<__hip_fp8_e4m3>(0x7e, 448, 1.0f / 512);
  check_format<__hip_fp8_e5m2>(0x7b, 57344, 1.0f / 65536);
#endif
#if HIP_FP8_TYPE_FNUZ
  check_format<__hip_fp8_e4m3_fnuz>(0x7f, 240, 1.0f / 1024);
  check_format<__hip_fp8_e5m2_fnuz>(0x7f, 57344, 1.0f / 131072);
  assert(__hip_cvt_float_to_fp8(-1e9f, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x80 && __hip_cvt_float_to_fp8(-1e-9f, __HIP_NOSAT, __HIP_E5M2_FNUZ) == 0);
  const float2 both = __hip_fp8x2_e4m3_fnuz(make_float2(1, two));
  assert(both.x == 1 && both.y == 2);
#endif

  assert(__nv_cvt_float_to_fp8(1e9f, __NV_NOSAT, __NV_E5M2) == 0x7c && __nv_cvt_float_to_fp8(1e9f, __NV_NOSAT, __NV_E4M3) == 0x7f);
  assert(__nv_cvt_float2_to_fp8x2(make_float2(1, -two), __NV_SATFINITE, __NV_E4M3) == 0xc038);
  const __half2 halves = __nv_cvt_fp8x2_to_halfraw2(0xc038, __NV_E4M3);
  assert(__high2float(halves) == -2 && __nv_cvt_halfraw2_to_fp8x2(halves, __NV_SATFINITE, __NV_E5M2) == 0xc03c);
  assert(__nv_cvt_fp8_to_halfraw(0x38, __NV_E4M3).x == 0x3c00 && __nv_cvt_bfloat16raw_to_fp8(__float2bfloat16(two), __NV_NOSAT, __NV_E4M3) == 0x40);
  assert(__half2float(__half(__nv_fp8_e4m3(__float2half(two)))) == 2 && __bfloat162float(__nv_bfloat16(__nv_fp8_e5m2(__float2bfloat16(3)))) == 3);
  const __nv_fp8x4_e4m3 four(make_float4(1, two, 3, 4));
  assert(four.__x == 0x48444038 && float4(four).w == 4 && (unsigned char)__nv_fp8_e4m3(300) == 255);
}
