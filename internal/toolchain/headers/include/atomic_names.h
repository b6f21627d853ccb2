// Both vendors' atomic functions, built on a device's atomic_add, atomic_exchange, atomic_swap_if and atomic_update.
#pragma once

// The pack is always empty. It makes a function give way to the vendor's, or the source's, with the same parameters.
#define GPUJOB_ATOMIC(name, Operand, ...)                                               \
  template <class T, class... None, gpujob::only_if<!sizeof...(None), int> = 0>         \
  GPUJOB_DEVICE gpujob::operand::Operand<T> name(T* address, gpujob::as<T> value, None...) { return __VA_ARGS__; }
#define GPUJOB_UPDATE(name, Operand, ...) GPUJOB_ATOMIC(name, Operand, gpujob::atomic_update(address, [value](T old) -> T { return __VA_ARGS__; }))

// The device's scope holds a block's, and a job has no other party for the system's to reach.
#define GPUJOB_ATOMICS(scope)                                                                                                 \
  GPUJOB_ATOMIC(atomicAdd##scope, summed, gpujob::atomic_add(address, value))                                                 \
  GPUJOB_ATOMIC(atomicSub##scope, plain, gpujob::atomic_add(address, T(-value)))                                              \
  GPUJOB_ATOMIC(atomicExch##scope, plain, gpujob::atomic_exchange(address, value))                                            \
  GPUJOB_UPDATE(atomicAnd##scope, bitwise, old & value)                                                                       \
  GPUJOB_UPDATE(atomicOr##scope, bitwise, old | value)                                                                        \
  GPUJOB_UPDATE(atomicXor##scope, bitwise, old ^ value)                                                                       \
  GPUJOB_UPDATE(atomicMin##scope, ordered, value < old ? value : old)                                                         \
  GPUJOB_UPDATE(atomicMax##scope, ordered, value > old ? value : old)                                                         \
  GPUJOB_UPDATE(atomicInc##scope, counter, old >= value ? 0 : old + 1)                                                        \
  GPUJOB_UPDATE(atomicDec##scope, counter, old == 0 || old > value ? value : old - 1)                                         \
  template <class T, class... None, gpujob::only_if<!sizeof...(None), int> = 0>                                               \
  GPUJOB_DEVICE gpujob::operand::compared<T> atomicCAS##scope(T* address, gpujob::as<T> expected, gpujob::as<T> value, None...) { \
    return gpujob::atomic_swap_if(address, expected, value);                                                                  \
  }
GPUJOB_ATOMICS()
GPUJOB_ATOMICS(_block)
GPUJOB_ATOMICS(_system)

GPUJOB_ATOMIC(atomicAddNoRet, real, gpujob::atomic_add(address, value))
GPUJOB_ATOMIC(safeAtomicAdd, real, gpujob::atomic_add(address, value))
GPUJOB_ATOMIC(unsafeAtomicAdd, any_float, gpujob::atomic_add(address, value))
GPUJOB_UPDATE(safeAtomicMin, real, value < old ? value : old)
GPUJOB_UPDATE(safeAtomicMax, real, value > old ? value : old)
GPUJOB_UPDATE(unsafeAtomicMin, real, value < old ? value : old)
GPUJOB_UPDATE(unsafeAtomicMax, real, value > old ? value : old)

#undef GPUJOB_ATOMICS
#undef GPUJOB_UPDATE
#undef GPUJOB_ATOMIC
