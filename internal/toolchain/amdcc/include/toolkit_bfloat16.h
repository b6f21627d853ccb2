// HIP's own bf16 where the toolkit has it, with CUDA's names and with the functions that only CUDA has.
#pragma once

// The header came with ROCm 5.7. From 6.2 its type converts as a number does, and hipRTC can read it.
#define GPUJOB_FULL_BF16 (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 602)

#if __has_include(<hip/amd_detail/amd_hip_bf16.h>) && (GPUJOB_FULL_BF16 || !defined(__HIPCC_RTC__))
// The header calls the shuffles, which ask whether its types are narrow.
struct __hip_bfloat16;
struct __hip_bfloat162;
GPUJOB_NARROW(__hip_bfloat16, __hip_bfloat162)
#include <hip/amd_detail/amd_hip_bf16.h>
#ifndef __HIPCC_RTC__  // which has this older type built in
#include <hip/amd_detail/amd_hip_bfloat16.h>
#endif
#endif

#ifdef _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
#if GPUJOB_FULL_BF16
typedef __hip_bfloat16_raw __nv_bfloat16_raw;
typedef __hip_bfloat162_raw __nv_bfloat162_raw;
#define NARROW __hip_bfloat16
#define NARROW2 __hip_bfloat162
#define NAME(before, after) before##bfloat16##after
#include <gpujob/narrow_functions.h>
#else
struct __nv_bfloat16_raw { unsigned short x; };
struct alignas(4) __nv_bfloat162_raw { unsigned short x, y; };
#endif
#else
#include <gpujob/bfloat16.h>
#endif
