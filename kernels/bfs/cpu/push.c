/* The programs that expand a frontier's rows and claim their targets. A thread gathers some hundred
 * arcs, and then takes each step for all of them, without a branch that depends on the data. So
 * their cache misses overlap. */
#include "kernels/bfs/cpu/programs.h"

enum { OFFERS = 256, GROUP = 4, ENTRIES_PER_TASK = 64, STRIDE_ARCS = 1024 };

/* Below these one thread is quicker, as it needs no atomics. */
enum { PARALLEL_ENTRIES = 4096, PARALLEL_ARCS = 4 * PARALLEL_ENTRIES };

/* One thread's arcs that are still to be tried, and the tally of its finds. */
struct finder {
  const struct search *search;
  const struct level *level;
  bool is_alone;
  struct tally tally;
  uint32_t offered;
  bit_id ids[OFFERS + GROUP];
  bit_id parents[OFFERS + GROUP];
};

static void start_finder(struct finder *finder, const struct search *search,
                         const struct level *level, bool is_alone) {
  finder->search = search;
  finder->level = level;
  finder->is_alone = is_alone;
  finder->tally = (struct tally){0};
  finder->offered = 0;
}

enum claim { ONLY_LOOK, CLAIM_ALONE, CLAIM_ATOMICALLY };

/* Keeps the offers whose targets were still open, and counts them. */
static inline uint32_t keep_open(struct finder *finder, uint32_t count, enum claim claim) {
  uint32_t *claimed = finder->level->claimed;
  uint32_t kept = 0;
  for (uint32_t first = 0; first < count; first += 64) {
    const bit_id *ids = finder->ids + first;
    uint64_t open = 0;
    for (uint64_t i = min_u32(64, count - first); i-- > 0;) {
      uint32_t *word = &claimed[ids[i] >> 5];
      uint32_t bit = bit_of(ids[i]);
      uint32_t before =
          claim == CLAIM_ATOMICALLY ? atomic_or_u32(word, bit) : atomic_read_u32(word);
      if (claim == CLAIM_ALONE)
        *word = before | bit;
      open = 2 * open + !(before & bit);
    }
    for (; open; open &= open - 1, kept++) {
      finder->ids[kept] = ids[__builtin_ctzll(open)];
      finder->parents[kept] = finder->parents[first + (uint32_t)__builtin_ctzll(open)];
    }
  }
  return kept;
}

static void list_finds(struct finder *finder, uint32_t count) {
  const struct level *level = finder->level;
  struct tally tally = finder->tally;
  for (uint32_t i = 0; i < count; i++)
    tally_edges_of(finder->search, &tally, finder->ids[i]);
  finder->tally = tally;
  uint32_t place = atomic_add_u32(&level->header->tally.found, count);
  if (place < level->found_capacity)
    memcpy(level->found_ids + place, finder->ids,
           min_u32(count, level->found_capacity - place) * sizeof *finder->ids);
}

static void mark_finds(struct finder *finder, uint32_t count) {
  const struct search *search = finder->search;
  const struct level *level = finder->level;
  for (uint32_t i = 0; i < count; i++) {
    bit_id id = finder->ids[i];
    local_index local = own_local(&search->shard.layout, id);
    if (finder->is_alone)
      bitset_add(level->found_bits, local);
    else
      atomic_or_u32(&level->found_bits[local >> 5], bit_of(local));
    if (level->choice.pulls) /* no Popcount follows a pull */
      tally_word(search, &finder->tally, id >> 5, bit_of(id));
  }
}

/* The visits come last, as an atomic would wait for their writes. */
static void try_offers(struct finder *finder, uint32_t count) {
  const struct layout layout = finder->search->shard.layout; /* no store can alias a local copy */
  struct visit *visits = finder->search->visits;
  uint32_t depth = finder->level->depth;
  count = finder->is_alone
              ? keep_open(finder, count, CLAIM_ALONE)
              : keep_open(finder, keep_open(finder, count, ONLY_LOOK), CLAIM_ATOMICALLY);
  if (count == 0)
    return;
  for (uint32_t i = 0; i < count; i++)
    __builtin_prefetch(&visits[own_local(&layout, finder->ids[i])], 1);
  (finder->level->choice.lists_ids ? list_finds : mark_finds)(finder, count);
  for (uint32_t i = 0; i < count; i++)
    visits[own_local(&layout, finder->ids[i])] = (struct visit){depth, finder->parents[i]};
}

static void finish_finder(struct finder *finder) {
  try_offers(finder, finder->offered);
  tally_publish(&finder->level->header->tally, &finder->tally);
}

