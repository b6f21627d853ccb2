// CUDA's names for HIP's own bf16, which hipcc has from ROCm 5.7 and a hipRTC may have built in.
#pragma once

#if !defined(__HIPCC_RTC__) && __has_include(<hip/amd_detail/amd_hip_bf16.h>)
#include <hip/amd_detail/amd_hip_bf16.h>
#include <hip/amd_detail/amd_hip_bfloat16.h>
#endif

#ifdef _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
#else
#include <gpujob/bfloat16.h>
#endif
