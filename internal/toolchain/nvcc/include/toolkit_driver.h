// The toolkit's driver header, for its types and its version.
#pragma once
#include <cuda.h>
