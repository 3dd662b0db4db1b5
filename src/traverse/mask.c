/* What the shards derive from their contents for one allow mask. It is kept until the mask
 * changes. */
#include <inttypes.h>

#include "partition/ranks/device_arrays.h"
#include "src/traverse/searcher.h"

/* Unasked, a table this small is built at once, and one up to the second size once it is reused. */
enum { CHEAP_TABLE_BYTES = 4 << 20, REUSED_TABLE_BYTES = 64 << 20, LEAST_TABLE_VERTICES = 64 };

static spate_status count_allowed_arcs(spate_searcher *searcher, uint32_t allow_mask,
                                       uint64_t *allowed) {
  SCOPED_POOL(scratch);
  const struct sharded_graph *sharded = &searcher->sharded;
  *allowed = allow_mask & DEFAULT_KIND ? sharded->arcs : 0;
  if (!searcher->graph->edges.has_kinds)
    return SPATE_OK;
  uint64_t *tally;
  TRY(DEVICE_ZEROS(searcher->device, &scratch, tally, SUM_SLOTS));
  for (const struct shard_view *shard = sharded->shards; shard < sharded->shards + sharded->count;
       shard++)
    FOR_EACH(searcher->device, count_allowed, divide_up(shard->arcs, ENTRIES_PER_RUN),
             shard->by_destination.kinds, shard->arcs, allow_mask, tally);
  TRY(device_read_sum(searcher->device, tally, allowed));
  return team_sum(searcher_team(searcher), allowed);
}

spate_status mask_prepare_rows(spate_searcher *searcher) {
  struct mask_state *mask = &searcher->mask;
  uint32_t allow_mask = searcher->question.allow_mask;
  /* A rank whose question failed must not be left behind in what follows. */
  TRY(team_agree(searcher_team(searcher), SPATE_OK));
  if (mask->made && mask->allow_mask == allow_mask)
    return SPATE_OK;
  pool_release(&mask->pool);
  *mask = (struct mask_state){.allow_mask = allow_mask};
  TRY(count_allowed_arcs(searcher, allow_mask, &mask->allowed_arcs));
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    struct part *part = &searcher->parts[index];
    struct shard_view *shard = &part->search.shard;
    const struct shard_view *whole = &searcher->sharded.shards[index];
    bool filters = mask->allowed_arcs < searcher->sharded.arcs;
    part->search.allow_mask = allow_mask;
    shard->by_destination.kinds = filters ? whole->by_destination.kinds : NULL;
    shard->by_source.kinds = filters ? whole->by_source.kinds : NULL;
    shard->matrix = shard->table = NULL;
    FOR_EACH(searcher->device, make_heads, (uint64_t)shard->layout.slice_words * 32,
             shard->by_destination, allow_mask, part->firsts, part->heads);
  }
  /* Ranks must agree on whether the next query has to count again. */
  TRY(team_agree(searcher_team(searcher), SPATE_OK));
  mask->made = true;
  return SPATE_OK;
}

static uint64_t table_tiles(const struct layout *layout) {
  return (uint64_t)layout->words * 4;
}

static uint64_t table_words(const struct layout *layout) {
  return table_place(layout, table_tiles(layout), 0, 0);
}

static uint64_t table_bytes_of_all(const struct numbering *numbering) {
  uint64_t bytes = 0;
  for (uint32_t rank = 0; rank < numbering->layout.ranks; rank++) {
    struct layout layout = numbering_layout(numbering, rank);
    /* Saturating, as the largest graphs would need more than 2^64 bytes. */
    bytes =
        min_u64(bytes + min_u64(table_words(&layout), 1ULL << 60) * sizeof(uint32_t), INT64_MAX);
  }
  return bytes;
}

static spate_status build_tables(spate_searcher *searcher, struct part *part, bool wants_matrix,
                                 bool wants_table) {
  struct device *device = searcher->device;
  struct shard_view *shard = &part->search.shard;
  const struct layout *layout = &shard->layout;
  uint32_t *matrix = NULL;
  uint32_t *table = NULL;
  if (wants_matrix)
    TRY(DEVICE_ZEROS(device, &searcher->mask.pool, matrix,
                     (uint64_t)layout->owned * layout->words));
  if (wants_table)
    TRY(DEVICE_ZEROS(device, &searcher->mask.pool, table, table_words(layout)));
  FOR_EACH(device, scatter_arcs, divide_up(shard->arcs, ARCS_PER_RUN), *shard,
           part->search.allow_mask, matrix, table);
  if (matrix)
    shard->matrix = matrix;
  if (table) {
    FOR_EACH(device, complete_table, table_tiles(layout) * bitset_words(layout->owned), *layout,
             table);
    shard->table = table;
  }
  return SPATE_OK;
}

spate_status mask_prepare_tables(spate_searcher *searcher, uint64_t searches) {
  struct mask_state *mask = &searcher->mask;
  const struct numbering *numbering = &searcher->sharded.numbering;
  spate_strategy strategy = searcher->question.query.strategy;
  uint64_t table_bytes = table_bytes_of_all(numbering);
  if (strategy == SPATE_STRATEGY_FOUR_RUSSIANS &&
      table_bytes > (uint64_t)searcher->settings.table_mib << 20)
    return FAIL(SPATE_ERROR_INPUT,
                "the four-russians strategy would need a table of %" PRIu64
                " bytes for %s, past the "
                "limit of %u MiB (SPATE_TABLE_MIB); use another strategy",
                table_bytes, searcher->graph->edges.name, searcher->settings.table_mib);

  mask->searches += searches;
  /* The matrix is then smaller than the rows, but it is kept beside them. */
  uint64_t matrix_bytes =
      (uint64_t)numbering->layout.slice_words * 32 * numbering->facts.words * sizeof(uint32_t);
  bool is_dense =
      (uint64_t)numbering->facts.vertices * numbering->facts.words < mask->allowed_arcs &&
      matrix_bytes + REUSED_TABLE_BYTES < searcher->spare_bytes / 2;
  bool table_pays = is_dense && numbering->facts.vertices >= LEAST_TABLE_VERTICES &&
                    table_bytes <= (mask->searches > 1 ? REUSED_TABLE_BYTES : CHEAP_TABLE_BYTES);
  bool wants_table = !mask->has_table && (strategy == SPATE_STRATEGY_FOUR_RUSSIANS ||
                                          (strategy == SPATE_STRATEGY_AUTO && table_pays));
  bool wants_matrix = !mask->has_matrix && is_dense && strategy != SPATE_STRATEGY_QUEUE;
  if (!wants_table && !wants_matrix)
    return SPATE_OK;
  for (uint32_t index = 0; index < searcher->sharded.count; index++)
    TRY(build_tables(searcher, &searcher->parts[index], wants_matrix, wants_table));
  /* Ranks plan alike only if they agree on which tables there are. */
  TRY(team_agree(searcher_team(searcher), SPATE_OK));
  mask->has_matrix |= wants_matrix;
  mask->has_table |= wants_table;
  return SPATE_OK;
}
