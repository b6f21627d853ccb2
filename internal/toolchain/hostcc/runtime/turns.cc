// The order of a sanitized grid. One block runs at a time, and which one follows from the launch's seed alone, so that
// what is found does not depend on timing. A block that waits keeps its core, and the cores take turns.
#include "runtime.h"

namespace gpujob {
namespace {

// Blocks are shuffled this many at a time.
constexpr u64 window = 1 << 16;
// A thread that counts its tries, or sleeps between them, does not look stuck. It is taken to spin after this many rounds.
constexpr u64 rounds_of_patience = 64;

// SplitMix64. The seed 0 keeps everything in its natural order.
class Shuffler {
 public:
  void start(u64 seed) { state_ = seed, shuffles_ = seed != 0; }

  template <class T>
  void shuffle(T* items, u64 count) {
    for (u64 n = 0; n < count; ++n) {
      const u64 other = shuffles_ ? next() % (n + 1) : n;
      items[n] = items[other];
      items[other] = n;
    }
  }

 private:
  u64 next() {
    u64 bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  u64 state_;
  bool shuffles_;
} shuffler;

// The blocks that have not started. One must be left when either kind is taken.
class Unstarted {
 public:
  void start(u64 blocks) { blocks_ = blocks, first_ = count_ = place_ = lowest_ = 0; }

  u64 take_any() {
    for (;;) {
      if (place_ == count_) next_window();
      const u64 n = order_[place_++];
      if (first_ + n < lowest_) continue;
      taken_[n] = true;
      return first_ + n;
    }
  }

  u64 take_lowest() {
    while (lowest_ - first_ < count_ && taken_[lowest_ - first_]) ++lowest_;
    return lowest_++;
  }

 private:
  void next_window() {
    lowest_ = first_ = most(first_ + count_, lowest_);
    count_ = least(blocks_ - first_, window);
    place_ = 0;
    shuffler.shuffle(order_, count_);
    memset(taken_, 0, count_);
  }

  u64 blocks_, first_, count_, place_, lowest_;
  unsigned short order_[window];
  bool taken_[window];
} unstarted;

// Only the core whose turn it is touches these.
struct {
  List<Core*> waiting;  // in mid-block, longest first
  List<Core*> idle;
  u64 rounds, stuck_rounds;  // since a block began or ended; and those in a row in which nothing happened
  bool over;
} turns;

bool has_more(const Grid& grid) { return grid.next_block < grid.blocks && grid.faulted_block == grid.blocks; }

void await_turn(Core& core) {
  while (sem_wait(&core.turn) != 0) {}
}

void wake_longest_waiting() {
  Core* next = turns.waiting[0];
  memmove(turns.waiting.items, turns.waiting.items + 1, --turns.waiting.count * sizeof next);
  sem_post(&next->turn);
}

bool wake_core_for_new_block() {
  if (turns.idle.count == 0) return add_core();
  sem_post(&turns.idle[--turns.idle.count]->turn);
  return true;
}

}  // namespace

void begin_turns(const Grid& grid) {
  shuffler.start(grid.launch.seed);
  unstarted.start(grid.blocks);
  turns.over = false;
}

void shuffle_warps(Core& core, int count) { shuffler.shuffle(core.warp_order, count); }

void run_blocks_in_turn(Core& core) {
  Grid& grid = *core.grid;
  while (!turns.over) {
    if (has_more(grid)) {
      core.block = turns.waiting.count ? unstarted.take_lowest() : unstarted.take_any();
      poke(grid.next_block, grid.next_block + 1);
      core.has_spun = false;
      turns.rounds = turns.stuck_rounds = 0;
      run_block(core);
      turns.rounds = turns.stuck_rounds = 0;
    }
    if (turns.waiting.count) {
      poke(core.stuck, true);  // it must not hide a deadlock from the watchdog
      turns.idle.add(&core);
      wake_longest_waiting();
      await_turn(core);
      poke(core.stuck, false);
    } else if (!has_more(grid)) {
      turns.over = true;
      while (turns.idle.count) sem_post(&turns.idle[--turns.idle.count]->turn);
    }
  }
}

void pass_turn(Core& core) {
  turns.waiting.add(&core);
  turns.stuck_rounds = core.stuck ? turns.stuck_rounds + 1 : 0;
  const u64 live = turns.waiting.count;
  const bool spins = ++turns.rounds >= rounds_of_patience * live || turns.stuck_rounds >= live || (core.stuck && !core.has_spun);
  core.has_spun |= core.stuck;
  if (!(spins && has_more(*core.grid) && wake_core_for_new_block())) wake_longest_waiting();
  await_turn(core);
}

}  // namespace gpujob
