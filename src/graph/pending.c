/* Calls whose bodies are still to come. */
#include "src/graph/vertex_table.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN
#define PENDING FAIL(SPATE_ERROR_INPUT, "%s is not written yet", __func__)
spate_status spate_graph_open(spate_context *context, const char *path,
                              const spate_import_options *options, spate_graph **graph) {
  return PENDING;
}
spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                       const spate_vertex **vertices, uint64_t *count) {
  return PENDING;
}
spate_status spate_graph_save(spate_graph *graph, const char *path) {
  return PENDING;
}
spate_status graph_save(spate_graph *graph, const char *path) {
  return PENDING;
}
spate_status spate_graph_count(spate_graph *graph) {
  return PENDING;
}
spate_status vertex_table_write(spate_graph *graph, const struct vertex_table *table,
                                const char *path) {
  return PENDING;
}
// NOLINTEND
