/* Graphs whose edges lie in host memory. */
#include <inttypes.h>

#include "base/bitset.h"
#include "src/graph/graph.h"

enum { ENTRIES_PER_COPY = 1 << 16 };

static spate_status read_arrays(void *state, uint64_t first, const struct edge_batch *batch) {
  const struct edge_batch *all = state;
#pragma omp parallel for schedule(static) if (batch->count > ENTRIES_PER_COPY)
  for (uint64_t done = 0; done < batch->count; done += ENTRIES_PER_COPY) {
    size_t bytes = min_u64(ENTRIES_PER_COPY, batch->count - done) * sizeof(uint32_t);
    memcpy(batch->sources + done, all->sources + first + done, bytes);
    memcpy(batch->targets + done, all->targets + first + done, bytes);
    if (batch->kinds)
      memcpy(batch->kinds + done, all->kinds + first + done, bytes);
    if (batch->weights)
      memcpy(batch->weights + done, all->weights + first + done, bytes);
  }
  return SPATE_OK;
}

spate_status graph_use_edges(spate_graph *graph, const char *name, uint32_t vertex_count,
                             enum edge_symmetry symmetry, const struct edge_batch *edges) {
  uint64_t sums[] = {edges->count, edges->kinds != NULL, edges->weights != NULL};
  TRY(team_reduce(&graph->context->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  if (edges->count && ((sums[1] && !edges->kinds) || (sums[2] && !edges->weights)))
    return FAIL(SPATE_ERROR_INPUT, "some ranks gave kinds or weights, and others did not");
  struct edge_batch *kept;
  TRY(HOST_ARRAY(&graph->pool, kept, 1));
  *kept = *edges;
  graph->info.entries = sums[0];
  graph->edges = (struct edge_source){
      .name = name,
      .vertex_count = vertex_count,
      .local_count = edges->count,
      .symmetry = symmetry,
      .has_kinds = sums[1] > 0,
      .has_weights = sums[2] > 0,
      .read = read_arrays,
      .state = kept,
  };
  return SPATE_OK;
}

static spate_status copy_ends(const spate_edge_arrays *given, const spate_vertex *ends,
                              struct pool *pool, uint32_t **copy) {
  if (given->edge_count && !ends)
    return FAIL(SPATE_ERROR_INPUT, "the edges' sources or targets are NULL");
  TRY(HOST_ARRAY(pool, *copy, given->edge_count));
  for (uint64_t i = 0; i < given->edge_count; i++) {
    if ((uint64_t)ends[i] >= given->vertex_count)
      return FAIL(SPATE_ERROR_INPUT,
                  "edge %" PRIu64 " has the vertex %" PRId64 ", which is out of range for %" PRIu64
                  " vertices",
                  i, ends[i], given->vertex_count);
    (*copy)[i] = (uint32_t)ends[i];
  }
  return SPATE_OK;
}

static spate_status check_agreement(struct team *team, const spate_edge_arrays *given) {
  if (given->vertex_count > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " vertices are more than the limit of %" PRIu32,
                given->vertex_count, MOST_VERTICES);
  uint64_t mine = 2 * given->vertex_count + given->undirected;
  uint64_t most = mine;
  TRY(team_max(team, &most));
  if (mine != most)
    return FAIL(SPATE_ERROR_INPUT, "the ranks disagree on vertex_count or undirected");
  return SPATE_OK;
}

static spate_status from_arrays(spate_context *context, const spate_edge_arrays *theirs,
                                spate_graph **graph) {
  spate_edge_arrays given;
  TRY(options_adopt(&given, sizeof given, theirs));
  TRY(check_agreement(&context->team, &given));
  TRY(graph_create(context, graph));
  struct pool *pool = &(*graph)->pool;
  struct edge_batch edges = {.count = given.edge_count};
  TRY(copy_ends(&given, given.sources, pool, &edges.sources));
  TRY(copy_ends(&given, given.targets, pool, &edges.targets));
  if (given.weights) {
    TRY(HOST_ARRAY(pool, edges.weights, edges.count));
    memcpy(edges.weights, given.weights, edges.count * sizeof *edges.weights);
  }
  uint32_t kinds_used = 0;
  if (given.kinds) {
    TRY(HOST_ARRAY(pool, edges.kinds, edges.count));
    for (uint64_t i = 0; i < edges.count; i++)
      kinds_used |= edges.kinds[i] = given.kinds[i];
  }
  TRY(team_reduce(&context->team, &kinds_used, 1, MPI_UINT32_T, MPI_BOR));
  TRY(graph_use_edges(*graph, "the graph", (uint32_t)given.vertex_count,
                      given.undirected ? EDGES_MIRRORED : EDGES_DIRECTED, &edges));
  return graph_number_kinds(*graph, bit_width(kinds_used));
}

spate_status spate_graph_from_arrays(spate_context *context, const spate_edge_arrays *edges,
                                     spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  return graph_finish(context, from_arrays(context, edges, graph), graph);
}
