// this_grid().sync(), for an NVRTC that has no toolkit's headers beside it.
#pragma once
#include <gpujob/grid_barrier.h>

namespace gpujob {

// The driver gives a cooperative launch a workspace, whose second word is for the barrier.
GPUJOB_DEVICE unsigned* grid_workspace() {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  return (unsigned*)((unsigned long long)high << 32 | low);
}

GPUJOB_DEVICE bool is_cooperative() { return grid_workspace(); }

GPUJOB_DEVICE void sync_grid(unsigned line) {
  if (!is_cooperative()) __trap();
  meet_at(grid_workspace() + 1, line);
}

}  // namespace gpujob
