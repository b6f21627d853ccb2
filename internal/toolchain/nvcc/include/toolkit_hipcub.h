// On NVIDIA's GPUs, hipCUB is CUB by another name.
#pragma once
#include <cub/cub.cuh>

#define HIPCUB_WARP_THREADS 32
#define HIPCUB_DEVICE_WARP_THREADS 32

namespace hipcub = cub;
