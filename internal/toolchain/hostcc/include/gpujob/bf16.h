#pragma once
#pragma GCC system_header

#include "fp16.h"

typedef gpujob::Float16<8> __nv_bfloat16, nv_bfloat16, __hip_bfloat16, hip_bfloat16;
typedef gpujob::Float16Pair<8> __nv_bfloat162, nv_bfloat162, __hip_bfloat162;
typedef gpujob::Raw16 __nv_bfloat16_raw, __hip_bfloat16_raw;
GPUJOB_HALF_CONVERSIONS(__nv_bfloat16, __nv_bfloat162, bfloat16)
