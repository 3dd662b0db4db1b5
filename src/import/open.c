#include "src/import/open.h"

#include <inttypes.h>

#include "base/same_options.h"
#include "io/hdf5/versions.h"
#include "io/input_stream.h"

spate_status refuse_option(const struct opening *opening, bool given, const char *option,
                           const char *why) {
  if (given)
    return FAIL(SPATE_ERROR_INPUT, "%s does not apply to %s, %s", option, opening->name, why);
  return SPATE_OK;
}

spate_status refuse_table_options(const struct opening *opening, const char *why,
                                  const char *why_not_columns) {
  const spate_import_options *options = &opening->options;
  TRY(refuse_option(opening, options->columns, "--columns", why_not_columns));
  TRY(refuse_option(opening, options->weight, "--weight", why_not_columns));
  TRY(refuse_option(opening, options->header, "--header", why));
  TRY(refuse_option(opening, options->separator, "--separator", why));
  return refuse_option(opening, options->comment, "--comment", why);
}

static spate_status keep_text(spate_graph *graph, const char *text, const char **kept) {
  return *text ? text_copy(&graph->pool, whole_text(text), kept) : SPATE_OK;
}

spate_status adopt_columns(const struct opening *opening, const struct text_layout *layout) {
  spate_graph *graph = opening->graph;
  const spate_import_options *options = &opening->options;
  if (filters_entries(options) && layout->body == BODY_ROWS && !layout_has(layout, ROLE_WEIGHT) &&
      (*layout->weight_advice || !layout->declares_vertices))
    return FAIL(SPATE_ERROR_INPUT, "%s does not apply to %s, from which no weights are read%s%s",
                options->has_min_weight ? "--min-weight" : "--drop-zeros", opening->name,
                *layout->weight_advice ? ": " : "", layout->weight_advice);
  char unread[COUNT_OF(graph->unread)][ERROR_MESSAGE_BYTES] = {""};
  if (layout->has_unread_weights)
    text_append(unread[0], sizeof *unread, "%s is read without weights: %s", opening->name,
                layout->weight_advice);
  if (*layout->kind_doubt)
    text_append(unread[1], sizeof *unread, "%s is read without kinds: %s; --columns picks one",
                opening->name, layout->kind_doubt);
  /* A query that needs them is refused, but a graph that is saved would lose them. */
  for (size_t i = 0; i < COUNT_OF(unread); i++)
    if (opening->is_for_query)
      TRY(keep_text(graph, unread[i], &graph->unread[i]));
    else if (*unread[i])
      team_warn(opening->team, "%s", unread[i]);
  TRY(keep_text(graph, layout->weight, &graph->info.weight));
  TRY(keep_text(graph, layout->weight_advice, &graph->weight_advice));
  return keep_text(graph, layout->description, &graph->info.columns);
}

static void drop_entries(const struct opening *opening, const struct edge_batch edges) {
  enum { FEW_EDGES = 1 << 14 };
  const spate_import_options options = opening->options;
  bool picks = opening->graph->info.relations_picked;
  uint64_t zeros = 0, missing = 0, dropped = 0;
  if (!picks && !edges.weights.upper)
    return;
#pragma omp parallel for if (edges.count > FEW_EDGES) reduction(+ : zeros, missing, dropped)
  for (uint64_t i = 0; i < edges.count; i++) {
    struct weight_tally tally = {.dropped = picks && edges.kinds[i] == LEFT_OUT};
    if (!tally.dropped && edges.weights.upper)
      tally = tally_of(&options, weight_at(edges.weights, i));
    if (tally.dropped)
      edges.sources[i] = NO_VERTEX;
    zeros += tally.zeros;
    missing += tally.missing;
    dropped += tally.dropped;
  }
  add_tally(opening->graph, (struct weight_tally){zeros, missing, dropped});
  opening->graph->edges.has_only_edges = dropped == 0;
}

spate_status adopt_edge_list(const struct opening *opening, struct edge_list *list,
                             uint32_t vertex_count, enum edge_symmetry symmetry) {
  spate_graph *graph = opening->graph;
  TRY(edge_list_reserve(list, 0));
  if (list->has_kinds)
    TRY(assign_kinds(opening, list));
  struct edge_batch edges = {list->edges.low[0], list->edges.low[1], list->relations_of,
                             list->weights, list->edges.count};
  TRY(graph_use_edges(graph, opening->name, vertex_count, symmetry, &edges));
  drop_entries(opening, edges);
  return SPATE_OK;
}

