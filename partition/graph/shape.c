/* A graph's shape from one sweep, without a number for each vertex. */
#include "partition/graph/footprint.h"

#include <math.h>
#include <string.h>

enum { MOST_BLOCK_BITS = 19 };

struct degree_sample {
  struct sampled_block *blocks;
  uint64_t count;
  uint32_t shift;
  /* Entries in a row with one source. In a sorted file these show a hub that its block hides. */
  stored_index streak_source;
  uint64_t streak;
  uint64_t longest_streak;
};

static inline bool is_drawn(const struct degree_sample *sample, stored_index vertex) {
  return ((vertex ^ mix_u64(vertex >> sample->shift)) & ((1U << sample->shift) - 1)) == 0;
}

static inline void note_arc(const struct degree_sample *sample, stored_index from,
                            stored_index to) {
  struct sampled_block *start = &sample->blocks[from >> sample->shift];
  struct sampled_block *end = &sample->blocks[to >> sample->shift];
  start->out_arcs++;
  end->in_arcs++;
  end->drawn_in_arcs += is_drawn(sample, to);
  if (!is_drawn(sample, from))
    return;
  start->drawn_out_arcs++;
  if (-(int64_t)to > start->negated_least)
    start->negated_least = -(int64_t)to;
  if (to > start->greatest)
    start->greatest = to;
}

static void note_streaks(struct degree_sample *sample, const stored_index *sources,
                         uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    if (sources[i] == NO_VERTEX)
      continue;
    sample->streak = sources[i] == sample->streak_source ? sample->streak + 1 : 1;
    sample->streak_source = sources[i];
    sample->longest_streak = max_u64(sample->longest_streak, sample->streak);
  }
}

static spate_status sweep(spate_context *context, const struct edge_source *source,
                          enum arc_form form, struct degree_sample *sample) {
  SCOPED_POOL(scratch);
  struct edge_reader reader;
  stored_index *ends[2];
  TRY(edge_reader_open(&reader, &scratch, context, source, 0));
  for (int end = 0; end < 2; end++)
    TRY(HOST_ARRAY(&scratch, ends[end], reader.loaded.count));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    TRY(device_download(&context->device, ends[0], batch.sources,
                        batch.count * sizeof(stored_index)));
    TRY(device_download(&context->device, ends[1], batch.targets,
                        batch.count * sizeof(stored_index)));
    for (int row = form == ROW_IS_TARGET; row <= (form != ROW_IS_SOURCE); row++)
      for (uint64_t i = 0; i < batch.count; i++)
        if (ends[0][i] != NO_VERTEX)
          note_arc(sample, ends[!row][i], ends[row][i]);
    note_streaks(sample, ends[0], batch.count);
    edge_reader_report(&reader, round, "sampling degrees");
  }
  return team_max(&context->team, &sample->longest_streak);
}

/* A block's first fields add up over the ranks, and the others take the greatest. */
static spate_status merge_ranks(struct team *team, const struct degree_sample *sample) {
  SCOPED_POOL(scratch);
  enum { FIELDS = sizeof(struct sampled_block) / sizeof(int64_t) };
  struct sampled_block *greatest;
  if (team->size == 1)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, greatest, sample->count));
  memcpy(greatest, sample->blocks, sample->count * sizeof *greatest);
  TRY(team_reduce(team, greatest, sample->count * FIELDS, MPI_INT64_T, MPI_MAX));
  TRY(team_reduce(team, sample->blocks, sample->count * FIELDS, MPI_INT64_T, MPI_SUM));
  for (uint64_t i = 0; i < sample->count; i++) {
    sample->blocks[i].negated_least = greatest[i].negated_least;
    sample->blocks[i].greatest = greatest[i].greatest;
  }
  return SPATE_OK;
}

/* As in the numbering, a directed graph's degrees count both ways. */
static bool seems_skewed(const struct degree_sample *sample, const struct graph_shape *shape) {
  uint64_t total = shape->undirected ? shape->arcs : 2 * shape->arcs;
  uint64_t fullest = 0;
  for (const struct sampled_block *block = sample->blocks; block < sample->blocks + sample->count;
       block++)
    fullest = max_u64(fullest, block->in_arcs + (shape->undirected ? 0 : block->out_arcs));
  uint64_t others =
      (uint64_t)((double)total / (double)shape->vertices * ((1U << sample->shift) - 1));
  uint64_t heaviest = max_u64(fullest - min_u64(fullest, 2 * others), sample->longest_streak);
  return is_skewed(min_u64(heaviest, UINT32_MAX), total, shape->connected);
}

spate_status sample_shape(spate_context *context, const struct edge_source *source,
                          enum arc_form form, struct pool *pool, struct graph_shape *shape) {
  shape->starts_by_source = starts_by_source(source, form);
  if (shape->entries == 0 || shape->vertices == 0)
    return SPATE_OK;
  struct degree_sample sample = {.shift = max_u32(bit_width(shape->vertices - 1), MOST_BLOCK_BITS) -
                                          MOST_BLOCK_BITS};
  sample.count = divide_up(shape->vertices, 1U << sample.shift);
  TRY(HOST_ARRAY(pool, sample.blocks, sample.count));
  for (uint64_t i = 0; i < sample.count; i++)
    sample.blocks[i].negated_least = -(int64_t)NO_VERTEX;
  TRY(sweep(context, source, form_for(source->symmetry, form), &sample));
  TRY(merge_ranks(&context->team, &sample));

  uint64_t drawn = 0;
  shape->arcs = 0;
  for (const struct sampled_block *block = sample.blocks; block < sample.blocks + sample.count;
       block++) {
    drawn += block->drawn_in_arcs || block->drawn_out_arcs;
    shape->arcs += block->in_arcs;
    shape->longest_in = max_u64(shape->longest_in, block->in_arcs);
    shape->longest_out = max_u64(shape->longest_out, block->out_arcs);
  }
  /* Four standard deviations more, unless every vertex was drawn. */
  uint64_t unseen = sample.shift ? 4 + (uint64_t)(4 * sqrt((double)drawn)) : 0;
  shape->connected = min_u64(shape->connected, (drawn + unseen) << sample.shift);
  shape->skewed = seems_skewed(&sample, shape);
  shape->sample = sample.blocks;
  shape->blocks = sample.count;
  shape->sampled_vertices = shape->vertices;
  return SPATE_OK;
}
