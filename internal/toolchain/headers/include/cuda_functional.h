// The function objects of libcu++ that CUB's collectives are given, where the toolkit has no such library.
#pragma once
#include <gpujob/cub_operators.h>

namespace cuda {
using namespace gpujob::cuda_extremes;
namespace std {
using namespace gpujob::cuda_arithmetic;
}
}  // namespace cuda
