// gpujob's collectives under CUB's name.
#pragma once
#include <gpujob/collectives.h>

#define CUB_PTX_WARP_THREADS int(gpujob::warp_size)

namespace cub {
using namespace gpujob::collectives;
}
