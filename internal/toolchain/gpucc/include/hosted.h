// What an offline compiler takes from the machine's own library, so that source needs no more includes than at run time.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
