#include "src/import/heavier_edges.h"

static spate_status read_weights(spate_graph *graph, const char *name, struct share run,
                                 struct heavier_edges *heavier) {
  struct weights *words = &heavier->edges.weights;
  struct matrix_values weights;
  TRY(matrix_values_open(&graph->file, &(struct sparse_matrix){.values = name}, heavier->total,
                         &weights));
  TRY(HOST_ARRAY(&graph->pool, words->upper, run.count));
  if (graph->edges.has_wide_weights)
    TRY(HOST_ARRAY(&graph->pool, words->lower, run.count));
  return matrix_values_read_words(&weights, run.first, run.count, *words);
}

spate_status heavier_edges_load(spate_graph *graph, struct share arcs,
                                struct heavier_edges *heavier) {
  struct hdf5_dataset list;
  struct hdf5_dataset targets;
  struct hdf5_dataset kinds;
  struct share run;
  const struct parallel_names *names = parallel_names_of(&graph->edges);
  TRY(open_integer_list(&graph->file, names->arcs, &list));
  TRY(open_integer_list(&graph->file, names->targets, &targets));
  TRY(open_integer_list(&graph->file, names->kinds, &kinds));
  uint64_t end = heavier->total = list.rows;
  TRY(hdf5_lower_bound(&list, arcs.first, &run.first));
  if (graph->file.team->rank + 1 < graph->file.team->size)
    TRY(hdf5_lower_bound(&list, arcs.first + arcs.count, &end));
  struct edge_batch *edges = &heavier->edges;
  edges->count = run.count = end - run.first;
  TRY(HOST_ARRAY(&graph->pool, edges->sources, run.count));
  TRY(hdf5_read_new(&list, run, HDF5_U64, &graph->pool, (void *)&heavier->arcs));
  TRY(hdf5_read_new(&targets, run, HDF5_U32, &graph->pool, (void *)&edges->targets));
  TRY(hdf5_read_new(&kinds, run, HDF5_U32, &graph->pool, (void *)&edges->kinds));
  if (graph->edges.has_weights)
    TRY(read_weights(graph, names->weights, run, heavier));
  for (uint64_t i = 0; i < run.count; i++)
    if (heavier->arcs[i] - arcs.first >= arcs.count ||
        edges->targets[i] >= graph->edges.vertex_count ||
        (graph->edges.numbers_kinds && edges->kinds[i] >= graph->edges.kind_count) ||
        (i > 0 && heavier->arcs[i] < heavier->arcs[i - 1]))
      return FILE_FAIL(&graph->file, "the edges of /%s are out of order or out of range",
                       names->group);
  return SPATE_OK;
}

void heavier_edges_leave_arcs(const struct heavier_edges *heavier, uint64_t first, uint64_t count,
                              uint32_t *kinds) {
  for (uint64_t i = lower_bound_u64(heavier->arcs, heavier->edges.count, first);
       i < heavier->edges.count && heavier->arcs[i] - first < count; i++)
    kinds[heavier->arcs[i] - first] &= ~heavier->edges.kinds[i];
}
