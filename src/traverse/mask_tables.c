/* What the shards derive from their contents for one allow mask. It is kept until the mask
 * changes. */
#include <inttypes.h>

#include "kernels/traverse/mask_tables.h"
#include "src/traverse/traversal.h"

/* Unasked, a table this small is built at once, and one up to the second size once it is reused. */
enum { CHEAP_TABLE_BYTES = 4 << 20, REUSED_TABLE_BYTES = 64 << 20, LEAST_TABLE_VERTICES = 64 };

static void prepare_rows(struct traversal *traversal) {
  uint32_t allow_mask = traversal->searcher->query.allow_mask;
  if (traversal->tables.made && traversal->tables.allow_mask == allow_mask)
    return;
  traversal->tables = (struct mask_tables){.made = true, .allow_mask = allow_mask};
  for (uint32_t index = 0; index < traversal->sharded->count; index++) {
    struct part *part = &traversal->parts[index];
    struct shard_view *shard = &part->search.shard;
    pool_free(traversal->pool, shard->matrix);
    pool_free(traversal->pool, shard->table);
    *shard = query_shard(traversal->searcher, index);
    shard->firsts = part->firsts;
    shard->heads = part->heads;
    part->search.allow_mask = allow_mask;
    struct make_heads_args heads = {*shard, allow_mask, part->firsts, part->heads};
    uint64_t rows = (uint64_t)shard->layout.slice_words * 32;
    TWIN(traversal->device, make_heads)(traversal->device, &heads, rows);
    if (shard->by_destination.kinds &&
        traversal->sharded->numbering.facts.longest_in > ARCS_PER_RUN) {
      FOR_EACH(traversal->device, extend_heads, divide_up(shard->arcs, ARCS_PER_RUN), heads);
      FOR_EACH(traversal->device, finish_heads, rows, heads);
    }
  }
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

static spate_status build_tables(struct traversal *traversal, struct part *part, bool wants_matrix,
                                 bool wants_table) {
  struct device *device = traversal->device;
  struct shard_view *shard = &part->search.shard;
  const struct layout *layout = &shard->layout;
  uint32_t *matrix = NULL;
  uint32_t *table = NULL;
  if (wants_matrix)
    TRY(DEVICE_ZEROS(device, traversal->pool, matrix, (uint64_t)layout->owned * layout->words));
  if (wants_table)
    TRY(DEVICE_ZEROS(device, traversal->pool, table, table_words(layout)));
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

uint64_t dense_table_bytes(const struct layout *layout, uint64_t connected, uint64_t arcs) {
  if (connected * layout->words >= arcs)
    return 0;
  uint64_t matrix_bytes = (uint64_t)layout->slice_words * 32 * layout->words * sizeof(uint32_t);
  return matrix_bytes + (connected * connected * 4 <= CHEAP_TABLE_BYTES ? CHEAP_TABLE_BYTES : 0);
}

static spate_status prepare_dense_tables(struct traversal *traversal, uint64_t searches) {
  struct mask_tables *mask = &traversal->tables;
  const struct numbering *numbering = &traversal->sharded->numbering;
  spate_strategy strategy = traversal->searcher->query.given.strategy;
  uint64_t table_bytes = table_bytes_of_all(numbering);
  if (strategy == SPATE_STRATEGY_FOUR_RUSSIANS &&
      table_bytes > (uint64_t)traversal->settings.table_mib << 20)
    return FAIL(SPATE_ERROR_INPUT,
                "the four-russians strategy would need a table of %" PRIu64
                " bytes for %s, past the "
                "limit of %u MiB (SPATE_TABLE_MIB); use another strategy",
                table_bytes, traversal->searcher->graph->edges.name, traversal->settings.table_mib);

  mask->searches += searches;
  /* The matrix is then smaller than the rows, but it is kept beside them. */
  uint64_t matrix_bytes =
      (uint64_t)numbering->layout.slice_words * 32 * numbering->facts.words * sizeof(uint32_t);
  bool is_dense = (uint64_t)numbering->facts.vertices * numbering->facts.words <
                      traversal->searcher->mask.allowed_arcs &&
                  matrix_bytes + REUSED_TABLE_BYTES < traversal->spare_bytes / 2;
  bool table_pays = is_dense && numbering->facts.vertices >= LEAST_TABLE_VERTICES &&
                    table_bytes <= (mask->searches > 1 ? REUSED_TABLE_BYTES : CHEAP_TABLE_BYTES);
  bool wants_table = !mask->has_table && (strategy == SPATE_STRATEGY_FOUR_RUSSIANS ||
                                          (strategy == SPATE_STRATEGY_AUTO && table_pays));
  bool wants_matrix = !mask->has_matrix && is_dense && strategy != SPATE_STRATEGY_QUEUE;
  if (!wants_table && !wants_matrix)
    return SPATE_OK;
  for (uint32_t index = 0; index < traversal->sharded->count; index++)
    TRY(build_tables(traversal, &traversal->parts[index], wants_matrix, wants_table));
  /* Ranks plan alike only if they agree on which tables there are. */
  TRY(team_agree(traversal->searcher->team, SPATE_OK));
  mask->has_matrix |= wants_matrix;
  mask->has_table |= wants_table;
  return SPATE_OK;
}

spate_status prepare_mask_tables(struct traversal *traversal, uint64_t searches) {
  prepare_rows(traversal);
  return prepare_dense_tables(traversal, searches);
}
