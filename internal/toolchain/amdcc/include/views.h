// CUDA's spelling of textures and surfaces.
#pragma once

typedef hipTextureObject_t cudaTextureObject_t;
typedef hipSurfaceObject_t cudaSurfaceObject_t;

// Outside a surface, AMD's GPUs read zero and write nothing. They cannot clamp.
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeTrap = 2 };

#if !__HIP_NO_IMAGE_SUPPORT
#define GPUJOB_SPREAD(...) __VA_ARGS__
#define GPUJOB_SURFACE(name, parameters, ...)                                                                                                \
  template <class T> __device__ inline T name##read(hipSurfaceObject_t s, GPUJOB_SPREAD parameters, cudaSurfaceBoundaryMode = cudaBoundaryModeTrap) { \
    T value;                                                                                                                                 \
    name##read(&value, s, __VA_ARGS__);                                                                                                      \
    return value;                                                                                                                            \
  }                                                                                                                                          \
  template <class T> __device__ inline void name##read(T* to, hipSurfaceObject_t s, GPUJOB_SPREAD parameters, cudaSurfaceBoundaryMode) {     \
    name##read(to, s, __VA_ARGS__);                                                                                                          \
  }                                                                                                                                          \
  template <class T> __device__ inline void name##write(T value, hipSurfaceObject_t s, GPUJOB_SPREAD parameters, cudaSurfaceBoundaryMode) {  \
    name##write(value, s, __VA_ARGS__);                                                                                                      \
  }
GPUJOB_SURFACE(surf1D, (int x), x)
GPUJOB_SURFACE(surf2D, (int x, int y), x, y)
GPUJOB_SURFACE(surf3D, (int x, int y, int z), x, y, z)
GPUJOB_SURFACE(surf1DLayered, (int x, int layer), x, layer)
GPUJOB_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
#undef GPUJOB_SURFACE
#undef GPUJOB_SPREAD
#endif
