// On NVIDIA's GPUs, hipCUB is CUB by another name.
#pragma once
#include <cub/cub.cuh>

namespace hipcub = cub;
