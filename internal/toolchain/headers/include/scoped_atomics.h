// clang's atomics with a memory order and a scope, for the compilers that lack them. Each is a relaxed atomic between fences.
#pragma once

#ifndef __ATOMIC_RELAXED
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#endif
#ifndef __HIP_MEMORY_SCOPE_AGENT
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#endif

#ifdef __HIP__
#if !__has_builtin(__hip_atomic_fetch_sub)
#define __hip_atomic_fetch_sub(address, value, order, scope) __hip_atomic_fetch_add(address, -(__typeof__(*(address)))(value), order, scope)
#endif
#else

#ifdef __clang__  // whose own know nothing of the cpu device's threads
#define __hip_atomic_load gpujob__hip_atomic_load
#define __hip_atomic_store gpujob__hip_atomic_store
#define __hip_atomic_exchange gpujob__hip_atomic_exchange
#define __hip_atomic_compare_exchange_strong gpujob__hip_atomic_compare_exchange_strong
#define __hip_atomic_compare_exchange_weak gpujob__hip_atomic_compare_exchange_weak
#define __hip_atomic_fetch_add gpujob__hip_atomic_fetch_add
#define __hip_atomic_fetch_sub gpujob__hip_atomic_fetch_sub
#define __hip_atomic_fetch_and gpujob__hip_atomic_fetch_and
#define __hip_atomic_fetch_or gpujob__hip_atomic_fetch_or
#define __hip_atomic_fetch_xor gpujob__hip_atomic_fetch_xor
#define __hip_atomic_fetch_min gpujob__hip_atomic_fetch_min
#define __hip_atomic_fetch_max gpujob__hip_atomic_fetch_max
#endif

namespace gpujob {

GPUJOB_DEVICE void fence(int scope) {
  if (scope == __HIP_MEMORY_SCOPE_SYSTEM) __threadfence_system();
  else if (scope == __HIP_MEMORY_SCOPE_AGENT) __threadfence();
  else if (scope != __HIP_MEMORY_SCOPE_SINGLETHREAD) __threadfence_block();
}

// Releases as it is made, and acquires as it ends.
struct ordering {
  int order, scope;
  GPUJOB_DEVICE ordering(int order, int scope) : order(order), scope(scope) {
    if (order >= __ATOMIC_RELEASE) fence(scope);
  }
  GPUJOB_DEVICE ~ordering() {
    if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) fence(scope);
  }
};

namespace operand {
template <class T> using integer = only_if<number<T>::integer, T>;
template <class T> using arithmetic = only_if<number<T>::any && sizeof(T) <= 8, T>;
template <class T> struct scalar_of : only<number<T>::any && sizeof(T) <= 8, T> {};
template <class T> struct scalar_of<T*> : only<true, T*> {};
template <class T> using scalar = typename scalar_of<T>::type;
}  // namespace operand

}  // namespace gpujob

template <class T> GPUJOB_DEVICE gpujob::operand::scalar<T> __hip_atomic_load(const volatile T* address, int order, int scope) {
  const gpujob::ordering fences(order, scope);
  return gpujob::atomic_load((T*)address);
}

#define GPUJOB_SCOPED(name, Operand, ...)                                                                                   \
  template <class T> GPUJOB_DEVICE gpujob::operand::Operand<T> name(volatile T* at, gpujob::as<T> value, int order, int scope) { \
    const gpujob::ordering fences(order, scope);                                                                            \
    T* const address = (T*)at;                                                                                              \
    return __VA_ARGS__;                                                                                                     \
  }
#define GPUJOB_UPDATE(name, Operand, ...) GPUJOB_SCOPED(name, Operand, gpujob::atomic_update(address, [value](T old) -> T { return __VA_ARGS__; }))
GPUJOB_SCOPED(__hip_atomic_exchange, scalar, gpujob::atomic_exchange(address, value))
GPUJOB_SCOPED(__hip_atomic_fetch_add, arithmetic, gpujob::atomic_add(address, value))
GPUJOB_SCOPED(__hip_atomic_fetch_sub, arithmetic, gpujob::atomic_add(address, T(-value)))
GPUJOB_UPDATE(__hip_atomic_fetch_and, integer, old & value)
GPUJOB_UPDATE(__hip_atomic_fetch_or, integer, old | value)
GPUJOB_UPDATE(__hip_atomic_fetch_xor, integer, old ^ value)
GPUJOB_UPDATE(__hip_atomic_fetch_min, arithmetic, value < old ? value : old)
GPUJOB_UPDATE(__hip_atomic_fetch_max, arithmetic, value > old ? value : old)
#undef GPUJOB_UPDATE
#undef GPUJOB_SCOPED

template <class T> GPUJOB_DEVICE void __hip_atomic_store(volatile T* address, gpujob::operand::scalar<T> value, int order, int scope) {
  __hip_atomic_exchange(address, value, order, scope);
}

template <class T>
GPUJOB_DEVICE bool __hip_atomic_compare_exchange_strong(volatile T* address, T* expected, gpujob::operand::scalar<T> value, int success,
                                                        int failure, int scope) {
  gpujob::ordering fences(success, scope);
  const T found = gpujob::atomic_swap_if((T*)address, *expected, value);
  if (gpujob::same_bits(found, *expected)) return true;
  *expected = found, fences.order = failure;
  return false;
}
template <class T>
GPUJOB_DEVICE bool __hip_atomic_compare_exchange_weak(volatile T* address, T* expected, gpujob::operand::scalar<T> value, int success,
                                                      int failure, int scope) {
  return __hip_atomic_compare_exchange_strong(address, expected, value, success, failure, scope);
}

// The scope is named: "" is the system's.
GPUJOB_FALLBACK void __builtin_amdgcn_fence(int, const char* scope) {
  gpujob::fence(*scope == 'w' ? __HIP_MEMORY_SCOPE_WORKGROUP : *scope == 's' ? __HIP_MEMORY_SCOPE_SINGLETHREAD : __HIP_MEMORY_SCOPE_SYSTEM);
}

#endif
