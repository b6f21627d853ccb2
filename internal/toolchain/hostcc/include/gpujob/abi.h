// What a module and the runtime know of each other. The includer defines gpujob::Coordinates and GPUJOB_FIXED.
// This file's hash is in the runtime's soname, so a module never meets a runtime that it does not fit.
#pragma once

namespace gpujob {

using u64 = unsigned long long;

// Runs the threads of one row of a block: from threadIdx.x up to gpujob_row_end.
using Entry = void (*)(const void* args);

// A buffer, and around it the addresses that can only be meant for it.
struct Region {
  u64 start, end, reach_start, reach_end;
};

struct Launch {
  Entry entry;
  const void* args;
  u64 grid[3], block[3];
  u64 dynamic_bytes;
  u64 seed;  // orders a sanitized launch's blocks and warps
  u64 cooperative;
};

// Something that a library gives to a stream. The device runs it at once, or keeps a copy in a graph.
struct Work {
  const char* name;
  int (*run)(const Work*);  // returns one of HIP's errors
  Work* (*copy)(const Work*);
};

// What a library asks of the device, which keeps the streams, events and graphs. internal/device/cpu/requests.go has the arguments.
enum class Request : u64 {
  create_stream, wait_for_stream, create_event, record, wait_event, wait_for_event, elapsed, wait_for_device, destroy, submit, forget,
  begin_capture, end_capture, is_capturing, create_graph, add_node, add_edge, set_node, count_nodes, copy_graph, update_graph, launch_graph,
};

enum class Outcome : int {
  done,
  faulted,
  too_much_shared,
  refused,  // from inside a kernel, or while its library is still being loaded
};

enum class WarpOp : int { shuffle, ballot, match, add, min, max, bit_and, bit_or, bit_xor, sync, census };

struct WarpResult {
  u64 value;
  u64 lanes;  // those that took part
};

struct BarrierResult {
  int agreed, arrived;
};

// An image array, or the linear memory of a texture.
struct Texels {
  enum class Kind : u64 { signed_integer, unsigned_integer, real };

  char* start;
  u64 rank;       // the layers count as an axis; 0 for memory that only tex1Dfetch reads
  u64 extent[3];  // 1 beyond the rank
  u64 layered, pitch;
  Kind kind;
  u64 channels, channel_bytes;

  u64 size() const { return channels * channel_bytes; }
};

// What a texture or a surface object points to.
struct View : Texels {
  enum class Addressing : u64 { wrap, clamp, mirror, border };

  u64 surface;
  Addressing addressing[3];
  u64 linear, normalized, as_float;
};

enum class ViewMisuse : int { texture_as_surface, surface_as_texture, texture_rank, surface_rank, outside };

// What a library may ask about the device.
struct Facts {
  u64 cores, memory;
  u64 resident;  // the blocks of a cooperative launch
};

}  // namespace gpujob

#pragma GCC visibility push(default)
#define GPUJOB_PER_CORE __thread __attribute__((tls_model("initial-exec")))
// Where a call stands tells the runtime who meets whom, so two must not be merged.
#if __has_attribute(nomerge)
#define GPUJOB_MEETING __attribute__((nomerge))
#else
#define GPUJOB_MEETING
#endif

extern GPUJOB_PER_CORE gpujob::Coordinates threadIdx __asm__("gpujob_thread_idx");
extern GPUJOB_PER_CORE GPUJOB_FIXED gpujob::Coordinates blockIdx __asm__("gpujob_block_idx");
extern GPUJOB_PER_CORE GPUJOB_FIXED gpujob::Coordinates blockDim __asm__("gpujob_block_dim");
extern GPUJOB_PER_CORE GPUJOB_FIXED gpujob::Coordinates gridDim __asm__("gpujob_grid_dim");

extern "C" {
extern GPUJOB_PER_CORE unsigned gpujob_row_end;

// The low half of site is the barrier's line.
GPUJOB_MEETING void gpujob_barrier(gpujob::u64 site) noexcept;
GPUJOB_MEETING gpujob::BarrierResult gpujob_counting_barrier(gpujob::u64 site, bool predicate) noexcept;
// Meets the lanes of mask. The lane argument is a shuffle's source.
GPUJOB_MEETING void gpujob_warp_masked(gpujob::WarpOp, gpujob::u64 value, int lane, gpujob::u64 mask) noexcept;
// Meets the lanes that a GPU would be running this instruction for.
GPUJOB_MEETING void gpujob_warp_converged(gpujob::WarpOp, gpujob::u64 value, int lane) noexcept;
// What the thread got from the last of those. It is a call of its own, so that they return straight to the kernel.
GPUJOB_MEETING gpujob::WarpResult gpujob_warp_result() noexcept;
// Meets every lane that can still come.
void gpujob_warp_sync() noexcept;
// Tells that an atomic left memory as it was: the thread may be waiting for another.
void gpujob_poll() noexcept;
void gpujob_fence(bool whole_device) noexcept;
long long gpujob_clock() noexcept;

gpujob::Outcome gpujob_launch(const gpujob::Launch*) noexcept;
bool gpujob_faulted() noexcept;
gpujob::Facts gpujob_facts() noexcept;
// Reports whether the launch is cooperative. If it is not and that is needed, it ends with a fault.
bool gpujob_cooperative(bool needed) noexcept;
[[noreturn]] void gpujob_misused_view(gpujob::ViewMisuse, const void* texels, int axes = 0, bool layered = false) noexcept;
// Returns one of HIP's errors.
int gpujob_ask(gpujob::Request, gpujob::u64 handle, gpujob::u64 argument, gpujob::u64* answer) noexcept;
// memmove, which the sanitizer does not take for the host's own access.
void gpujob_move(void* to, const void* from, gpujob::u64 bytes) noexcept;
// Tells the sanitizer of the bytes that a copy reads or writes, and reports whether they are the device's and not pageable.
bool gpujob_touch(const void*, gpujob::u64 bytes, bool writes) noexcept;
// A library's own device memory.
void* gpujob_allocate(gpujob::u64 bytes) noexcept;
bool gpujob_free(void*) noexcept;
// Finds the allocation or buffer whose reach holds an address.
bool gpujob_find_region(const void*, gpujob::Region*) noexcept;
}

#pragma GCC visibility pop
