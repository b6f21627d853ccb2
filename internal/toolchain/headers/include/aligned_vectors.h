// CUDA 13's vectors of four 64-bit fields, which name their alignment.
#pragma once

#if __CUDACC_VER_MAJOR__ >= 13
#define GPUJOB_TYPE(name, T, bytes)
#else
#define GPUJOB_TYPE(name, T, bytes) struct alignas(bytes) name { T x, y, z, w; };
#endif
#define GPUJOB_ALIGNED(name, T, bytes) \
  GPUJOB_TYPE(name, T, bytes)          \
  template <class = void> GPUJOB_BOTH name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }
#define GPUJOB_BOTH_ALIGNMENTS(name, T) GPUJOB_ALIGNED(name##4_16a, T, 16) GPUJOB_ALIGNED(name##4_32a, T, 32)
GPUJOB_BOTH_ALIGNMENTS(long, long)
GPUJOB_BOTH_ALIGNMENTS(ulong, unsigned long)
GPUJOB_BOTH_ALIGNMENTS(longlong, long long)
GPUJOB_BOTH_ALIGNMENTS(ulonglong, unsigned long long)
GPUJOB_BOTH_ALIGNMENTS(double, double)
#undef GPUJOB_BOTH_ALIGNMENTS
#undef GPUJOB_ALIGNED
#undef GPUJOB_TYPE
