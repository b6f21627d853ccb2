// CUDA's tensor map as a value to hold and pass, where there is no cuda.h.
#pragma once

typedef struct alignas(64) CUtensorMap_st {
  unsigned long opaque[16];
} CUtensorMap;
