// HIP's own fp8 where the toolkit has it, which is from ROCm 6.2.
#pragma once

// HIP's converts only to HIP's vectors, whose names plain_vectors.h may have taken.
#if __has_include(<hip/amd_detail/amd_hip_fp8.h>) && !defined(float2)
#include <hip/hip_bf16.h>
#include <hip/amd_detail/amd_hip_fp8.h>
#else
#include <gpujob/fp8_hip.h>
#endif
