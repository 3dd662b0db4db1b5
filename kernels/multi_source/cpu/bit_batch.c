#include "kernels/multi_source/bit_batch.h"

#include <string.h>

#include "base/vectorised.h"
#include "kernels/device/cpu/items.h"
#include "kernels/device/cpu/time_slices.h"

enum { WORDS_PER_TASK = 16, ARCS_PER_CHECK = 4, PREFETCHED_ARCS = 8 };

/* Calls a function with the batch's width as a constant, so that its loops become vectors. */
#define WITH_WIDTH(function, batch, ...)                                                           \
  ((batch)->width == 1                  ? function(batch, 1, __VA_ARGS__)                          \
   : (batch)->width == BATCH_WORDS_STEP ? function(batch, BATCH_WORDS_STEP, __VA_ARGS__)           \
                                        : function(batch, MOST_BATCH_WORDS, __VA_ARGS__))

static inline bool has_any_beside(const uint64_t *bits, const uint64_t *others, uint32_t width) {
  uint64_t any = 0;
  for (uint32_t k = 0; k < width; k++)
    any |= bits[k] & ~others[k];
  return any != 0;
}

static inline void pull_row(const struct bit_batch *batch, uint32_t width, local_index local,
                            bool filters) {
  const struct rows *rows = &batch->graph.shard.by_destination;
  bit_id id = own_id(&batch->graph.shard.layout, local);
  const uint64_t *known = batch->known + (uint64_t)id * width;
  struct arc_range row = rows_at(rows, local);
  uint64_t bits[MOST_BATCH_WORDS];
  memcpy(bits, known, width * sizeof *bits);
  if (!has_any_beside(batch->live, bits, width)) {
    bitset_add(batch->complete, id);
    return;
  }
  for (uint64_t arc = row.begin, taken = 0; arc < row.begin + row.length; arc++) {
    bit_id from = rows->ids[arc];
    if (!filters && arc + PREFETCHED_ARCS < batch->graph.shard.arcs)
      __builtin_prefetch(batch->known + (uint64_t)rows->ids[arc + PREFETCHED_ARCS] * width);
    if ((filters && !bitset_has(batch->frontier, from)) ||
        !arc_allowed(rows, arc, batch->graph.filter.allow_mask))
      continue;
    for (uint32_t k = 0; k < width; k++)
      bits[k] |= batch->known[(uint64_t)from * width + k];
    if (++taken % ARCS_PER_CHECK == 0 && !has_any_beside(batch->live, bits, width))
      break;
  }
  if (has_any_beside(bits, known, width)) {
    memcpy(batch->found + (uint64_t)local * width, bits, width * sizeof *bits);
    bitset_add(batch->changed, id);
  }
}

VECTORISED static void pull_word(const struct bit_batch *batch, uint32_t word, bool filters) {
  for (uint32_t bits = open_vertices(batch, word); bits; bits &= bits - 1)
    WITH_WIDTH(pull_row, batch, word * 32 + lowest_bit(bits), filters);
}

void cpu_pull_sources(struct device *device, const struct pull_sources_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {count, WORDS_PER_TASK}; next_slice(&slices);)
#pragma omp parallel if (count > WORDS_PER_TASK)
    for (struct slice_task word = {0}; next_item(&slices, &word);)
      pull_word(&args->batch, (uint32_t)word.item, args->filters);
}

static inline void push_row(const struct bit_batch *batch, uint32_t width, bit_id from) {
  const struct filtered_shard *graph = &batch->graph;
  const struct rows *rows = &graph->shard.by_source;
  const uint64_t *bits = batch->known + (uint64_t)from * width;
  struct arc_range row = rows_at(rows, from);
  for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++) {
    bit_id id = entered_id(rows, arc, &graph->filter);
    const uint64_t *known = batch->known + (id == NO_VERTEX ? 0 : (uint64_t)id * width);
    if (id == NO_VERTEX || !has_any_beside(bits, known, width))
      continue;
    uint64_t *found = batch->found + (uint64_t)own_local(&graph->shard.layout, id) * width;
    for (uint32_t k = 0; k < width; k++)
      if (bits[k] & ~known[k] && bits[k] & ~atomic_read_u64(&found[k]))
        atomic_or_u64(&found[k], bits[k]);
    if (!(atomic_read_u32(&batch->changed[id >> 5]) & bit_of(id)))
      atomic_or_u32(&batch->changed[id >> 5], bit_of(id));
  }
}

