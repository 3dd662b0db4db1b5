/* A graph as an edge table. */
#include <inttypes.h>

#include "base/bitset.h"
#include "spate/subgraph.h"
#include "src/graph/edge_rows.h"
#include "src/results/table.h"

static spate_status warn_of_isolated(spate_graph *graph, const struct edge_rows *rows,
                                     const char *name) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  uint64_t isolated = graph->edges.vertex_count;
  uint64_t words = bitset_words(isolated);
  uint32_t *ends;
  TRY(HOST_ARRAY(&scratch, ends, words));
  for (uint64_t i = 0; i < rows->count; i++) {
    bitset_add(ends, rows->sources[i]);
    bitset_add(ends, rows->targets[i]);
  }
  TRY(team_reduce(team, ends, words, MPI_UINT32_T, MPI_BOR));
  for (uint64_t word = 0; word < words; word++)
    isolated -= count_bits(ends[word]);
  if (isolated)
    team_warn(team,
              "%s lacks %" PRIu64 " of the %" PRIu32 " vertices, as they have no edge; a graph "
              "file (.h5) keeps them",
              name, isolated, graph->edges.vertex_count);
  return SPATE_OK;
}

static bool has_unreadable(const struct string_table *names) {
  for (uint64_t i = 0; i < names->count; i++) {
    struct text name = string_table_get(names, i);
    if (!name.length || memchr(name.start, '\n', name.length) ||
        memchr(name.start, '\r', name.length))
      return true;
  }
  return false;
}

static spate_status warn_of_names(spate_graph *graph, const char *name) {
  struct team *team = &graph->context->team;
  uint64_t any = has_unreadable(&graph->ids.table.names) || has_unreadable(&graph->kinds.set.names);
  TRY(team_max(team, &any));
  if (any)
    team_warn(
        team,
        "Spate cannot read %s back, as a name is empty or has a line break; a graph file (.h5) "
        "keeps such names",
        name);
  return SPATE_OK;
}

static spate_status write_edges(spate_graph *graph, const char *path) {
  SCOPED_POOL(scratch);
  const char *name = is_standard_output(path) ? "the edge table" : path;
  struct edge_rows rows;
  TRY(edge_rows_list(graph, &scratch, &rows));
  struct column columns[MOST_COLUMNS] = {{"source", COLUMN_VERTICES, rows.sources},
                                         {"target", COLUMN_VERTICES, rows.targets}};
  int count = 2;
  if (rows.kinds)
    columns[count++] = (struct column){"kind", COLUMN_KINDS, rows.kinds};
  if (rows.weights)
    columns[count++] = (struct column){"weight", COLUMN_WEIGHTS, rows.weights};
  if (graph->edges.symmetry != EDGES_DIRECTED) { /* so that its reader need not be told */
    uint32_t *zeros;
    TRY(HOST_ARRAY(&scratch, zeros, rows.count));
    columns[count++] = (struct column){"directed", COLUMN_HOPS, zeros};
  }
  TRY(table_write(&(struct table){graph, columns, count, .is_list = true, .listed = rows.count},
                  path));
  if (rows.has_merged && rows.weights)
    team_warn(&graph->context->team,
              "%s has one row for parallel edges of one kind, with their least weight", name);
  TRY(warn_of_names(graph, name));
  return warn_of_isolated(graph, &rows, name);
}

spate_status spate_graph_write(spate_graph *graph, const char *path) {
  ENTER_CONTEXT(graph->context);
  TRACK_INPUTS(&graph->inputs);
  TRY(spate_check_output(graph->context, path, SPATE_OUTPUT_TABLE));
  for (size_t i = 0; i < COUNT_OF(graph->unread); i++)
    if (graph->unread[i])
      team_warn(&graph->context->team, "%s", graph->unread[i]);
  if (!is_text_table(path))
    return spate_graph_save(graph, path);
  return team_finish(&graph->context->team, write_edges(graph, path));
}
