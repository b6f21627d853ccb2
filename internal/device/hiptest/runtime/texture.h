// Textures and surfaces. Only those of one channel can be read.
#pragma once

#include <algorithm>
#include <cmath>

#include "array.h"

struct View {
  hipArray_t array;
  const void* start;  // with no array
  hipChannelFormatDesc format;
  size_t width, rows, pitch;
  hipTextureDesc sampling;

  char* texel(size_t x, size_t y, size_t z) const {
    size_t size = texelSize(format), offset = (z * rows + y) * pitch + x * size;
    require(x < width && y < rows && z < (array ? arrays[array].slices() : 1), hipErrorIllegalAddress);
    return array ? &arrays[array].bytes[offset] : mapped.find(reinterpret_cast<Address>(start) + offset, size, hipErrorIllegalAddress);
  }

  float sample(float x, float y, size_t layer) const {
    if (sampling.normalizedCoords) x *= width, y *= rows;
    if (sampling.filterMode == hipFilterModePoint) return value(floorf(x), floorf(y), layer);
    float left = floorf(x - 0.5f), top = floorf(y - 0.5f), a = x - 0.5f - left, b = y - 0.5f - top;
    return (1 - b) * ((1 - a) * value(left, top, layer) + a * value(left + 1, top, layer)) +
           b * ((1 - a) * value(left, top + 1, layer) + a * value(left + 1, top + 1, layer));
  }

 private:
  // addressed is -1 on the border.
  long addressed(int axis, long at, long size) const {
    long phase = (at % (2 * size) + 2 * size) % (2 * size);
    switch (sampling.addressMode[axis]) {
      case hipAddressModeWrap: return phase % size;
      case hipAddressModeMirror: return std::min(phase, 2 * size - 1 - phase);
      case hipAddressModeClamp: return std::clamp(at, 0L, size - 1);
      default: return at >= 0 && at < size ? at : -1;
    }
  }

  float value(long x, long y, size_t layer) const {
    x = addressed(0, x, width), y = addressed(1, y, rows);
    if (x < 0 || y < 0) return 0;
    const char* bytes = texel(x, y, layer);
    if (sampling.readMode == hipReadModeNormalizedFloat && format.f == hipChannelFormatKindUnsigned && format.x == 8) return uint8_t(*bytes) / 255.0f;
    insist(format.f == hipChannelFormatKindFloat && format.x == 32, "only floats, and bytes as fractions, can be sampled here");
    float read;
    memcpy(&read, bytes, sizeof read);
    return read;
  }
};

inline Handles<hipTextureObject_t, View> textures;
inline Handles<hipSurfaceObject_t, View> surfaces;

inline const View& textureOf(hipTextureObject_t handle) {
  require(textures.has(handle), hipErrorIllegalAddress);
  return textures[handle];
}

inline const View& surfaceOf(hipSurfaceObject_t handle) {
  require(surfaces.has(handle), hipErrorIllegalAddress);
  return surfaces[handle];
}

inline View viewOf(const hipResourceDesc& resource) {
  if (resource.resType == hipResourceTypeArray) {
    const Array& array = arrays[resource.res.array.array];
    return {resource.res.array.array, nullptr, array.format, array.extent.width, array.rows(), array.pitch(), {}};
  }
  const auto& linear = resource.res.linear;
  const auto& pitched = resource.res.pitch2D;
  size_t size = texelSize(linear.desc);
  require(reinterpret_cast<Address>(linear.devPtr) % pitchAlignment == 0);
  if (resource.resType == hipResourceTypeLinear) {
    onDevice(linear.devPtr, linear.sizeInBytes);
    return {nullptr, linear.devPtr, linear.desc, linear.sizeInBytes / size, 1, 0, {}};
  }
  require(resource.resType == hipResourceTypePitch2D && pitched.width && pitched.height);
  require(pitched.pitchInBytes % pitchAlignment == 0 && pitched.pitchInBytes >= pitched.width * size);
  onDevice(pitched.devPtr, (pitched.height - 1) * pitched.pitchInBytes + pitched.width * size);
  return {nullptr, pitched.devPtr, pitched.desc, pitched.width, pitched.height, pitched.pitchInBytes, {}};
}

template <class Handle>
Handle addView(Handles<Handle, View>& views, const View& view) {
  if (view.array) arrays[view.array].views++;
  return views.add(view);
}

template <class Handle>
void removeView(Handles<Handle, View>& views, Handle handle) {
  insist(!state().busy, "a texture or a surface was destroyed while a kernel may be running");
  if (hipArray_t array = views[handle].array) arrays[array].views--;
  views.remove(handle);
}

extern "C" {

hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource, const hipTextureDesc* sampling,
                                  const hipResourceViewDesc* reinterpreted) {
  return api(__func__, [&] {
    require(resource && sampling && !reinterpreted && !sampling->sRGB);
    View view = viewOf(*resource);
    view.sampling = *sampling;
    for (auto mode : sampling->addressMode) require(unsigned(mode) <= hipAddressModeBorder);
    require(unsigned(sampling->filterMode) <= hipFilterModeLinear && unsigned(sampling->readMode) <= hipReadModeNormalizedFloat);
    require(sampling->readMode == hipReadModeElementType || (view.format.f != hipChannelFormatKindFloat && view.format.x < 32));
    *texture = addView(textures, view);
  });
}

hipError_t hipDestroyTextureObject(hipTextureObject_t texture) {
  return api(__func__, [&] { removeView(textures, texture); });
}
}

// These two have the linkage that the headers give them, which in ROCm 5.2 is C++'s.
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* surface, const hipResourceDesc* resource) {
  return api(__func__, [&] {
    require(resource && resource->resType == hipResourceTypeArray);
    require(arrays[resource->res.array.array].flags & hipArraySurfaceLoadStore);
    *surface = addView(surfaces, viewOf(*resource));
  });
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface) {
  return api(__func__, [&] { removeView(surfaces, surface); });
}
