// The sanitizer: the compiler calls it before each access (instrumentation.cc), and it checks the access against
// bounds and earlier accesses (accesses.cc) by the order that synchronisation gives them (ordering.cc).
#pragma once

#include "runtime.h"

namespace gpujob {
namespace sanitizer {

// Counts a launch's synchronising events, from 1. Only one thread runs at a time.
using Time = unsigned;

enum class Kind : unsigned {
  read,
  write,
  volatile_read,
  volatile_write,
  signal,  // a volatile write after a fence
  atomic_read,
  atomic_write,
};

struct __attribute__((packed, aligned(4))) Access {
  Time time;  // 0 for none
  u64 block : 27, thread : 10, pc : 24;
  u64 kind_bits : 3;

  Kind kind() const { return Kind(kind_bits); }
};

// Two of each, so that a thread's own access does not hide another thread's.
struct Cell {
  Access writes[2], reads[2];
};

// The cells of a stretch of memory: one for each word, until something smaller is accessed there.
struct Page {
  static constexpr u64 bytes = 512;
  Cell* cells;
  u64 granule;
};

struct Shadow {
  u64 start, end;
  List<Page> pages;

  void release();
};

// The accesses that a fence put before whatever its thread does next.
struct Fenced {
  Time own, warp, block;  // those before these times, by the thread, its warp and its block
};

struct ThreadHistory {
  Time met[max_lanes];  // each lane's accesses before this time come before the thread's next
  Time acquired;        // it has learnt, through atomics, of what was published up to this time
  Fenced in_block, in_device;
  bool unpublished;
};

// Two stores of one value are no race, but the value shows only once the second is done.
struct PendingStore {
  Fault race;
  const void* address;
  char before[64];
};

}  // namespace sanitizer

struct BlockHistory {
  sanitizer::Time barrier;         // the latest
  sanitizer::Time fenced_barrier;  // the latest that followed a device fence
  bool fenced_since_barrier;
  sanitizer::Shadow shared;
  sanitizer::PendingStore store;
  Fault unwritten;  // held back until the next barrier: a write may yet show it to be a race
  sanitizer::ThreadHistory threads[max_threads];
};

namespace sanitizer {

// ordering.cc
extern Time now;
void end_ordering();
void begin_block_ordering(Core&);
void order_at_barrier(Core&);
bool comes_before(const Access& earlier, const Core&, int thread);
bool has_fenced(const Core&, int thread);
void acquire(Core&, int thread, const Access& write);
void publish(Core&, int thread, bool unlocks);

// accesses.cc
void check(const volatile void* address, u64 size, Kind, u64 pc, bool unlocks = false);

}  // namespace sanitizer
}  // namespace gpujob
