// hip_fp8.h, where the toolkit has none.
#pragma once
#include <gpujob/fp8_formats.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

typedef unsigned char __hip_fp8_storage_t;
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

// Unlike CUDA's, it never makes an infinity finite.
template <class = void> GPUJOB_BOTH unsigned char __hip_cvt_double_to_fp8(double x, __hip_saturation_t saturation, __hip_fp8_interpretation_t format) {
  return gpujob::fp8::encode(x, format, saturation && fabs(x) <= DBL_MAX);
}

#define VENDOR(name) __hip_##name
#define EXPLICIT
#define FORMATS(each) each(e4m3) each(e5m2) each(e4m3_fnuz) each(e5m2_fnuz)
#include <gpujob/fp8_types.h>
