// The strict HIP runtime runs these by name: a change here needs the same in hiptest/runtime/kernels.h.

#ifdef __CUDA_ARCH__
using Texture = cudaTextureObject_t;
using Surface = cudaSurfaceObject_t;
#else
using Texture = hipTextureObject_t;
using Surface = hipSurfaceObject_t;
#endif

extern "C" {

__global__ void fetch(int* out, Texture texture, int x) { *out = tex1Dfetch<int>(texture, x); }

__global__ void sample(float* out, Texture texture, float x, float y) { *out = tex2D<float>(texture, x, y); }

__global__ void sample_layer(float* out, Texture texture, float x, int layer) { *out = tex1DLayered<float>(texture, x, layer); }

__global__ void paint(Surface surface, int x, int y, int value) { surf2Dwrite(value, surface, x * int(sizeof value), y); }
}
