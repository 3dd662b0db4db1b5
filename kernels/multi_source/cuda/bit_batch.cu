/* A squad of lanes shares a vertex, and each holds 16 bytes of its bits. So one instruction of a
 * warp reads the whole cache lines of four vertices. A warp's squads go in step. */
#include "kernels/device/spill.h"
#include "kernels/multi_source/bit_batch.h"
#include "kernels/multi_source/cuda/launch.cuh"

enum { ARCS_PER_STEP = 8, PLANES = 7, BLOCKS_PER_PROCESSOR = 4 };

#define MEMBER __device__ __forceinline__
#define EACH_WORD _Pragma("unroll") for (uint32_t k = 0; k < WORDS; k++)

/* Rows on the host come three times as fast if a squad asks for a whole line of them at once. */
enum { LINE_ARCS = 32 };

/* One lane's part of a vertex's bits. Its squad loads `LOADED` ids of a row at a time. */
template <uint32_t WIDTH, uint32_t LOADED = ARCS_PER_STEP> struct alignas(WIDTH > 1 ? 16 : 8) part {
  static constexpr uint32_t WORDS = WIDTH > 1 ? 2 : 1;
  static constexpr uint32_t LANES = WIDTH / WORDS;
  static constexpr uint32_t SQUADS = 32 / LANES;
  static constexpr uint32_t LOADED_ARCS = LOADED;
  uint64_t words[WORDS];

  DEVICE uint32_t member() {
    return lane() % LANES;
  }
  DEVICE uint32_t squad() {
    return lane() / LANES;
  }
  DEVICE part &of(const uint64_t *array, uint32_t vertex) {
    return ((part *)array)[(uint64_t)vertex * LANES + member()];
  }
  DEVICE part live(const bit_batch &batch) {
    part bits;
    EACH_WORD bits.words[k] = batch.live[member() * WORDS + k];
    return bits;
  }
  DEVICE bool in_squad(bool condition) {
    return lanes_where(condition) >> (squad() * LANES) & ((1U << LANES) - 1);
  }

  MEMBER explicit operator bool() const {
    return (words[0] | words[WORDS - 1]) != 0;
  }
  MEMBER part operator|(part other) const {
    EACH_WORD other.words[k] |= words[k];
    return other;
  }
  MEMBER part operator-(part other) const {
    EACH_WORD other.words[k] = words[k] & ~other.words[k];
    return other;
  }
  MEMBER void add_atomically(part bits) {
    EACH_WORD if (bits.words[k]) atomic_or_u64(&words[k], bits.words[k]);
  }
};

/* Gives the squads the set bits of each word in turn, and NO_VERTEX to those that are left over.
 * Neighbouring words go to different warps, as the hubs' words come first. */
template <typename Part, typename Bits, typename Visit>
DEVICE void for_each_vertex(uint32_t words, Bits bits_of, Visit visit) {
  uint32_t own_bits = (uint32_t)(UINT32_MAX / ((1ULL << Part::SQUADS) - 1)) << Part::squad();
  for (uint32_t first = grid_warp(); first < words; first += grid_threads()) {
    uint32_t own = first + lane() * grid_warps();
    uint32_t loaded = own < words ? bits_of(own) : 0;
    for (uint32_t lanes = lanes_where(loaded); lanes; lanes &= lanes - 1) {
      uint32_t word = first + lowest_bit(lanes) * grid_warps();
      for (uint32_t bits = from_lane(loaded, lowest_bit(lanes)) & own_bits; lanes_where(bits);
           bits &= bits - 1)
        visit(bits ? word * 32 + lowest_bit(bits) : NO_VERTEX);
    }
  }
}

template <typename Part, typename Visit>
DEVICE void for_each_piece(const bit_batch &batch, Visit visit) {
  uint32_t count = batch.tally->pieces;
  for (uint32_t first = grid_warp() * Part::SQUADS; first < count;
       first += grid_warps() * Part::SQUADS) {
    struct row_piece piece = batch.pieces[min_u32(first + Part::squad(), count - 1)];
    visit(piece.row, first + Part::squad() < count ? arcs_of(piece) : arc_range{});
  }
}

