// On Linux the 64-bit types are long, which overloads and specialisations can tell from the run-time compilers' long long.
// These take the names. Only the source itself may follow this header.
#pragma once

#define int64_t gpujob__int64_t
#define int_least64_t gpujob__int_least64_t
#define int_fast64_t gpujob__int_fast64_t
#define intmax_t gpujob__intmax_t
#define intptr_t gpujob__intptr_t
#define uint64_t gpujob__uint64_t
#define uint_least64_t gpujob__uint_least64_t
#define uint_fast64_t gpujob__uint_fast64_t
#define uintmax_t gpujob__uintmax_t
#define uintptr_t gpujob__uintptr_t

#define GPUJOB_WIDE_INTEGERS                                             \
  typedef long int64_t, int_least64_t, int_fast64_t, intmax_t, intptr_t; \
  typedef unsigned long uint64_t, uint_least64_t, uint_fast64_t, uintmax_t, uintptr_t;
GPUJOB_WIDE_INTEGERS
namespace std {
GPUJOB_WIDE_INTEGERS
}
#undef GPUJOB_WIDE_INTEGERS

#undef GPUJOB_64
#define GPUJOB_64(n) n##L
