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

// What an atomic write does with the old value.
enum class Update {
  combine,
  exchange,    // it may be a first write, or unlock
  swap,        // a compare-and-swap
  swap_or_lock,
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
  const Output* output;  // null for other memory
  u64 first_written, written_end;  // of an output, in this launch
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

// outputs.cc
const Output* output_at(u64 start);
void mark_written(Shadow&, u64 address, u64 size);
bool is_unwritten(const Output&, u64 address, u64 size);
void drop_needless_marks(const Shadow&);

// footprints.cc
extern bool watching;
void note_footprint(const Shadow&, const Module&);
void note_host_access(u64 address, u64 size, bool writes, u64 pc);

// retries.cc
bool begins_swap_loop(u64 read_pc);
void note_swap_after(u64 read_pc);
bool is_suspected(u64 read_pc);
void suspect(u64 read_pc, const Fault& race);
void judge_suspects(Grid&);

// accesses.cc
void check(const volatile void* address, u64 size, Kind, u64 pc, Update = Update::combine);
void check_alignment(u64 address, u64 alignment, u64 pc);

}  // namespace sanitizer
}  // namespace gpujob
