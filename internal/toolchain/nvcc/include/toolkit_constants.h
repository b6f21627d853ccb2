// The toolkit's constants, which HIP's names then refer to.
#pragma once
#include <math_constants.h>
