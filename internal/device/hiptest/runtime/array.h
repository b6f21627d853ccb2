// Arrays, the storage of textures and surfaces.
#pragma once

#include "memory.h"

// texelSize refuses a format that the hardware lacks.
inline size_t texelSize(const hipChannelFormatDesc& format) {
  int bits = format.x, channels = 1 + !!format.y + !!format.z + !!format.w;
  require(bits == 16 || bits == 32 || (bits == 8 && format.f != hipChannelFormatKindFloat));
  require(channels != 3 && format.y == (channels > 1) * bits && format.z == (channels > 2) * bits && format.w == format.z);
  require(format.f == hipChannelFormatKindSigned || format.f == hipChannelFormatKindUnsigned || format.f == hipChannelFormatKindFloat);
  return channels * bits / 8;
}

struct Array {
  hipChannelFormatDesc format;
  hipExtent extent;  // 0 on an axis that it lacks
  unsigned flags;
  std::vector<char> bytes;
  int views = 0;

  size_t pitch() const { return extent.width * texelSize(format); }
  size_t rows() const { return std::max<size_t>(extent.height, 1); }
  size_t slices() const { return std::max<size_t>(extent.depth, 1); }
};

inline Handles<hipArray_t, Array> arrays;

extern "C" {

hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent, unsigned flags) {
  return api(__func__, [&] {
    constexpr size_t longest = 16384;
    require(!(flags & ~(hipArrayLayered | hipArraySurfaceLoadStore)));
    require(extent.width && std::max({extent.width, extent.height, extent.depth}) <= longest);
    require(flags & hipArrayLayered ? extent.depth : extent.height || !extent.depth);
    Array made{*format, extent, flags, {}};
    size_t size = made.pitch() * made.rows() * made.slices();
    require(size <= totalMemory - memoryUsed, hipErrorOutOfMemory);
    made.bytes.assign(size, char(0xcd));
    *array = arrays.add(std::move(made));
  });
}

hipError_t hipFreeArray(hipArray_t array) {
  return api(__func__, [&] {
    insist(!arrays[array].views, "an array was freed before its textures and surfaces");
    arrays.remove(array);
  });
}
}
