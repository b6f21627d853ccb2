// The kinds of memory. The device's is at addresses that the host cannot follow.
#pragma once

#include "stream.h"

using Address = uintptr_t;

// Memory holds ranges of addresses.
class Memory {
 public:
  void add(Address start, char* bytes, size_t size) { ranges[start] = {bytes, size}; }
  void remove(Address start, size_t size) { ranges.erase(ranges.lower_bound(start), ranges.lower_bound(start + size)); }

  bool has(Address address) const {
    auto after = ranges.upper_bound(address);
    return after != ranges.begin() && address - std::prev(after)->first < std::prev(after)->second.size;
  }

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

enum class Kind { device, pool, pinned, managed };  // the last two are at the host's own addresses

struct Allocation {
  char* bytes;
  size_t size;
  Kind kind;
  int device;
};

constexpr Address firstDeviceAddress = Address{0xd0} << 48;
inline std::map<Address, Allocation> allocations;
inline std::map<void*, size_t> registeredMemory;
inline size_t memoryUsed = 0;

inline Address reserve(size_t size) {
  static Address next = firstDeviceAddress;
  Address start = next;
  next += (size + 511) / 256 * 256;
  return start;
}

inline char* onDevice(const void* address, size_t size) {
  return copyable.find(reinterpret_cast<Address>(address), size, hipErrorInvalidValue);
}

inline bool isPageable(const void* pointer) {
  auto address = reinterpret_cast<Address>(pointer);
  return address < firstDeviceAddress && !copyable.has(address);
}

inline char* anywhere(const void* address, size_t size) {
  require(address);
  return isPageable(address) ? static_cast<char*>(const_cast<void*>(address)) : onDevice(address, size);
}

inline std::set<std::pair<int, int>> peerAccess;  // from the first device to the second's memory

// holderOf is the device whose own memory an address is in, or else the one given.
inline int holderOf(Address address, int otherwise) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return otherwise;
  const auto& [start, found] = *--after;
  return start >= firstDeviceAddress && address - start < found.size ? found.device : otherwise;
}

inline bool reaches(int device, Address address) {
  int holder = holderOf(address, device);
  return holder == device || peerAccess.count({device, holder});
}

inline void* allocate(size_t size, Kind kind = Kind::device) {
  if (size == 0) return nullptr;
  require(size <= totalMemory - (kind == Kind::pinned ? 0 : memoryUsed), hipErrorOutOfMemory);
  char* bytes = static_cast<char*>(aligned_alloc(256, (size + 255) / 256 * 256));
  require(bytes, hipErrorOutOfMemory);
  Address start = kind == Kind::pinned || kind == Kind::managed ? reinterpret_cast<Address>(bytes) : reserve(size);
  memset(bytes, 0xcd, std::min<size_t>(size, 1 << 20));  // new memory is not zero
  allocations[start] = {bytes, size, kind, currentDevice};
  mapped.add(start, bytes, size);
  copyable.add(start, bytes, size);
  if (kind != Kind::pinned) memoryUsed += size;
  state().live++;
  return reinterpret_cast<void*>(start);
}

inline Kind kindOf(void* pointer) {
  auto found = allocations.find(reinterpret_cast<Address>(pointer));
  require(found != allocations.end());
  return found->second.kind;
}

inline void release(void* pointer) {
  auto start = reinterpret_cast<Address>(pointer);
  auto [bytes, size, kind, device] = allocations[start];
  mapped.remove(start, size);
  copyable.remove(start, size);
  free(bytes);
  if (kind != Kind::pinned) memoryUsed -= size;
  allocations.erase(start);
  state().live--;
}

extern "C" {

hipError_t hipMalloc(void** pointer, size_t size) {
  return api(__func__, [&] { *pointer = allocate(size); });
}

hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    *pointer = allocate(size, Kind::managed);
  });
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(flags == hipDeviceMallocDefault || flags == hipDeviceMallocFinegrained);
    *pointer = allocate(size);
  });
}

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t rows) {
  return api(__func__, [&] {
    require(width <= totalMemory && rows <= totalMemory, hipErrorOutOfMemory);
    *pitch = (width + pitchAlignment - 1) / pitchAlignment * pitchAlignment;
    *pointer = allocate(*pitch * rows);
  });
}

hipError_t hipFree(void* pointer) {
  return api(__func__, [&] {
    if (!pointer) return;
    require(kindOf(pointer) != Kind::pinned);
    release(pointer);
    state().busy = false;
  });
}

hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t stream) {
  return api(__func__, [&] {
    require(!positionOf(stream).captured(), hipErrorNotSupported);
    *pointer = allocate(size, Kind::pool);
  });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return api(__func__, [&] {
    require(!positionOf(stream).captured(), hipErrorNotSupported);
    require(kindOf(pointer) == Kind::pool);
    release(pointer);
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
    require(flags == hipHostMallocDefault || flags == hipHostMallocNonCoherent);
    *pointer = allocate(size, Kind::pinned);
  });
}

hipError_t hipHostFree(void* pointer) {
  return api(__func__, [&] {
    if (!pointer) return;
    require(kindOf(pointer) == Kind::pinned);
    release(pointer);
  });
}

hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    require(pointer && size && flags == hipHostRegisterDefault);
    require(isPageable(pointer), hipErrorHostMemoryAlreadyRegistered);
    registeredMemory[pointer] = size;
    copyable.add(reinterpret_cast<Address>(pointer), static_cast<char*>(pointer), size);
    state().live++;
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return api(__func__, [&] {
    require(registeredMemory.count(pointer), hipErrorHostMemoryNotRegistered);
    mapped.remove(reinterpret_cast<Address>(pointer), registeredMemory[pointer]);
    copyable.remove(reinterpret_cast<Address>(pointer), registeredMemory.extract(pointer).mapped());
    state().live--;
  });
}

hipError_t hipHostGetDevicePointer(void** address, void* pointer, unsigned flags) {
  return api(__func__, [&] {
    require(flags == 0 && (registeredMemory.count(pointer) || kindOf(pointer) == Kind::pinned));
    if (registeredMemory.count(pointer)) mapped.add(reinterpret_cast<Address>(pointer), static_cast<char*>(pointer), registeredMemory[pointer]);
    *address = pointer;
  });
}
}
