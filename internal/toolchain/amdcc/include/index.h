// A thread's or a block's place, as either of CUDA's types for it.
#pragma once

namespace gpujob {
struct index {
  unsigned x, y, z;
  __device__ operator uint3() const { return make_uint3(x, y, z); }
  __device__ operator dim3() const { return dim3(x, y, z); }
};
}  // namespace gpujob
