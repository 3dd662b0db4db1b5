/* What the shards derive from their contents for one allow mask. */
#include <inttypes.h>

#include "kernels/bfs/mask_tables.h"
#include "src/algorithms/bfs/engine/traversal.h"

/* Unasked, a table this small is built at once, and one up to the second size once it is reused. */
enum { CHEAP_TABLE_BYTES = 4 << 20, REUSED_TABLE_BYTES = 64 << 20, LEAST_TABLE_VERTICES = 64 };

static spate_status equip(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct mask_tables *tables = workspace;
  struct device *device = searcher->device;
  tables->pool = pool;
  TRY(HOST_ARRAY(pool, tables->shards, searcher->sharded.count));
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    struct make_heads_args args = {.shard = query_shard(searcher, index),
                                   .allow_mask = searcher->query.filter.allow_mask};
    struct shard_view *shard = &args.shard;
    uint64_t rows = (uint64_t)shard->layout.slice_words * 32;
    TRY(DEVICE_ARRAY(device, pool, args.firsts, rows));
    TRY(DEVICE_ARRAY(device, pool, args.heads, rows));
    shard->firsts = args.firsts;
    shard->heads = args.heads;
    tables->shards[index] = *shard;
    TWIN(device, make_heads)(device, &args, rows);
    if (shard->by_destination.kinds &&
        searcher->sharded.numbering.facts.longest_in > ARCS_PER_RUN) {
      FOR_EACH(device, extend_heads, divide_up(shard->arcs, ARCS_PER_RUN), .of = args);
      FOR_EACH(device, finish_heads, rows, .of = args);
    }
  }
  TRY(device_room(device, &tables->spare_bytes));
  return team_reduce(searcher->team, &tables->spare_bytes, 1, MPI_UINT64_T, MPI_MIN);
}

static const struct workspace_type mask_workspace = {sizeof(struct mask_tables), equip,
                                                     .per_mask = true};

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

static spate_status build_tables(struct traversal *traversal, struct shard_view *shard,
                                 bool wants_matrix, bool wants_table) {
  struct device *device = traversal->device;
  const struct layout *layout = &shard->layout;
  uint32_t *matrix = NULL;
  uint32_t *table = NULL;
  if (wants_matrix)
    TRY(DEVICE_ZEROS(device, traversal->tables->pool, matrix,
                     (uint64_t)layout->owned * layout->words));
  if (wants_table)
    TRY(DEVICE_ZEROS(device, traversal->tables->pool, table, table_words(layout)));
  FOR_EACH(device, scatter_arcs, divide_up(shard->arcs, ARCS_PER_RUN), .shard = *shard,
           .allow_mask = traversal->searcher->query.filter.allow_mask, .matrix = matrix,
           .table = table);
  if (matrix)
    shard->matrix = matrix;
  if (table) {
    FOR_EACH(device, complete_table, table_tiles(layout) * bitset_words(layout->owned),
             .layout = *layout, .table = table);
    shard->table = table;
  }
  return SPATE_OK;
}

uint64_t mask_table_bytes(const struct layout *layout, uint64_t connected, uint64_t arcs) {
  uint64_t head_bytes = layout->slice_words * 32ULL * (sizeof(bit_id) + sizeof(struct row_head));
  if (connected * layout->words >= arcs)
    return head_bytes;
  uint64_t matrix_bytes = (uint64_t)layout->slice_words * 32 * layout->words * sizeof(uint32_t);
  return head_bytes + matrix_bytes +
         (connected * connected * 4 <= CHEAP_TABLE_BYTES ? CHEAP_TABLE_BYTES : 0);
}

static spate_status prepare_dense_tables(struct traversal *traversal, uint64_t searches) {
  struct mask_tables *mask = traversal->tables;
  const struct numbering *numbering = &traversal->sharded->numbering;
  spate_strategy strategy = traversal->searcher->query.given.strategy;
  uint64_t table_bytes = table_bytes_of_all(numbering);
  if (strategy == SPATE_STRATEGY_FOUR_RUSSIANS &&
      table_bytes > (uint64_t)traversal->settings.table_mib << 20)
    return FAIL(SPATE_ERROR_INPUT,
                "the four-russians strategy would need a table of %" PRIu64
                " bytes for %s, past the limit of %u MiB (SPATE_TABLE_MIB); use another strategy",
                table_bytes, traversal->searcher->graph->edges.name, traversal->settings.table_mib);

  mask->searches += searches;
  /* The matrix is then smaller than the rows, but it is kept beside them. */
  uint64_t matrix_bytes =
      (uint64_t)numbering->layout.slice_words * 32 * numbering->facts.words * sizeof(uint32_t);
  bool is_dense = (uint64_t)numbering->facts.vertices * numbering->facts.words <
                      traversal->searcher->mask.allowed_arcs &&
                  matrix_bytes + REUSED_TABLE_BYTES < mask->spare_bytes / 2;
  bool table_pays = is_dense && numbering->facts.vertices >= LEAST_TABLE_VERTICES &&
                    table_bytes <= (mask->searches > 1 ? REUSED_TABLE_BYTES : CHEAP_TABLE_BYTES);
  bool wants_table = !mask->has_table && (strategy == SPATE_STRATEGY_FOUR_RUSSIANS ||
                                          (strategy == SPATE_STRATEGY_AUTO && table_pays));
  bool wants_matrix = !mask->has_matrix && is_dense && strategy != SPATE_STRATEGY_QUEUE;
  if (!wants_table && !wants_matrix)
    return SPATE_OK;
  for (uint32_t index = 0; index < traversal->sharded->count; index++)
    TRY(build_tables(traversal, &mask->shards[index], wants_matrix, wants_table));
  /* Ranks plan alike only if they agree on which tables there are. */
  TRY(team_agree(traversal->searcher->team, SPATE_OK));
  mask->has_matrix |= wants_matrix;
  mask->has_table |= wants_table;
  return SPATE_OK;
}

spate_status prepare_mask_tables(struct traversal *traversal, uint64_t searches) {
  TRY(searcher_workspace(traversal->searcher, &mask_workspace, (void *)&traversal->tables));
  TRY(prepare_dense_tables(traversal, searches));
  for (uint32_t index = 0; index < traversal->sharded->count; index++)
    traversal->parts[index].search.shard = traversal->tables->shards[index];
  return SPATE_OK;
}
