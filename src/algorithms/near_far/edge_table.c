#include "src/algorithms/near_far/edge_table.h"

#include <inttypes.h>

#include "kernels/device/tables.h"
#include "kernels/near_far/reading.h"
#include "src/algorithms/near_far/searches.h"

struct edge_row {
  spate_vertex source;
  spate_vertex target;
  double score;
};

struct edge_rows {
  struct edge_row *items;
  uint64_t count;
};

spate_status arc_scores_start(spate_searcher *searcher, struct pool *pool, double **arc_scores) {
  spate_searcher *copy = searcher->copy;
  if (copy->sharded.arcs >= UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu64 " arcs, and a table of edges at most 2^32 - 2",
                searcher->graph->edges.name, copy->sharded.arcs);
  return team_agree(searcher->team,
                    DEVICE_ZEROS(copy->device, pool, *arc_scores, copy->weights.view.arcs));
}

/* Collective on a group. Each arc's start and end, as the halves of a key. */
static spate_status name_arcs(spate_searcher *copy, struct pool *pool, uint64_t **keys) {
  const struct numbering *numbering = &copy->sharded.numbering;
  uint64_t count = copy->weights.view.arcs;
  struct router router = router_for(copy->context, pool, copy->sharded.arcs);
  TRY(DEVICE_ARRAY(copy->device, pool, *keys, count));
  FOR_EACH(copy->device, list_arc_ends, divide_up(count, ARCS_PER_RUN),
           .graph = flow_graph_of(copy), .keys = *keys);
  struct words starts = words_of(*keys, 2, 1);
  TRY(spread_fetch(&router, &numbering->by_id, (struct message){count, starts, {starts}},
                   TABLES(plain_words(numbering->stored_of))));
  return BRING_TO_HOST(copy->device, pool, *keys, count);
}

static spate_status sort_and_merge(const spate_searcher *searcher, struct sort_arrays arrays,
                                   uint64_t count, struct pool *pool, struct edge_rows *rows) {
  SCOPED_POOL(scratch);
  TRY(HOST_ARRAY(&scratch, arrays.spare_keys, count));
  TRY(HOST_ARRAY(&scratch, arrays.spare_values, count));
  TRY(cpu_sort_operations.sort(
      &(struct device){.processors = (uint32_t)searcher->context->info.threads}, &arrays, count,
      32 + bit_width(searcher->info.vertices)));
  TRY(HOST_ARRAY(pool, rows->items, count));
  rows->count = 0;
  for (uint64_t i = 0; i < count; i++) {
    if (i == 0 || arrays.keys[i] != arrays.keys[i - 1])
      rows->items[rows->count++] =
          (struct edge_row){(spate_vertex)(arrays.keys[i] >> 32), (uint32_t)arrays.keys[i]};
    rows->items[rows->count - 1].score += double_of_bits(arrays.values[i]);
  }
  return SPATE_OK;
}

/* Each group lists a part of its arcs, as all groups have the same. */
static spate_status list_own_edges(spate_searcher *searcher, double *scores, struct pool *pool,
                                   struct edge_rows *rows) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = searcher->copy;
  struct sort_arrays arrays = {0};
  uint64_t count = copy->weights.view.arcs;
  TRY(team_agree(searcher->team,
                 finish_in_group(searcher, name_arcs(copy, &scratch, &arrays.keys))));
  TRY(BRING_TO_HOST(copy->device, &scratch, scores, count));
  TRY(HOST_ARRAY(&scratch, arrays.values, count));
  struct jobs part = jobs_of_group(searcher, 0);
  uint64_t kept = 0;
  for (uint64_t arc = 0; arc < count; arc++) {
    stored_index start = (stored_index)(arrays.keys[arc] >> 32);
    stored_index end = (stored_index)arrays.keys[arc];
    if ((scores[arc] == 0 && (start ^ end) % part.groups != part.group) ||
        vertex_set_has(&searcher->query.avoided, start) ||
        vertex_set_has(&searcher->query.avoided, end))
      continue;
    bool turns =
        copy->sharded.undirected ? start > end : searcher->direction == SPATE_DIRECTION_REVERSE;
    arrays.keys[kept] = turns ? (uint64_t)end << 32 | start : arrays.keys[arc];
    arrays.values[kept++] = bits_of_double(scores[arc]);
  }
  return sort_and_merge(searcher, arrays, kept, pool, rows);
}

/* Sorted rows go to the owners of their sources, or of their numbers among `total`. */
static spate_status send_rows(spate_searcher *searcher, bool by_source, uint64_t first,
                              uint64_t total, struct pool *pool, struct edge_rows *rows) {
  SCOPED_POOL(scratch);
  struct team *team = searcher->team;
  struct edge_row *sent = rows->items;
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  for (uint64_t i = 0; i < rows->count; i++)
    counts[team_owner(team, total, by_source ? (uint64_t)sent[i].source : first + i)]++;
  TRY(team_route(team, sent, sizeof *sent, counts, pool, (void *)&rows->items, &rows->count));
  pool_free(pool, sent);
  return SPATE_OK;
}

static spate_status merge_ranks(spate_searcher *searcher, struct pool *pool, struct edge_rows *rows,
                                uint64_t *total) {
  SCOPED_POOL(scratch);
  struct sort_arrays arrays = {0};
  uint64_t first;
  TRY(send_rows(searcher, true, 0, searcher->info.vertices, pool, rows));
  TRY(HOST_ARRAY(&scratch, arrays.keys, rows->count));
  TRY(HOST_ARRAY(&scratch, arrays.values, rows->count));
  for (uint64_t i = 0; i < rows->count; i++) {
    arrays.keys[i] = (uint64_t)rows->items[i].source << 32 | (uint64_t)rows->items[i].target;
    arrays.values[i] = bits_of_double(rows->items[i].score);
  }
  pool_free(pool, rows->items);
  TRY(sort_and_merge(searcher, arrays, rows->count, pool, rows));
  TRY(team_prefix(searcher->team, rows->count, &first, total));
  return send_rows(searcher, false, first, *total, pool, rows);
}

spate_status edge_table_make(spate_searcher *searcher, double *arc_scores, double factor,
                             const char *heading, struct side_table *table) {
  struct pool *pool = &searcher->result.pool;
  struct edge_rows rows;
  TRY(list_own_edges(searcher, arc_scores, pool, &rows));
  table->rows = rows.count;
  if (searcher->team->size > 1)
    TRY(merge_ranks(searcher, pool, &rows, &table->rows));
  for (uint64_t i = 0; i < rows.count; i++)
    rows.items[i].score *= factor;
  size_t stride = sizeof *rows.items;
  table->columns[0] = (struct column){"source", COLUMN_IDS, &rows.items->source, NULL, stride};
  table->columns[1] = (struct column){"target", COLUMN_IDS, &rows.items->target, NULL, stride};
  table->columns[2] = (struct column){heading, COLUMN_DOUBLES, &rows.items->score, NULL, stride};
  return SPATE_OK;
}
