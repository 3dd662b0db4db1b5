/* Files that list vertices of a graph, such as the sources of a search. */
#include "io/text/edge_parser.h"
#include "io/text/sample.h"
#include "src/graph/graph.h"

struct vertex_list {
  spate_graph *graph;
  struct line_reader reader;
  char separator;
  bool has_header;
  spate_vertex *vertices;
  uint64_t count;
  uint64_t capacity;
};

static spate_status append(struct vertex_list *list, uint32_t vertex) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->capacity));
  }
  list->vertices[list->count++] = vertex;
  return SPATE_OK;
}

/* A whole line that is a name counts first, whatever blanks, commas or marks it holds. */
static spate_status read_line(struct vertex_list *list, struct text line) {
  uint32_t vertex;
  TRY(graph_look_up(list->graph, text_trimmed(line), &vertex));
  if (vertex != NO_VERTEX)
    return append(list, vertex);
  if (is_empty_row(line))
    return SPATE_OK;
  struct row row;
  split_row(line, list->separator, true, &row);
  struct text id = field_at(&row, 0);
  TRY(graph_look_up(list->graph, id, &vertex));
  if (starts_with_mark(line, COMMENT_MARKS) &&
      (vertex == NO_VERTEX || !has_marked_id(line, list->separator)))
    return SPATE_OK;
  if (vertex == NO_VERTEX && list->count == 0 && !list->has_header && is_vertex_heading(id)) {
    list->has_header = true;
    return SPATE_OK;
  }
  if (vertex == NO_VERTEX) {
    (void)graph_fail_as_unknown(list->graph, list->has_header || row.filled == 1 ? id : line);
    return LINE_FAIL(&list->reader, "%s", spate_error_message());
  }
  if (row.filled > 1 && !list->has_header)
    return LINE_FAIL(&list->reader, "there are several fields; put one id on each line, or head "
                                    "the first column 'vertex' to read that alone");
  return append(list, vertex);
}

static spate_status read_list(struct vertex_list *list, const char *path) {
  SCOPED_POOL(scratch);
  struct sample sample;
  TRY(line_reader_open(&list->reader, &scratch, path));
  TRY(sample_take(&list->reader, &scratch, &sample));
  list->separator = sample.separator;
  for (struct text line;;) {
    TRY(line_reader_next(&list->reader, &line));
    if (!line.start)
      return SPATE_OK;
    TRY(read_line(list, line));
  }
}

static spate_status read_and_share(struct vertex_list *list, const char *path) {
  struct team *team = &list->graph->context->team;
  if (team->rank == 0)
    TRY(read_list(list, path));
  TRY(team_broadcast(team, &list->count, sizeof list->count, 0));
  TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->count));
  return team_broadcast(team, list->vertices, list->count * sizeof *list->vertices, 0);
}

spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                       const spate_vertex **vertices, uint64_t *count) {
  ENTER_CONTEXT(graph->context);
  struct vertex_list list = {.graph = graph};
  spate_status status = team_finish(&graph->context->team, read_and_share(&list, path));
  *vertices = list.vertices;
  *count = status == SPATE_OK ? list.count : 0;
  return status;
}
