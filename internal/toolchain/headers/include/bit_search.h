// Functions on the bits of a word that only one vendor has, or only its newer releases.
#pragma once

namespace gpujob {
// The place of the offset-th set bit, counted up or down from base, or -1. An offset of 0 asks about base alone.
GPUJOB_DEVICE int nth_set_bit(unsigned long long mask, unsigned base, int offset, unsigned width) {
  if (offset == 0) return base < width && (mask >> base & 1) ? int(base) : -1;
  for (const int step = offset > 0 ? 1 : -1; base < width; base += step)
    if ((mask >> base & 1) && (offset -= step) == 0) return base;
  return -1;
}
}  // namespace gpujob

#define GPUJOB_SEARCH(Result, name, Mask, width)                                                              \
  GPUJOB_FALLBACK Result name(gpujob::loose<Mask> mask, gpujob::loose<unsigned> base, gpujob::loose<int> offset) { \
    return gpujob::nth_set_bit(mask, base, offset, width);                                                    \
  }
GPUJOB_SEARCH(unsigned, __fns, unsigned, 32)
GPUJOB_SEARCH(int, __fns32, unsigned long long, 32)
GPUJOB_SEARCH(int, __fns64, unsigned long long, 64)
#undef GPUJOB_SEARCH

GPUJOB_FALLBACK unsigned __lastbit_u32_u64(gpujob::loose<unsigned long long> x) { return __ffsll(x.value) - 1; }

// These count the mask's bits for the lanes below this one, in each half of 64 lanes.
GPUJOB_FALLBACK unsigned __mbcnt_lo(gpujob::loose<unsigned> mask, gpujob::loose<unsigned> sum) {
  return __popc(mask.value & unsigned(__lanemask_lt())) + sum.value;
}
GPUJOB_FALLBACK unsigned __mbcnt_hi(gpujob::loose<unsigned> mask, gpujob::loose<unsigned> sum) {
  return __popc(mask.value & unsigned((unsigned long long)__lanemask_lt() >> 32)) + sum.value;
}

GPUJOB_FALLBACK unsigned short __nv_bswap16(gpujob::loose<unsigned short> x) { return x.value << 8 | x.value >> 8; }
GPUJOB_FALLBACK unsigned __nv_bswap32(gpujob::loose<unsigned> x) { return __byte_perm(x.value, 0, 0x0123); }
GPUJOB_FALLBACK unsigned long long __nv_bswap64(gpujob::loose<unsigned long long> x) {
  return (unsigned long long)__nv_bswap32(unsigned(x.value)) << 32 | __nv_bswap32(unsigned(x.value >> 32));
}
