package headers

import (
	"strings"
)

// Regular expressions for the words that call for a feature.
const (
	HalfWords   = `\w*fp16|__half\w*|half2|nv_half2?|__\w+2half\w*`
	BFloatWords = `\w*bf16|\w*bfloat16\w*`
	ViewWords   = `(hip|cuda)(Texture|Surface)Object_t|(tex|surf)[123]D\w*`
)

// The vendors' headers for one feature.
var (
	HalfHeaders   = []string{"cuda_fp16.h", "cuda_fp16.hpp", "hip/hip_fp16.h"}
	BFloatHeaders = []string{"cuda_bf16.h", "hip/hip_bf16.h", "hip/hip_bfloat16.h"}
	// HIPHeaders and CUDAHeaders give only what a kernel has without them.
	HIPHeaders = strings.Fields(`hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_common.h hip/hip_version.h
		hip/hip_vector_types.h hip/device_functions.h hip/math_functions.h hip/driver_types.h hip/hip_ext.h`)
	CUDAHeaders = strings.Fields(`cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h
		device_atomic_functions.h device_types.h driver_types.h builtin_types.h vector_types.h vector_functions.h
		math_functions.h host_defines.h sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h
		sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h`)
)