VECTORISED static void push_word(const struct bit_batch *batch, uint32_t word) {
  for (uint32_t bits = batch->frontier[word]; bits; bits &= bits - 1)
    WITH_WIDTH(push_row, batch, word * 32 + lowest_bit(bits));
}

void cpu_push_sources(struct device *device, const struct push_sources_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {count, WORDS_PER_TASK}; next_slice(&slices);)
#pragma omp parallel if (count > WORDS_PER_TASK)
    for (struct slice_task word = {0}; next_item(&slices, &word);)
      if (args->batch.frontier[word.item])
        push_word(&args->batch, (uint32_t)word.item);
}

/* A count for each source, with its bits in planes, so that one addition serves all sources. */
enum { PLANES = 8 };

struct plane_counts {
  uint64_t planes[PLANES][MOST_BATCH_WORDS];
  uint32_t additions;
  uint32_t totals[MOST_BATCH_SOURCES];
};

static void empty_planes(struct plane_counts *counts) {
  for (uint32_t plane = 0; plane < PLANES; plane++)
    for (uint32_t k = 0; k < MOST_BATCH_WORDS; k++)
      for (uint64_t *bits = &counts->planes[plane][k]; *bits; *bits &= *bits - 1)
        counts->totals[k * 64 + (uint32_t)__builtin_ctzll(*bits)] += 1U << plane;
  counts->additions = 0;
}

static inline void settle_row(const struct bit_batch *batch, uint32_t width, local_index local,
                              struct plane_counts *restrict counts) {
  bit_id id = own_id(&batch->graph.shard.layout, local);
  uint64_t *restrict known = batch->known + (uint64_t)id * width;
  const uint64_t *restrict found = batch->found + (uint64_t)local * width;
  for (uint32_t k = 0; k < width; k++) {
    uint64_t carry = found[k] & ~known[k];
    known[k] |= carry;
    for (uint32_t plane = 0; plane < PLANES; plane++) {
      counts->planes[plane][k] ^= carry;
      carry &= ~counts->planes[plane][k];
    }
  }
  if (!has_any_beside(batch->live, known, width))
    bitset_add(batch->complete, id);
  if (++counts->additions == (1U << PLANES) - 1)
    empty_planes(counts);
}

VECTORISED static void settle_word(const struct bit_batch *batch, uint32_t word, uint32_t bits,
                                   struct plane_counts *counts) {
  for (; bits; bits &= bits - 1)
    WITH_WIDTH(settle_row, batch, word * 32 + lowest_bit(bits), counts);
}

void cpu_settle_sources(struct device *device, const struct settle_sources_args *args,
                        uint64_t count) {
  (void)device;
  const struct bit_batch *batch = &args->batch;
#pragma omp parallel if (count > WORDS_PER_TASK)
  {
    struct plane_counts counts = {0};
#pragma omp for schedule(static, WORDS_PER_TASK) nowait
    for (uint32_t word = 0; word < (uint32_t)count; word++) {
      uint32_t bits = batch->changed[own_word(&batch->graph.shard.layout, word)];
      if (bits)
        settle_word(batch, word, bits, &counts);
    }
    empty_planes(&counts);
    for (uint32_t source = 0; source < 64 * batch->width; source++)
      if (counts.totals[source])
        atomic_add_u32(&batch->tally->found[source], counts.totals[source]);
  }
}

void cpu_clear_sources(struct device *device, const struct clear_sources_args *args,
                       uint64_t count) {
  (void)device;
  const struct bit_batch *batch = &args->batch;
  const struct layout *layout = &batch->graph.shard.layout;
  uint64_t width = batch->width;
#pragma omp parallel for schedule(static, WORDS_PER_TASK) if (count > ITEMS_PER_TASK)
  for (uint32_t word = 0; word < (uint32_t)count; word++)
    for (uint32_t bits = batch->touched[word]; bits; bits &= bits - 1) {
      bit_id id = word * 32 + lowest_bit(bits);
      memset(batch->known + id * width, 0, width * sizeof *batch->known);
      if (owner_of(layout, id) == layout->rank)
        memset(batch->found + own_local(layout, id) * width, 0, width * sizeof *batch->found);
    }
}
