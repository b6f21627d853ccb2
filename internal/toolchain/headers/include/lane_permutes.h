// AMD's exchanges between lanes, for the other devices. An index is a lane's number times four.
#pragma once
#ifndef __HIP__

namespace gpujob {

// A lane that is not active gives zero.
template <class T> GPUJOB_DEVICE T pulled(T value, unsigned lane) {
  const auto active = __activemask();
  const bool present = active >> lane % warp_size & 1;
  const T found = __shfl_sync(active, value, present ? lane % warp_size : __lane_id());
  return present ? found : 0;
}

// Of the lanes that send to this one, the highest wins. If none does, it gets zero.
template <class T> GPUJOB_DEVICE T pushed(T value, unsigned lane) {
  const auto active = __activemask();
  T received = 0;
  for (unsigned long long rest = active; rest; rest &= rest - 1) {
    const int sender = __ffsll(rest) - 1;
    const T sent = __shfl_sync(active, value, sender);
    if (__shfl_sync(active, lane % warp_size, sender) == __lane_id()) received = sent;
  }
  return received;
}

// A pattern either has three masks, to and, or and xor a lane's place among 32; or has a source for each of four lanes.
template <int Pattern, class T> GPUJOB_DEVICE T swizzled(T value) {
  static_assert(Pattern >= 0 && Pattern < 0x8100, "only AMD's GPUs have this swizzle");
  const unsigned lane = __lane_id();
  if (Pattern & 0x8000) return pulled(value, (lane & ~3) | (Pattern >> 2 * (lane & 3) & 3));
  return pulled(value, (lane & ~31) | ((((lane & Pattern) | Pattern >> 5) ^ Pattern >> 10) & 31));
}

}  // namespace gpujob

#define GPUJOB_PERMUTES(f, T)                                                                                                              \
  GPUJOB_FALLBACK T __hip_ds_bpermute##f(gpujob::loose<int> index, gpujob::loose<T> x) { return gpujob::pulled<T>(x, index.value >> 2); }  \
  GPUJOB_FALLBACK T __hip_ds_permute##f(gpujob::loose<int> index, gpujob::loose<T> x) { return gpujob::pushed<T>(x, index.value >> 2); }   \
  template <int Pattern> __device__ inline T __hip_ds_swizzle##f##_N(gpujob::loose<T> x) { return gpujob::swizzled<Pattern, T>(x); }
GPUJOB_PERMUTES(, unsigned)
GPUJOB_PERMUTES(f, float)
#undef GPUJOB_PERMUTES

#endif

#ifndef __hip_ds_swizzle  // as in an older hipRTC too
#define __hip_ds_swizzle(x, pattern) __hip_ds_swizzle_N<(pattern)>(x)
#define __hip_ds_swizzlef(x, pattern) __hip_ds_swizzlef_N<(pattern)>(x)
#endif
