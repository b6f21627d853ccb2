// The unused bytes around variables. They hold a pattern, so that an overrun shows without the sanitizer.
#include "runtime.h"

namespace gpujob {
namespace {

// Arithmetic leaves a quiet NaN or a huge number as it was, which would hide a `+=`. So these are a float's signalling NaN
// and then about 4, and together a double of about 344.
constexpr u64 margin_word = 0x40757FF57FA57FA5;
constexpr u64 stretch = 1024;

const Repeated<stretch> margin_pattern(margin_word);

// A global's margin has whole pages in its middle, which fault. Only its two ends need the pattern.
struct GlobalMargin {
  char *lead, *lead_end, *start, *pages, *pages_end, *end;
};

GlobalMargin margin_after(const Module& module, const Variable& variable) {
  const u64 page = getpagesize(), start = module.base + variable.offset + variable.size, end = start + module.margin;
  const u64 pages = least(round_up(start, page), end), pages_end = most(end / page * page, pages);
  const auto at = [](u64 address) { return reinterpret_cast<char*>(address); };
  return {at(start - variable.size - module.lead), at(start - variable.size), at(start), at(pages), at(pages_end), at(end)};
}

}  // namespace

void fill_margin(char* start, const char* end) {
  for (; start < end; start += stretch) memcpy(start, &margin_pattern, least<u64>(end - start, stretch));
}

const char* damage_in_margin(const char* start, const char* end) {
  for (; start < end; start += stretch) {
    if (memcmp(start, &margin_pattern, least<u64>(end - start, stretch)) == 0) continue;
    const char* changed = start;
    while (*changed == margin_pattern.bytes()[changed - start]) ++changed;
    return most(start, changed - reinterpret_cast<u64>(changed) % sizeof(float));
  }
  return nullptr;
}

void guard_globals(const Module& module) {
  for (const Variable& variable : module.variables) {
    if (variable.storage != Storage::global) continue;
    const GlobalMargin margin = margin_after(module, variable);
    fill_margin(margin.lead, margin.lead_end);
    fill_margin(margin.start, margin.pages);
    fill_margin(margin.pages_end, margin.end);
    mprotect(margin.pages, margin.pages_end - margin.pages, PROT_NONE);
  }
}

void check_global_margins(Grid& grid) {
  for (const Variable& variable : grid.module->variables) {
    if (variable.storage != Storage::global) continue;
    const GlobalMargin margin = margin_after(*grid.module, variable);
    const char* damage = damage_in_margin(margin.start, margin.pages);
    if (!damage) damage = damage_in_margin(margin.pages_end, margin.end);
    if (!damage) damage = damage_in_margin(margin.lead, margin.lead_end);
    if (!damage) continue;
    Fault fault{FaultKind::overrun_in_launch};
    fault.address = reinterpret_cast<u64>(damage);
    return record_at_end(grid, fault);
  }
}

}  // namespace gpujob
