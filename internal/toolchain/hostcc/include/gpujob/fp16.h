#pragma once
#pragma GCC system_header

#include "half.h"

typedef gpujob::Float16<5> __half, half, __nv_half, nv_half;
typedef gpujob::Float16Pair<5> __half2, half2, __nv_half2, nv_half2;
typedef gpujob::Raw16 __half_raw;
GPUJOB_HALF_CONVERSIONS(__half, __half2, half)
