#pragma once
#pragma GCC system_header

#include <gpujob/bfloat16.h>

#include "fp16.h"

GPUJOB_NARROW_TYPE(__hip_bfloat16, 'g')
