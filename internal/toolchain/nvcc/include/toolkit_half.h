// The toolkit's fp16, whose names are HIP's too.
#pragma once
#include <cuda_fp16.h>

GPUJOB_NARROW(__half, __half2)
