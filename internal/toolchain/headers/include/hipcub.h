// gpujob's collectives under hipCUB's name.
#pragma once
#include <gpujob/collectives.h>

#define HIPCUB_WARP_THREADS gpujob::warp_size
#define HIPCUB_DEVICE_WARP_THREADS gpujob::warp_size

namespace hipcub {
using namespace gpujob::collectives;
}
