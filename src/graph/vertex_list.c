#include "src/graph/vertex_list.h"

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

spate_status vertex_list_share(struct vertex_list *list) {
  struct team *team = &list->graph->context->team;
  TRY(team_broadcast(team, &list->count, sizeof list->count, 0));
  TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->count));
  return team_broadcast(team, list->vertices, list->count * sizeof *list->vertices, 0);
}

static spate_status read_and_share(struct vertex_list *list) {
  struct team *team = &list->graph->context->team;
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(list->path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  TRY(is_hdf5 ? vertex_list_read_result(list) : vertex_list_read_text(list));
  return vertex_list_share(list);
}

spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                       const spate_vertex **vertices, uint64_t *count) {
  ENTER_CONTEXT(graph->context);
  TRACK_INPUTS(&graph->inputs);
  struct vertex_list list = {graph, path};
  spate_status status = team_finish(&graph->context->team, read_and_share(&list));
  *vertices = list.vertices;
  *count = status == SPATE_OK ? list.count : 0;
  return status;
}
