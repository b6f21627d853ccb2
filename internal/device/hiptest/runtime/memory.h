// Device memory, at addresses that the host cannot follow.
#pragma once

#include "stream.h"

using Address = uintptr_t;

// Memory holds ranges of addresses.
class Memory {
 public:
  void add(Address start, char* bytes, size_t size) { ranges[start] = {bytes, size}; }
  void remove(Address start, size_t size) { ranges.erase(ranges.lower_bound(start), ranges.lower_bound(start + size)); }

  char* find(Address address, size_t size, hipError_t otherwise) const {
    auto after = ranges.upper_bound(address);
    require(after != ranges.begin(), otherwise);
    const auto& [start, range] = *--after;
    require(address - start <= range.size && size <= range.size - (address - start), otherwise);
    return range.bytes + (address - start);
  }

 private:
  struct Range {
    char* bytes;
    size_t size;
  };
  std::map<Address, Range> ranges;
};

inline Memory mapped;    // what kernels can reach
inline Memory copyable;  // allocations, and the globals that were asked for: the real runtime takes the rest for the host's

inline std::map<Address, std::pair<char*, size_t>> allocations;
struct Pinned {
  size_t size;
  Address onDevice;  // not the host's address, as the runtime does not promise that
};
inline std::map<void*, Pinned> pinned;
inline size_t memoryUsed = 0;

inline Address reserve(size_t size) {
  static Address next = Address{0xd0} << 48;
  Address start = next;
  next += (size + 511) / 256 * 256;
  return start;
}

inline char* onDevice(const void* address, size_t size) {
  return copyable.find(reinterpret_cast<Address>(address), size, hipErrorInvalidValue);
}

inline void copy(void* to, const void* from, size_t size) {
  require(to && from);
  memmove(to, from, size);
}

inline void* allocate(size_t size) {
  if (size == 0) return nullptr;
  require(size <= totalMemory - memoryUsed, hipErrorOutOfMemory);
  Address start = reserve(size);
  char* bytes = static_cast<char*>(malloc(size));
  require(bytes, hipErrorOutOfMemory);
  memset(bytes, 0xcd, std::min<size_t>(size, 1 << 20));  // new memory is not zero
  allocations[start] = {bytes, size};
  mapped.add(start, bytes, size);
  copyable.add(start, bytes, size);
  memoryUsed += size;
  state().live++;
  return reinterpret_cast<void*>(start);
}

// Newer headers make a copy's source const.
template <class Source>
Source sourceOf(hipError_t (*)(hipDeviceptr_t, Source, size_t));
using HostSource = decltype(sourceOf(hipMemcpyHtoD));

extern "C" {

hipError_t hipMalloc(void** pointer, size_t size) {
  return api(__func__, [&] { *pointer = allocate(size); });
}

hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    *pointer = allocate(size);
  });
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(flags == hipDeviceMallocDefault || flags == hipDeviceMallocFinegrained);
    *pointer = allocate(size);
  });
}

hipError_t hipFree(void* pointer) {
  return api(__func__, [&] {
    if (!pointer) return;
    auto found = allocations.find(reinterpret_cast<Address>(pointer));
    require(found != allocations.end());
    auto [bytes, size] = found->second;
    mapped.remove(found->first, size);
    copyable.remove(found->first, size);
    free(bytes);
    memoryUsed -= size;
    allocations.erase(found);
    state().live--;
    state().busy = false;
  });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return api(__func__, [&] {
    *free = totalMemory - memoryUsed;
    *total = totalMemory;
  });
}

hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(flags == hipHostMallocDefault);
    require(size <= totalMemory, hipErrorOutOfMemory);
    *pointer = size ? malloc(size) : nullptr;
    if (!*pointer) return;
    const Pinned& added = pinned[*pointer] = {size, reserve(size)};
    mapped.add(added.onDevice, static_cast<char*>(*pointer), size);
    copyable.add(added.onDevice, static_cast<char*>(*pointer), size);
    state().live++;
  });
}

hipError_t hipHostFree(void* pointer) {
  return api(__func__, [&] {
    if (!pointer) return;
    require(pinned.count(pointer));
    mapped.remove(pinned[pointer].onDevice, pinned[pointer].size);
    copyable.remove(pinned[pointer].onDevice, pinned[pointer].size);
    pinned.erase(pointer);
    free(pointer);
    state().live--;
  });
}

hipError_t hipHostGetDevicePointer(void** address, void* pointer, unsigned flags) {
  return api(__func__, [&] {
    require(pinned.count(pointer) && flags == 0);
    *address = reinterpret_cast<void*>(pinned[pointer].onDevice);
  });
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return api(__func__, [&] { copy(onDevice(to, size), from, size); });
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t size) {
  return api(__func__, [&] {
    copy(to, onDevice(from, size), size);
    state().busy = false;
  });
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    copy(onDevice(to, size), from, size);
  });
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    copy(to, onDevice(from, size), size);
  });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    copy(onDevice(to, size), onDevice(from, size), size);
  });
}

hipError_t hipMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t rows, hipMemcpyKind kind,
                            hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    require(kind == hipMemcpyDefault || kind == hipMemcpyDeviceToDevice, hipErrorInvalidMemcpyDirection);
    require(width <= toPitch && width <= fromPitch, hipErrorInvalidPitchValue);
    for (size_t row = 0; row < rows; row++) {
      copy(onDevice(static_cast<char*>(to) + row * toPitch, width), onDevice(static_cast<const char*>(from) + row * fromPitch, width), width);
    }
  });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t at, unsigned char value, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    checkStream(stream);
    memset(onDevice(at, size), value, size);
  });
}
}