spate_status warn_of_missing_weights(const struct opening *opening) {
  spate_graph *graph = opening->graph;
  TRY(team_sum(opening->team, &graph->missing_weights));
  if (graph->missing_weights)
    team_warn(opening->team,
              "%s: %" PRIu64 " weights are NaN, and their entries still count as edges",
              opening->name, graph->missing_weights);
  return SPATE_OK;
}

static spate_status describe_matrix(spate_graph *graph, const struct sparse_matrix *matrix) {
  const char *parts[] = {matrix->majors,  matrix->pointers, matrix->indices, matrix->sources,
                         matrix->targets, matrix->kinds,    matrix->values,  matrix->names};
  char text[ERROR_MESSAGE_BYTES] = "";
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (parts[i])
      text_append(text, sizeof text, "%s%s", *text ? ", " : "", parts[i]);
  if (matrix->pointers)
    text_append(text, sizeof text, "; by %s", matrix->by_column ? "column" : "row");
  graph->info.format = matrix->format;
  return matrix->is_ours ? SPATE_OK
                         : text_copy(&graph->pool, whole_text(text), &graph->info.columns);
}

/* Our own files from version 3 on hold floats only if they are exact, are ANIs, or bear a mark. */
static spate_status note_weights(spate_graph *graph, const struct sparse_matrix *matrix) {
  struct hdf5_file *file = &graph->file;
  spate_graph_info *info = &graph->info;
  const char *path = matrix->is_ours ? "weights" : matrix->values;
  struct hdf5_dataset values;
  if (matrix->is_ours)
    TRY(hdf5_get_numbers(file, "/", GRAPH_VERSION_NAME, HDF5_U32, &info->format_version, 1));
  if (!path || !hdf5_has_dataset(file, path))
    return SPATE_OK;
  info->weight = path;
  if (matrix->is_ours && hdf5_has_attribute(file, "/", "weight_column"))
    TRY(hdf5_get_text(file, "/", "weight_column", &info->weight));
  TRY(hdf5_open_dataset(file, path, &values));
  if (values.holds != HDF5_REALS || values.item_bytes != sizeof(float))
    return SPATE_OK;
  bool came_as_floats = !matrix->is_ours || hdf5_has_attribute(file, "/", "min_ani");
  info->rounded_weights = !came_as_floats && (info->format_version < 3 ||
                                              hdf5_has_attribute(file, "/", "rounded_weights"));
  graph->float_weights =
      came_as_floats || info->rounded_weights || hdf5_has_attribute(file, "/", "float_weights");
  return SPATE_OK;
}

static spate_status read_matrix(struct opening *opening) {
  spate_graph *graph = opening->graph;
  const spate_import_options *options = &opening->options;
  struct sparse_matrix matrix;
  TRY(sparse_matrix_find(&graph->file, options->group, options->datasets, &matrix));
  TRY(refuse_option(opening, options->vertices && (matrix.has_shape || matrix.populations[0]),
                    "--vertices", "which numbers its own vertices"));
  TRY(refuse_option(opening, options->kind_map && !matrix.kinds, "--kind-map",
                    "from which no relations are read"));
  if (matrix.rows > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%s: %" PRIu64 " vertices are more than the limit of %" PRIu32,
                opening->name, matrix.rows, MOST_VERTICES);
  TRY(describe_matrix(graph, &matrix));
  TRY(note_weights(graph, &matrix));
  /* Where the weights were rounded to floats, so is the least weight, which then keeps the edges
   * that were given just that. */
  if (graph->float_weights && isnormal((float)options->min_weight))
    opening->options.min_weight = (float)options->min_weight;
  TRY(matrix.pointers ? open_compressed(opening, &matrix) : open_coordinates(opening, &matrix));
  return warn_of_missing_weights(opening);
}

static spate_status open_hdf5(struct opening *opening) {
  struct hdf5_file *file = &opening->graph->file;
  TRY(refuse_table_options(opening, "an HDF5 file", "an HDF5 file; see --datasets"));
  TRY(hdf5_open(opening->team, opening->path, file));
  return hdf5_finish_reading(file, read_matrix(opening));
}

