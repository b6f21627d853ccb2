// this_grid().sync(). Launches run one at a time, so they can share a counter.
#pragma once
#include <gpujob/grid_barrier.h>

namespace gpujob {

GPUJOB_INLINE bool is_cooperative() { return gpujob_cooperative(false); }

GPUJOB_INLINE void sync_grid(unsigned line) {
  static unsigned grid_barrier;
  gpujob_cooperative(true);
  meet_at(&grid_barrier, line);
}

}  // namespace gpujob
