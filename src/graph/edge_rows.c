#include "src/graph/edge_rows.h"

#include <inttypes.h>

#include "base/bitset.h"
#include "kernels/shard/heavier.h"
#include "src/graph/graph.h"

enum { ROWS_PER_BLOCK = 1 << 12 };

spate_status graph_sort_edges(spate_graph *graph, struct stored_csr *csr) {
  TRY(stored_csr_build(graph->context, &graph->edges, csr));
  graph->info.counted = true;
  graph->info.arcs = csr->total_arcs;
  graph->info.loops = csr->total_loops;
  graph->info.repeats = csr->total_repeats;
  return SPATE_OK;
}

static uint64_t first_heavier(const struct stored_csr *csr, uint64_t arc) {
  uint64_t low = 0;
  for (uint64_t high = csr->heavier_count; low < high;) {
    uint64_t middle = low + (high - low) / 2;
    if (csr->heavier[middle].arc < arc)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* That arc's heavier edge at this place among them, or NULL. */
static const struct heavier_kinds *heavier_at(const struct stored_csr *csr, uint64_t arc,
                                              uint64_t place) {
  place += first_heavier(csr, arc);
  return place < csr->heavier_count && csr->heavier[place].arc == arc ? &csr->heavier[place] : NULL;
}

uint64_t arc_row_count(const struct stored_csr *csr, uint64_t arc) {
  if (csr->numbers_kinds)
    return 1 + first_heavier(csr, arc + 1) - first_heavier(csr, arc);
  return csr->kinds ? count_bits(csr->kinds[arc]) : 1;
}

/* Turns the arc's own edge into the row at that place. */
static void pick_kind(const struct stored_csr *csr, uint64_t arc, uint64_t place,
                      struct edge_row *row) {
  const struct heavier_kinds *other;
  if (csr->numbers_kinds) { /* it goes among the others, which are in the order of their kinds */
    other = heavier_at(csr, arc, place);
    if (!other || other->kinds > row->kind) {
      other = place ? heavier_at(csr, arc, place - 1) : NULL;
      other = other && other->kinds > row->kind ? other : NULL;
    }
    row->kind = other ? other->kinds : row->kind;
  } else {
    for (; place > 0; place--)
      row->kind &= row->kind - 1;
    row->kind = bit_of(lowest_bit(row->kind));
    do
      other = heavier_at(csr, arc, place++);
    while (other && !(other->kinds & row->kind));
  }
  row->weight = other ? other->weight : row->weight;
}

struct edge_row arc_row(const struct stored_csr *csr, stored_index source, uint64_t arc,
                        uint64_t place) {
  struct edge_row row = {source, csr->targets[arc], csr->kinds ? csr->kinds[arc] : DEFAULT_KIND,
                         csr->weights.upper ? weight_at(csr->weights, arc) : 0};
  if (csr->kinds)
    pick_kind(csr, arc, place, &row);
  return row;
}

/* What listing counts: the edges without a kind, and the kinds of all arcs. */
enum { KINDLESS, KINDS_OF_ARCS, TALLIES };

static void put_row(const struct edge_rows *rows, uint64_t place, struct edge_row row) {
  rows->sources[place] = row.source;
  rows->targets[place] = row.target;
  if (rows->kinds)
    rows->kinds[place] = row.kind;
  if (rows->weights)
    rows->weights[place] = row.weight;
}

/* Puts the rows from `place` on, if there are arrays for them. Gives the place after them. */
static uint64_t list_block(const struct stored_csr *csr, bool is_undirected, uint64_t block,
                           const struct edge_rows *rows, uint64_t place,
                           uint64_t tallies[TALLIES]) {
  uint64_t end = min_u64((block + 1) * ROWS_PER_BLOCK, csr->rows);
  for (uint64_t row = block * ROWS_PER_BLOCK; row < end; row++) {
    stored_index source = (stored_index)(csr->first_row + row);
    for (uint64_t arc = csr->offsets[row]; arc < csr->offsets[row + 1]; arc++) {
      if (is_undirected && csr->targets[arc] < source)
        continue;
      uint64_t kinds = arc_row_count(csr, arc);
      for (uint64_t i = 0; rows->sources && i < kinds; i++)
        put_row(rows, place + i, arc_row(csr, source, arc, i));
      place += kinds;
      tallies[KINDLESS] += kinds == 0;
      tallies[KINDS_OF_ARCS] += max_u64(kinds, 1) << (is_undirected && csr->targets[arc] != source);
    }
  }
  return place;
}

static spate_status list_rows(spate_graph *graph, struct stored_csr *csr, struct pool *pool,
                              struct edge_rows *rows) {
  struct team *team = &graph->context->team;
  bool is_undirected = graph->edges.symmetry != EDGES_DIRECTED;
  uint64_t *starts;
  uint64_t tallies[TALLIES] = {0};
  TRY(graph_sort_edges(graph, csr));
  uint64_t blocks = divide_up(csr->rows, ROWS_PER_BLOCK);
  TRY(HOST_ARRAY(&csr->pool, starts, blocks + 1));
#pragma omp parallel for schedule(dynamic) if (blocks > 1) reduction(+ : tallies[:TALLIES])
  for (uint64_t block = 0; block < blocks; block++)
    starts[block + 1] = list_block(csr, is_undirected, block, rows, 0, tallies);
  for (uint64_t block = 0; block < blocks; block++)
    starts[block + 1] += starts[block];
  rows->count = starts[blocks];
  TRY(HOST_TOUCHED(pool, rows->sources, rows->count));
  TRY(HOST_TOUCHED(pool, rows->targets, rows->count));
  if (graph->info.kind_count)
    TRY(HOST_TOUCHED(pool, rows->kinds, rows->count));
  if (graph->edges.has_weights)
    TRY(HOST_TOUCHED(pool, rows->weights, rows->count));
#pragma omp parallel for schedule(dynamic) if (blocks > 1)
  for (uint64_t block = 0; block < blocks; block++)
    list_block(csr, is_undirected, block, rows, starts[block], (uint64_t[TALLIES]){0});
  TRY(team_reduce(team, tallies, TALLIES, MPI_UINT64_T, MPI_SUM));
  rows->has_merged = csr->total_arcs + csr->total_repeats > tallies[KINDS_OF_ARCS];
  if (tallies[KINDLESS])
    team_warn(team,
              "%s: %" PRIu64 " edges have no kind, so no search follows them and no row lists them",
              graph->edges.name, tallies[KINDLESS]);
  return SPATE_OK;
}

spate_status edge_rows_list(spate_graph *graph, struct pool *pool, struct edge_rows *rows) {
  struct stored_csr csr = {0};
  *rows = (struct edge_rows){0};
  spate_status status = list_rows(graph, &csr, pool, rows);
  pool_release(&csr.pool);
  return status;
}
