#include "src/graph/vertex_list.h"

#include "spate/routes.h"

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

static spate_status read_and_share(struct vertex_list *lists, uint32_t count,
                                   hdf5_visitor read_hdf5) {
  struct team *team = &lists->graph->context->team;
  TRACK_INPUTS(&lists->graph->inputs);
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(lists->path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  TRY(is_hdf5 ? hdf5_read_file(team, lists->path, read_hdf5, lists)
              : vertex_lists_read_text(lists, count));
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
  spate_status status = read_and_share(&list, 1, vertex_list_read_result);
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
  spate_status status = read_and_share(ends, 2, pair_list_read_routes);
  status = team_finish(&graph->context->team, status);
  *sources = ends[0].vertices;
  *targets = ends[1].vertices;
  *count = status == SPATE_OK ? ends->count : 0;
  return status;
}
