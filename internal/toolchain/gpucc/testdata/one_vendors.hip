// Functions that only one vendor has. On its GPUs these checks hold its own to the same values.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ void check_bits(int two) {
  assert(__fns32(0xb4, 3, two) == 5 && __fns32(0xb4, 7, -two) == 5 && __fns32(0xb4, 3, 0) == -1 && __fns(0xb4, two, 0) == 2);
  assert(__fns64(5ULL << 40, 0, two) == 42 && __fns64(5ULL << 40, 63, -two) == 40 && __fns64(1, 0, two) == -1);
  assert(__lastbit_u32_u64(1ULL << 20 * two) == 40 && __lastbit_u32_u64(two - 2) == ~0u);
  assert(__mbcnt_hi(~0u, __mbcnt_lo(~0u, two)) == __lane_id() + 2);
  assert(__nv_bswap16(0x0100 + two) == 0x0201 && __nv_bswap64(0x0102030405060700ULL + two) == 0x0207060504030201ULL);
}

__device__ void check_extremes(int two) {
  assert(__vimax3_s16x2(0xffff0001, 0xfffe0000 + two, 0x8000ffff) == 0xffff0002 && __vimin3_u16x2(0xffff0001, 0x00050000 + two, ~0u) == 0x00050001);
  assert(__vimax_s32_relu(-1, -two) == 0 && __vimin_s16x2_relu(0xffff0003, 0x00010000 + two) == 2 && __vimin3_s32_relu(5, two, 3) == 2);
  assert(__viaddmax_s16x2(0x0001ffff, 0x00010000 + two, 0) == 0x00020001 && __viaddmin_s32_relu(-5, two, 1) == 0 && __viaddmin_u32(1, two, ~0u) == 3);
  bool high, low;
  assert(__vibmax_s32(two, 2, &high) == 2 && high && __vibmin_u32(3, two, &low) == 2 && !low);
  // With a constant first operand, CUDA 13.0 gets the predicates wrong on sm_90.
  assert(__vibmax_s16x2(0xffff0003 + two, two, &high, &low) == 5 && !high && low);
}

__device__ void check_permutes(int two) {
  const unsigned lane = __lane_id(), next = (lane + 1) % warpSize, previous = (lane + warpSize - 1) % warpSize;
  const unsigned pulled = __hip_ds_bpermute(4 * next, lane * two), swapped = __hip_ds_swizzle(lane, 0x041f);
  const float pushed = __hip_ds_permutef(4 * next, lane), reversed = __hip_ds_swizzlef(lane, 0x801b);
  assert(pulled == 2 * next && pushed == previous && swapped == (lane ^ 1) && reversed == (lane ^ 3));
}

__device__ void check_dots(int two) {
  assert(amd_mixed_dot(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, two), 1, false) == 23 && amd_mixed_dot(0x7f, 0x30 + two, 0, false) == 19);
  assert(amd_mixed_dot(make_ushort2(65535, 65535), make_ushort2(65535, 65535), 0u, true) == ~0u);
  assert(amd_mixed_dot(make_short2(-3, 1), make_short2(two, 1), INT_MIN, true) == INT_MIN && amd_mixed_dot(0xf1u, 0x20u + two, 0u, false) == 32);
  assert(amd_mixed_dot(__floats2half2_rn(1, 3), __floats2half2_rn(3, two), 0.5f, false) == 9.5f);
}

__device__ void check_narrow_extras(int two) {
  const __half2 a = __floats2half2_rn(1, NAN), b = __floats2half2_rn(two, 3);
  assert(__hlt2_mask(a, b) == 0xffff && __hgtu2_mask(a, b) == 0xffff0000 && __hne2_mask(a, b) == 0xffff && __heq2_mask(b, b) == ~0u);
  const __half2 z = __hcmadd(b, b, __floats2half2_rn(1, 1)), infinite = __hisinf2(__floats2half2_rn(-INFINITY, two));
  assert(__low2float(z) == -4 && __high2float(z) == 13 && __low2float(infinite) != 0 && __high2float(infinite) == 0);
  assert(__half2char_rz(__float2half(-100.f * two)) == -128 && __half2uchar_rz(__float2half(two + 0.9f)) == 2);
  assert(__bfloat162uchar_rz(__float2bfloat16(-two)) == 0 && __bfloat162char_rz(__float2bfloat16(-0.75f * two)) == -1);
  assert(fabsf(__high2float(h2tanh_approx(b)) - 0.995f) < 0.002f);
}

__device__ void check_directions(int two) {
  const float above = 1 + two * (FLT_EPSILON / 2);
  assert(__fmaf_ru(above, above, 0) == 1 + 3 * FLT_EPSILON && __fmaf_rd(above, above, 0) == 1 + 2 * FLT_EPSILON);
  assert(__fmaf_rz(FLT_MAX, two, 0) == FLT_MAX && __fmaf_ieee_rz(-1e-30f, 1e-30f, two) == 2 - FLT_EPSILON && signbit(__fmaf_rd(two, 1, -2)));
  assert(__fma_ru(1e-300, 1e-300, two) == 2 + 2 * DBL_EPSILON && __fma_rd(1e-300, 1e-300, two) == 2 && __fma_rd(1e-300, -1e-300 * two, 0) < 0);
  assert(__fma_rd(DBL_MAX, two, -DBL_MAX) == DBL_MAX && __fma_rz(3, two, -1e-300) == 6 - 4 * DBL_EPSILON);
  const float2 pair = make_float2(above, two);
  assert(__fadd2_ru(pair, make_float2(1, 1)).x == 2 + 2 * FLT_EPSILON && __fmul2_rd(pair, pair).y == 4 && __ffma2_rn(pair, pair, pair).y == 6);
}

__global__ void check_one_vendors(int two) {
  check_bits(two);
  check_extremes(two);
  check_permutes(two);
  check_dots(two);
  check_narrow_extras(two);
  check_directions(two);
  assert(fabs(cyl_bessel_i0(double(two)) - 2.2795853023360673) < 1e-14 && fabsf(cyl_bessel_i1f(-two) + 1.5906369f) < 1e-5f);
  assert(isgreater(3.0f, float(two)) && isunordered(double(NAN), double(two)) && !islessgreater(2.0, double(two)));
  assert(make_double4_32a(1, 2, 3, two).w == 2 && make_long4_16a(two, 0, 0, 0).x == 2 && alignof(double4_32a) == 32 && alignof(long4_16a) == 16);
  const int odd = syncthreads_count(threadIdx.x % two);
  assert(odd == blockDim.x / 2);
}
