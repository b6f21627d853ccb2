// The loads and stores of a warp or a block. It is a part of collectives.h.
#pragma once

namespace gpujob {

constexpr int all_items = 0x7fffffff;

// Where a thread's items are in a tile.
struct places {
  int first, stride;
  GPUJOB_DEVICE static places blocked(int rank, int items) { return {rank * items, 1}; }
  GPUJOB_DEVICE static places striped(int rank, int threads) { return {rank, threads}; }
  GPUJOB_DEVICE static places warp_striped(int rank, int items, int lanes = warp_size) {
    const int lane = rank % warp_size;
    return {(rank - lane) * items + lane, lanes};
  }

  template <class Tile, class T, int Items> GPUJOB_DEVICE void load(Tile&& tile, T (&items)[Items], int valid) const {
    for (int n = 0, at = first; n < Items && at < valid; ++n, at += stride) items[n] = tile[at];
  }
  template <class Tile, class T, int Items> GPUJOB_DEVICE void store(Tile&& tile, T (&items)[Items], int valid) const {
    for (int n = 0, at = first; n < Items && at < valid; ++n, at += stride) tile[at] = items[n];
  }
  template <class From, class To> GPUJOB_DEVICE void copy(From&& from, To&& to, int items, int valid) const {
    for (int n = 0, at = first; n < items && at < valid; ++n, at += stride) to[at] = from[at];
  }
};

template <class T, int Items, class Value> GPUJOB_DEVICE void fill_items(T (&items)[Items], Value value) {
  for (T& item : items) item = value;
}

// A block's algorithms for loads and for stores, in the order of CUB's.
enum class route { direct, striped, vectorised, transposed, warp_transposed, timesliced };

GPUJOB_BOTH constexpr bool is_staged(route way) { return way == route::transposed || way == route::warp_transposed; }

// Moves a tile between memory and a block's items. A transposing route goes through the storage, as CUB's does.
template <class Collective, class T, int Items, route Way, int X, int Y, int Z>
class block_transfer : public block_collective<storage_of<Collective, T, is_staged(Way) ? X * Y * Z * Items : 1>, X, Y, Z> {
 public:
  using block_transfer::block_collective::block_collective;

 protected:
  template <class Tile> GPUJOB_DEVICE void load(Tile tile, T (&items)[Items], int valid) {
    if (is_staged(Way)) coalesced().copy(tile, this->storage, Items, valid);
    else own().load(tile, items, valid);
    sync();
    if (is_staged(Way)) own().load(this->storage, items, valid);
  }
  template <class Tile> GPUJOB_DEVICE void store(Tile tile, T (&items)[Items], int valid) {
    if (is_staged(Way)) own().store(this->storage, items, valid);
    sync();
    if (is_staged(Way)) coalesced().copy(this->storage, tile, Items, valid);
    else own().store(tile, items, valid);
  }

 private:
  GPUJOB_DEVICE places own() const { return Way == route::striped ? places::striped(this->rank(), X * Y * Z) : places::blocked(this->rank(), Items); }
  GPUJOB_DEVICE places coalesced() const {
    return Way == route::transposed ? places::striped(this->rank(), X * Y * Z) : places::warp_striped(this->rank(), Items, this->warp().size);
  }
  GPUJOB_DEVICE void sync() const {
    if (Way == route::warp_transposed) this->warp().sync();
    else if (Way == route::transposed || Way == route::timesliced) this->barrier();
  }
};

namespace collectives {

#define GPUJOB_DIRECT(name, THREADS, where)                                                                                      \
  template <THREADS class T, int Items, class Tile> GPUJOB_DEVICE void LoadDirect##name(int rank, Tile tile, T (&items)[Items], int valid = all_items) { \
    where.load(tile, items, valid);                                                                                              \
  }                                                                                                                              \
  template <THREADS class T, class Default, int Items, class Tile>                                                               \
  GPUJOB_DEVICE void LoadDirect##name(int rank, Tile tile, T (&items)[Items], int valid, Default beyond) {                       \
    fill_items(items, beyond);                                                                                                   \
    where.load(tile, items, valid);                                                                                              \
  }                                                                                                                              \
  template <THREADS class T, int Items, class Tile> GPUJOB_DEVICE void StoreDirect##name(int rank, Tile tile, T (&items)[Items], int valid = all_items) { \
    where.store(tile, items, valid);                                                                                             \
  }
