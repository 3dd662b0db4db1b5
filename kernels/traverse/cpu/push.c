/* The programs that expand a frontier's rows and claim their targets. */
#include "kernels/traverse/cpu/programs.h"

enum { BUFFERED_IDS = 256, ENTRIES_PER_TASK = 64, PARALLEL_ENTRIES = 512, STRIDE_ARCS = 1024 };

/* One thread's finds. They reach the shared list and header in batches. */
struct finder {
  const struct search *search;
  const struct level *level;
  struct tally tally;
  uint32_t buffered;
  bit_id ids[BUFFERED_IDS];
};

static void start_finder(struct finder *finder, const struct search *search,
                         const struct level *level) {
  finder->search = search;
  finder->level = level;
  finder->tally = (struct tally){0};
  finder->buffered = 0;
}

static void flush_ids(struct finder *finder) {
  const struct level *level = finder->level;
  uint32_t place = atomic_add_u32(&level->header->tally.found, finder->buffered);
  for (uint32_t i = 0; i < finder->buffered && place + i < level->found_capacity; i++)
    level->found_ids[place + i] = finder->ids[i];
  finder->buffered = 0;
}

static void finish_finder(struct finder *finder) {
  if (finder->buffered)
    flush_ids(finder);
  tally_publish(&finder->level->header->tally, &finder->tally);
}

static inline void claim(struct finder *finder, bit_id id, bit_id parent) {
  const struct search *search = finder->search;
  const struct level *level = finder->level;
  uint32_t *word = &level->claimed[id >> 5];
  if ((atomic_read_u32(word) & bit_of(id)) || (atomic_or_u32(word, bit_of(id)) & bit_of(id)))
    return;
  local_index local = own_local(&search->shard.layout, id);
  record_visit(search, level, local, parent);
  if (level->choice.lists_ids) {
    tally_edges_of(search, &finder->tally, id);
    finder->ids[finder->buffered++] = id;
    if (finder->buffered == BUFFERED_IDS)
      flush_ids(finder);
    return;
  }
  atomic_or_u32(&level->found_bits[local >> 5], bit_of(local));
  if (level->choice.pulls) /* no Popcount follows a pull */
    tally_word(search, &finder->tally, id >> 5, bit_of(id));
}

static void expand(struct finder *finder, struct arc_range row, bit_id parent) {
  const struct rows rows = finder->search->shard.by_source;
  uint32_t allow_mask = finder->search->allow_mask;
  for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++)
    if (arc_allowed(&rows, arc, allow_mask))
      claim(finder, rows.ids[arc], parent);
}

struct arc_range cpu_queue_segments(const struct search *search, const struct level *level,
                                    struct arc_range row, bit_id vertex) {
  uint32_t count = segments_in(search, row);
  uint32_t ticket = atomic_add_u32(&level->header->high_len, count);
  count = segments_with_room(search, ticket, count);
  for (uint32_t i = 0; i < count; i++)
    search->hub_queue[ticket + i] = segment_of(search, row, vertex, i);
  return row_after_segments(search, row, count);
}

static void expand_or_queue(struct finder *finder, bit_id id) {
  struct arc_range row = pushed_row(finder->search, finder->level, id);
  if (row.length > finder->search->hub_degree)
    row = cpu_queue_segments(finder->search, finder->level, row, id);
  expand(finder, row, id);
}

typedef void (*find_function)(struct finder *finder, uint64_t item);

static inline void find_over(const struct search *search, const struct level *level, int threads,
                             uint64_t items, uint64_t items_per_task, find_function find) {
  /* Most levels of a deep graph are too small to repay even an empty parallel region. */
  if (threads == 1 || items <= items_per_task) {
    struct finder finder;
    start_finder(&finder, search, level);
    for (uint64_t item = 0; item < items; item++)
      find(&finder, item);
    finish_finder(&finder);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    struct finder finder;
    start_finder(&finder, search, level);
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

void cpu_queue_forward(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, level->queue_len < PARALLEL_ENTRIES ? 1 : threads, level->queue_len,
            ENTRIES_PER_TASK, push_entry);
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
  find_over(search, level, threads, level->queue_len * lanes_per_entry(level), 4, push_lane);
}

static void split_entry(struct finder *finder, uint64_t entry) {
  expand_or_queue(finder, finder->level->queue[entry]);
}

void cpu_queue_split_low(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, level->queue_len, ENTRIES_PER_TASK, split_entry);
}

static uint32_t queued_segments(const struct search *search, const struct level *level) {
  return min_u32(level->header->high_len, search->hub_capacity);
}

static void push_segment(struct finder *finder, uint64_t index) {
  struct hub_segment segment = finder->search->hub_queue[index];
  expand(finder, (struct arc_range){segment.begin, segment.length}, segment.vertex);
}

void cpu_push_hubs(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, queued_segments(search, level), 8, push_segment);
}

static void pull_segment(struct finder *finder, uint64_t index) {
  struct hub_segment segment = finder->search->hub_queue[index];
  if (atomic_read_u32(&finder->level->claimed[segment.vertex >> 5]) & bit_of(segment.vertex))
    return;
  bit_id parent =
      parent_in_arcs(finder->search, finder->level, segment.begin, segment.begin + segment.length);
  if (parent != NO_VERTEX)
    claim(finder, segment.vertex, parent);
}

void cpu_pull_hubs(const struct search *search, const struct level *level, int threads) {
  find_over(search, level, threads, queued_segments(search, level), 8, pull_segment);
}
