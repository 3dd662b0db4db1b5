#include "src/graph/graph.h"

#include "io/genome/genome_paths.h"

spate_status graph_create(spate_context *context, spate_graph **graph) {
  struct pool pool = {NULL};
  static const char *const NO_NAMES[1];
  spate_graph *made;
  TRY(HOST_ARRAY(&pool, made, 1));
  made->pool = pool;
  made->context = context;
  made->inputs.pool = &made->pool;
  made->info.format = "arrays";
  made->info.kind_names = NO_NAMES;
  *graph = made;
  return SPATE_OK;
}

static spate_status destroy(spate_graph *graph, spate_status status) {
  status = hdf5_close(&graph->file, status);
  pool_release(&graph->pool);
  return status;
}

spate_graph graph_like(const spate_graph *graph, spate_context *context) {
  spate_graph like = {.context = context, .info = graph->info, .kinds = graph->kinds};
  if (graph->ids.form == IDS_CONSECUTIVE)
    like.ids = graph->ids;
  return like;
}

spate_status graph_finish(spate_context *context, spate_status status, spate_graph **graph) {
  status = team_finish(&context->team, status);
  if (status == SPATE_OK)
    return status;
  /* Some ranks may have no file to close, so its vote must find the failure already agreed. */
  status = team_agree(&context->team, status);
  if (*graph) {
    status = destroy(*graph, status);
    *graph = NULL;
  }
  return team_finish(&context->team, status);
}

void spate_graph_free(spate_graph *graph) {
  if (!graph)
    return;
  ENTER_CONTEXT_TO_FREE(graph->context);
  (void)destroy(graph, SPATE_OK);
}

const spate_graph_info *spate_graph_get_info(spate_graph *graph) {
  spate_graph_info *info = &graph->info;
  info->name = graph->edges.name;
  info->vertices = graph->edges.vertex_count;
  info->undirected = graph->edges.symmetry != EDGES_DIRECTED;
  info->has_weights = graph->edges.has_weights;
  info->ids = vertex_ids_type(&graph->ids);
  return info;
}

void graph_set_thresholds(spate_graph *graph, const spate_thresholds *thresholds) {
  graph->thresholds = *thresholds;
  graph->info.thresholds = &graph->thresholds;
}

static spate_status check_output(const char *path, spate_output type) {
  bool is_hdf5 = path_ends_with(path, ".h5") || path_ends_with(path, ".hdf5");
  if (type == SPATE_OUTPUT_HDF5 && !is_hdf5)
    return FAIL(SPATE_ERROR_INPUT, "cannot write %s: the name must end in .h5", path);
  if (type == SPATE_OUTPUT_TABLE && !is_hdf5 && !is_text_table(path))
    return FAIL(SPATE_ERROR_INPUT, "cannot write %s: the name must end in .h5 or .tsv", path);
  struct text name = whole_text(path);
  if (type == SPATE_OUTPUT_TEXT &&
      (is_hdf5 || cut_packed_ending(&name) || cut_sequence_ending(&name)))
    return FAIL(SPATE_ERROR_INPUT,
                "cannot write %s: it is plain text, so end its name in .txt, say", path);
  return output_check(path);
}

spate_status graph_check_output(struct team *team, const char *path, spate_output type) {
  team_expect_same(team, "type of output", is_text_table(path));
  return team_agree(team, team->rank == 0 ? check_output(path, type) : SPATE_OK);
}

spate_status spate_check_output(spate_context *context, const char *path, spate_output type) {
  ENTER_CONTEXT(context);
  return team_finish(&context->team, graph_check_output(&context->team, path, type));
}
