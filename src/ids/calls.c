/* The public calls between ids and stored indices. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "src/graph/graph.h"

static spate_status find_vertices(spate_graph *graph, const char *const *ids, uint64_t count,
                                  spate_vertex *vertices) {
  SCOPED_POOL(scratch);
  struct text *texts;
  uint32_t *found;
  TRY(HOST_ARRAY(&scratch, texts, count));
  TRY(HOST_ARRAY(&scratch, found, count));
  for (uint64_t i = 0; i < count; i++)
    texts[i] = whole_text(ids[i]);
  TRY(graph_find_texts(graph, texts, count, found));
  for (uint64_t i = 0; i < count; i++) {
    if (found[i] == NO_VERTEX)
      return graph_fail_as_unknown(graph, texts[i]);
    vertices[i] = found[i];
  }
  return SPATE_OK;
}

spate_status spate_graph_find_vertices(spate_graph *graph, const char *const *ids, uint64_t count,
                                       spate_vertex *vertices) {
  ENTER_CONTEXT(graph->context);
  return team_finish(&graph->context->team, find_vertices(graph, ids, count, vertices));
}

spate_status spate_graph_find_vertex(spate_graph *graph, const char *id, spate_vertex *vertex) {
  return spate_graph_find_vertices(graph, &id, 1, vertex);
}

spate_status graph_check_vertex(const spate_graph *graph, spate_vertex vertex) {
  if (vertex < 0 || vertex >= graph->edges.vertex_count)
    return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu32 " vertices, and so no index %" PRId64,
                graph->edges.name, graph->edges.vertex_count, vertex);
  return SPATE_OK;
}

spate_status graph_fetch_ids(const spate_graph *graph, const spate_vertex *vertices, uint64_t count,
                             struct pool *pool, struct id_list *fetched) {
  SCOPED_POOL(scratch);
  uint32_t *narrow;
  TRY(HOST_ARRAY(&scratch, narrow, count));
  for (uint64_t i = 0; i < count; i++) {
    TRY(graph_check_vertex(graph, vertices[i]));
    narrow[i] = (uint32_t)vertices[i];
  }
  return vertex_ids_fetch(&graph->ids, narrow, count, pool, fetched);
}

static struct text id_text(const struct id_list *ids, uint64_t i, char digits[TSV_INTEGER_BYTES]) {
  return ids->numbers ? integer_text(digits, ids->numbers[i]) : string_table_get(&ids->names, i);
}

static spate_status fetch_texts(spate_graph *graph, const spate_vertex *vertices, uint64_t count,
                                const char **texts) {
  SCOPED_POOL(scratch);
  struct id_list ids;
  char digits[TSV_INTEGER_BYTES];
  TRY(graph_fetch_ids(graph, vertices, count, &scratch, &ids));
  uint64_t bytes = ids.numbers ? count * TSV_INTEGER_BYTES : string_table_bytes(&ids.names);
  TRY(HOST_RESIZE(&graph->pool, graph->id_texts, bytes + count));
  char *at = graph->id_texts;
  for (uint64_t i = 0; i < count; i++) {
    struct text text = id_text(&ids, i, digits);
    texts[i] = at;
    at = mempcpy(at, text.start, text.length);
    *at++ = '\0';
  }
  return SPATE_OK;
}

spate_status spate_graph_vertex_ids(spate_graph *graph, const spate_vertex *vertices,
                                    uint64_t count, const char **ids) {
  ENTER_CONTEXT(graph->context);
  return team_finish(&graph->context->team, fetch_texts(graph, vertices, count, ids));
}

spate_status spate_graph_vertex_id(spate_graph *graph, spate_vertex vertex, const char **id) {
  return spate_graph_vertex_ids(graph, &vertex, 1, id);
}

static spate_status fetch_numbers(const spate_graph *graph, const spate_vertex *vertices,
                                  uint64_t count, int64_t *numbers) {
  SCOPED_POOL(scratch);
  struct id_list ids;
  TRY(graph_fetch_ids(graph, vertices, count, &scratch, &ids));
  if (!ids.numbers)
    return FAIL(SPATE_ERROR_INPUT, "the ids of %s are names, not numbers", graph->edges.name);
  for (uint64_t i = 0; i < count; i++)
    numbers[i] = ids.numbers[i];
  return SPATE_OK;
}

spate_status spate_graph_vertex_numbers(const spate_graph *graph, const spate_vertex *vertices,
                                        uint64_t count, int64_t *ids) {
  ENTER_CONTEXT(graph->context);
  return team_finish(&graph->context->team, fetch_numbers(graph, vertices, count, ids));
}

spate_status spate_graph_vertex_number(const spate_graph *graph, spate_vertex vertex, int64_t *id) {
  return spate_graph_vertex_numbers(graph, &vertex, 1, id);
}

spate_status graph_describe_vertex(spate_graph *graph, uint32_t vertex, char *text, size_t size) {
  SCOPED_POOL(scratch);
  struct text id = whole_text("none");
  struct id_list ids;
  char digits[TSV_INTEGER_BYTES];
  if (vertex < graph->edges.vertex_count) {
    TRY(vertex_ids_fetch(&graph->ids, &vertex, 1, &scratch, &ids));
    id = id_text(&ids, 0, digits);
  }
  text[0] = '\0';
  text_append(text, size, "%.*s", (int)min_u64(id.length, size), id.start);
  return SPATE_OK;
}