/* Adds `count` ids that were put after the `offered` ones, and gives how many are left to try. */
static inline uint32_t offer(struct finder *finder, uint32_t offered, uint32_t count,
                             bit_id parent) {
  bit_id *parents = finder->parents + offered;
  for (uint32_t i = 0; i < GROUP; i++)
    parents[i] = parent;
  if (offered + count < OFFERS)
    return offered + count;
  try_offers(finder, offered + count);
  return 0;
}

/* A row can be read in whole groups, as the arcs are padded. */
static inline void expand(struct finder *finder, struct arc_range row, bit_id parent) {
  const struct rows *rows = &finder->search->shard.by_source;
  for (uint64_t arc = row.begin, end = arc + row.length; arc < end; arc += GROUP) {
    bit_id *ids = finder->ids + finder->offered;
    uint32_t length = (uint32_t)min_u64(end - arc, GROUP);
    uint32_t count = rows->kinds ? 0 : length;
    memcpy(ids, rows->ids + arc, GROUP * sizeof *ids);
    for (uint32_t i = 0; rows->kinds && i < length; i++) {
      ids[count] = ids[i];
      count += arc_allowed(rows, arc + i, finder->search->filter.allow_mask);
    }
    finder->offered = offer(finder, finder->offered, count, parent);
  }
}

struct arc_range cpu_queue_hub(const struct search *search, const struct level *level,
                               struct arc_range row, bit_id vertex) {
  uint32_t count = pieces_in(row, search->hub_degree);
  uint32_t ticket = atomic_add_u32(&level->header->high_len, count);
  count = pieces_with_room(search, ticket, count);
  for (uint32_t i = 0; i < count; i++)
    search->hub_queue[ticket + i] = piece_of(row, vertex, search->hub_degree, i);
  return rest_of_row(row, (uint64_t)count * search->hub_degree);
}

static void expand_or_queue(struct finder *finder, bit_id id) {
  struct arc_range row = pushed_row(finder->search, finder->level, id);
  if (row.length > finder->search->hub_degree)
    row = cpu_queue_hub(finder->search, finder->level, row, id);
  expand(finder, row, id);
}

typedef void (*find_function)(struct finder *finder, uint64_t item);

__attribute__((always_inline)) static inline void find_over(const struct search *search,
                                                            const struct level *level, int threads,
                                                            uint64_t items, uint64_t items_per_task,
                                                            find_function find) {
  /* Most levels of a deep graph are too small to repay even an empty parallel region. */
  if (threads == 1 || items <= items_per_task) {
    struct finder finder;
    start_finder(&finder, search, level, true);
    for (uint64_t item = 0; item < items; item++)
      find(&finder, item);
    finish_finder(&finder);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    struct finder finder;
    start_finder(&finder, search, level, false);
#pragma omp for schedule(dynamic, items_per_task) nowait
    for (uint64_t item = 0; item < items; item++)
      find(&finder, item);
    finish_finder(&finder);
  }
}

static void push_word(struct finder *finder, uint64_t word) {
  for (uint32_t bits = finder->level->frontier[word]; bits; bits &= bits - 1)
    expand_or_queue(finder, (uint32_t)word * 32 + lowest_bit(bits));
}

void cpu_push_bits(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, search->shard.layout.words, 256, push_word);
}

static void push_entry(struct finder *finder, uint64_t entry) {
  bit_id id = finder->level->queue[entry];
  expand(finder, pushed_row(finder->search, finder->level, id), id);
}

/* Keeps the entries that have a row on this rank, which in a mesh are hardly more than its own. */
static inline uint32_t keep_present(const struct row_index *index, const bit_id *queue,
                                    uint32_t count, bit_id *kept_ids, uint32_t *kept_rows) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    bit_id id = queue[i];
    struct row_index entry = index[id >> 5];
    kept_ids[kept] = id;
    kept_rows[kept] = indexed_row(entry, id);
    kept += entry.present >> (id & 31) & 1;
  }
  return kept;
}

