// CUDA's names for the bf16 of hipcc's own headers, which have it from ROCm 5.7.
#pragma once

#if __has_include(<hip/amd_detail/amd_hip_bf16.h>)
#include <hip/amd_detail/amd_hip_bf16.h>
#include <hip/amd_detail/amd_hip_bfloat16.h>
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
#else
#include <gpujob/bfloat16.h>
#endif
