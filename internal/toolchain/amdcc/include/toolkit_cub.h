// The toolkit's hipCUB under CUB's name.
#pragma once
#include <hipcub/hipcub.hpp>

#define CUB_PTX_WARP_THREADS int(gpujob::warp_size)

namespace cub {
using namespace hipcub;
}
