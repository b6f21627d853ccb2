// What the runtime and gpujob's Go side know of each other. internal/device/cpu/abi.go mirrors it.
#pragma once

namespace gpujob {

// Addresses are relative to base.
struct ModuleLayout {
  u64 base, end, code_start, code_end;
  u64 locate_dynamic;  // a function that returns the address of this core's dynamic shared memory
  u64 shared_bytes;
  u64 lead, margin;  // unused bytes before and after each global
  u64 warp_size, sanitized;
};

enum class Storage : u64 { global, shared, dynamic_shared, constructor_guard };

struct Variable {
  Storage storage;
  u64 offset, size;
};

// Says that the kernel behind an entry reaches a variable in shared memory.
struct Use {
  u64 entry, variable;
};

enum class FaultKind : u64 {
  none,
  illegal_address,
  misaligned_address,
  stack_overflow,
  division_by_zero,
  division_overflow,
  trap,
  assertion,
  different_barriers,
  warp_deadlock,
  barrier_deadlock,
  lane_outside_mask,
  overrun_in_block,
  out_of_bounds,
  index_out_of_bounds,
  unwritten_shared,
  race,
  out_of_memory,
  overrun_in_launch,
  unwritten_output,
  misaligned_access,
  missing_return,
  absent_lane,  // only a clue
  not_cooperative,
  misused_view,
};

enum class Act : u64 { none, read, write, atomic };

struct Actor {
  u64 pc;
  u64 line;  // where pc may not tell it
  Act act;
  u64 block[3], thread[3];
};

struct Fault {
  FaultKind kind;
  u64 module;  // its base
  u64 address, size;
  u64 in_shared;  // then address is an offset in the module's shared memory
  u64 dynamic_bytes;
  u64 value;  // a mask, an index, or for a race whether one warp holds both threads
  Actor self, other;
  u64 callers[8];
  char text[512], file[512];
};

// A buffer that began as poison.
struct Output {
  u64 start, bytes;
  const char* poison;
  u64 poison_bytes;
  unsigned char* marks;  // a bit for each byte that a kernel has stored to; they outlast a launch
};

// Bytes that one operation has accessed in one way.
struct Touch {
  u64 start, end;
  Act act;
  u64 module, pc;  // 0 if unknown
};

// Signed arithmetic that wrapped.
struct Overflow {
  u64 line, bits;
  u64 operation;  // + - *, or n for negation
  long long left, right;
  char file[512];
};

}  // namespace gpujob