/* The same for a run of entries in a plain search, where deep graphs spend their time. */
static void push_plain_run(struct finder *finder, uint64_t run) {
  const struct rows *by_source = &finder->search->shard.by_source;
  const uint32_t *offsets = by_source->narrow_offsets;
  const bit_id *ids = by_source->ids;
  const bit_id *queue = finder->level->queue + run * OFFERS;
  const uint32_t *rows = queue;
  uint32_t count = (uint32_t)min_u64(OFFERS, finder->level->queue_len - run * OFFERS);
  uint32_t kept[2][OFFERS];
  uint32_t bounds[OFFERS][2];
  if (by_source->index) {
    count = keep_present(by_source->index, queue, count, kept[0], kept[1]);
    queue = kept[0];
    rows = kept[1];
  }
  for (uint64_t i = 0; i < count; i++)
    memcpy(bounds[i], offsets + rows[i], sizeof bounds[i]);
  for (uint64_t i = 0; i < count; i++) {
    __builtin_prefetch(ids + bounds[i][0]);
    __builtin_prefetch(ids + bounds[i][0] + GROUP - 1);
  }
  uint32_t offered = finder->offered;
  for (uint64_t i = 0; i < count; i++)
    for (uint64_t arc = bounds[i][0], end = bounds[i][1]; arc < end; arc += GROUP) {
      memcpy(finder->ids + offered, ids + arc, GROUP * sizeof *ids);
      offered = offer(finder, offered, (uint32_t)min_u64(end - arc, GROUP), queue[i]);
    }
  finder->offered = offered;
}

void cpu_queue_forward(const struct search *search, const struct level *level, int threads) {
  threads = level->queue_len < PARALLEL_ENTRIES ? 1 : threads;
  if (search_is_plain(search) && !push_floor(level))
    find_over(search, level, threads, divide_up(level->queue_len, OFFERS), 1, push_plain_run);
  else
    find_over(search, level, threads, level->queue_len, ENTRIES_PER_TASK, push_entry);
}

/* The planner sees only bounds on degrees, which repeated edges raise. */
static bool has_few_short_rows(const struct search *search, const struct level *level) {
  uint64_t arcs = level->queue_len < PARALLEL_ENTRIES ? 0 : UINT64_MAX;
  for (uint32_t entry = 0; entry < level->queue_len && arcs < PARALLEL_ARCS; entry++) {
    uint32_t length = pushed_row(search, level, level->queue[entry]).length;
    arcs += length > search->hub_degree ? PARALLEL_ARCS : length;
  }
  return arcs < PARALLEL_ARCS;
}

/* Each entry is taken by `lanes` items, which alternate over stretches of its row. */
static uint64_t lanes_per_entry(const struct level *level) {
  return divide_up(ENTRIES_PER_TASK, max_u32(level->queue_len, 1));
}

static void push_lane(struct finder *finder, uint64_t item) {
  uint64_t lanes = lanes_per_entry(finder->level);
  bit_id id = finder->level->queue[item / lanes];
  struct arc_range row = pushed_row(finder->search, finder->level, id);
  for (uint64_t done = item % lanes * STRIDE_ARCS; done < row.length; done += lanes * STRIDE_ARCS)
    expand(finder,
           (struct arc_range){row.begin + done, (uint32_t)min_u64(STRIDE_ARCS, row.length - done)},
           id);
}

void cpu_queue_forward_strided(const struct search *search, const struct level *level,
                               int threads) {
  if (has_few_short_rows(search, level))
    cpu_queue_forward(search, level, 1);
  else
    find_over(search, level, threads, level->queue_len * lanes_per_entry(level), 4, push_lane);
}

static void split_entry(struct finder *finder, uint64_t entry) {
  expand_or_queue(finder, finder->level->queue[entry]);
}

void cpu_queue_split_low(const struct search *search, const struct level *level, int threads) {
  if (has_few_short_rows(search, level))
    cpu_queue_forward(search, level, 1);
  else
    find_over(search, level, threads, level->queue_len, ENTRIES_PER_TASK, split_entry);
}

static uint32_t queued_pieces(const struct search *search, const struct level *level) {
  return min_u32(level->header->high_len, search->hub_capacity);
}

static void push_piece(struct finder *finder, uint64_t index) {
  struct row_piece piece = finder->search->hub_queue[index];
  expand(finder, arcs_of(piece), piece.row);
}

void cpu_push_hubs(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, queued_pieces(search, level), 8, push_piece);
}

static void pull_piece(struct finder *finder, uint64_t index) {
  struct row_piece piece = finder->search->hub_queue[index];
  if (atomic_read_u32(&finder->level->claimed[piece.row >> 5]) & bit_of(piece.row))
    return;
  bit_id parent =
      parent_in_arcs(finder->search, finder->level, piece.begin, piece.begin + piece.length);
  finder->ids[finder->offered] = piece.row;
  finder->offered = offer(finder, finder->offered, parent != NO_VERTEX, parent);
}

void cpu_pull_hubs(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, queued_pieces(search, level), 8, pull_piece);
}
