// CUDA's names for HIP's own bf16, which the toolkit has from ROCm 5.7 and a hipRTC may have built in.
#pragma once

#if __has_include(<hip/amd_detail/amd_hip_bf16.h>)
#include <hip/amd_detail/amd_hip_bf16.h>
#ifndef __HIPCC_RTC__  // a hipRTC that is this new has the older type built in
#include <hip/amd_detail/amd_hip_bfloat16.h>
#endif
#endif

#ifdef _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
#else
#include <gpujob/bfloat16.h>
#endif
