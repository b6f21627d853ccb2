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
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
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

#include "traits.h"
#include "vectors.h"

#define GPUJOB_FIXED const
#include "abi.h"

constexpr int warpSize = GPUJOB_WARP_SIZE;

#define hipThreadIdx_x (::threadIdx.x)
#define hipThreadIdx_y (::threadIdx.y)
#define hipThreadIdx_z (::threadIdx.z)
#define hipBlockIdx_x (::blockIdx.x)
#define hipBlockIdx_y (::blockIdx.y)
#define hipBlockIdx_z (::blockIdx.z)
#define hipBlockDim_x (::blockDim.x)
#define hipBlockDim_y (::blockDim.y)
#define hipBlockDim_z (::blockDim.z)
#define hipGridDim_x (::gridDim.x)
#define hipGridDim_y (::gridDim.y)
#define hipGridDim_z (::gridDim.z)

#include "atomics.h"
#include "entry.h"
#include "integers.h"
#include "maths.h"
#include "sync.h"