/* As queue_pieces, for a squad. */
template <typename Part>
DEVICE void queue_rest(const bit_batch &batch, uint32_t row, struct arc_range rest) {
  uint32_t count = pieces_in(rest, PIECE_ARCS);
  if (!lanes_where(count))
    return;
  uint32_t place = count && Part::member() == 0 ? atomicAdd(&batch.tally->pieces, count) : 0;
  place = __shfl_sync(ALL_LANES, place, 0, Part::LANES);
  for (uint32_t i = Part::member(); i < count; i += Part::LANES)
    batch.pieces[place + i] = piece_of(rest, row, PIECE_ARCS, i);
}

/* The far ends of a squad's next arcs, of which each lane has a run. */
template <typename Part> struct step_ids {
  static constexpr uint32_t COUNT = Part::LOADED_ARCS / Part::LANES;
  bit_id ids[COUNT];

  MEMBER step_ids(const bit_batch &batch, const struct rows &rows, struct arc_range arcs,
                  uint32_t done) {
#pragma unroll
    for (uint32_t i = 0; i < COUNT; i++)
      ids[i] = allowed_id_in(&rows, arcs, done + Part::member() * COUNT + i,
                             batch.graph.filter.allow_mask);
  }
  MEMBER void keep_where(const uint32_t *bits, bool value) {
#pragma unroll
    for (uint32_t i = 0; i < COUNT; i++)
      if (ids[i] != NO_VERTEX && bitset_has(bits, ids[i]) != value)
        ids[i] = NO_VERTEX;
  }
  /* Arc i of the step that starts at `first`. */
  MEMBER bit_id at(uint32_t first, uint32_t i) const {
    return __shfl_sync(ALL_LANES, ids[i % COUNT], (int)((first + i) / COUNT), Part::LANES);
  }
};

/* What is still wanted after these arcs. A lane that wants nothing more reads nothing more. */
template <typename Part>
DEVICE Part pull_arcs(const pull_sources_args &args, struct arc_range arcs, Part wanted) {
  const bit_batch &batch = args.batch;
  const struct rows &rows = batch.graph.shard.by_destination;
  step_ids<Part> next(batch, rows, arcs, 0);
  step_ids<Part> ids = next;
  for (uint32_t done = 0; lanes_where(wanted && done < arcs.length); done += ARCS_PER_STEP) {
    uint32_t first = done % Part::LOADED_ARCS;
    if (first == 0) {
      ids = next;
      next = step_ids<Part>(batch, rows, arcs, done + Part::LOADED_ARCS);
      if (args.filters)
        ids.keep_where(batch.frontier, true);
    }
    Part offers[ARCS_PER_STEP];
#pragma unroll
    for (uint32_t i = 0; i < ARCS_PER_STEP; i++) {
      bit_id id = ids.at(first, i);
      offers[i] = Part{};
      if (wanted && id != NO_VERTEX)
        offers[i] = Part::of(batch.known, id);
    }
#pragma unroll
    for (uint32_t i = 0; i < ARCS_PER_STEP; i++)
      wanted = wanted - offers[i];
  }
  return wanted;
}

template <typename Part> DEVICE void mark_once(uint32_t *bits, bit_id id, bool condition) {
  if (condition && Part::member() == 0)
    atomicOr(&bits[id >> 5], bit_of(id));
}

#define BATCH_KERNEL                                                                               \
  template <typename Part>                                                                         \
  static __global__ __launch_bounds__(ITEM_THREADS, BLOCKS_PER_PROCESSOR) void

