// PyTorch declares __ldg for its Half only where __CUDA_ARCH__ is defined, and there its own wins.
#pragma once

namespace c10 { struct Half; }
template <class T, class = gpujob::only_if<gpujob::same<T, c10::Half>::value>> __device__ inline T __ldg(const T* p) { return *p; }
