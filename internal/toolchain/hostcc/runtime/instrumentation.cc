// The calls that -fsanitize=thread puts in a module. It is linked to these, not to the compiler's.
#include "sanitizer.h"

using gpujob::u64;
using gpujob::sanitizer::check;
using gpujob::sanitizer::check_alignment;
using gpujob::sanitizer::Kind;
using gpujob::sanitizer::Update;

#define ACCESS(name, size, kind) \
  EXPORT void __tsan_##name##size(void* address) { check(address, size, Kind::kind, CALLER); }
#define ACCESSES(size)                                  \
  ACCESS(read, size, read)                              \
  ACCESS(write, size, write)                            \
  ACCESS(unaligned_read, size, read)                    \
  ACCESS(unaligned_write, size, write)                  \
  ACCESS(volatile_read, size, volatile_read)            \
  ACCESS(volatile_write, size, volatile_write)          \
  ACCESS(unaligned_volatile_read, size, volatile_read)  \
  ACCESS(unaligned_volatile_write, size, volatile_write)
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)

EXPORT void __tsan_init() {}
EXPORT void __tsan_read_range(void* address, u64 size) { check(address, size, Kind::read, CALLER); }
EXPORT void __tsan_write_range(void* address, u64 size) { check(address, size, Kind::write, CALLER); }
EXPORT void __tsan_vptr_read(void* address) { check(address, sizeof address, Kind::read, CALLER); }
EXPORT void __tsan_vptr_update(void* address) { check(address, sizeof address, Kind::write, CALLER); }

#define MEMORY_FUNCTIONS(prefix)                                       \
  EXPORT void* prefix##memmove(void* to, const void* from, u64 size) { \
    check(from, size, Kind::read, CALLER);                             \
    check(to, size, Kind::write, CALLER);                              \
    return memmove(to, from, size);                                    \
  }                                                                    \
  EXPORT void* prefix##memcpy(void*, const void*, u64) __attribute__((alias(#prefix "memmove"))); \
  EXPORT void* prefix##memset(void* to, int byte, u64 size) {          \
    check(to, size, Kind::write, CALLER);                              \
    return memset(to, byte, size);                                     \
  }
MEMORY_FUNCTIONS(__wrap_) MEMORY_FUNCTIONS(__tsan_)

// The copy of a struct, as hostcc's copies.go has Clang make it.
EXPORT void gpujob_copy(void* to, u64 to_alignment, const void* from, u64 from_alignment, u64 size) {
  check_alignment(reinterpret_cast<u64>(from), from_alignment, CALLER);
  check_alignment(reinterpret_cast<u64>(to), to_alignment, CALLER);
  check(from, size, Kind::read, CALLER);
  check(to, size, Kind::write, CALLER);
  memmove(to, from, size);
}

namespace {

// An atomic with release order is a fence too.
void check_update(const volatile void* address, u64 size, int order, u64 pc, Update update) {
  if (order >= __ATOMIC_RELEASE) gpujob_fence(true);
  check(address, size, Kind::atomic_write, pc, update);
}

}  // namespace

#define UPDATE(bits, T, name, builtin, update)                             \
  EXPORT T __tsan_atomic##bits##_##name(T* address, T value, int order) { \
    check_update(address, sizeof(T), order, CALLER, Update::update);       \
    return builtin(address, value, __ATOMIC_SEQ_CST);                      \
  }
// The prelude's float atomics are loops around a weak exchange; a strong one is the user's, and may be a lock.
#define COMPARE_EXCHANGE(bits, T, strength, update)                                                            \
  EXPORT int __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int order) { \
    check_update(address, sizeof(T), order, CALLER, Update::update);                                           \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);   \
  }
#define ATOMICS(bits, T)                                                                                \
  EXPORT T __tsan_atomic##bits##_load(const T* address) {                                               \
    check(address, sizeof(T), Kind::atomic_read, CALLER);                                               \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                  \
  }                                                                                                     \
  EXPORT T __tsan_atomic##bits##_compare_exchange_val(T* address, T expected, T value, int order) {     \
    check_update(address, sizeof(T), order, CALLER, Update::swap);                                      \
    return __sync_val_compare_and_swap(address, expected, value);                                       \
  }                                                                                                     \
  UPDATE(bits, T, store, __atomic_exchange_n, exchange)                                                 \
  UPDATE(bits, T, exchange, __atomic_exchange_n, exchange)                                              \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add, combine)                                               \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub, combine)                                               \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and, combine)                                               \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or, combine)                                                 \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor, combine)                                               \
  UPDATE(bits, T, fetch_nand, __atomic_fetch_nand, combine)                                             \
  COMPARE_EXCHANGE(bits, T, strong, swap_or_lock)                                                       \
  COMPARE_EXCHANGE(bits, T, weak, swap)
ATOMICS(8, unsigned char) ATOMICS(16, unsigned short) ATOMICS(32, unsigned) ATOMICS(64, u64)

EXPORT void __tsan_atomic_thread_fence() { gpujob_fence(true); }
EXPORT void __tsan_atomic_signal_fence() {}
