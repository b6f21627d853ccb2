// Correct kernels. Each fills out[i] for every thread i of a one-dimensional grid; scratch starts as zeroes.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

#define KERNEL(name) __global__ void name(int* __restrict__ out, int* scratch)
#define T int(threadIdx.x)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)
#define LANE (T % warpSize)
constexpr unsigned long long everyone = ~0ull;

KERNEL(reverse) {
  __shared__ int tile[1024];
  tile[T] = I;
  __syncthreads();
  out[I] = tile[blockDim.x - 1 - T];
}

KERNEL(throughGlobalMemory) {
  scratch[I] = I;
  __syncthreads();
  out[I] = scratch[I ^ 63];
}

KERNEL(countingBarriers) {
  const int count = __syncthreads_count(T % 3 == 0), all = __syncthreads_and(T < 99), any = __syncthreads_or(T == 99);
  out[I] = count * 100 + all * 10 + any;
}

KERNEL(earlyReturn) {
  __shared__ int last;
  out[I] = -1;
  if (T == 99) last = 7;
  if (T >= 40) return;
  __syncthreads();
  out[I] = last;
}

template <class Element>
__device__ Element neighbour(Element own) {
  extern __shared__ Element cells[];
  __syncthreads();
  cells[T] = own;
  __syncthreads();
  return cells[T ^ 1];
}
extern __shared__ __align__(16) unsigned char raw[];
KERNEL(dynamicSpellings) {
  extern int __shared__ ints[];
  HIP_DYNAMIC_SHARED(int, same)
  const int sum = neighbour<double>(T) + neighbour<short>(T);
  __syncthreads();
  ints[T] = 250;
  __syncthreads();
  out[I] = sum + 3 * raw[4 * T] + same[T ^ 1];
}

struct Constructed {
  __device__ Constructed() {}
  char bytes[3];
};
KERNEL(sharedBytes) {
  __shared__ Constructed items[128];
  items[T].bytes[1] = T;
  __syncthreads();
  out[I] = items[T ^ 1].bytes[1];
}

KERNEL(shuffles) { out[I] = __shfl(T, 3) + 1000 * __shfl_up(LANE, 2, 8) + 100000 * __shfl_down_sync(everyone, LANE, 3, 16); }
KERNEL(wideShuffle) { out[I] = __shfl_xor((long long)T << 32, 5) >> 32; }
KERNEL(narrowMask) { out[I] = __shfl_xor_sync(0xffffffff, T, 1); }
KERNEL(partialWarp) { out[I] = __popcll(__ballot(1)) + 100 * __all(T < 70) + 1000 * __any(T == 69); }
KERNEL(matchAndReduce) { out[I] = __popcll(__match_any_sync(everyone, T % 4)) + 100 * __reduce_min_sync(everyone, 5 - LANE); }

KERNEL(masksAcrossBranches) {
  const unsigned long long low = __ballot_sync(everyone, LANE < 8);
  if (LANE < 8) out[I] = __reduce_add_sync(low, LANE);
  else out[I] = __popcll(__ballot_sync(~low, 1));
}

__device__ int active() { return __popcll(__activemask()); }
KERNEL(divergence) {
  int inside;
  if (LANE % 4 == 0) inside = active();
  else inside = 100 + active();
  out[I] = inside + 1000 * active();
}

KERNEL(unevenLoop) {
  int seen = 0;
  for (int n = 0; n < LANE % 3 + scratch[0]; ++n) seen += active();
  out[I] = seen + 1000 * active();
}

KERNEL(branchInLoop) {
  int seen = 0;
  for (int n = 0; n < 3 + scratch[0]; ++n) {
    seen += 1000 * active();
    if (LANE % 4 == n) seen += active();
  }
  out[I] = seen;
}

KERNEL(sameConditionTwice) {
  int value = 0;
  if (LANE == 0) value = atomicAdd(scratch, 0) + 5;
  value = __shfl(value, 0);
  if (LANE == 0) atomicAdd(scratch + 1, 1);
  out[I] = value;
}

KERNEL(syncedWarp) {
  __shared__ int tile[128];
  tile[T] = T;
  __syncwarp();
  const int other = tile[T ^ 1];
  if (LANE < 2) {
    __syncwarp(3ull);
    tile[T] = 0;
  }
  out[I] = other;
}

KERNEL(groups) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int total = cg::reduce(tile, int(tile.thread_rank()), cg::plus<int>()) + 100 * tile.meta_group_rank();
  if (T % 2) total += 10000 * cg::coalesced_threads().thread_rank();
  cg::sync(block);
  out[I] = total;
}

