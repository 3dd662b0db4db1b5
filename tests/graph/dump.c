#include "tests/graph/dump.h"

enum { BATCH = 7 };

struct matrix {
  uint64_t vertices;
  uint64_t *kinds; /* masks, so a dump shows at most 64 */
  bool numbers_kinds;
  double *weights;
};

static void put_arc(struct matrix *matrix, const struct edge_batch *batch, uint64_t i,
                    bool reversed) {
  uint64_t from = (reversed ? batch->targets : batch->sources)[i];
  uint64_t to = (reversed ? batch->sources : batch->targets)[i];
  CHECK(from < matrix->vertices && to < matrix->vertices);
  uint64_t cell = from * matrix->vertices + to;
  uint32_t word = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
  CHECK(!matrix->numbers_kinds || word < 64);
  matrix->kinds[cell] |= matrix->numbers_kinds ? 1ULL << word : word;
  if (batch->weights.upper)
    matrix->weights[cell] = fmin(matrix->weights[cell], weight_at(batch->weights, i));
}

static struct matrix sweep(spate_graph *graph) {
  const struct edge_source *edges = &graph->edges;
  struct team *team = &graph->context->team;
  uint64_t cells = (uint64_t)edges->vertex_count * edges->vertex_count;
  struct matrix matrix = {edges->vertex_count, test_array(cells, sizeof(uint64_t)),
                          edges->numbers_kinds, test_array(cells, sizeof(double))};
  for (uint64_t cell = 0; cell < cells; cell++)
    matrix.weights[cell] = INFINITY;
  uint32_t columns[5][BATCH];
  uint64_t most = edges->local_count;
  CHECK_OK(team_max(team, &most));
  for (uint64_t done = 0; done < most; done += BATCH) {
    uint64_t first = min_u64(done, edges->local_count);
    struct edge_batch batch = {
        columns[0],
        columns[1],
        edges->has_kinds ? columns[2] : NULL,
        {edges->has_weights ? columns[3] : NULL, edges->has_wide_weights ? columns[4] : NULL},
        min_u64(BATCH, edges->local_count - first)};
    CHECK_OK(edges->read(edges->state, first, &batch));
    for (uint64_t i = 0; i < batch.count; i++)
      for (int way = 0; way < 1 + (edges->symmetry == EDGES_MIRRORED); way++)
        if (batch.sources[i] != NO_VERTEX)
          put_arc(&matrix, &batch, i, way);
  }
  CHECK_OK(team_reduce(team, matrix.kinds, cells, MPI_UINT64_T, MPI_BOR));
  CHECK_OK(team_reduce(team, matrix.weights, cells, MPI_DOUBLE, MPI_MIN));
  return matrix;
}

static const char **all_ids(spate_graph *graph, uint64_t count) {
  spate_vertex *vertices = test_array(count, sizeof *vertices);
  const char **ids = test_array(count, sizeof *ids);
  for (uint64_t vertex = 0; vertex < count; vertex++)
    vertices[vertex] = (spate_vertex)vertex;
  CHECK_OK(spate_graph_vertex_ids(graph, vertices, count, ids));
  return ids;
}

const char *dump_graph(spate_graph *graph) {
  const spate_graph_info *info = spate_graph_get_info(graph);
  struct matrix matrix = sweep(graph);
  const char **ids = all_ids(graph, info->vertices);
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  for (uint64_t vertex = 0; vertex < info->vertices; vertex++)
    (void)fprintf(out, "%s ", ids[vertex]);
  (void)fputc('|', out);
  for (uint64_t cell = 0; cell < info->vertices * info->vertices; cell++) {
    if (!matrix.kinds[cell])
      continue;
    (void)fprintf(out, " %s>%s", ids[cell / info->vertices], ids[cell % info->vertices]);
    for (uint32_t kind = 0, shown = 0; kind < info->kind_count; kind++)
      if (matrix.kinds[cell] >> kind & 1)
        (void)fprintf(out, "%c%s", shown++ ? '+' : ':', info->kind_names[kind]);
    if (isfinite(matrix.weights[cell]))
      (void)fprintf(out, "=%g", matrix.weights[cell]);
  }
  (void)fclose(out);
  const char *kept = text_of("%s", text);
  free(text);
  return kept;
}

static spate_graph *open_as(spate_context *context, const char *path, spate_import_options options,
                            const char *expected) {
  spate_graph *graph;
  options.size = sizeof options;
  spate_status status = spate_graph_open(context, path, &options, &graph);
  if (*expected == '!') {
    /* Some faults show only when the edges are read. */
    if (status == SPATE_OK)
      status = spate_graph_save(graph, "refused.h5");
    CHECK_THAT(status == SPATE_ERROR_INPUT && strstr(spate_error_message(), expected + 1),
               "%s gave status %d and \"%s\", not \"%s\"", path, status,
               status ? spate_error_message() : dump_graph(graph), expected + 1);
    CHECK(!file_exists("refused.h5"));
    spate_graph_free(graph);
    return NULL;
  }
  CHECK_THAT(status == SPATE_OK, "%s; expected %.300s", spate_error_message(), expected);
  const char *dump = dump_graph(graph);
  CHECK_THAT(strcmp(dump, expected) == 0, "%s is\n%.900s\nand not\n%.900s", path, dump, expected);
  return graph;
}

void check_opens_as(spate_context *context, const char *path, spate_import_options options,
                    const char *expected) {
  spate_graph_free(open_as(context, path, options, expected));
}

void check_imports_as(spate_context *context, const char *path, spate_import_options options,
                      const char *expected) {
  SCOPED_GRAPH graph = open_as(context, path, options, expected);
  if (!graph)
    return;
  CHECK_OK(spate_graph_save(graph, "saved.h5"));
  SCOPED_GRAPH saved = open_as(context, "saved.h5", NO_OPTIONS, expected);
  uint64_t arcs = 0;
  for (const char *at = expected; *at; at++)
    arcs += *at == '>';
  CHECK_EQUAL(spate_graph_get_info(graph)->arcs, arcs);
  CHECK_EQUAL(spate_graph_get_info(saved)->arcs, arcs);
  CHECK_EQUAL(spate_graph_get_info(saved)->loops, spate_graph_get_info(graph)->loops);
}

spate_graph *open_graph(spate_context *context, const char *path, spate_import_options options) {
  spate_graph *graph;
  options.size = sizeof options;
  CHECK_OK(spate_graph_open(context, path, &options, &graph));
  return graph;
}

spate_graph *graph_of_text(spate_context *context, const char *path, const char *text) {
  write_shared_file(path, text);
  return open_graph(context, path, NO_OPTIONS);
}

spate_status import_file(spate_context *context, const char *from, const char *to) {
  SCOPED_GRAPH graph = NULL;
  TRY(spate_graph_open(context, from, NULL, &graph));
  return spate_graph_save(graph, to);
}

void run_once(spate_context *context, const char *command) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (context->team.rank == 0)
    CHECK_THAT(system(command) == 0, "%s failed", command); // NOLINT(cert-env33-c)
  MPI_Barrier(MPI_COMM_WORLD);
}

void run_h5py(spate_context *context, const char *code) {
  run_once(context, text_of("${SPATE_TEST_PYTHON:-python3} -c 'import h5py; %s'", code));
}
