// A barrier for the whole grid, made of one counter. It needs every block to be running.
#pragma once

namespace gpujob {

// The blocks add up to the counter's top bit, so that it flips when the last has come and the rest is as it was.
GPUJOB_DEVICE void meet_at(unsigned* counter, unsigned line) {
  constexpr unsigned top = 1u << 31;
  GPUJOB_BLOCK_BARRIER(line);
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) {
    const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
    __threadfence();
    const unsigned phase = atomicAdd(counter, blockIdx.x + blockIdx.y + blockIdx.z == 0 ? top - others : 1u) & top;
    while ((atomicOr(counter, 0u) & top) == phase) {}
    __threadfence();
  }
  GPUJOB_BLOCK_BARRIER(line);
}

}  // namespace gpujob
