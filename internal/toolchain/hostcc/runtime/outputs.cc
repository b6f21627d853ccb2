// Which bytes of a job's outputs nothing has written: those that still hold the poison, and that no kernel has stored to.
#include "sanitizer.h"

namespace gpujob {
namespace sanitizer {
namespace {

// A byte of marks covers this many.
constexpr u64 group = 8;

List<Output> outputs;

bool is_marked(const Output& output, u64 at) { return output.marks[at / group] >> at % group & 1; }

bool holds_poison(const Output& output, u64 at) {
  return reinterpret_cast<const char*>(output.start)[at] == output.poison[at % output.poison_bytes];
}

}  // namespace

const Output* output_at(u64 start) {
  for (const Output& output : outputs) {
    if (output.start == start) return &output;
  }
  return nullptr;
}

void mark_written(Shadow& shadow, u64 address, u64 size) {
  const u64 first = address - shadow.start, end = first + size;
  for (u64 at = first; at < end; ++at) shadow.output->marks[at / group] |= 1 << at % group;
  shadow.first_written = shadow.written_end ? least(shadow.first_written, first) : first;
  shadow.written_end = most(shadow.written_end, end);
}

// A struct's padding is never written, so one written byte is enough.
bool is_unwritten(const Output& output, u64 address, u64 size) {
  const u64 first = address - output.start, end = first + size;
  for (u64 at = first; at < end; ++at) {
    if (is_marked(output, at) || !holds_poison(output, at)) return false;
  }
  // Copies and host code leave no marks, and a byte or two of theirs may equal the poison. Its neighbours tell.
  if (size >= 4) return true;
  for (u64 at = first / group * group; at < least(round_up(end, group), output.bytes); ++at) {
    if (!is_marked(output, at) && !holds_poison(output, at)) return false;
  }
  return true;
}

// Marks matter only beside bytes that look like poison. Without the rest, an output that is poisoned again starts afresh.
void drop_needless_marks(const Shadow& shadow) {
  const Output& output = *shadow.output;
  for (u64 n = shadow.first_written / group; n * group < shadow.written_end; ++n) {
    bool needed = false;
    for (u64 at = n * group; output.marks[n] && at < least((n + 1) * group, output.bytes); ++at) needed |= holds_poison(output, at);
    if (!needed) output.marks[n] = 0;
  }
}

EXPORT void gpujob_set_outputs(const Output* list, u64 count) {
  outputs.count = 0;
  for (u64 n = 0; n < count; ++n) outputs.add(list[n]);
}

}  // namespace sanitizer
}  // namespace gpujob
