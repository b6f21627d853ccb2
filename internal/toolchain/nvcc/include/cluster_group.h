// A cluster of blocks, inside groups.h's namespace, for an NVRTC that has no toolkit's headers beside it.
#pragma once

#define GPUJOB_REGISTER(name) [] { unsigned value; asm("mov.u32 %0, %%" name ";" : "=r"(value)); return value; }()

struct cluster_group {
  struct arrival_token {};
  GPUJOB_DEVICE static arrival_token barrier_arrive() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
    return {};
  }
  GPUJOB_DEVICE static void barrier_wait(arrival_token = {}) { asm volatile("barrier.cluster.wait;" ::: "memory"); }
  GPUJOB_DEVICE static void sync(unsigned = 0) { barrier_wait(barrier_arrive()); }

  GPUJOB_DEVICE static unsigned block_rank() { return GPUJOB_REGISTER("cluster_ctarank"); }
  GPUJOB_DEVICE static unsigned num_blocks() { return GPUJOB_REGISTER("cluster_nctarank"); }
  GPUJOB_DEVICE static dim3 block_index() {
    return dim3(GPUJOB_REGISTER("cluster_ctaid.x"), GPUJOB_REGISTER("cluster_ctaid.y"), GPUJOB_REGISTER("cluster_ctaid.z"));
  }
  GPUJOB_DEVICE static dim3 dim_blocks() {
    return dim3(GPUJOB_REGISTER("cluster_nctaid.x"), GPUJOB_REGISTER("cluster_nctaid.y"), GPUJOB_REGISTER("cluster_nctaid.z"));
  }
  GPUJOB_DEVICE static unsigned thread_rank() { return block_rank() * detail::block_size() + detail::block_rank(); }
  GPUJOB_DEVICE static unsigned num_threads() { return num_blocks() * detail::block_size(); }
  GPUJOB_DEVICE static unsigned size() { return num_threads(); }

  template <class T> GPUJOB_DEVICE static T* map_shared_rank(T* address, int rank) {
    T* mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
    return mapped;
  }
};
#undef GPUJOB_REGISTER

GPUJOB_DEVICE cluster_group this_cluster() { return {}; }