BATCH_KERNEL pull_rows(const __grid_constant__ pull_sources_args args, uint32_t words) {
  const bit_batch &batch = args.batch;
  const struct shard_view &shard = batch.graph.shard;
  auto open = [&](uint32_t word) { return open_vertices(&batch, word); };
  for_each_vertex<Part>(words, open, [&](local_index local) {
    bool exists = local != NO_VERTEX;
    bit_id id = own_id(&shard.layout, local);
    struct arc_range row = exists ? rows_at(&shard.by_destination, local) : arc_range{};
    Part wanted = exists ? Part::live(batch) - Part::of(batch.known, id) : Part{};
    /* So that the pieces are whole lines. */
    uint32_t start = PIECE_ARCS - (uint32_t)row.begin % LINE_ARCS;
    Part left = pull_arcs(args, {row.begin, min_u32(row.length, start)}, wanted);
    bool gains = Part::in_squad(bool(wanted - left));
    bool is_open = Part::in_squad(bool(left));
    if (gains)
      Part::of(batch.found, local) = wanted - left;
    mark_once<Part>(batch.changed, id, gains);
    mark_once<Part>(batch.complete, id, exists && !gains && !is_open);
    queue_rest<Part>(batch, local, rest_of_row(row, is_open ? start : row.length));
  });
}

BATCH_KERNEL pull_pieces(const __grid_constant__ pull_sources_args args) {
  const bit_batch &batch = args.batch;
  const struct shard_view &shard = batch.graph.shard;
  for_each_piece<Part>(batch, [&](local_index local, arc_range arcs) {
    bit_id id = own_id(&shard.layout, local);
    Part wanted = Part::live(batch) - Part::of(batch.known, id) - Part::of(batch.found, local);
    Part gained = wanted - pull_arcs(args, arcs, wanted);
    Part::of(batch.found, local).add_atomically(gained);
    mark_once<Part>(batch.changed, id, Part::in_squad(bool(gained)));
  });
}

template <typename Part>
DEVICE void push_arcs(const bit_batch &batch, bit_id from, struct arc_range arcs) {
  const struct shard_view &shard = batch.graph.shard;
  Part bits = arcs.length ? Part::of(batch.known, from) : Part{};
  for (uint32_t done = 0; lanes_where(done < arcs.length); done += ARCS_PER_STEP) {
    step_ids<Part> ids(batch, shard.by_source, arcs, done);
    if (batch.graph.filter.avoided)
      ids.keep_where(batch.graph.filter.avoided, false);
    Part gains[ARCS_PER_STEP];
#pragma unroll
    for (uint32_t i = 0; i < ARCS_PER_STEP; i++) {
      bit_id id = ids.at(0, i);
      gains[i] = bits;
      if (bits && id != NO_VERTEX)
        gains[i] = Part::of(batch.known, id);
    }
#pragma unroll
    for (uint32_t i = 0; i < ARCS_PER_STEP; i++) {
      bit_id id = ids.at(0, i);
      Part gained = bits - gains[i];
      if (gained)
        Part::of(batch.found, own_local(&shard.layout, id)).add_atomically(gained);
      mark_once<Part>(batch.changed, id, Part::in_squad(bool(gained)));
    }
  }
}

BATCH_KERNEL push_rows(const __grid_constant__ bit_batch batch, uint32_t words) {
  auto frontier = [&](uint32_t word) { return batch.frontier[word]; };
  for_each_vertex<Part>(words, frontier, [&](bit_id id) {
    struct arc_range row =
        id != NO_VERTEX ? rows_at(&batch.graph.shard.by_source, id) : arc_range{};
    queue_rest<Part>(batch, id, rest_of_row(row, FIRST_PUSHED_ARCS));
    push_arcs<Part>(batch, id, {row.begin, min_u32(row.length, FIRST_PUSHED_ARCS)});
  });
}

BATCH_KERNEL push_pieces(const __grid_constant__ bit_batch batch) {
  for_each_piece<Part>(batch, [&](bit_id id, arc_range arcs) { push_arcs<Part>(batch, id, arcs); });
}

/* A count for each of a lane's sources, with its bits in planes, so that one addition serves all.
 * The block's totals lie bit by bit, which keeps a squad's lanes in different banks. */
