// Spreads a grid's blocks over the caller's thread and helper threads, and watches that they get on.
#include "runtime.h"

namespace gpujob {
namespace {

constexpr long tick_nanoseconds = 2000000;
// Blocks that wait for later ones need those to be running too, as they would be on a GPU.
constexpr int ticks_before_more_cores = 25;
constexpr u64 max_cores = 1024;
constexpr u64 helper_stack_bytes = 512 << 10;  // kernels run on another
constexpr int ticks_before_deadlock = 100;
constexpr int idle_ticks_before_sleep = 50;

struct {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t work = PTHREAD_COND_INITIALIZER, done = PTHREAD_COND_INITIALIZER, alarm = PTHREAD_COND_INITIALIZER;
  Grid* grid = nullptr;
  u64 launches = 0;
  u64 helpers = 0, vacancies = 0;
  List<Core*> busy{}, spare{};
  bool watched = false, watchdog_asleep = false;
} pool;

void run_blocks(Core& core) {
  Grid& grid = *core.grid;
  const Launch& launch = grid.launch;
  gridDim = {unsigned(launch.grid[0]), unsigned(launch.grid[1]), unsigned(launch.grid[2])};
  blockDim = {unsigned(launch.block[0]), unsigned(launch.block[1]), unsigned(launch.block[2])};
  if (!core.stack_top) {
    if (char* stack = map_fenced(stack_bytes)) core.stack_top = stack + stack_bytes;
  }
  core.block = 0;
  const bool has_memory = core.stack_top && attach_shared(core);
  if (!has_memory) record(core, {FaultKind::out_of_memory});
  if (grid.module->sanitized) return run_blocks_in_turn(core);
  if (!has_memory) return;

  fill_far_margins(core);
  const u64 batch = least<u64>(grid.blocks / (2 * max_cores) + 1, 64);
  do {
    core.block = __atomic_fetch_add(&grid.next_block, batch, __ATOMIC_RELAXED);
    for (const u64 end = core.block + batch; core.block < least(end, peek(grid.faulted_block)); ++core.block) run_block(core);
  } while (core.block < peek(grid.faulted_block));
  if (peek(grid.faulted_block) == grid.blocks) check_far_margins(core);
}

Core* new_core() {
  Core* core = new_zeroed<Core>();
  sem_init(&core->turn, 0, 0);
  return core;
}

// Works on the pool's grid. The pool is locked before and after.
void take_part() {
  Core* core = pool.spare.count ? pool.spare[--pool.spare.count] : new_core();
  core->grid = pool.grid;
  core->owner = pthread_self();
  pool.busy.add(core);
  pthread_mutex_unlock(&pool.mutex);
  run_blocks(*core);
  pthread_mutex_lock(&pool.mutex);
  pool.vacancies = 0;
  for (Core*& busy : pool.busy) {
    if (busy != core) continue;
    pool.busy.remove(&busy);
    break;
  }
  pool.spare.add(core);
  if (pool.busy.count == 0) pthread_cond_signal(&pool.done);
}

void* help(void*) {
  prepare_helper_thread();
  for (Lock lock(pool.mutex);;) {
    while (pool.vacancies == 0) pthread_cond_wait(&pool.work, &pool.mutex);
    --pool.vacancies;
    take_part();
  }
}

// Starts a thread to which none of the signals that Go handles is delivered.
bool start_thread(void* (*run)(void*)) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, helper_stack_bytes);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, run, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

// Asks for helpers until the grid has this many cores, or as many as the system allows.
void recruit(u64 cores) {
  const u64 present = most<u64>(pool.busy.count, 1);
  cores = least(cores, least(pool.grid->blocks, max_cores));
  if (cores <= present) return;
  pool.vacancies = cores - present;
  while (pool.helpers + 1 < cores && start_thread(help)) ++pool.helpers;
  for (u64 n = 0; n < pool.vacancies; ++n) pthread_cond_signal(&pool.work);
}

class Watchdog {
 public:
  void look() {
    Grid& grid = *pool.grid;
    u64 progress = pool.launches;
    bool all_stuck = true;
    for (Core* core : pool.busy) {
      // A thread that spins on plain memory gives no sign of it. The sanitizer sees its reads, and needs no help.
      const u64 runs = peek(core->runs);
      Fiber* thread = peek(core->current);
      if (runs == core->seen_runs && thread == core->seen_thread && !grid.module->sanitized) preempt(core->owner);
      core->seen_runs = runs;
      core->seen_thread = thread;
      progress += peek(core->blocks_done);
      all_stuck &= peek(core->stuck);
    }
    const bool stalled = progress == progress_;
    progress_ = progress;
    stalled_ticks_ = stalled ? stalled_ticks_ + 1 : 0;
    stuck_ticks_ = stalled && all_stuck ? stuck_ticks_ + 1 : 0;
    if (stalled_ticks_ == 0 || stalled_ticks_ % ticks_before_more_cores != 0) return;

    const bool can_grow = peek(grid.next_block) < grid.blocks && pool.busy.count < max_cores;
    if (can_grow && !grid.module->sanitized) recruit(2 * pool.busy.count);
    if (!can_grow && stuck_ticks_ >= ticks_before_deadlock) poke(grid.deadlocked, true);
  }

 private:
  u64 progress_ = 0, stalled_ticks_ = 0, stuck_ticks_ = 0;
};

void* watch(void*) {
  Watchdog watchdog;
  for (u64 idle_ticks = 0, launches = 0;;) {
    const timespec tick{0, tick_nanoseconds};
    nanosleep(&tick, nullptr);
    Lock lock(pool.mutex);
    if (pool.grid) watchdog.look();
    idle_ticks = pool.grid || launches != pool.launches ? 0 : idle_ticks + 1;
    launches = pool.launches;
    pool.watchdog_asleep = idle_ticks >= idle_ticks_before_sleep;
    while (pool.watchdog_asleep) pthread_cond_wait(&pool.alarm, &pool.mutex);
  }
}

}  // namespace

void run_grid(Grid& grid) {
  Lock lock(pool.mutex);
  pool.grid = &grid;
  ++pool.launches;
  if (!pool.watched) pool.watched = start_thread(watch);
  if (pool.watchdog_asleep) {
    pool.watchdog_asleep = false;
    pthread_cond_signal(&pool.alarm);
  }
  if (grid.module->sanitized) begin_turns(grid);
  else recruit(grid.launch.cooperative ? grid.blocks : facts.cores);
  take_part();
  while (pool.busy.count > 0) pthread_cond_wait(&pool.done, &pool.mutex);
  pool.vacancies = 0;
  pool.grid = nullptr;
}

// Has one more core join the grid, if the system allows.
bool add_core() {
  Lock lock(pool.mutex);
  if (pool.busy.count >= max_cores) return false;
  if (pool.helpers < pool.busy.count && start_thread(help)) ++pool.helpers;
  if (pool.helpers < pool.busy.count) return false;
  pool.vacancies = 1;
  pthread_cond_signal(&pool.work);
  return true;
}

// Called between the rounds of a block whose threads may be waiting for another block.
void let_other_blocks_run(Core& core) {
  if (peek(core.grid->faulted_block) < core.grid->blocks) abandon_block();
  if (core.grid->module->sanitized) pass_turn(core);
  else sched_yield();
}

}  // namespace gpujob