// Sets out[0] in the block that finishes last, and the rest to 0.
template <class Result>
__device__ void finish(int* out, int* count, Result result) {
  __shared__ bool last;
  if (I > 0) out[I] = 0;
  __threadfence();
  __syncthreads();
  if (T == 0) last = atomicInc((unsigned*)count, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (last && T == 1) *count = 0, out[0] = result();
}

KERNEL(lastBlock) {
  scratch[1 + I] = 2;
  finish(out, scratch, [=] {
    int total = 0;
    for (unsigned n = 0; n < gridDim.x * blockDim.x; ++n) total += scratch[1 + n];
    return total;
  });
}

KERNEL(atomics) {
  __shared__ int local;
  if (T == 0) local = 0;
  __syncthreads();
  atomicAdd(&local, 1);
  __syncthreads();
  if (T == 0) atomicSub(scratch + 1, local);
  atomicAdd((double*)(scratch + 2), 0.5), atomicAdd((float*)(scratch + 4), 1);
  atomicMax(scratch + 5, I), atomicOr(scratch + 6, 1 << I % 8), atomicXor(scratch + 7, I == 5);
  finish(out, scratch, [=] {
    const int n = gridDim.x * blockDim.x;
    return (scratch[1] == -n) + (*(double*)(scratch + 2) == n / 2) + (*(float*)(scratch + 4) == n) + (scratch[5] == n - 1) +
           (scratch[6] == 255) + scratch[7];
  });
}

KERNEL(spinLock) {
  while (atomicCAS(scratch + 1, 0, 1) != 0) {}
  __threadfence();
  const int before = scratch[2];
  for (int n = 0; n < 40; ++n) atomicAdd(scratch + 3, 0);  // lets others try the lock
  scratch[2] = before + 1;
  __threadfence();
  atomicExch(scratch + 1, 0);
  finish(out, scratch, [=] { return scratch[2]; });
}

KERNEL(volatileFlag) {
  volatile int* flag = scratch;
  if (T == 0) while (!*flag) {}
  if (T == 64) {
    scratch[1] = 9;
    __threadfence();
    *flag = 1;
  }
  out[I] = T == 0 ? scratch[1] : 9;
}

KERNEL(waitForEveryBlock) {
  if (T == 0) {
    atomicAdd(scratch, 1);
    while (atomicAdd(scratch, 0) < gridDim.x) {}
  }
  __syncthreads();
  out[I] = 1;
}

KERNEL(sameFlag) {
  __shared__ int found;
  scratch[0] = 1;
  found = scratch[0];
  __syncthreads();
  out[I] = found;
}

KERNEL(privateMemory) {
  int table[300];
  for (int n = 0; n < 300; ++n) table[n] = n + T;
  int* heap = (int*)malloc(sizeof(int));
  *heap = T;
  __syncthreads();
  out[I] = table[scratch[0] + 299] - *heap;
  free(heap);
}

// Each level keeps its words on the stack across a wait.
template <int words, class Wait>
__attribute__((noinline)) __device__ int keepAcross(int depth, Wait wait) {
  volatile int kept[words];
  for (int n = 0; n < words; ++n) kept[n] = T * 1000 + depth + n;
  int lost = depth > 0 ? keepAcross<words>(depth - 1, wait) : wait();
  for (int n = 0; n < words; ++n) lost += kept[n] != T * 1000 + depth + n;
  return lost;
}
// Neighbours' stacks are of one size, then of different sizes, and then have gaps between them where threads have returned.
KERNEL(unevenStacks) {
  const auto barrier = [] { return __syncthreads(), 0; };
  const auto shuffle = [] { return __shfl_xor_sync(everyone, T, 1) - (T ^ 1); };
  int lost = 0;
  for (int depth = 0; depth < 3; ++depth) {
    lost += keepAcross<1>(depth, barrier) + keepAcross<5>(depth, barrier) + keepAcross<9>(depth, shuffle);
    lost += keepAcross<13>((T + depth) % 3, barrier) + keepAcross<200>(T / 2 % 4, shuffle);
  }
  out[I] = lost + 1;
  for (int left = T % 5; left > 0; --left) out[I] += keepAcross<5>(T % 2, barrier);
}

KERNEL(clocks) {
  const long long start = clock64();
  while (clock64() - start < 2000000) {}
  out[I] = clock() - start >= 2000000;
}

KERNEL(positions) {
  const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const int at = thread + blockDim.x * blockDim.y * blockDim.z * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  if (thread > 17) __syncthreads();
  out[at] = at + threadIdx.y * 1000;
}

__device__ void raise(int* address, int value) {
  for (int old = *address, seen; old < value && (seen = atomicCAS(address, old, value)) != old;) old = seen;
}
KERNEL(swapLoop) {
  raise(scratch + 1, I);
  raise(scratch + 1, I / 2);  // which never gets as far as its swap
  finish(out, scratch, [=] { return scratch[1]; });
}

__device__ int highest;
KERNEL(volatileBesideAtomics) {
  __shared__ int local;
  if (T == 0) local = 0;
  __syncthreads();
  if (*(volatile int*)&local < T) atomicMax(&local, T);
  if (*(volatile int*)&highest < I) atomicMax(&highest, I);
  if (*(volatile float*)(scratch + 1) >= 0) atomicAdd((float*)scratch + 1, 1);
  finish(out, scratch, [=] { return local + highest; });
}

struct __attribute__((packed)) Packed {
  char tag;
  int value;
};
KERNEL(unalignedByRight) {
  Packed* own = (Packed*)scratch + I;
  own->value = 3;
  int copied;
  memcpy(&copied, (char*)own + 1, sizeof copied);
  char* bytes = (char*)(scratch + 512) + 1 + 4 * I;
  bytes[0] = bytes[1] = bytes[2] = bytes[3] = 1;
  out[I] = copied + own->value + bytes[2];
}

// Globals are moved to make room for their margins, and what points to them must follow.
static __device__ int digits[4] = {1, 2, 3, 4};
__device__ int tens[4] = {10, 20, 30, 40};
__device__ int* tables[2] = {digits + 1, tens + 2};
KERNEL(pointersInGlobals) { out[I] = *tables[scratch[0]] + *tables[scratch[0] + 1]; }

template <bool sleeps>
__device__ void chain(int* out, int* scratch) {
  int before = 0;
  for (int tries = 0; I > 0 && (before = atomicAdd(scratch + I - 1, 0)) == 0;) {
    if (sleeps) __nanosleep(++tries % 8);
  }
  atomicExch(scratch + I, before + 1);
  out[I] = before;
}
KERNEL(chainedBlocks) { chain<false>(out, scratch); }
KERNEL(chainedWithSleep) { chain<true>(out, scratch); }
