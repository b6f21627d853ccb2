// new and delete, which hipRTC declares and does not define.
#pragma once

__device__ inline void* operator new(size_t bytes) { return malloc(bytes ? bytes : 1); }
__device__ inline void* operator new[](size_t bytes) { return operator new(bytes); }
__device__ inline void operator delete(void* memory) noexcept { free(memory); }
__device__ inline void operator delete[](void* memory) noexcept { free(memory); }
__device__ inline void operator delete(void* memory, size_t) noexcept { free(memory); }
__device__ inline void operator delete[](void* memory, size_t) noexcept { free(memory); }
