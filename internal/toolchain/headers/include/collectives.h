// CUB's reductions, scans, loads and stores of a warp or a block, where the toolkit has neither CUB nor hipCUB.
//
// They promise no more than CUB does, so that a kernel which is wrong there is wrong here: only the first thread has a
// reduction's result, and a block's storage needs a barrier before it is used again.
#pragma once
#include <gpujob/cub_operators.h>

namespace gpujob {
namespace collectives {

using namespace cub_operators;

struct NullType {};

template <class K, class V> struct KeyValuePair {
  using Key = K;
  using Value = V;
  Key key;
  Value value;
  KeyValuePair() = default;
  GPUJOB_BOTH KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
  GPUJOB_BOTH bool operator!=(const KeyValuePair& other) const { return key != other.key || value != other.value; }
};

// Of two equal values, these take the one with the smaller key.
#define GPUJOB_ARG(name, op)                                                                                              \
  struct name {                                                                                                           \
    template <class K, class V> GPUJOB_BOTH KeyValuePair<K, V> operator()(const KeyValuePair<K, V>& a, const KeyValuePair<K, V>& b) const { \
      return b.value op a.value || (a.value == b.value && b.key < a.key) ? b : a;                                         \
    }                                                                                                                     \
  };
GPUJOB_ARG(ArgMax, >)
GPUJOB_ARG(ArgMin, <)
#undef GPUJOB_ARG

}  // namespace collectives

// Room for values in shared memory, where nothing is constructed.
template <class T, int Count> struct slots {
  alignas(T) unsigned char bytes[Count * sizeof(T)];
  GPUJOB_DEVICE T& operator[](int n) { return reinterpret_cast<T*>(bytes)[n]; }
};

// Neighbouring lanes of one warp that work together.
struct team {
  int first, rank, size;

  // A warp is cut into teams of `width` lanes. The block's last team may be smaller.
  GPUJOB_DEVICE explicit team(int width) {
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane = thread % warp_size;
    rank = lane % width, first = lane - rank;
    const int rest = blockDim.x * blockDim.y * blockDim.z - (thread - rank);
    size = rest < width ? rest : width;
  }
  GPUJOB_DEVICE unsigned long long mask() const { return ~0ULL >> (64 - size) << first; }
  GPUJOB_DEVICE void sync() const { __syncwarp(mask()); }
  GPUJOB_DEVICE unsigned long long ranks_where(bool flag) const { return (__ballot_sync(mask(), flag) & mask()) >> first; }

  template <class T> GPUJOB_DEVICE T from(int source, T value) const {
    return by_words(value, [&](int word) { return __shfl_sync(mask(), word, first + source); });
  }
  // The first lane keeps its own.
  template <class T> GPUJOB_DEVICE T from_previous(T value) const { return from(rank ? rank - 1 : 0, value); }

  // Combines the values from this lane's up to the one before `end`.
  template <class T, class Op> GPUJOB_DEVICE T reduce(T value, Op& op, int end) const {
    for (int step = 1; step < size; step *= 2) {
      const bool joins = rank + step < end;
      const T other = from(joins ? rank + step : rank, value);
      if (joins) value = op(value, other);
    }
    return value;
  }
  // Combines the values from the first lane's up to this one's.
  template <class T, class Op> GPUJOB_DEVICE T scan(T value, Op& op) const {
    for (int step = 1; step < size; step *= 2) {
      const T other = from(rank >= step ? rank - step : rank, value);
      if (rank >= step) value = op(other, value);
    }
    return value;
  }
};

// What a block's collectives share. On cpu a barrier is known by the line that made the collective.
template <class Storage, int X, int Y, int Z> class block_collective {
 public:
  using TempStorage = Storage;
  GPUJOB_DEVICE block_collective(unsigned line = GPUJOB_CALLERS_LINE) : storage(own_storage()), line(line) {}
  GPUJOB_DEVICE block_collective(Storage& storage, unsigned line = GPUJOB_CALLERS_LINE) : storage(storage), line(line) {}

 protected:
  static constexpr int threads = X * Y * Z;
  GPUJOB_DEVICE static int rank() { return (Z > 1 ? threadIdx.z * X * Y : 0) + (Y > 1 ? threadIdx.y * X : 0) + threadIdx.x; }
  GPUJOB_DEVICE static team warp() { return team(threads < int(warp_size) ? threads : int(warp_size)); }
  GPUJOB_DEVICE void barrier() const { GPUJOB_BLOCK_BARRIER(line); }
  Storage& storage;

 private:
  __device__ static Storage& own_storage() {
    __shared__ Storage own;
    return own;
  }
  unsigned line;
};

// The same for a warp's.
template <class Storage, int Width> class warp_collective {
  static_assert(Width > 0 && Width <= int(warp_size), "a logical warp must fit in the hardware's");

 public:
  using TempStorage = Storage;
  GPUJOB_DEVICE explicit warp_collective(Storage& storage) : storage(storage), lanes(Width) {}

 protected:
  Storage& storage;
  team lanes;
};

// Storage that is a different type for each collective, as CUB's is.
template <class Collective, class T, int Count> struct storage_of : slots<T, Count> {};

GPUJOB_BOTH constexpr int warps_in(int threads) { return (threads + warp_size - 1) / warp_size; }

}  // namespace gpujob

#include <gpujob/collective_reduce.h>
#include <gpujob/collective_scan.h>
#include <gpujob/collective_transfer.h>
