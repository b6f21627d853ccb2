// A compare-and-swap loop usually begins with a plain read, which does no harm: the swap fails if the value was stale.
// Such a read is known by its instruction, once any thread has followed it with a swap. So a race between a plain read
// and an atomic is held back until the launch ends.
#include "sanitizer.h"

namespace gpujob {
namespace sanitizer {
namespace {

struct Suspect {
  u64 read_pc;
  Fault race;
};

List<u64> first_reads;
List<Suspect> suspects;

}  // namespace

bool begins_swap_loop(u64 read_pc) {
  for (const u64 pc : first_reads) {
    if (pc == read_pc) return true;
  }
  return false;
}

void note_swap_after(u64 read_pc) {
  if (!begins_swap_loop(read_pc)) first_reads.add(read_pc);
}

bool is_suspected(u64 read_pc) {
  for (const Suspect& suspect : suspects) {
    if (suspect.read_pc == read_pc) return true;
  }
  return false;
}

void suspect(u64 read_pc, const Fault& race) { suspects.add({read_pc, with_callers(race)}); }

void judge_suspects(Grid& grid) {
  for (const Suspect& suspect : suspects) {
    bool harmless = begins_swap_loop(suspect.read_pc);
    // An inlined copy of the loop may never have got as far as its swap.
    for (const u64 pc : first_reads) harmless = harmless || same_source(grid.module->base, pc, suspect.read_pc);
    if (!harmless) record_at_end(grid, suspect.race);
  }
  suspects.count = first_reads.count = 0;
}

}  // namespace sanitizer
}  // namespace gpujob
