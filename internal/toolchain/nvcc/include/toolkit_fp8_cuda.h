// The toolkit's fp8.
#pragma once
#include <cuda_fp8.h>
