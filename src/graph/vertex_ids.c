#include <inttypes.h>

#include "io/hdf5/dataset.h"
#include "io/text/numbers.h"
#include "io/tsv.h"
#include "src/graph/graph.h"

static uint32_t find_number(const struct vertex_ids *ids, uint32_t count, int64_t id) {
  uint32_t low = 0;
  for (uint32_t high = count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (vertex_number(ids, middle) < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && vertex_number(ids, low) == id ? low : NO_VERTEX;
}

spate_status graph_look_up(spate_graph *graph, struct text id, uint32_t *vertex) {
  struct vertex_ids *ids = &graph->ids;
  if (!ids->are_names) {
    int64_t number;
    *vertex =
        parse_id(id, &number) ? find_number(ids, graph->edges.vertex_count, number) : NO_VERTEX;
    return SPATE_OK;
  }
  TRY(string_index_update(&ids->index, &ids->names, &graph->pool));
  *vertex = string_index_find(&ids->index, &ids->names, id);
  if (ids->index.has_repeats)
    for (uint64_t other = *vertex + 1ULL; other < ids->names.count; other++)
      if (text_equals(id, string_table_get(&ids->names, other)))
        return FAIL(SPATE_ERROR_INPUT, "%s has several vertices named '%.*s'", graph->edges.name,
                    QUOTED(id));
  return SPATE_OK;
}

spate_status graph_fail_as_unknown(const spate_graph *graph, struct text id) {
  const struct vertex_ids *ids = &graph->ids;
  const char *name = graph->edges.name;
  uint32_t count = graph->edges.vertex_count;
  if (count == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s has no vertex '%.*s', nor any other", name, QUOTED(id));
  if (ids->are_names)
    return FAIL(SPATE_ERROR_INPUT, "%s has no vertex '%.*s'; its ids are names such as '%.*s'",
                name, QUOTED(id), QUOTED(string_table_get(&ids->names, 0)));
  return FAIL(SPATE_ERROR_INPUT,
              "%s has no vertex '%.*s'; its ids run from %" PRId64 " to %" PRId64 "%s", name,
              QUOTED(id), vertex_number(ids, 0), vertex_number(ids, count - 1),
              ids->numbers ? ", with gaps" : "");
}

spate_status spate_graph_find_vertex(spate_graph *graph, const char *id, spate_vertex *vertex) {
  uint32_t found;
  TRY(graph_look_up(graph, whole_text(id), &found));
  if (found == NO_VERTEX)
    return graph_fail_as_unknown(graph, whole_text(id));
  *vertex = found;
  return SPATE_OK;
}

static spate_status check_vertex(const spate_graph *graph, spate_vertex vertex) {
  if (vertex < 0 || vertex >= graph->edges.vertex_count)
    return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu32 " vertices, and so no index %" PRId64,
                graph->edges.name, graph->edges.vertex_count, vertex);
  return SPATE_OK;
}

spate_status spate_graph_vertex_id(spate_graph *graph, spate_vertex vertex, const char **id) {
  TRY(check_vertex(graph, vertex));
  char digits[TSV_INTEGER_BYTES];
  struct text text = graph->ids.are_names
                         ? string_table_get(&graph->ids.names, (uint64_t)vertex)
                         : integer_text(digits, vertex_number(&graph->ids, (uint64_t)vertex));
  TRY(HOST_RESIZE(&graph->pool, graph->id_text, text.length + 1));
  *(char *)mempcpy(graph->id_text, text.start, text.length) = '\0';
  *id = graph->id_text;
  return SPATE_OK;
}

spate_status graph_describe_vertex(spate_graph *graph, uint32_t vertex, char *text, size_t size) {
  const char *id = "none";
  if (vertex < graph->edges.vertex_count)
    TRY(spate_graph_vertex_id(graph, vertex, &id));
  text[0] = '\0';
  text_append(text, size, "%s", id);
  return SPATE_OK;
}

spate_status spate_graph_vertex_number(const spate_graph *graph, spate_vertex vertex, int64_t *id) {
  TRY(check_vertex(graph, vertex));
  if (graph->ids.are_names)
    return FAIL(SPATE_ERROR_INPUT, "the ids of %s are names, not numbers", graph->edges.name);
  *id = vertex_number(&graph->ids, (uint64_t)vertex);
  return SPATE_OK;
}

spate_status graph_name_vertices(spate_graph *graph, const struct string_table *names) {
  graph->ids = (struct vertex_ids){.are_names = true};
  for (uint64_t i = 0; i < names->count; i++)
    TRY(string_table_add(&graph->ids.names, &graph->pool, string_table_get(names, i)));
  return SPATE_OK;
}

void vertex_ids_adopt(struct vertex_ids *ids, int64_t *numbers, uint64_t count, struct pool *pool) {
  if (count > 0 && (uint64_t)numbers[count - 1] - (uint64_t)numbers[0] != count - 1) {
    ids->numbers = numbers;
    return;
  }
  ids->first = count ? numbers[0] : 0;
  pool_free(pool, numbers);
}

spate_status vertex_ids_write(const struct vertex_ids *ids, struct hdf5_file *file, uint64_t first,
                              uint64_t count) {
  if (ids->are_names)
    return hdf5_write_strings(file, "vertex_names", &ids->names, first, count);
  if (ids->numbers)
    return hdf5_write_array(file, "vertex_ids", HDF5_I64, ids->numbers + first, count);
  if (ids->first == 0)
    return SPATE_OK;
  SCOPED_POOL(scratch);
  int64_t *numbers;
  TRY(HOST_ARRAY(&scratch, numbers, count));
  for (uint64_t i = 0; i < count; i++)
    numbers[i] = vertex_number(ids, first + i);
  return hdf5_write_array(file, "vertex_ids", HDF5_I64, numbers, count);
}

spate_status vertex_ids_read(struct vertex_ids *ids, struct hdf5_file *file, uint64_t count,
                             struct pool *pool) {
  if (hdf5_has_group(file, "vertex_names") || hdf5_has_dataset(file, "vertex_names")) {
    ids->are_names = true;
    TRY(hdf5_read_strings(file, "vertex_names", pool, &ids->names));
    if (ids->names.count != count)
      return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu64 " vertex_names for %" PRIu64 " vertices",
                  file->path, ids->names.count, count);
  } else if (hdf5_has_dataset(file, "vertex_ids")) {
    int64_t *numbers;
    TRY(hdf5_read_array(file, "vertex_ids", HDF5_I64, count, pool, (void *)&numbers));
    for (uint64_t i = 1; i < count; i++)
      if (numbers[i] <= numbers[i - 1])
        return FAIL(SPATE_ERROR_INPUT, "%s: vertex_ids must ascend, as entry %" PRIu64 " does not",
                    file->path, i);
    vertex_ids_adopt(ids, numbers, count, pool);
  }
  return SPATE_OK;
}
