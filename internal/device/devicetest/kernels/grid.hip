// Kernels whose blocks wait for each other. Each gives up in the end, so that a device that runs them in turn does not hang.

constexpr int patience = 1 << 20;

// Every block arrives, and then counts itself if it sees that all have. The strict HIP runtime has a twin.
extern "C" __global__ void gather(unsigned* counts) {
  if (threadIdx.x != 0) return;
  atomicAdd(&counts[0], 1u);
  for (int spin = 0; spin < patience; spin++) {
    if (atomicCAS(&counts[0], gridDim.x, gridDim.x) != gridDim.x) continue;
    atomicAdd(&counts[1], 1u);
    return;
  }
}

// Raises its own flag, and notes whether the other was raised meanwhile.
extern "C" __global__ void meet(int* flags, int own) {
  atomicExch(&flags[own], 1);
  for (int spin = 0; spin < patience; spin++) {
    if (atomicCAS(&flags[1 - own], 1, 1) != 1) continue;
    flags[2 + own] = 1;
    return;
  }
}

extern "C" __global__ void cluster_size(unsigned* size) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(*size));
#endif
}
