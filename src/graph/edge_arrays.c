/* A graph's edges as arrays for the caller. */
#include "base/bitset.h"
#include "spate/subgraph.h"
#include "src/graph/edge_rows.h"
#include "src/graph/graph.h"

struct owned_table {
  spate_edge_table shown;
  struct pool pool;      /* holds this struct itself */
  struct stored_csr csr; /* of a matrix */
};

static spate_status show_rows(spate_graph *graph, struct owned_table *owned) {
  struct edge_rows rows;
  TRY(edge_rows_list(graph, &owned->pool, &rows));
  owned->shown =
      (spate_edge_table){rows.count, rows.sources, rows.targets, rows.kinds, rows.weights};
  for (uint64_t i = 0; rows.kinds && !graph->edges.numbers_kinds && i < rows.count; i++)
    rows.kinds[i] = lowest_bit(rows.kinds[i]);
  return SPATE_OK;
}

static spate_status show_matrix(spate_graph *graph, struct owned_table *owned) {
  struct stored_csr *csr = &owned->csr;
  double *weights;
  TRY(graph_sort_edges(graph, csr));
  owned->shown =
      (spate_edge_table){csr->arcs, .targets = csr->targets, .source_offsets = csr->offsets,
                         .first_source = csr->first_row, .source_count = csr->rows};
  if (!graph->edges.has_weights)
    return SPATE_OK;
  TRY(HOST_ARRAY(&owned->pool, weights, csr->arcs));
  for (uint64_t arc = 0; arc < csr->arcs; arc++)
    weights[arc] = weight_at(csr->weights, arc);
  owned->shown.weights = weights;
  return SPATE_OK;
}

static spate_status hand_out(spate_graph *graph, bool as_matrix, spate_edge_table **edges) {
  ENTER_CONTEXT(graph->context);
  struct team *team = &graph->context->team;
  struct pool pool = {NULL};
  struct owned_table *owned = NULL;
  team_expect_same(team, "form of edges", as_matrix);
  spate_status status = HOST_ARRAY(&pool, owned, 1);
  if (status == SPATE_OK) {
    owned->pool = pool;
    status = as_matrix ? show_matrix(graph, owned) : show_rows(graph, owned);
  }
  status = team_finish(team, status);
  *edges = status == SPATE_OK ? &owned->shown : NULL;
  if (status != SPATE_OK)
    spate_edge_table_free((spate_edge_table *)owned);
  return status;
}

spate_status spate_graph_edges(spate_graph *graph, spate_edge_table **edges) {
  return hand_out(graph, false, edges);
}

spate_status spate_graph_matrix(spate_graph *graph, spate_edge_table **edges) {
  return hand_out(graph, true, edges);
}

void spate_edge_table_free(spate_edge_table *edges) {
  struct owned_table *owned = (struct owned_table *)edges;
  if (!owned)
    return;
  pool_release(&owned->csr.pool);
  pool_release(&owned->pool);
}
