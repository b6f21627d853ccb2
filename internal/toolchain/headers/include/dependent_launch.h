// CUDA's programmatic dependent launch. On other devices a kernel starts after the one before it has ended, so there is
// nothing to wait for.
#pragma once

#ifdef __CUDA_ARCH__
GPUJOB_FALLBACK void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
GPUJOB_FALLBACK void cudaTriggerProgrammaticLaunchCompletion() { asm volatile("griddepcontrol.launch_dependents;"); }
#else
GPUJOB_FALLBACK void cudaGridDependencySynchronize() {}
GPUJOB_FALLBACK void cudaTriggerProgrammaticLaunchCompletion() {}
#endif
