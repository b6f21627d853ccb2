// fp16 under both vendors' names, where the toolkit has no header for it. It follows gpujob::encode_half and decode_half.
#pragma once

#define NARROW __half
#define NARROW2 __half2
#define NAME(before, after) before##half##after
#define NARROW_TAKES_FLOATS
#define ENCODE gpujob::encode_half
#define DECODE gpujob::decode_half
#include <gpujob/narrow_float.h>

GPUJOB_FALLBACK __half2 __half2half2(__half h) { return {h, h}; }

typedef __gpujob_half_raw __half_raw;
typedef __gpujob_half2_raw __half2_raw;
typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
