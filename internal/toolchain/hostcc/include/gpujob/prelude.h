// What hip_runtime.h and cuda_runtime.h give a kernel, for the cpu device. It comes before every module's source.
//
// Every function is a template in an inline namespace, so that one which the user defines under the same name is neither
// a redefinition nor ambiguous: it wins.
#pragma once
#pragma GCC system_header

#include "standard.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __forceinline__ inline
#define __inline_hint__
#define __noinline__
#define __align__(n) __attribute__((__aligned__(n)))
#define __builtin_align__(n) __align__(n)
// Without `used`, the compiler would take a variable that nothing writes for zero.
#define __shared__ __attribute__((__used__)) thread_local
// These would let the compiler move an access across a barrier.
#define __restrict__
#define __restrict
#ifndef __clang__
#define __builtin_assume(condition) ((void)0)
#define __builtin_nontemporal_load(address) (*(address))
#define __builtin_nontemporal_store(value, address) ((void)(*(address) = (value)))
#endif

#define GPUJOB_INLINE __attribute__((always_inline)) inline
#define GPUJOB_FUNCTION template <class = void> GPUJOB_INLINE

#define GPUJOB_BOTH GPUJOB_INLINE
#define GPUJOB_DEVICE GPUJOB_INLINE
#define GPUJOB_BUILT_IN(index) (::index)
#define GPUJOB_CALLERS_LINE __builtin_LINE()
#define GPUJOB_BLOCK_BARRIER(line) gpujob_barrier(line)
#define GPUJOB_NARROW_MATHS(function, x) ::function(double(x))
#define GPUJOB_TO_INTEGER(T, x) gpujob::to_integer<gpujob::Rounding::rz, T>(x)
#include <gpujob/base.h>

#include "traits.h"
#include "vectors.h"
#include <gpujob/operands.h>

#define GPUJOB_FIXED const
#include "abi.h"

constexpr int warpSize = GPUJOB_WARP_SIZE;
namespace gpujob {
constexpr unsigned warp_size = warpSize;
}

#include "atomics.h"
#include "entry.h"
#include "integers.h"
#include "maths.h"
#include "sync.h"
