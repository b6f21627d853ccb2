// The atomics that one vendor has and the other lacks, for every type of up to 8 bytes. A vendor's own are preferred.
#pragma once

namespace gpujob {

template <class Word, class T, class Change> __device__ inline T update_in(T* address, Change change) {
  const unsigned long offset = (unsigned long)address % sizeof(Word);
  Word* word = (Word*)((char*)address - offset);
  const unsigned shift = sizeof(T) < sizeof(Word) ? 8 * offset : 0;
  const Word field = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << shift;
  for (Word seen = *(volatile Word*)word;;) {
    Word bits = seen >> shift;
    T old;
    copy_bytes(&old, &bits, sizeof old);
    const T changed = change(old);
    copy_bytes(&bits, &changed, sizeof changed);
    const Word found = atomicCAS(word, seen, (seen & ~field) | (bits << shift & field));
    if (found == seen) return old;
    seen = found;
  }
}

template <class T, class Change> __device__ inline only_if<sizeof(T) <= 4, T> update(T* address, Change change) {
  return update_in<unsigned>(address, change);
}
template <class T, class Change> __device__ inline only_if<sizeof(T) == 8, T> update(T* address, Change change) {
  return update_in<unsigned long long>(address, change);
}

template <class T> __device__ inline bool same_bits(const T& a, const T& b) {
  unsigned long long x = 0, y = 0;
  copy_bytes(&x, &a, sizeof a);
  copy_bytes(&y, &b, sizeof b);
  return x == y;
}

template <class T> constexpr bool is_wide_integer = number<T>::integer && sizeof(T) == 8;

}  // namespace gpujob

// 64-bit integers of every spelling have the hardware's instruction.
#define GPUJOB_ATOMIC(name, changed, wide)                                                                           \
  template <class T> __device__ inline gpujob::only_if<!gpujob::is_wide_integer<T>, T> name(T* p, gpujob::as<T> v) { \
    return gpujob::update(p, [v](T old) { return T(changed); });                                                     \
  }                                                                                                                  \
  template <class T> __device__ inline gpujob::only_if<gpujob::is_wide_integer<T>, T> name(T* p, gpujob::as<T> v) {  \
    unsigned long long *bits = (unsigned long long*)p, value = v;                                                    \
    return T(wide);                                                                                                  \
  }
GPUJOB_ATOMIC(atomicAdd, old + v, atomicAdd(bits, value))
GPUJOB_ATOMIC(atomicSub, old - v, atomicAdd(bits, -value))
GPUJOB_ATOMIC(atomicExch, v, atomicExch(bits, value))
GPUJOB_ATOMIC(atomicAnd, old & v, atomicAnd(bits, value))
GPUJOB_ATOMIC(atomicOr, old | v, atomicOr(bits, value))
GPUJOB_ATOMIC(atomicXor, old ^ v, atomicXor(bits, value))
#undef GPUJOB_ATOMIC

template <class T> __device__ inline T atomicMin(T* p, gpujob::as<T> v) {
  return gpujob::update(p, [v](T old) { return v < old ? v : old; });
}
template <class T> __device__ inline T atomicMax(T* p, gpujob::as<T> v) {
  return gpujob::update(p, [v](T old) { return old < v ? v : old; });
}
template <class T> __device__ inline T atomicCAS(T* p, gpujob::as<T> expected, gpujob::as<T> v) {
  return gpujob::update(p, [=](T old) { return gpujob::same_bits(old, expected) ? v : old; });
}

// The device's scope holds a block's, and a job has no other party for the system's to reach.
#define GPUJOB_ALIAS(alias, name)                                               \
  template <class T, class... V> __device__ inline T alias(T* p, V... values) { \
    return name(p, T(values)...);                                               \
  }
#define GPUJOB_SCOPES(name) GPUJOB_ALIAS(name##_block, name) GPUJOB_ALIAS(name##_system, name)
GPUJOB_SCOPES(atomicAdd)
GPUJOB_SCOPES(atomicSub)
GPUJOB_SCOPES(atomicExch)
GPUJOB_SCOPES(atomicAnd)
GPUJOB_SCOPES(atomicOr)
GPUJOB_SCOPES(atomicXor)
GPUJOB_SCOPES(atomicMin)
GPUJOB_SCOPES(atomicMax)
GPUJOB_SCOPES(atomicInc)
GPUJOB_SCOPES(atomicDec)
GPUJOB_SCOPES(atomicCAS)
GPUJOB_ALIAS(atomicAddNoRet, atomicAdd)
GPUJOB_ALIAS(safeAtomicAdd, atomicAdd)
GPUJOB_ALIAS(safeAtomicMin, atomicMin)
GPUJOB_ALIAS(safeAtomicMax, atomicMax)
GPUJOB_ALIAS(unsafeAtomicAdd, atomicAdd)
GPUJOB_ALIAS(unsafeAtomicMin, atomicMin)
GPUJOB_ALIAS(unsafeAtomicMax, atomicMax)
#undef GPUJOB_SCOPES
#undef GPUJOB_ALIAS