#define GPUJOB_THREADS int Threads,
GPUJOB_DIRECT(Blocked, , places::blocked(rank, Items))
GPUJOB_DIRECT(Striped, GPUJOB_THREADS, places::striped(rank, Threads))
GPUJOB_DIRECT(WarpStriped, , places::warp_striped(rank, Items))
#undef GPUJOB_THREADS
#undef GPUJOB_DIRECT

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum WarpLoadAlgorithm { WARP_LOAD_DIRECT, WARP_LOAD_STRIPED, WARP_LOAD_VECTORIZE, WARP_LOAD_TRANSPOSE };
enum WarpStoreAlgorithm { WARP_STORE_DIRECT, WARP_STORE_STRIPED, WARP_STORE_VECTORIZE, WARP_STORE_TRANSPOSE };

template <class T, int X, int Items, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int Arch = 0>
struct BlockLoad : block_transfer<BlockLoad<T, X, Items, Algorithm, Y, Z, Arch>, T, Items, route(Algorithm), X, Y, Z> {
  using BlockLoad::block_transfer::block_transfer;
  template <class Tile> GPUJOB_DEVICE void Load(Tile tile, T (&items)[Items], int valid = all_items) { this->load(tile, items, valid); }
  template <class Tile, class Default> GPUJOB_DEVICE void Load(Tile tile, T (&items)[Items], int valid, Default beyond) {
    fill_items(items, beyond);
    Load(tile, items, valid);
  }
};

template <class T, int X, int Items, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int Arch = 0>
struct BlockStore : block_transfer<BlockStore<T, X, Items, Algorithm, Y, Z, Arch>, T, Items, route(Algorithm), X, Y, Z> {
  using BlockStore::block_transfer::block_transfer;
  template <class Tile> GPUJOB_DEVICE void Store(Tile tile, T (&items)[Items], int valid = all_items) { this->store(tile, items, valid); }
};

template <class T, int Items, WarpLoadAlgorithm Algorithm = WARP_LOAD_DIRECT, int Width = warp_size, int Arch = 0>
struct WarpLoad : warp_collective<storage_of<WarpLoad<T, Items, Algorithm, Width, Arch>, char, 1>, Width> {
  using WarpLoad::warp_collective::warp_collective;
  template <class Tile> GPUJOB_DEVICE void Load(Tile tile, T (&items)[Items], int valid = all_items) {
    if (Algorithm == WARP_LOAD_STRIPED) LoadDirectStriped<Width>(this->lanes.rank, tile, items, valid);
    else LoadDirectBlocked(this->lanes.rank, tile, items, valid);
    if (Algorithm == WARP_LOAD_TRANSPOSE) this->lanes.sync();
  }
  template <class Tile, class Default> GPUJOB_DEVICE void Load(Tile tile, T (&items)[Items], int valid, Default beyond) {
    fill_items(items, beyond);
    Load(tile, items, valid);
  }
};

template <class T, int Items, WarpStoreAlgorithm Algorithm = WARP_STORE_DIRECT, int Width = warp_size, int Arch = 0>
struct WarpStore : warp_collective<storage_of<WarpStore<T, Items, Algorithm, Width, Arch>, char, 1>, Width> {
  using WarpStore::warp_collective::warp_collective;
  template <class Tile> GPUJOB_DEVICE void Store(Tile tile, T (&items)[Items], int valid = all_items) {
    if (Algorithm == WARP_STORE_TRANSPOSE) this->lanes.sync();
    if (Algorithm == WARP_STORE_STRIPED) StoreDirectStriped<Width>(this->lanes.rank, tile, items, valid);
    else StoreDirectBlocked(this->lanes.rank, tile, items, valid);
  }
};

}  // namespace collectives
}  // namespace gpujob
