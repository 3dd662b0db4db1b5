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

static double weight_of_kind(const struct stored_csr *csr, uint64_t arc, uint32_t kind) {
  for (uint64_t i = first_heavier(csr, arc); i < csr->heavier_count && csr->heavier[i].arc == arc;
       i++)
    if (csr->heavier[i].kinds & kind)
      return csr->heavier[i].weight;
  return weight_at(csr->weights, arc);
}

/* The arc's own edge goes among the others, which are in the order of their kinds. */
static uint64_t rows_of_numbers(const struct stored_csr *csr, stored_index source, uint64_t arc,
                                struct edge_row *rows) {
  struct edge_row own = {source, csr->targets[arc], csr->kinds[arc],
                         csr->weights.upper ? weight_at(csr->weights, arc) : 0};
  uint64_t count = 0;
  uint64_t before = 0;
  for (uint64_t i = first_heavier(csr, arc); i < csr->heavier_count && csr->heavier[i].arc == arc;
       i++, count++) {
    const struct heavier_kinds *other = &csr->heavier[i];
    before += other->kinds < csr->kinds[arc];
    if (rows)
      rows[count + (before <= count)] =
          (struct edge_row){source, own.target, other->kinds, other->weight};
  }
  if (rows)
    rows[before] = own;
  return count + 1;
}

uint64_t edge_rows_of_arc(const struct stored_csr *csr, stored_index source, uint64_t arc,
                          struct edge_row *rows) {
  if (csr->numbers_kinds)
    return rows_of_numbers(csr, source, arc, rows);
  uint32_t kinds = csr->kinds ? csr->kinds[arc] : DEFAULT_KIND;
  for (uint32_t left = rows ? kinds : 0; left; left &= left - 1) {
    uint32_t kind = bit_of(lowest_bit(left));
    *rows++ = (struct edge_row){source, csr->targets[arc], kind,
                                csr->weights.upper ? weight_of_kind(csr, arc, kind) : 0};
  }
  return count_bits(kinds);
}

/* What listing counts: the edges without a kind, and the kinds of all arcs. */
enum { KINDLESS, KINDS_OF_ARCS, TALLIES };

static uint64_t list_block(const struct stored_csr *csr, bool is_undirected, uint64_t block,
                           struct edge_row *rows, uint64_t tallies[TALLIES]) {
  uint64_t count = 0;
  uint64_t end = min_u64((block + 1) * ROWS_PER_BLOCK, csr->rows);
  for (uint64_t row = block * ROWS_PER_BLOCK; row < end; row++) {
    stored_index source = (stored_index)(csr->first_row + row);
    for (uint64_t arc = csr->offsets[row]; arc < csr->offsets[row + 1]; arc++) {
      if (is_undirected && csr->targets[arc] < source)
        continue;
      uint64_t kinds = edge_rows_of_arc(csr, source, arc, rows ? rows + count : NULL);
      count += kinds;
      tallies[KINDLESS] += kinds == 0;
      tallies[KINDS_OF_ARCS] += max_u64(kinds, 1) << (is_undirected && csr->targets[arc] != source);
    }
  }
  return count;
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
    starts[block + 1] = list_block(csr, is_undirected, block, NULL, tallies);
  for (uint64_t block = 0; block < blocks; block++)
    starts[block + 1] += starts[block];
  rows->count = starts[blocks];
  TRY(HOST_TOUCHED(pool, rows->items, rows->count));
#pragma omp parallel for schedule(dynamic) if (blocks > 1)
  for (uint64_t block = 0; block < blocks; block++)
    list_block(csr, is_undirected, block, rows->items + starts[block], (uint64_t[TALLIES]){0});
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
  spate_status status = list_rows(graph, &csr, pool, rows);
  pool_release(&csr.pool);
  return status;
}
