// CUDA's vector types are plain structs, so CUDA source defines operators for them, which clash with those that HIP's
// have as members. These plain structs then take the names.
#pragma once
#ifndef __HIPCC_RTC__
#include <hip/hip_fp16.h>  // before its vector types change their meaning
#endif

#define GPUJOB_MEMBERS_1 x
#define GPUJOB_MEMBERS_2 x, y
#define GPUJOB_MEMBERS_3 x, y, z
#define GPUJOB_MEMBERS_4 x, y, z, w
#define GPUJOB_VECTOR(name, T, n, ...)                                                         \
  struct alignas(n == 3 ? sizeof(T) : alignof(name##n)) cuda_##name##n {                       \
    T GPUJOB_MEMBERS_##n;                                                                      \
    GPUJOB_BOTH operator name##n() const { return name##n(GPUJOB_MEMBERS_##n); }               \
  };                                                                                           \
  template <> struct gpujob::native<cuda_##name##n> { using type = name##n; };                 \
  GPUJOB_BOTH cuda_##name##n make_cuda_##name##n(__VA_ARGS__) { return {GPUJOB_MEMBERS_##n}; } \
  GPUJOB_FALLBACK cuda_##name##n __ldg(const cuda_##name##n* p) { return *p; }
#define GPUJOB_VECTORS(name, T)            \
  GPUJOB_VECTOR(name, T, 1, T x)           \
  GPUJOB_VECTOR(name, T, 2, T x, T y)      \
  GPUJOB_VECTOR(name, T, 3, T x, T y, T z) \
  GPUJOB_VECTOR(name, T, 4, T x, T y, T z, T w)
GPUJOB_VECTORS(int, int)
GPUJOB_VECTORS(uint, unsigned)
GPUJOB_VECTORS(float, float)
GPUJOB_VECTORS(double, double)
#undef GPUJOB_VECTORS
#undef GPUJOB_VECTOR

#define int1 cuda_int1
#define make_int1 make_cuda_int1
#define int2 cuda_int2
#define make_int2 make_cuda_int2
#define int3 cuda_int3
#define make_int3 make_cuda_int3
#define int4 cuda_int4
#define make_int4 make_cuda_int4
#define uint1 cuda_uint1
#define make_uint1 make_cuda_uint1
#define uint2 cuda_uint2
#define make_uint2 make_cuda_uint2
#define uint3 cuda_uint3
#define make_uint3 make_cuda_uint3
#define uint4 cuda_uint4
#define make_uint4 make_cuda_uint4
#define float1 cuda_float1
#define make_float1 make_cuda_float1
#define float2 cuda_float2
#define make_float2 make_cuda_float2
#define float3 cuda_float3
#define make_float3 make_cuda_float3
#define float4 cuda_float4
#define make_float4 make_cuda_float4
#define double1 cuda_double1
#define make_double1 make_cuda_double1
#define double2 cuda_double2
#define make_double2 make_cuda_double2
#define double3 cuda_double3
#define make_double3 make_cuda_double3
#define double4 cuda_double4
#define make_double4 make_cuda_double4

#define __half22float2(pair) gpujob::bit_cast<float2>(__half22float2(pair))
#define __bfloat1622float2(pair) gpujob::bit_cast<float2>(__bfloat1622float2(pair))

#include <gpujob/vector_operators.h>