template <typename Part> struct plane_counts {
  static constexpr uint32_t WORDS = Part::WORDS;
  uint64_t planes[WORDS][PLANES];
  uint32_t additions;

  MEMBER void empty_into(uint32_t *totals) {
    EACH_WORD {
      uint64_t any = 0;
      for (uint64_t plane : planes[k])
        any |= plane;
      for (; any; any &= any - 1) {
        uint32_t bit = (uint32_t)__ffsll((long long)any) - 1;
        uint32_t count = 0;
#pragma unroll
        for (uint32_t plane = 0; plane < PLANES; plane++)
          count |= (uint32_t)(planes[k][plane] >> bit & 1) << plane;
        atomicAdd(&totals[bit * MOST_BATCH_WORDS + Part::member() * WORDS + k], count);
      }
    }
    *this = {};
  }
  MEMBER void add(Part carry, uint32_t *totals) {
    EACH_WORD for (uint64_t &plane : planes[k]) {
      plane ^= carry.words[k];
      carry.words[k] &= ~plane;
    }
    if (++additions == (1U << PLANES) - 1)
      empty_into(totals);
  }
};

BATCH_KERNEL settle_rows(const __grid_constant__ bit_batch batch, uint32_t words) {
  __shared__ uint32_t totals[MOST_BATCH_SOURCES];
  const struct layout &layout = batch.graph.shard.layout;
  for (uint32_t i = threadIdx.x; i < MOST_BATCH_SOURCES; i += blockDim.x)
    totals[i] = 0;
  __syncthreads();
  plane_counts<Part> counts = {};
  auto changed = [&](uint32_t word) { return batch.changed[own_word(&layout, word)]; };
  for_each_vertex<Part>(words, changed, [&](local_index local) {
    bool exists = local != NO_VERTEX;
    bit_id id = own_id(&layout, local);
    Part known = {};
    Part gained = {};
    if (exists) {
      known = Part::of(batch.known, id);
      gained = Part::of(batch.found, local) - known;
      Part::of(batch.known, id) = known | gained;
    }
    counts.add(gained, totals);
    bool is_open = Part::in_squad(bool(Part::live(batch) - known - gained));
    mark_once<Part>(batch.complete, id, exists && !is_open);
  });
  counts.empty_into(totals);
  __syncthreads();
  for (uint32_t source = threadIdx.x; source < MOST_BATCH_SOURCES; source += blockDim.x)
    if (uint32_t total = totals[source % 64 * MOST_BATCH_WORDS + source / 64])
      atomicAdd(&batch.tally->found[source], total);
}

BATCH_KERNEL clear_rows(const __grid_constant__ bit_batch batch, uint32_t words) {
  const struct layout &layout = batch.graph.shard.layout;
  auto touched = [&](uint32_t word) { return batch.touched[word]; };
  for_each_vertex<Part>(words, touched, [&](bit_id id) {
    if (id == NO_VERTEX)
      return;
    Part::of(batch.known, id) = {};
    if (layout.ranks == 1 || owner_of(&layout, id) == layout.rank)
      Part::of(batch.found, own_local(&layout, id)) = {};
  });
}

#define FOR_WIDTH(kernel)                                                                          \
  (args->batch.width == 1                  ? kernel<part<1>>                                       \
   : args->batch.width == BATCH_WORDS_STEP ? kernel<part<BATCH_WORDS_STEP>>                        \
                                           : kernel<part<MOST_BATCH_WORDS>>)

void cuda_pull_sources(struct device *device, const pull_sources_args *args, uint64_t count) {
  using by_lines = part<MOST_BATCH_WORDS, LINE_ARCS>;
  bool reads_lines = spilled_bytes(device) && args->batch.width == MOST_BATCH_WORDS;
  fill_device(device, reads_lines ? pull_rows<by_lines> : FOR_WIDTH(pull_rows), *args,
              (uint32_t)count);
  fill_device(device, reads_lines ? pull_pieces<by_lines> : FOR_WIDTH(pull_pieces), *args);
}

void cuda_push_sources(struct device *device, const push_sources_args *args, uint64_t count) {
  fill_device(device, FOR_WIDTH(push_rows), args->batch, (uint32_t)count);
  fill_device(device, FOR_WIDTH(push_pieces), args->batch);
}

void cuda_settle_sources(struct device *device, const settle_sources_args *args, uint64_t count) {
  fill_device(device, FOR_WIDTH(settle_rows), args->batch, (uint32_t)count);
}

void cuda_clear_sources(struct device *device, const clear_sources_args *args, uint64_t count) {
  fill_device(device, FOR_WIDTH(clear_rows), args->batch, (uint32_t)count);
}
