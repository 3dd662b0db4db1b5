#include "src/graph/vertex_list.h"

#include "spate/routes.h"

enum { MOST_BATCH_BYTES = 1 << 22 };

struct result_rows result_rows_of(bool (*has_column)(const void *table, const char *name),
                                  const void *table) {
  static const struct reach_column REACH[] = {
      {"depth", "-1"}, {"distance", "inf"}, {"component", ""}};
  /* Beside parents, `source` is each vertex's nearest, and does not name the row. */
  if (has_column(table, "source") && !has_column(table, "parent"))
    return (struct result_rows){"source"};
  for (size_t i = 0; i < COUNT_OF(REACH); i++)
    if (has_column(table, REACH[i].name))
      return (struct result_rows){"vertex", &REACH[i]};
  return (struct result_rows){"vertex"};
}

spate_status vertex_list_add(struct vertex_list *list, uint32_t vertex) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->capacity));
  }
  list->vertices[list->count++] = vertex;
  return SPATE_OK;
}

static spate_status stage_lines(struct line_reader *reader, struct line_steps steps, void *job,
                                struct text_batch *batch, bool *ended) {
  TRY(HOST_ARRAY(batch->pool, batch->lines, LIST_ROWS_PER_BATCH));
  for (int i = 0; i < LIST_ROWS_PER_BATCH && string_table_bytes(&batch->texts) < MOST_BATCH_BYTES;
       i++) {
    struct text line;
    TRY(line_reader_next(reader, &line));
    *ended = !line.start;
    if (*ended)
      break;
    if (memchr(line.start, '\0', line.length))
      return LINE_FAIL(reader, HAS_ZERO_BYTE);
    struct listed_line *staged = &batch->lines[batch->texts.count / 2];
    *staged = (struct listed_line){reader->line};
    TRY(steps.stage(job, line, staged, batch));
  }
  return SPATE_OK;
}

spate_status look_up_lines(spate_graph *graph, struct line_reader *reader, struct line_steps steps,
                           void *job) {
  struct team *team = &graph->context->team;
  for (bool ended = false; !ended;) {
    SCOPED_POOL(scratch);
    struct text_batch batch = {&scratch};
    if (team->rank == 0)
      TRY(stage_lines(reader, steps, job, &batch, &ended));
    TRY(team_broadcast(team, &ended, sizeof ended, 0));
    uint32_t *found;
    TRY(HOST_ARRAY(&scratch, found, batch.texts.count));
    TRY(graph_look_up(graph, &batch.texts, found));
    uint64_t lines_read = reader->line;
    for (uint64_t i = 0; batch.lines && i < batch.texts.count; i += 2) {
      const struct text texts[] = {string_table_get(&batch.texts, i),
                                   string_table_get(&batch.texts, i + 1)};
      reader->line = batch.lines[i / 2].number;
      TRY(steps.take(job, &batch.lines[i / 2], texts, found + i));
    }
    reader->line = lines_read;
  }
  return SPATE_OK;
}

static spate_status read_and_share(struct vertex_list *lists, int count, hdf5_visitor read_hdf5,
                                   spate_status (*read_text)(struct vertex_list *lists)) {
  struct team *team = &lists->graph->context->team;
  TRACK_INPUTS(&lists->graph->inputs);
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(lists->path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  TRY(is_hdf5 ? hdf5_read_file(team, lists->path, read_hdf5, lists) : read_text(lists));
  for (struct vertex_list *list = lists; list < lists + count; list++) {
    TRY(team_broadcast(team, &list->count, sizeof list->count, 0));
    TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->count));
    TRY(team_broadcast(team, list->vertices, list->count * sizeof *list->vertices, 0));
  }
  return SPATE_OK;
}

spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                       const spate_vertex **vertices, uint64_t *count) {
  ENTER_CONTEXT(graph->context);
  struct vertex_list list = {graph, path};
  spate_status status = read_and_share(&list, 1, vertex_list_read_result, vertex_list_read_text);
  status = team_finish(&graph->context->team, status);
  *vertices = list.vertices;
  *count = status == SPATE_OK ? list.count : 0;
  return status;
}

spate_status spate_graph_read_pairs(spate_graph *graph, const char *path,
                                    const spate_vertex **sources, const spate_vertex **targets,
                                    uint64_t *count) {
  ENTER_CONTEXT(graph->context);
  struct vertex_list ends[] = {{graph, path}, {graph, path}};
  spate_status status = read_and_share(ends, 2, pair_list_read_routes, pair_list_read_text);
  status = team_finish(&graph->context->team, status);
  *sources = ends[0].vertices;
  *targets = ends[1].vertices;
  *count = status == SPATE_OK ? ends->count : 0;
  return status;
}
