// Gives each version of the toolkit's CUB the operators of the others.
#pragma once
#include <cub/version.cuh>
#include <gpujob/cub_operators.h>

#if __has_include(<cuda/functional>)
#include <cuda/functional>
#endif
#include <cuda/std/functional>

namespace cuda {
using namespace gpujob::cuda_extremes;
}

#if CUB_VERSION >= 300000
namespace cub {
using namespace gpujob::cub_operators;
}
#endif
