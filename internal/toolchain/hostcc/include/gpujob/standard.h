// The parts of the standard library that the vendors' runtime headers bring with them. The C++ ones take longer to
// compile than a small kernel, so source that shows no need of them gets the C library's alone.
#pragma once

#if !defined(GPUJOB_STANDARD_LIBRARY) && __has_include(<bits/c++config.h>)
#define GPUJOB_C_LIBRARY_ALONE
// Makes libstdc++'s <math.h> and <stdlib.h> pass straight on to the C library's.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#endif

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>

#ifndef GPUJOB_C_LIBRARY_ALONE
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#endif

typedef unsigned char uchar;
typedef unsigned long long ullong;
