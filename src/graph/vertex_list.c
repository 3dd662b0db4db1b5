#include "src/graph/vertex_list.h"

#include <inttypes.h>

#include "spate/multi_source.h"
#include "spate/routes.h"

struct result_rows result_rows_of(bool (*has_column)(const void *table, const char *name),
                                  const void *table) {
  static const struct reach_column REACH[] = {
      {"depth", "-1"}, {"distance", "inf"}, {"component", ""}};
  /* Beside parents, `source` is each vertex's nearest, and does not name the row. */
  if (has_column(table, "source") && !has_column(table, "parent"))
    return (struct result_rows){"source"};
  if (has_column(table, "component") && has_column(table, "size") && !has_column(table, "vertex"))
    return (struct result_rows){"component"};
  for (size_t i = 0; i < COUNT_OF(REACH); i++)
    if (has_column(table, REACH[i].name))
      return (struct result_rows){"vertex", &REACH[i]};
  return (struct result_rows){"vertex"};
}

spate_status vertex_list_add(struct vertex_list *list, uint32_t vertex) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->capacity));
    if (numbers_are_read(list->numbers))
      TRY(HOST_RESIZE(&list->graph->pool, list->numbers->items, list->capacity));
  }
  list->vertices[list->count++] = vertex;
  return SPATE_OK;
}

static spate_status drop_repeats(struct vertex_list *list) {
  SCOPED_POOL(scratch);
  bool *is_listed;
  TRY(HOST_ARRAY(&scratch, is_listed, list->graph->edges.vertex_count));
  uint64_t kept = 0;
  for (uint64_t i = 0; i < list->count; i++) {
    if (!is_listed[list->vertices[i]])
      list->vertices[kept++] = list->vertices[i];
    is_listed[list->vertices[i]] = true;
  }
  if (kept < list->count && !list->takes_all)
    team_warn(&list->graph->context->team,
              "%s has sources and targets, so each %s in it is taken once, which gives %" PRIu64,
              input_name(list->path), list->end->name, kept);
  list->count = kept;
  return SPATE_OK;
}

static spate_status read_and_share(struct vertex_list *lists, uint32_t ends) {
  hdf5_visitor read_hdf5 = ends == 1 ? vertex_list_read_result : pair_list_read_routes;
  struct listed_numbers *numbers = lists->numbers;
  struct team *team = &lists->graph->context->team;
  TRACK_INPUTS(&lists->graph->inputs);
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(lists->path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  if (is_hdf5 && numbers_are_read(numbers))
    return FAIL(SPATE_ERROR_INPUT, "%s is an HDF5 file, but %s are read only from a text table",
                lists->path, numbers->are_volumes ? "volumes" : "values");
  TRY(is_hdf5 ? hdf5_read_file(team, lists->path, read_hdf5, lists)
              : vertex_lists_read_text(lists, ends));
  if (lists->has_both_ends && team->rank == 0)
    TRY(drop_repeats(lists));
  for (struct vertex_list *list = lists; list < lists + ends; list++) {
    TRY(team_broadcast(team, &list->count, sizeof list->count, 0));
    TRY(HOST_RESIZE(&list->graph->pool, list->vertices, list->count));
    TRY(team_broadcast(team, list->vertices, list->count * sizeof *list->vertices, 0));
  }
  if (numbers)
    TRY(team_broadcast(team, &numbers->are_tntp, sizeof numbers->are_tntp, 0));
  if (!numbers_are_read(numbers))
    return SPATE_OK;
  TRY(HOST_RESIZE(&lists->graph->pool, numbers->items, lists->count));
  return team_broadcast(team, numbers->items, lists->count * sizeof *numbers->items, 0);
}

/* The count is 0 after a failure. */
static spate_status read_lists(struct vertex_list *lists, uint32_t ends, uint64_t *count) {
  ENTER_CONTEXT(lists->graph->context);
  spate_status status = team_finish(&lists->graph->context->team, read_and_share(lists, ends));
  *count = status == SPATE_OK ? lists->count : 0;
  return status;
}

static spate_status read_one(struct vertex_list list, const spate_vertex **vertices,
                             uint64_t *count) {
  spate_status status = read_lists(&list, 1, count);
  *vertices = list.vertices;
  return status;
}

spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                       const spate_vertex **vertices, uint64_t *count) {
  return read_one((struct vertex_list){graph, path}, vertices, count);
}

spate_status spate_graph_read_sources(spate_graph *graph, const char *path,
                                      const spate_vertex **vertices, uint64_t *count) {
  return read_one((struct vertex_list){graph, path, .end = &SOURCE_ROLE}, vertices, count);
}

spate_status spate_graph_read_targets(spate_graph *graph, const char *path,
                                      const spate_vertex **vertices, uint64_t *count) {
  return read_one((struct vertex_list){graph, path, .end = &TARGET_ROLE}, vertices, count);
}

spate_status spate_graph_read_members(spate_graph *graph, const char *path,
                                      const spate_vertex **vertices, uint64_t *count) {
  return read_one((struct vertex_list){graph, path, .end = &SOURCE_ROLE, .takes_all = true},
                  vertices, count);
}

spate_status spate_graph_read_values(spate_graph *graph, const char *path, spate_values *values) {
  struct listed_numbers numbers = {0};
  spate_status status =
      read_one((struct vertex_list){graph, path, &numbers}, &values->vertices, &values->count);
  values->values = numbers.items;
  return status;
}

static spate_status read_pairs(struct vertex_list first, const spate_vertex **sources,
                               const spate_vertex **targets, uint64_t *count) {
  struct vertex_list ends[] = {first, {first.graph, first.path}};
  spate_status status = read_lists(ends, 2, count);
  *sources = ends[0].vertices;
  *targets = ends[1].vertices;
  return status;
}

spate_status spate_graph_read_pairs(spate_graph *graph, const char *path,
                                    const spate_vertex **sources, const spate_vertex **targets,
                                    uint64_t *count) {
  return read_pairs((struct vertex_list){graph, path}, sources, targets, count);
}

spate_status spate_graph_read_trips(spate_graph *graph, const char *path, const char *volume,
                                    const spate_vertex **sources, const spate_vertex **targets,
                                    const double **volumes, uint64_t *count) {
  struct listed_numbers numbers = {true, volume};
  spate_status status =
      read_pairs((struct vertex_list){graph, path, &numbers}, sources, targets, count);
  *volumes = numbers.items;
  return status;
}