static spate_status open_by_format(struct opening *opening) {
  const char *path = opening->path;
  const char *format = opening->options.format;
  struct {
    bool hdf5;
    bool webgraph;
  } is = {false};
  if (format) {
    is.hdf5 = text_is(whole_text(format), "hdf5");
    is.webgraph = text_is(whole_text(format), "webgraph");
  } else if (opening->team->rank == 0) {
    is.hdf5 = path_ends_with(path, ".h5") || path_ends_with(path, ".h5ad") ||
              path_ends_with(path, ".hdf5") || hdf5_has_signature(path);
    if (!is.hdf5)
      TRY(recognise_webgraph(path, &is.webgraph));
  }
  TRY(team_broadcast(opening->team, &is, sizeof is, 0));
  if (is.webgraph)
    return open_webgraph(opening);
  return is.hdf5 ? open_hdf5(opening) : open_text(opening);
}

static spate_status account_for_weights(const struct opening *opening) {
  spate_graph *graph = opening->graph;
  spate_graph_info *info = &graph->info;
  const spate_import_options *options = &opening->options;
  TRY(refuse_option(opening, options->has_min_weight && info->entries && !graph->edges.has_weights,
                    "--min-weight", "from which no weights are read"));
  if (options->drop_zeros && info->entries && !graph->edges.has_weights)
    team_warn(opening->team, "%s has no weights, so --drop-zeros leaves nothing out",
              opening->name);
  TRY(team_sum(opening->team, &info->zeros));
  TRY(team_sum(opening->team, &info->dropped));
  /* Both entries of a pair of genomes have one weight. */
  if (info->dropped && graph->earlier_repeats && !info->thresholds)
    team_warn(opening->team,
              "%s: %" PRIu64 " repeats were merged at import, each to its least weight, so the "
              "filter may drop arcs that it would keep in the original; give it to import instead",
              opening->name, graph->earlier_repeats);
  info->counted &= info->dropped == 0;
  info->zeros_dropped = drops_entry(options, 0);
  if (info->thresholds && options->has_min_weight)
    graph_cut_at_ani(graph, options->min_weight);
  if (info->zeros && !info->zeros_dropped)
    team_warn(opening->team,
              "%s: %" PRIu64 " of %" PRIu64 " entries are zero, and count as edges; --drop-zeros "
              "leaves them out",
              opening->name, info->zeros, info->entries);
  return SPATE_OK;
}

static void expect_same_options(struct team *team, spate_import_options options) {
  EXPECT_SAME_OPTIONS(team, "import options", options, BY_TEXT(options.format),
                      BY_TEXT(options.columns), BY_PRESENCE(options.vertices),
                      BY_PRESENCE(options.kind_map), BY_TEXT(options.group),
                      BY_TEXT(options.datasets), BY_TEXT(options.separator),
                      BY_TEXT(options.comment), BY_TEXT(options.allow), BY_TEXT(options.weight));
}

static spate_status open_graph(spate_context *context, const char *path,
                               const spate_import_options *options, struct opening opening,
                               spate_graph **opened) {
  opening.team = &context->team;
  TRY(options_adopt(&opening.options, sizeof opening.options, options));
  expect_same_options(opening.team, opening.options);
  TRY(graph_create(context, opened));
  spate_graph *graph = opening.graph = *opened;
  TRACK_INPUTS(&graph->inputs);
  TRY(text_copy(&graph->pool, whole_text(path), &opening.path));
  graph->edges.name = opening.name = input_name(opening.path);
  TRY(opening.table ? open_columns(&opening) : open_by_format(&opening));
  TRY(refuse_option(&opening,
                    opening.options.allow && !opening.is_for_query && !graph->info.relations_picked,
                    "--allow",
                    "as it picks only from an edge list's relations, and without --kind-map; give "
                    "it to the search, or to subgraph"));

  if (opening.options.undirected && graph->edges.symmetry == EDGES_DIRECTED) {
    graph->edges.symmetry = EDGES_MIRRORED;
    graph->edges.was_directed = true;
    graph->info.counted = false;
  }
  return account_for_weights(&opening);
}

spate_status graph_open(spate_context *context, const char *path,
                        const spate_import_options *options, bool is_for_query,
                        spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  const struct opening opening = {.is_for_query = is_for_query};
  return graph_finish(context, open_graph(context, path, options, opening, graph), graph);
}

spate_status spate_graph_open_columns(spate_context *context, const spate_table_head *table,
                                      const spate_frame_column columns[SPATE_EDGE_COLUMNS],
                                      const spate_import_options *options, spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  const struct opening opening = {.table = table, .columns = columns};
  return graph_finish(context, open_graph(context, table->path, options, opening, graph), graph);
}

spate_status spate_graph_open(spate_context *context, const char *path,
                              const spate_import_options *options, spate_graph **graph) {
  return graph_open(context, path, options, false, graph);
}
