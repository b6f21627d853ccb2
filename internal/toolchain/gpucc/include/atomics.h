// The atomics that one vendor has and the other lacks. Most are compare-and-swap loops.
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

template <class T, class Change> __device__ inline only_if<sizeof(T) <= 4, T> atomic_update(T* address, Change change) {
  return update_in<unsigned>(address, change);
}
template <class T, class Change> __device__ inline only_if<sizeof(T) == 8, T> atomic_update(T* address, Change change) {
  return update_in<unsigned long long>(address, change);
}

template <class T> __device__ inline T atomic_load(T* address) { return *(volatile T*)address; }
template <class T> __device__ inline T atomic_exchange(T* address, T value) {
  return atomic_update(address, [=](T) { return value; });
}
template <class T> __device__ inline T atomic_swap_if(T* address, T expected, T value) {
  return atomic_update(address, [=](T old) { return same_bits(old, expected) ? value : old; });
}

// Sums are common enough to take the hardware's instruction where every GPU has one.
template <class T> __device__ inline only_if<(!number<T>::integer || sizeof(T) < 4) && !float_vector<T>::value, T> atomic_add(T* address, T value) {
  return atomic_update(address, [=](T old) { return T(old + value); });
}
template <class T> __device__ inline only_if<number<T>::integer && sizeof(T) == 4, T> atomic_add(T* address, T value) {
  return atomicAdd((unsigned*)address, unsigned(value));
}
template <class T> __device__ inline only_if<number<T>::integer && sizeof(T) == 8, T> atomic_add(T* address, T value) {
  return atomicAdd((unsigned long long*)address, (unsigned long long)value);
}
__device__ inline float atomic_add(float* address, float value) { return atomicAdd(address, value); }
template <class T> __device__ inline only_if<float_vector<T>::value, T> atomic_add(T* address, T value) {
  float fields[sizeof(T) / sizeof(float)], *to = (float*)address;
  copy_bytes(fields, &value, sizeof value);
  for (float& field : fields) field = atomicAdd(to++, field);
  return bit_cast<T>(fields);
}

}  // namespace gpujob

#include <gpujob/atomic_names.h>
