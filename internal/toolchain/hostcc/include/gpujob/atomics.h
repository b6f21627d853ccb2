// Atomics and fences. An atomic that leaves memory as it was tells the runtime, which lets other threads run if this one
// keeps on: that is how a spin lock makes progress.
#pragma once

namespace gpujob {

template <class T>
GPUJOB_INLINE T polled(T old, bool unchanged) {
  if (unchanged) gpujob_poll();
  return old;
}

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

// The unused pack makes a user's own template the more specialised.
#define GPUJOB_ATOMIC(name, ...)                                                            \
  template <class T, class... Unused>                                                       \
  GPUJOB_INLINE gpujob::Plain<T> name(T* address, gpujob::Plain<T> value, Unused...) { return __VA_ARGS__; }
#define GPUJOB_ATOMIC_UPDATE(name, ...) \
  GPUJOB_ATOMIC(name, gpujob::atomic_update(address, [value](gpujob::Plain<T> old) -> gpujob::Plain<T> { return __VA_ARGS__; }))
#define GPUJOB_ATOMICS(scope)                                                                                 \
  GPUJOB_ATOMIC(atomicAdd##scope, gpujob::atomic_add(address, value))                                         \
  GPUJOB_ATOMIC(atomicSub##scope, gpujob::atomic_add(address, gpujob::Plain<T>(-value)))                      \
  GPUJOB_ATOMIC(atomicExch##scope, gpujob::atomic_exchange(address, value))                                   \
  GPUJOB_ATOMIC_UPDATE(atomicAnd##scope, old & value)                                                         \
  GPUJOB_ATOMIC_UPDATE(atomicOr##scope, old | value)                                                          \
  GPUJOB_ATOMIC_UPDATE(atomicXor##scope, old ^ value)                                                         \
  GPUJOB_ATOMIC_UPDATE(atomicMin##scope, value < old ? value : old)                                           \
  GPUJOB_ATOMIC_UPDATE(atomicMax##scope, value > old ? value : old)                                           \
  GPUJOB_ATOMIC_UPDATE(atomicInc##scope, old >= value ? 0 : old + 1)                                          \
  GPUJOB_ATOMIC_UPDATE(atomicDec##scope, old == 0 || old > value ? value : old - 1)                           \
  template <class T, class... Unused>                                                                         \
  GPUJOB_INLINE gpujob::Plain<T> atomicCAS##scope(T* address, gpujob::Plain<T> expected, gpujob::Plain<T> value, Unused...) { \
    return gpujob::atomic_swap_if(address, expected, value);                                                  \
  }

GPUJOB_ATOMICS()
GPUJOB_ATOMICS(_block)
GPUJOB_ATOMICS(_system)
GPUJOB_ATOMIC(atomicAddNoRet, gpujob::atomic_add(address, value))
GPUJOB_ATOMIC(unsafeAtomicAdd, gpujob::atomic_add(address, value))
GPUJOB_ATOMIC(safeAtomicAdd, gpujob::atomic_add(address, value))
GPUJOB_ATOMIC(safeAtomicMin, atomicMin(address, value))
GPUJOB_ATOMIC(safeAtomicMax, atomicMax(address, value))
GPUJOB_ATOMIC(unsafeAtomicMin, atomicMin(address, value))
GPUJOB_ATOMIC(unsafeAtomicMax, atomicMax(address, value))

GPUJOB_FUNCTION void __threadfence_block() { gpujob_fence(false); }
GPUJOB_FUNCTION void __threadfence() { gpujob_fence(true); }
GPUJOB_FUNCTION void __threadfence_system() { gpujob_fence(true); }

#define GPUJOB_LOAD(name) template <class T, class... Unused> GPUJOB_INLINE T name(const T* address, Unused...) { return *address; }
#define GPUJOB_STORE(name) template <class T> GPUJOB_INLINE void name(T* address, gpujob::as<T> value) { *address = value; }
GPUJOB_LOAD(__ldg) GPUJOB_LOAD(__ldca) GPUJOB_LOAD(__ldcg) GPUJOB_LOAD(__ldcs) GPUJOB_LOAD(__ldlu) GPUJOB_LOAD(__ldcv)
GPUJOB_STORE(__stwb) GPUJOB_STORE(__stcg) GPUJOB_STORE(__stcs) GPUJOB_STORE(__stwt)

}  // namespace gpujob_builtins
