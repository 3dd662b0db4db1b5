/* Graphs whose edges lie in host memory. */
#include "io/edge_list.h"
#include "src/graph/graph.h"

enum { ENTRIES_PER_COPY = 1 << 16 };

static spate_status read_arrays(void *state, uint64_t first, const struct edge_batch *batch) {
  const struct edge_batch *all = state;
#pragma omp parallel for schedule(static) if (batch->count > ENTRIES_PER_COPY)
  for (uint64_t done = 0; done < batch->count; done += ENTRIES_PER_COPY)
    copy_entries(batch, done, all, first + done, min_u64(ENTRIES_PER_COPY, batch->count - done));
  return SPATE_OK;
}

spate_status graph_use_edges(spate_graph *graph, const char *name, uint32_t vertex_count,
                             enum edge_symmetry symmetry, struct edge_batch *edges) {
  uint64_t sums[] = {edges->count, edges->kinds != NULL, edges->weights.upper != NULL,
                     edges->weights.lower != NULL};
  TRY(team_reduce(&graph->context->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  if (sums[3] > 0)
    TRY(weights_widen(&edges->weights, &graph->pool, edges->count, edges->count));
  struct edge_batch *kept;
  TRY(HOST_ARRAY(&graph->pool, kept, 1));
  *kept = *edges;
  graph->info.entries = sums[0];
  graph->edges = (struct edge_source){
      .name = name,
      .vertex_count = vertex_count,
      .local_count = edges->count,
      .symmetry = symmetry,
      .has_only_edges = true,
      .reads_sources_alone = true,
      .has_kinds = sums[1] > 0,
      .numbers_kinds = graph->info.kind_count > MASK_KINDS,
      .kind_count = graph->info.kind_count,
      .has_weights = sums[2] > 0,
      .has_wide_weights = sums[3] > 0,
      .read = read_arrays,
      .state = kept,
  };
  return SPATE_OK;
}
