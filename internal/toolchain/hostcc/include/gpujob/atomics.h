// Atomics and fences. An atomic that leaves memory as it was tells the runtime, which lets other threads run if this one
// keeps on: that is how a spin lock makes progress.
#pragma once

namespace gpujob {

template <class T>
GPUJOB_INLINE T polled(T old, bool unchanged) {
  if (unchanged) gpujob_poll();
  return old;
}

template <class T>
GPUJOB_INLINE T atomic_load(T* address) { return polled(bit_cast<T>(__atomic_load_n((BitsOf<T>*)address, __ATOMIC_ACQUIRE)), true); }

template <class T, class Change>
GPUJOB_INLINE Plain<T> atomic_update(T* address, const Change& change) {
  using Bits = BitsOf<T>;
  Bits* word = (Bits*)address;
  Bits old = __atomic_load_n(word, __ATOMIC_RELAXED), next;
  do next = bit_cast<Bits, Plain<T>>(change(bit_cast<Plain<T>>(old)));
  while (!__atomic_compare_exchange_n(word, &old, next, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
  return polled(bit_cast<Plain<T>>(old), old == next);
}

template <class T>
GPUJOB_INLINE Plain<T> atomic_add(T* address, Plain<T> value) {
  if constexpr (is_integer<Plain<T>>) {
    return polled(__atomic_fetch_add(address, value, __ATOMIC_ACQUIRE), value == 0);
  } else {
    return atomic_update(address, [value](Plain<T> old) { return old + value; });
  }
}

// A vector's fields are added one by one, as on a GPU.
template <class T, unsigned N>
GPUJOB_INLINE GPUJOB_VECTOR atomic_add(GPUJOB_VECTOR* address, GPUJOB_VECTOR value) {
  GPUJOB_EACH_FIELD(value[n] = atomic_add(&(*address)[n], value[n]));
  return value;
}

template <class T>
GPUJOB_INLINE Plain<T> atomic_exchange(T* address, Plain<T> value) {
  const BitsOf<T> next = bit_cast<BitsOf<T>>(value), old = __atomic_exchange_n((BitsOf<T>*)address, next, __ATOMIC_ACQUIRE);
  return polled(bit_cast<Plain<T>>(old), old == next);
}

template <class T>
GPUJOB_INLINE Plain<T> atomic_swap_if(T* address, Plain<T> expected, Plain<T> value) {
  BitsOf<T> old = bit_cast<BitsOf<T>>(expected);
  const BitsOf<T> next = bit_cast<BitsOf<T>>(value);
  const bool swapped = __atomic_compare_exchange_n((BitsOf<T>*)address, &old, next, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  return polled(bit_cast<Plain<T>>(old), !swapped || old == next);
}

}  // namespace gpujob

inline namespace gpujob_builtins {

#include <gpujob/atomic_names.h>

GPUJOB_FUNCTION void __threadfence_block() { gpujob_fence(false); }
GPUJOB_FUNCTION void __threadfence() { gpujob_fence(true); }
GPUJOB_FUNCTION void __threadfence_system() { gpujob_fence(true); }

// The unused pack makes a user's own template the more specialised.
#define GPUJOB_LOAD(name) \
  template <class T, class... Unused> GPUJOB_INLINE gpujob::operand::cached<T> name(const T* address, Unused...) { return *address; }
#define GPUJOB_STORE(name) \
  template <class T, class... Unused> GPUJOB_INLINE void name(T* address, gpujob::operand::cached<T> value, Unused...) { *address = value; }
GPUJOB_LOAD(__ldg) GPUJOB_LOAD(__ldca) GPUJOB_LOAD(__ldcg) GPUJOB_LOAD(__ldcs) GPUJOB_LOAD(__ldlu) GPUJOB_LOAD(__ldcv)
GPUJOB_STORE(__stwb) GPUJOB_STORE(__stcg) GPUJOB_STORE(__stcs) GPUJOB_STORE(__stwt)

}  // namespace gpujob_builtins
