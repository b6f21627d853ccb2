// The virtual memory API. A reservation is mapped whole, and nothing reaches it until it has been given access.
#pragma once

#include "memory.h"

constexpr size_t granule = 4096;

struct Reservation {
  size_t size;
  hipMemGenericAllocationHandle_t memory = nullptr;
};

inline Handles<hipMemGenericAllocationHandle_t, std::vector<char>> physicalMemory;
inline std::map<void*, Reservation> reservations;

inline void requireDevice(const hipMemLocation& location) { require(location.type == hipMemLocationTypeDevice && location.id == 0); }

inline void requireDevice(const hipMemAllocationProp* properties) {
  require(properties && properties->type == hipMemAllocationTypePinned && properties->requestedHandleType == hipMemHandleTypeNone);
  requireDevice(properties->location);
}

inline Reservation& reservationAt(void* start, size_t size) {
  require(reservations.count(start) && reservations[start].size == size);
  return reservations[start];
}

extern "C" {

hipError_t hipMemGetAllocationGranularity(size_t* size, const hipMemAllocationProp* properties, hipMemAllocationGranularity_flags) {
  return api(__func__, [&] {
    requireDevice(properties);
    *size = granule;
  });
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* memory, size_t size, const hipMemAllocationProp* properties, unsigned long long flags) {
  return api(__func__, [&] {
    requireDevice(properties);
    require(size && size % granule == 0 && flags == 0);
    require(size <= totalMemory - memoryUsed, hipErrorOutOfMemory);
    *memory = physicalMemory.add(std::vector<char>(size, char(0xcd)));
  });
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t memory) {
  return api(__func__, [&] { physicalMemory.remove(memory); });
}

hipError_t hipMemAddressReserve(void** start, size_t size, size_t alignment, void* wanted, unsigned long long flags) {
  return api(__func__, [&] {
    require(size && size % granule == 0 && !alignment && !wanted && flags == 0);
    *start = reinterpret_cast<void*>(reserve(size));
    reservations[*start] = {size};
    state().live++;
  });
}

hipError_t hipMemAddressFree(void* start, size_t size) {
  return api(__func__, [&] {
    require(!reservationAt(start, size).memory);
    reservations.erase(start);
    state().live--;
  });
}

hipError_t hipMemMap(void* start, size_t size, size_t offset, hipMemGenericAllocationHandle_t memory, unsigned long long flags) {
  return api(__func__, [&] {
    Reservation& reservation = reservationAt(start, size);
    require(!reservation.memory && physicalMemory[memory].size() == size && offset == 0 && flags == 0);
    reservation.memory = memory;
  });
}

hipError_t hipMemSetAccess(void* start, size_t size, const hipMemAccessDesc* access, size_t count) {
  return api(__func__, [&] {
    require(access && count == 1 && access->flags == hipMemAccessFlagsProtReadWrite);
    requireDevice(access->location);
    char* bytes = physicalMemory[reservationAt(start, size).memory].data();
    mapped.add(reinterpret_cast<Address>(start), bytes, size);
    copyable.add(reinterpret_cast<Address>(start), bytes, size);
  });
}

hipError_t hipMemUnmap(void* start, size_t size) {
  return api(__func__, [&] {
    Reservation& reservation = reservationAt(start, size);
    require(reservation.memory);
    insist(!state().busy, "memory was unmapped while a kernel may be using it");
    reservation.memory = nullptr;
    mapped.remove(reinterpret_cast<Address>(start), size);
    copyable.remove(reinterpret_cast<Address>(start), size);
  });
}
}
