// Which accesses come before which. Barriers and warp meetings are followed exactly. Fences and atomics are followed with
// one clock: a thread that reads an atomic learns of all that was published before that atomic was written. That never
// misses an order that exists.
#include "sanitizer.h"

namespace gpujob {
namespace sanitizer {

Time now;

namespace {

// A fence, made visible by the atomic that followed it.
struct Publication {
  Time time;
  int thread;
  Fenced in_block, in_device;
};

// By block, in order of time.
List<List<Publication>> publications;

int warp_size(const Core& core) { return core.grid->module->warp_size; }

void learn(Time& learner, Time known) { learner = most(learner, known); }

Fenced fence_now(const Core& core, int thread) {
  Fenced fenced{++now, 0, core.history->barrier};
  for (int lane = 0; lane < warp_size(core); ++lane) fenced.warp = most(fenced.warp, core.history->threads[thread].met[lane]);
  return fenced;
}

bool was_published(const Access& access, const Core& core, Time known) {
  if (access.block >= publications.count) return false;
  const bool same_block = access.block == core.block;
  const List<Publication>& list = publications[access.block];
  u64 first = 0;
  for (u64 last = list.count; first < last;) {
    const u64 middle = (first + last) / 2;
    if (list[middle].time < access.time) first = middle + 1;
    else last = middle;
  }
  for (; first < list.count && list[first].time <= known; ++first) {
    const Publication& publication = list[first];
    const Fenced& fenced = same_block ? publication.in_block : publication.in_device;
    const bool same_warp = publication.thread / warp_size(core) == int(access.thread) / warp_size(core);
    if (access.time < fenced.block || (same_warp && access.time < fenced.warp)) return true;
    if (publication.thread == access.thread && access.time < fenced.own) return true;
  }
  return false;
}

}  // namespace

void end_ordering() {
  for (List<Publication>& list : publications) list.release();
  publications.release();
}

void begin_block_ordering(Core& core) {
  BlockHistory& history = *core.history;
  history.barrier = history.fenced_barrier = 0;
  history.fenced_since_barrier = false;
  memset(history.threads, 0, core.grid->threads * sizeof(ThreadHistory));
}

void order_at_barrier(Core& core) {
  BlockHistory& history = *core.history;
  history.barrier = ++now;
  if (history.fenced_since_barrier) history.fenced_barrier = now;
  Time all = 0;
  for (int n = 0; n < core.grid->threads; ++n) learn(all, history.threads[n].acquired);
  for (int n = 0; n < core.grid->threads; ++n) {
    history.threads[n].acquired = all;
    history.threads[n].unpublished |= history.fenced_since_barrier;
  }
  history.fenced_since_barrier = false;
}

// A meeting that orders no memory still passes on what its lanes have learnt through atomics: it can carry a flag's value.
void lanes_met(Core& core, int warp, u64 lanes, bool orders_memory) {
  ThreadHistory* threads = core.history->threads + warp * warp_size(core);
  ThreadHistory all{};
  ++now;
  const u64 absent = ~lanes & ~0ull >> (max_lanes - warp_size(core));
  FOR_LANES(lane, lanes) {
    all.met[lane] = now;
    learn(all.acquired, threads[lane].acquired);
    FOR_LANES(other, absent) learn(all.met[other], threads[lane].met[other]);
    if (threads[lane].unpublished && threads[lane].in_device.own) all.unpublished = true;
  }
  FOR_LANES(lane, lanes) {
    if (orders_memory) memcpy(threads[lane].met, all.met, sizeof all.met);
    threads[lane].acquired = all.acquired;
    // One lane may signal for those that fenced before they met it.
    if (all.unpublished) threads[lane].in_device.warp = now, threads[lane].unpublished = true;
  }
}

void fence(Core& core, bool whole_device) {
  const int thread = thread_rank();
  ThreadHistory& history = core.history->threads[thread];
  history.in_block = fence_now(core, thread);
  history.unpublished = true;
  if (!whole_device) return;
  history.in_device = history.in_block;
  core.history->fenced_since_barrier = true;
}

bool has_fenced(const Core& core, int thread) {
  return core.history->threads[thread].in_block.own > core.history->barrier;
}

void acquire(Core& core, int thread, const Access& write) {
  learn(core.history->threads[thread].acquired, write.time);
}

// Called for an atomic write, which takes the time that this leaves. One core's cache is coherent, so a lock that only
// one block takes works without fences.
void publish(Core& core, int thread, bool unlocks) {
  ThreadHistory& history = core.history->threads[thread];
  if (unlocks) history.in_block = fence_now(core, thread);
  ++now;
  if (!unlocks && !history.unpublished) return;
  history.in_device.block = most(history.in_device.block, core.history->fenced_barrier);
  while (publications.count <= core.block) publications.add({});
  publications[core.block].add({now, thread, history.in_block, history.in_device});
  history.unpublished = false;
}

bool comes_before(const Access& earlier, const Core& core, int thread) {
  const ThreadHistory& history = core.history->threads[thread];
  if (earlier.block == core.block) {
    if (earlier.thread == thread || earlier.time < core.history->barrier) return true;
    const bool same_warp = (earlier.thread ^ thread) < warp_size(core);
    if (same_warp && earlier.time < history.met[earlier.thread & (warp_size(core) - 1)]) return true;
  }
  if (earlier.time > history.acquired) return false;
  return earlier.kind() >= Kind::signal || was_published(earlier, core, history.acquired);
}

}  // namespace sanitizer
}  // namespace gpujob
