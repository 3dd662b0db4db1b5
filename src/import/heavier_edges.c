#include "src/import/heavier_edges.h"

/* Whatever the list holds, this never falls as the arc rises, so the ranks' runs cover it. */
static spate_status count_before(const struct hdf5_dataset *arcs, uint64_t arc, uint64_t *count) {
  *count = 0;
  for (uint64_t high = arcs->rows; *count < high;) {
    uint64_t middle = *count + (high - *count) / 2;
    uint64_t value;
    TRY(hdf5_read(arcs, middle, 1, HDF5_U64, &value));
    if (value < arc)
      *count = middle + 1;
    else
      high = middle;
  }
  return SPATE_OK;
}

static spate_status read_run(spate_graph *graph, const char *name, enum hdf5_type type,
                             struct share run, void *pointer) {
  struct hdf5_dataset dataset;
  void *values;
  TRY(open_integer_list(&graph->file, name, &dataset));
  TRY(pool_allocate(&graph->pool, (void *)&values, run.count,
                    type == HDF5_U64 ? sizeof(uint64_t) : sizeof(uint32_t), name));
  memcpy(pointer, (void *)&values, sizeof values);
  return hdf5_read(&dataset, run.first, run.count, type, values);
}

spate_status heavier_edges_load(spate_graph *graph, struct share arcs,
                                struct heavier_edges *heavier) {
  struct hdf5_dataset list;
  struct share run;
  TRY(open_integer_list(&graph->file, "heavier/arcs", &list));
  uint64_t end = heavier->total = list.rows;
  TRY(count_before(&list, arcs.first, &run.first));
  if (graph->file.team->rank + 1 < graph->file.team->size)
    TRY(count_before(&list, arcs.first + arcs.count, &end));
  struct edge_batch *edges = &heavier->edges;
  edges->count = run.count = end - run.first;
  TRY(HOST_ARRAY(&graph->pool, edges->sources, run.count));
  TRY(read_run(graph, "heavier/arcs", HDF5_U64, run, (void *)&heavier->arcs));
  TRY(read_run(graph, "heavier/targets", HDF5_U32, run, (void *)&edges->targets));
  TRY(read_run(graph, "heavier/kinds", HDF5_U32, run, (void *)&edges->kinds));
  struct matrix_values weights;
  TRY(matrix_values_open(&graph->file, &(struct sparse_matrix){.values = "heavier/weights"},
                         heavier->total, &weights));
  TRY(HOST_ARRAY(&graph->pool, edges->weights.upper, run.count));
  if (graph->edges.has_wide_weights)
    TRY(HOST_ARRAY(&graph->pool, edges->weights.lower, run.count));
  TRY(matrix_values_read_words(&weights, run.first, run.count, edges->weights));
  for (uint64_t i = 0; i < run.count; i++)
    if (heavier->arcs[i] - arcs.first >= arcs.count ||
        edges->targets[i] >= graph->edges.vertex_count ||
        (i > 0 && heavier->arcs[i] < heavier->arcs[i - 1]))
      return FAIL(SPATE_ERROR_INPUT, "%s: the edges of /heavier are out of order or out of range",
                  graph->file.path);
  return SPATE_OK;
}

void heavier_edges_leave_arcs(const struct heavier_edges *heavier, uint64_t first, uint64_t count,
                              uint32_t *kinds) {
  for (uint64_t i = lower_bound_u64(heavier->arcs, heavier->edges.count, first);
       i < heavier->edges.count && heavier->arcs[i] - first < count; i++)
    kinds[heavier->arcs[i] - first] &= ~heavier->edges.kinds[i];
}
