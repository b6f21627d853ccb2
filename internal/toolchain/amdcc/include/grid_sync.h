// this_grid().sync(), from the device library.
#pragma once

extern "C" __device__ __attribute__((const)) int __ockl_grid_is_valid(void);
extern "C" __device__ __attribute__((convergent)) void __ockl_grid_sync(void);

namespace gpujob {

GPUJOB_DEVICE bool is_cooperative() { return __ockl_grid_is_valid(); }

GPUJOB_DEVICE void sync_grid(unsigned) {
  if (!is_cooperative()) __builtin_trap();
  __ockl_grid_sync();
}

}  // namespace gpujob
