// Checks each access against the bounds of what it is in, and against the earlier accesses to the same bytes.
#include "sanitizer.h"

namespace gpujob {
namespace sanitizer {
namespace {

constexpr u64 word = 4;
constexpr u64 widest_access = 16;

// Buffers and globals, as the launch comes to them.
List<Shadow> globals;

struct Attempt {
  u64 address, size;
  Access access;
  bool in_shared;
};

bool writes(Kind kind) { return kind == Kind::write || kind == Kind::volatile_write || kind == Kind::signal || kind == Kind::atomic_write; }
bool is_plain(Kind kind) { return kind == Kind::read || kind == Kind::write; }
bool is_atomic(Kind kind) { return kind >= Kind::atomic_read; }

Actor describe(const Core& core, const Access& access) {
  const Act act = access.kind() == Kind::atomic_write ? Act::atomic : writes(access.kind()) ? Act::write : Act::read;
  return actor(core.grid->module->base + access.pc, access.block, access.thread, act);
}

Fault fault_of(const Core& core, FaultKind kind, const Attempt& attempt) {
  Fault fault = fault_here(kind, 0);
  fault.self = describe(core, attempt.access);
  fault.size = attempt.size;
  locate(fault, attempt.address);
  return fault;
}

bool same_warp(const Core& core, const Access& a, const Access& b) {
  return a.block == b.block && u64(a.thread ^ b.thread) < core.grid->module->warp_size;
}

// Volatile accesses may stand in for atomics, as flags. They may not stand in for a barrier or __syncwarp.
bool may_overlap(const Core& core, const Attempt& attempt, const Access& earlier) {
  const Kind a = attempt.access.kind(), b = earlier.kind();
  if (is_plain(a) || is_plain(b)) return false;
  if (is_atomic(a) || is_atomic(b) || (a != Kind::volatile_write && b != Kind::volatile_write)) return true;
  return !attempt.in_shared && !same_warp(core, attempt.access, earlier);
}

void finish_store(Core& core) {
  PendingStore& store = core.history->store;
  if (!store.address) return;
  const bool differs = memcmp(store.address, store.before, least<u64>(store.race.size, sizeof store.before)) != 0;
  store.address = nullptr;
  if (differs) fail(store.race);
}

void compare(Core& core, const Attempt& attempt, const Access& earlier) {
  if (!earlier.time || may_overlap(core, attempt, earlier) || comes_before(earlier, core, attempt.access.thread)) return;
  const Kind a = attempt.access.kind(), b = earlier.kind();
  const bool two_stores = writes(a) && writes(b) && !is_atomic(a) && !is_atomic(b);
  PendingStore& store = core.history->store;
  if (two_stores && store.address) return;
  const bool read_and_atomic = (a == Kind::read && b == Kind::atomic_write) || (a == Kind::atomic_write && b == Kind::read);
  const u64 read_pc = a == Kind::read ? attempt.access.pc : earlier.pc;
  if (read_and_atomic && (begins_swap_loop(read_pc) || is_suspected(read_pc))) return;
  Fault race = fault_of(core, FaultKind::race, attempt);
  race.other = describe(core, earlier);
  race.value = same_warp(core, attempt.access, earlier);
  if (read_and_atomic) return suspect(read_pc, race);
  if (!two_stores) fail(race);
  store.race = race;
  store.address = reinterpret_cast<const void*>(attempt.address);
  memcpy(store.before, store.address, least<u64>(attempt.size, sizeof store.before));
}

// Keeps the access, and the oldest that it does not follow.
void remember(const Core& core, Access (&slots)[2], const Access& access) {
  const auto covered = [&](const Access& earlier) {
    const bool as_strict = is_plain(access.kind()) || !is_plain(earlier.kind());
    return !earlier.time || (as_strict && comes_before(earlier, core, access.thread));
  };
  if (covered(slots[0])) slots[0] = covered(slots[1]) ? Access{} : slots[1];
  slots[1] = access;
}

Cell* cells_for(Page& page, u64 granule) {
  if (page.cells && page.granule <= granule) return page.cells;
  const u64 count = Page::bytes / granule;
  auto* cells = static_cast<Cell*>(resize(nullptr, count * sizeof(Cell)));
  for (u64 n = 0; n < count; ++n) cells[n] = page.cells ? page.cells[n * granule / page.granule] : Cell{};
  free(page.cells);
  page = {cells, granule};
  return cells;
}

template <class Visit>
void for_cells(Shadow& shadow, const Attempt& attempt, Visit visit) {
  const u64 start = attempt.address - shadow.start / word * word, end = start + attempt.size;
  const u64 misalignment = start | end | word, granule = misalignment & -misalignment;
  while (shadow.pages.count * Page::bytes < end) shadow.pages.add({});
  for (u64 at = start; at < end;) {
    Page& page = shadow.pages[at / Page::bytes];
    Cell* cells = cells_for(page, granule);
    visit(cells[at % Page::bytes >> __builtin_ctzll(page.granule)]);
    at += page.granule;
  }
}

bool holds(u64 start, u64 end, const Attempt& attempt) {
  return attempt.address >= start && attempt.address < end && attempt.size <= end - attempt.address;
}

Shadow* shared_shadow(Core& core, const Attempt& attempt) {
  const u64 base = reinterpret_cast<u64>(core.shared);
  for (const Variable& variable : core.grid->module->variables) {
    if (variable.storage == Storage::global) continue;
    const u64 size = variable.storage == Storage::dynamic_shared ? core.grid->launch.dynamic_bytes : variable.size;
    if (!holds(base + variable.offset, base + variable.offset + size, attempt)) continue;
    return variable.storage == Storage::constructor_guard ? nullptr : &core.history->shared;
  }
  fail(fault_of(core, FaultKind::out_of_bounds, attempt));
}

// Returns null for memory that is not watched, such as the kernel's arguments and what it has from malloc.
Shadow* global_shadow(Core& core, const Attempt& attempt) {
  for (Shadow& shadow : globals) {
    if (holds(shadow.start, shadow.end, attempt)) return &shadow;
  }
  const Module& module = *core.grid->module;
  Region around{};
  if (const Region* region = find_region(attempt.address)) around = *region;
  if (attempt.address - module.base < module.end) {
    for (const Variable& variable : module.variables) {
      const u64 start = module.base + variable.offset;
      if (variable.storage == Storage::global && attempt.address - (start - module.lead) < module.lead + variable.size + module.margin)
        around = {start, start + variable.size};
    }
  }
  if (!around.start) return nullptr;
  if (!holds(around.start, around.end, attempt)) fail(fault_of(core, FaultKind::out_of_bounds, attempt));
  globals.add({around.start, around.end, output_at(around.start)});
  return &globals[globals.count - 1];
}

bool is_private(const Core& core, u64 address) {
  return reinterpret_cast<u64>(core.stack_top) - address <= stack_bytes || address - reinterpret_cast<u64>(&threadIdx) < sizeof threadIdx;
}

bool is_own(const Access& earlier, Kind kind, const Access& access) {
  return earlier.time && earlier.kind() == kind && earlier.block == access.block && earlier.thread == access.thread;
}

void report_unwritten(const Core& core) {
  if (core.history->unwritten.kind != FaultKind::none) record(core, core.history->unwritten);
}

}  // namespace

void Shadow::release() {
  for (Page& page : pages) free(page.cells);
  pages.release();
}

void check(const volatile void* address, u64 size, Kind kind, u64 pc, Update update) {
  if (!running && watching && size > 0) note_host_access(reinterpret_cast<u64>(address), size, writes(kind), pc);
  if (!running || size == 0) return;
  Core& core = *running;
  Attempt attempt{reinterpret_cast<u64>(address), size};
  if (writes(kind)) finish_store(core);
  if (is_private(core, attempt.address)) return;
  if (is_atomic(kind)) check_alignment(attempt.address, size, pc);
  if (kind == Kind::volatile_read || kind == Kind::atomic_read) poll_at(pc);

  const int thread = thread_rank();
  if (kind == Kind::volatile_write && has_fenced(core, thread)) kind = Kind::signal;
  attempt.access = {now, core.block, u64(thread), pc - core.grid->module->base, u64(kind)};
  Fault where;
  locate(where, attempt.address);
  attempt.in_shared = where.in_shared;
  Shadow* shadow = attempt.in_shared ? shared_shadow(core, attempt) : global_shadow(core, attempt);
  if (!shadow) return;

  if (!is_plain(kind) && writes(kind)) {
    publish(core, thread, update == Update::exchange || update == Update::swap_or_lock);
    attempt.access.time = now;
  }
  bool written = false;
  for_cells(*shadow, attempt, [&](Cell& cell) {
    const Access& latest = cell.writes[1];
    written |= latest.time != 0;
    // Whatever races with a read of the thread's own store races with that store, unless it stores the same value.
    if (kind == Kind::read && latest.time == now && is_own(latest, Kind::write, attempt.access)) return;
    if (update >= Update::swap && is_own(cell.reads[1], Kind::read, attempt.access)) note_swap_after(cell.reads[1].pc);
    const bool signals = !is_plain(latest.kind()) && may_overlap(core, attempt, latest);
    if (signals && (is_atomic(kind) || !writes(kind))) acquire(core, thread, latest);
    for (const Access& earlier : cell.writes) compare(core, attempt, earlier);
    if (writes(kind)) {
      for (const Access& earlier : cell.reads) compare(core, attempt, earlier);
    }
    remember(core, writes(kind) ? cell.writes : cell.reads, attempt.access);
  });
  const bool reads = !writes(kind) || (kind == Kind::atomic_write && update != Update::exchange);
  if (shadow->output && reads && is_unwritten(*shadow->output, attempt.address, size))
    (watching ? put_off : fail)(fault_of(core, FaultKind::unwritten_output, attempt));
  if (shadow->output && writes(kind)) mark_written(*shadow, attempt.address, size);
  // A struct's padding is never written, so one written byte is enough.
  if (attempt.in_shared && reads && !written && core.history->unwritten.kind == FaultKind::none) {
    core.history->unwritten = fault_of(core, FaultKind::unwritten_shared, attempt);
    core.has_read_poison = true;
  }
}

// A GPU keeps a thread's own variables in registers, and its arguments in a space of their own, where nothing faults.
void check_alignment(u64 address, u64 alignment, u64 pc) {
  alignment = least(alignment, widest_access);
  if (!running || address % alignment == 0) return;
  Fault fault = fault_here(FaultKind::misaligned_access, pc);
  fault.size = alignment;
  locate(fault, address);
  const Module& module = *running->grid->module;
  if (fault.in_shared || find_region(address) || address - module.base < module.end) fail(fault);
}

void begin_grid() { now = 1; }

void end_grid(Grid& grid) {
  judge_suspects(grid);
  for (Shadow& shadow : globals) {
    if (shadow.output) drop_needless_marks(shadow);
    if (watching) note_footprint(shadow, *grid.module);
    shadow.release();
  }
  globals.release();
  end_ordering();
}

void begin_block(Core& core) {
  if (!core.history) core.history = new_zeroed<BlockHistory>();
  BlockHistory& history = *core.history;
  history.shared.start = reinterpret_cast<u64>(core.shared);
  core.has_read_poison = false;
  history.store.address = nullptr;
  history.unwritten.kind = FaultKind::none;
  begin_block_ordering(core);
}

void end_block(Core& core) {
  report_unwritten(core);
  core.history->shared.release();
}

void thread_stops(Core& core) { finish_store(core); }

void barrier_passed(Core& core) {
  if (core.history->unwritten.kind != FaultKind::none) abandon_block();
  order_at_barrier(core);
}

}  // namespace sanitizer
}  // namespace gpujob
