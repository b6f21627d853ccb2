// The cpu device's runtime. It uses the C library alone, so that it builds and loads quickly.
#pragma once

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace gpujob {
struct Coordinates {
  unsigned x, y, z;
};
}  // namespace gpujob
#define GPUJOB_FIXED
#include <gpujob/abi.h>

#include "host.h"

#define EXPORT extern "C" __attribute__((visibility("default")))
// A Fault is large, and must not swell a frame that is copied each time its thread waits.
#define FAILURE [[noreturn]] __attribute__((noinline, cold))
#define INLINE inline __attribute__((always_inline))
#define SELDOM __attribute__((noinline))
#define CALLED_FROM_ASSEMBLY extern "C" __attribute__((used))
#define CALLER (reinterpret_cast<gpujob::u64>(__builtin_return_address(0)))

namespace gpujob {

constexpr int max_threads = 1024;
constexpr int max_lanes = 64;
constexpr int max_warps = 32;
constexpr u64 max_shared = 64 << 10;
constexpr u64 stack_bytes = 8 << 20;
constexpr u64 fence_bytes = 1 << 20;
constexpr u64 poison = 0x7FF57FF57FF57FF5;  // as in a job's outputs

template <class T>
T peek(const T& shared) {
  return __atomic_load_n(&shared, __ATOMIC_RELAXED);
}

template <class T>
void poke(T& shared, T value) {
  __atomic_store_n(&shared, value, __ATOMIC_RELAXED);
}

template <class T>
T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
T most(T a, T b) {
  return a > b ? a : b;
}

inline u64 round_up(u64 n, u64 unit) { return (n + unit - 1) / unit * unit; }

template <u64 size>
struct Repeated {
  u64 words[size / sizeof(u64)];

