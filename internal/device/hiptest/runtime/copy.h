// Copies in one to three dimensions.
#pragma once

#include "array.h"

inline void checkDirection(const void* to, const void* from, hipMemcpyKind kind) {
  require(unsigned(kind) <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  if (kind == hipMemcpyDefault) return;
  auto fits = [](const void* pointer, bool saidDevice) {
    return saidDevice ? !isPageable(pointer) : reinterpret_cast<Address>(pointer) < firstDeviceAddress;
  };
  require(fits(to, kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice));
  require(fits(from, kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice));
}

inline Work rowWork(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  checkDirection(to, from, kind);
  anywhere(to, size), anywhere(from, size);
  return {"copy of a row", [=] { crossLink(memmove(anywhere(to, size), anywhere(from, size), size), size, reinterpret_cast<Address>(to) >= firstDeviceAddress); }, from};
}

// rowNode is rowWork for a graph, to which pinned memory is the device's.
inline Work rowNode(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  require(size);
  if (kind != hipMemcpyDefault && isPageable(to) != isPageable(from)) require(kind == (isPageable(to) ? hipMemcpyDeviceToHost : hipMemcpyHostToDevice));
  return rowWork(to, from, size, kind);
}

inline void copyRow(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  enqueue(stream, (positionOf(stream).captured() ? rowNode : rowWork)(to, from, size, kind));
}

// Side is a box's first byte and its steps.
struct Side {
  char* start;
  size_t pitch, rows;

  char* row(size_t z, size_t y) const { return start + (z * rows + y) * pitch; }
};

inline Side sideOf(hipArray_t handle, hipPos at, hipPitchedPtr memory, hipExtent bytes) {
  require(!handle != !memory.ptr);
  if (handle) {
    Array& array = arrays[handle];
    size_t x = at.x * texelSize(array.format);
    require(x + bytes.width <= array.pitch() && at.y + bytes.height <= array.rows() && at.z + bytes.depth <= array.slices());
    return {&array.bytes[(at.z * array.rows() + at.y) * array.pitch() + x], array.pitch(), array.rows()};
  }
  require(at.x + bytes.width <= memory.pitch && memory.xsize <= memory.pitch, hipErrorInvalidPitchValue);
  require(memory.pitch < INT32_MAX && (bytes.depth == 1 || at.y + bytes.height <= memory.ysize));
  size_t span = ((bytes.depth - 1) * memory.ysize + bytes.height - 1) * memory.pitch + bytes.width;
  return {anywhere(static_cast<char*>(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x, span), memory.pitch, memory.ysize};
}

inline Work boxWork(const hipMemcpy3DParms& p) {
  hipExtent bytes = p.extent;
  require(bytes.width && bytes.height && bytes.depth);
  if (p.srcArray && p.dstArray) require(texelSize(arrays[p.srcArray].format) == texelSize(arrays[p.dstArray].format));
  if (p.srcArray || p.dstArray) {
    bytes.width *= texelSize(arrays[p.srcArray ? p.srcArray : p.dstArray].format);
    require(unsigned(p.kind) <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  } else {
    checkDirection(p.dstPtr.ptr, p.srcPtr.ptr, p.kind);
  }
  auto sides = [=] { return std::pair{sideOf(p.dstArray, p.dstPos, p.dstPtr, bytes), sideOf(p.srcArray, p.srcPos, p.srcPtr, bytes)}; };
  sides();
  return {"copy of a box", [=] {
            auto [to, from] = sides();
            for (size_t z = 0; z < bytes.depth; z++) {
              for (size_t y = 0; y < bytes.height; y++) memmove(to.row(z, y), from.row(z, y), bytes.width);
            }
          },
          p.srcPtr.ptr};
}

inline Work boxNode(const hipMemcpy3DParms& p) {
  insist(p.srcArray || p.dstArray || !isPageable(p.srcPtr.ptr) || !isPageable(p.dstPtr.ptr),
         "a graph copies a box within pageable memory, for which ROCm 6.3 ignores the pitches");
  return boxWork(p);
}

inline void copyBox(const hipMemcpy3DParms& p, hipStream_t stream) { enqueue(stream, (positionOf(stream).captured() ? boxNode : boxWork)(p)); }

// inTexels converts what the 2D calls give in bytes.
inline std::pair<hipPos, hipExtent> inTexels(hipArray_t array, size_t x, size_t y, size_t width, size_t rows, hipStream_t stream) {
  size_t size = texelSize(arrays[array].format);
  require(!arrays[array].extent.depth && x % size == 0 && width % size == 0);
  insist(!x || !positionOf(stream).captured(), "ROCm 6.3 captures this offset in bytes as one in texels");
  return {{x / size, y, 0}, {width / size, rows, 1}};
}

// Newer headers make a copy's source const.
template <class Source, class... Rest>
Source sourceOf(hipError_t (*)(hipDeviceptr_t, Source, Rest...));
using HostSource = decltype(sourceOf(hipMemcpyHtoD));

extern "C" {

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return api(__func__, [&] { copyRow(to, from, size, hipMemcpyHostToDevice, nullptr); });
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return api(__func__, [&] {
    copyRow(to, from, size, hipMemcpyDeviceToHost, nullptr);
    state().busy = false;
  });
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size, hipStream_t stream) {
  return api(__func__, [&] { copyRow(to, from, size, hipMemcpyHostToDevice, stream); });
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return api(__func__, [&] { copyRow(to, from, size, hipMemcpyDeviceToHost, stream); });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return api(__func__, [&] { copyRow(to, from, size, hipMemcpyDeviceToDevice, stream); });
}

hipError_t hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    insist(holderOf(Address(to), toDevice) == toDevice && holderOf(Address(from), fromDevice) == fromDevice, "a peer copy names the wrong device");
    copyRow(to, from, size, hipMemcpyDeviceToDevice, stream);
  });
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return api(__func__, [&] { copyRow(to, from, size, kind, stream); });
}

hipError_t hipMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t rows, hipMemcpyKind kind,
                            hipStream_t stream) {
  return api(__func__, [&] {
    copyBox({nullptr, {}, {const_cast<void*>(from), fromPitch, 0, 0}, nullptr, {}, {to, toPitch, 0, 0}, {width, rows, 1}, kind}, stream);
  });
}

hipError_t hipMemcpy2DToArrayAsync(hipArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t rows,
                                   hipMemcpyKind kind, hipStream_t stream) {
  return api(__func__, [&] {
    auto [at, extent] = inTexels(to, x, y, width, rows, stream);
    copyBox({nullptr, {}, {const_cast<void*>(from), pitch, 0, 0}, to, at, {}, extent, kind}, stream);
  });
}

hipError_t hipMemcpy2DFromArrayAsync(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y, size_t width, size_t rows,
                                     hipMemcpyKind kind, hipStream_t stream) {
  return api(__func__, [&] {
    auto [at, extent] = inTexels(const_cast<hipArray_t>(from), x, y, width, rows, stream);
    copyBox({const_cast<hipArray_t>(from), at, {}, nullptr, {}, {to, pitch, 0, 0}, extent, kind}, stream);
  });
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* p, hipStream_t stream) {
  return api(__func__, [&] {
    require(p);
    copyBox(*p, stream);
  });
}
}
