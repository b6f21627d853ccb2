// The toolkit's cooperative groups, under HIP's header.
#pragma once
#include <cooperative_groups.h>
