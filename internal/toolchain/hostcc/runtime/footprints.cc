// The bytes that each operation accesses, from which the device finds the races between streams.
#include "sanitizer.h"

namespace gpujob {
namespace sanitizer {

bool watching;

namespace {

pthread_mutex_t touching = PTHREAD_MUTEX_INITIALIZER;
List<Touch> touches, taken;

// Joins a touch to a recent one that it continues, as in a loop over a few arrays.
void add_touch(const Touch& touch) {
  constexpr u64 recent = 8;
  for (u64 n = touches.count; n > 0 && n + recent > touches.count; --n) {
    Touch& earlier = touches[n - 1];
    if (earlier.act != touch.act || earlier.pc != touch.pc || touch.start < earlier.start || touch.start > earlier.end) continue;
    earlier.end = most(earlier.end, touch.end);
    return;
  }
  touches.add(touch);
}

}  // namespace

void note_footprint(const Shadow& shadow, const Module& module) {
  Lock lock(touching);
  for (u64 n = 0; n < shadow.pages.count; ++n) {
    const Page& page = shadow.pages[n];
    for (u64 at = 0; page.cells && at < Page::bytes; at += page.granule) {
      const Cell& cell = page.cells[at / page.granule];
      const u64 start = shadow.start / 4 * 4 + n * Page::bytes + at;
      const Access accesses[] = {cell.writes[0], cell.writes[1], cell.reads[0], cell.reads[1]};
      for (const Access& access : accesses) {
        const Kind kind = access.kind();
        const Act act = kind >= Kind::atomic_read ? Act::atomic : kind == Kind::read || kind == Kind::volatile_read ? Act::read : Act::write;
        if (access.time) add_touch({start, start + page.granule, act, module.base, module.base + access.pc});
      }
    }
  }
}

void note_host_access(u64 address, u64 size, bool writes, u64 pc) {
  Region region;
  if (!gpujob_find_region(reinterpret_cast<void*>(address), &region)) return;
  Lock lock(touching);
  add_touch({address, address + size, writes ? Act::write : Act::read, module_at(pc), pc});
}

EXPORT bool gpujob_touch(const void* address, u64 bytes, bool writes) noexcept {
  const u64 start = reinterpret_cast<u64>(address);
  Region region;
  if (!gpujob_find_region(address, &region) && !module_at(start)) return false;
  Lock lock(touching);
  if (watching) add_touch({start, start + bytes, writes ? Act::write : Act::read});
  return true;
}

EXPORT void gpujob_move(void* to, const void* from, u64 bytes) noexcept { memmove(to, from, bytes); }

EXPORT void gpujob_watch(bool on) { watching = on; }

// The list lasts until the next call.
EXPORT const Touch* gpujob_take_touches(u64* count) {
  Lock lock(touching);
  const List<Touch> spare = taken;
  taken = touches;
  touches = {spare.items, 0, spare.capacity};
  *count = taken.count;
  return taken.items;
}

}  // namespace sanitizer
}  // namespace gpujob
