// cuda_fp8.h, where the toolkit has none.
#pragma once
#include <gpujob/fp8_formats.h>

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

template <class = void> GPUJOB_BOTH unsigned char __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return gpujob::fp8::encode(x, format, saturation);
}

#define VENDOR(name) __nv_##name
#define EXPLICIT explicit
#define FORMATS(each) each(e4m3) each(e5m2)
#include <gpujob/fp8_types.h>
