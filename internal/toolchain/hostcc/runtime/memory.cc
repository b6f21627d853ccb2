// Device memory: mappings between inaccessible fences, and the regions that the sanitizer checks accesses against.
#include "runtime.h"

namespace gpujob {
namespace {

// Together less than the device sets aside.
constexpr u64 remote_places = 256, remote_spacing = 15013ull << 20;

pthread_mutex_t allocating = PTHREAD_MUTEX_INITIALIZER;
List<Region> allocations;
u64 allocated_bytes;
// The job's, which lie inside allocations.
List<Region> buffers;

u64 whole_pages(u64 bytes) { return round_up(bytes, getpagesize()); }

const Region* reaching(const List<Region>& regions, u64 address) {
  for (const Region& region : regions) {
    if (address >= region.reach_start && address < region.reach_end) return &region;
  }
  return nullptr;
}

// A stack or shared memory lies far from all else where it can, so that a wild index faults.
void* next_remote_address() {
  static u64 taken;
  return remote_space ? reinterpret_cast<void*>(remote_space + __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED) % remote_places * remote_spacing) : nullptr;
}

char* map_between(u64 fence, u64 bytes) {
  bytes = whole_pages(bytes);
  void* whole = mmap(next_remote_address(), bytes + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (whole == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(whole) + fence;
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0) return start;
  munmap(whole, bytes + 2 * fence);
  return nullptr;
}

}  // namespace

MapBuffer map_buffer;
u64 remote_space;

char* map_fenced(u64 bytes) { return map_between(fence_bytes, bytes); }

void unmap_fenced(char* start, u64 bytes) { munmap(start - fence_bytes, whole_pages(bytes) + 2 * fence_bytes); }

void* resize(void* memory, u64 bytes) {
  if (void* resized = realloc(memory, bytes)) return resized;
  if (running) fail({FaultKind::out_of_memory});
  fputs("the cpu device is out of memory\n", stderr);
  _exit(3);
}

const Region* find_region(u64 address) {
  const Region* buffer = reaching(buffers, address);
  return buffer ? buffer : reaching(allocations, address);
}

EXPORT void* gpujob_allocate(u64 bytes) noexcept {
  Lock lock(allocating);
  Region region;
  if (bytes > facts.memory - allocated_bytes || !map_buffer(bytes, &region)) return nullptr;
  allocations.add(region);
  allocated_bytes += bytes;
  return reinterpret_cast<void*>(region.start);
}

EXPORT bool gpujob_free(void* start) noexcept {
  Lock lock(allocating);
  for (Region& allocation : allocations) {
    if (allocation.start != reinterpret_cast<u64>(start)) continue;
    munmap(reinterpret_cast<void*>(allocation.reach_start), allocation.reach_end - allocation.reach_start);
    allocated_bytes -= allocation.end - allocation.start;
    allocations.remove(&allocation);
    return true;
  }
  return false;
}

EXPORT bool gpujob_find_region(const void* address, Region* found) noexcept {
  Lock lock(allocating);
  const Region* region = find_region(reinterpret_cast<u64>(address));
  if (region) *found = *region;
  return region;
}

// Narrows allocations to the buffers inside them, until the next call.
EXPORT void gpujob_set_buffers(const Region* regions, u64 count) {
  buffers.count = 0;
  for (u64 n = 0; n < count; ++n) buffers.add(regions[n]);
}

}  // namespace gpujob
