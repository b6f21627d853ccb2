// Memsets in one to three dimensions. None takes pageable memory.
#pragma once

#include "memory.h"

// fillWork sets slices of p's rows, which are this many rows apart.
inline Work fillWork(const hipMemsetParams& p, size_t slices = 1, size_t rows = 0) {
  size_t size = p.elementSize, width = p.width * size;
  require((size == 1 || size == 2 || size == 4) && p.width && p.height && slices && reinterpret_cast<Address>(p.dst) % size == 0);
  require(p.height * slices == 1 || (p.pitch >= width && p.pitch % size == 0));
  auto start = [=] { return onDevice(p.dst, ((slices - 1) * rows + p.height - 1) * p.pitch + width); };
  start();
  return {"memset", [=] {
            for (size_t z = 0; z < slices; z++) {
              for (size_t y = 0; y < p.height; y++) {
                char* row = start() + (z * rows + y) * p.pitch;
                if (size == 1) memset(row, p.value, width);
                for (size_t x = 0; size > 1 && x < width; x += size) memcpy(row + x, &p.value, size);
              }
            }
          }};
}

inline Work fillNode(const hipMemsetParams& p) {
  insist(p.height == 1 || p.elementSize == 1, "a graph sets rows of wide elements, which ROCm 7.2 gets wrong");
  return fillWork(p);
}

inline hipError_t fill(const char* function, void* at, size_t pitch, unsigned value, unsigned size, size_t width, size_t rows, hipStream_t stream) {
  const hipMemsetParams p{at, size, rows, pitch, value, width};
  return api(function, [&] { enqueue(stream, positionOf(stream).captured() ? fillNode(p) : fillWork(p)); });
}

extern "C" {

hipError_t hipMemsetD8Async(hipDeviceptr_t at, unsigned char value, size_t count, hipStream_t stream) {
  return fill(__func__, at, 0, value, 1, count, 1, stream);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t at, unsigned short value, size_t count, hipStream_t stream) {
  return fill(__func__, at, 0, value, 2, count, 1, stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t at, int value, size_t count, hipStream_t stream) {
  return fill(__func__, at, 0, value, 4, count, 1, stream);
}

hipError_t hipMemset2DAsync(void* at, size_t pitch, int value, size_t width, size_t rows, hipStream_t stream) {
  return fill(__func__, at, pitch, value, 1, width, rows, stream);
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t at, size_t pitch, unsigned short value, size_t width, size_t rows, hipStream_t stream) {
  return fill(__func__, at, pitch, value, 2, width, rows, stream);
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t at, size_t pitch, unsigned value, size_t width, size_t rows, hipStream_t stream) {
  return fill(__func__, at, pitch, value, 4, width, rows, stream);
}

hipError_t hipMemset3DAsync(hipPitchedPtr at, int value, hipExtent extent, hipStream_t stream) {
  return api(__func__, [&] {
    require(extent.width <= at.xsize && at.xsize <= at.pitch && extent.height <= at.ysize);
    insist(at.ysize == extent.height || (at.pitch > extent.width && !positionOf(stream).captured()),
           "ROCm 6.3 would leave no gap between these slices");
    enqueue(stream, fillWork({at.ptr, 1, extent.height, at.pitch, unsigned(value), extent.width}, extent.depth, at.ysize));
  });
}
}