  constexpr explicit Repeated(u64 value) : words() {
    for (u64& word : words) word = value;
  }
  const char* bytes() const { return reinterpret_cast<const char*>(words); }
};

#define FOR_LANES(lane, mask) \
  for (u64 lane##s_left = (mask), lane; lane##s_left && (lane = __builtin_ctzll(lane##s_left), true); lane##s_left &= lane##s_left - 1)

class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  ~Lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

// Like realloc, but running out of memory is the launch's fault or, outside one, the process's end.
void* resize(void* memory, u64 bytes);

template <class T>
T* new_zeroed() {
  return static_cast<T*>(memset(resize(nullptr, sizeof(T)), 0, sizeof(T)));
}

// A growing array of plain data. All zeroes is an empty one.
template <class T>
struct List {
  T* items;
  u64 count, capacity;

  T* begin() const { return items; }
  T* end() const { return items + count; }
  T& operator[](u64 n) const { return items[n]; }
  void add(const T& item) {
    if (count == capacity) {
      items = static_cast<T*>(resize(items, (2 * capacity + 4) * sizeof(T)));
      capacity = 2 * capacity + 4;
    }
    items[count++] = item;
  }
  void remove(T* item) { *item = items[--count]; }
  void release() {
    free(items);
    *this = {};
  }
};

struct Module : ModuleLayout {
  List<Variable> variables;
  List<Use> uses;

  bool has_code(u64 pc) const { return pc - base >= code_start && pc - base < code_end; }
};

// A launch in progress.
struct Grid {
  Launch launch;
  const Module* module;
  List<Variable> shared;  // what the kernel uses, with dynamic shared memory at its size for this launch
  u64 blocks;
  int threads;
  u64 next_block;
  u64 faulted_block;  // the lowest so far, or else blocks: no block from here on need run
  bool deadlocked;    // every block has waited for memory to change, for so long that nothing will
};

enum class Meeting : int { masked, converged, whoever_comes };

// A thread that has stopped in mid-kernel. A block's threads all run at the same addresses, on their core's one stack,
// and are copied out while they wait: a few hundred bytes each, where a stack each would exhaust the process's mappings.
struct Fiber {
  char* stack;
  unsigned size, capacity;  // size is 0 until it first stops
  Coordinates index;
  unsigned short rank, lane;
  u64 furthest;  // the highest code address that it has passed since it last met its warp
};

// What a thread waits for in its warp.
struct Lane {
  u64 mask, pc;
  Meeting meeting;
  WarpOp op;
  int source;
  WarpResult result;  // its value is the lane's offer until the meeting
};

struct Warp {
  u64 alive, ready, meeting, paused;  // lanes; the other live ones are at the barrier
};

struct Barrier {
  static constexpr u64 unused = ~0ull;

  u64 site, pc;
  int first;
  BarrierResult count, result;  // of a barrier that counts

  bool in_use() const { return site != unused; }
};

struct Shape {
  Coordinates block;
  int lanes;
};

struct Call {
  Entry function;
  const void* argument;
};

struct BlockHistory;

// What one system thread needs to run blocks.
struct Core {
  char* stack_top;
  Call start;  // runs a row of threads
  Grid* grid;
  u64 block;
  char* shared;  // the module's shared memory
  char* area;
  u64 area_bytes;
  void* host_sp;

  // A block is a plain loop until one of its threads has to wait. Then it is scheduled.
  bool scheduled;
  bool sanitized;
  int lane_bits, warp_count;
  Warp* warp;  // the running one
  // Ready threads are taken from their warp in runs of neighbours, so that the next is found with one comparison.
  Fiber *current, *last_of_run;
  int place;  // of the running warp in warp_order
  int streak;
  Fiber* leaving;
  unsigned char warp_order[max_warps];
  Barrier barrier;
  Warp warps[max_warps];
  int poller, polls;
  bool changed;  // some thread did more in this round than poll

  // For the watchdog.
  pthread_t owner;
  u64 runs, seen_runs, blocks_done;
  Fiber* seen_thread;
  bool stuck;

  // For a sanitized grid.
  sem_t turn;
  bool has_spun;
  bool has_read_poison;  // from a shuffle or from shared memory, in this block
  BlockHistory* history;

  Shape indexed;  // what the fibers' indices are for
  Fiber fibers[max_threads];
  Lane lanes[max_threads];
};

// Set while this system thread runs a block.
extern GPUJOB_PER_CORE Core* running;
// Where this system thread keeps a module's shared memory.
extern GPUJOB_PER_CORE char* shared_area;

inline int thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

// switch.cc
extern "C" {
// Saves the registers, calls choose on another stack (or on this one, given null) and resumes what it returns.
void gpujob_switch(void* (*choose)(void* sp), void* stack);
// Sets the running thread aside, and starts or resumes another. If the first has no room, gpujob_hand_over_slowly does so.
void gpujob_hand_over(Core&, Fiber& from, const Fiber& to);
// Makes a core's starting call, and then each that gpujob_next_call returns.
void gpujob_run_threads();
// Resumes a Fiber, as such a call.
void gpujob_resume(const void* fiber);
}
void* fresh_frame(const Core&);

// block.cc
void run_block(Core&);
void pause_thread(bool polling);
void poll_at(u64 pc);
[[noreturn]] void abandon_block();

// warp.cc
bool hold_meeting(Core&, int warp);

// shared.cc
bool attach_shared(Core&);
void poison_shared(const Core&);
void check_shared_margins(const Core&);
void fill_far_margins(const Core&);
void check_far_margins(const Core&);

// margins.cc
void fill_margin(char* start, const char* end);
const char* damage_in_margin(const char* start, const char* end);  // the first changed word, or null
void guard_globals(const Module&);
void check_global_margins(Grid&);

// turns.cc
void begin_turns(const Grid&);
void run_blocks_in_turn(Core&);
void pass_turn(Core&);
void shuffle_warps(Core&, int count);

// pool.cc
bool add_core();
void run_grid(Grid&);
void let_other_blocks_run(Core&);

// memory.cc
extern u64 remote_space;  // addresses far from all others, or 0
char* map_fenced(u64 bytes);
void unmap_fenced(char* start, u64 bytes);
const Region* find_region(u64 address);

// launch.cc
extern Facts facts;
u64 module_at(u64 address);  // its base, or 0
// The device's own function, so that a library's memory is laid out and fenced as a job's buffers are.
using MapBuffer = bool (*)(u64 bytes, Region*);
extern MapBuffer map_buffer;
// The device's too: whether two of a module's instructions come from one place in the user's source.
using SameSource = bool (*)(u64 base, u64 pc, u64 other_pc);
extern SameSource same_source;

// fault.cc
Actor actor(u64 pc, u64 block, int thread, Act act = Act::none);
Fault fault_here(FaultKind, u64 pc);
void locate(Fault&, u64 address);
Fault with_callers(Fault);
void record(const Core&, const Fault&);
void record_at_end(Grid&, const Fault&);
[[noreturn]] void fail(Fault);
void put_off(Fault);

// signals.cc
void catch_signals();
void prepare_helper_thread();
void preempt(pthread_t);

// The sanitizer's view of a launch. Only a sanitized module's launches call these.
namespace sanitizer {
void begin_grid();
void end_grid(Grid&);
void begin_block(Core&);
void end_block(Core&);
void thread_stops(Core&);
void barrier_passed(Core&);
void lanes_met(Core&, int warp, u64 lanes, bool orders_memory);
void fence(Core&, bool whole_device);
}  // namespace sanitizer

}  // namespace gpujob
