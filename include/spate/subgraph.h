/* Parts of a graph as graphs, and a graph's edges as a table. */
#ifndef SPATE_SUBGRAPH_H
#define SPATE_SUBGRAPH_H

#include "spate/searcher.h"

typedef enum spate_largest {
  SPATE_LARGEST_NONE = 0,
  SPATE_LARGEST_WEAK = 1,
  SPATE_LARGEST_STRONG = 2,
} spate_largest;

typedef struct spate_subgraph_options {
  size_t size;
  const spate_vertex *only; /* keep these vertices, in any order; NULL for all */
  uint64_t only_count;
  /* Optional: one of this graph's. With it, a small subgraph costs only the rows that it touches.
   */
  spate_searcher *searcher;
  /* In place of a list: the largest component, and of several that of the lowest vertex. This needs
   * the searcher, whose result the components become. */
  spate_largest largest;
  bool undirected; /* each edge also stands for its reverse */
  uint8_t unused[3];
} spate_subgraph_options;

#define SPATE_SUBGRAPH_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_subgraph_options) }

/* Collective. A new graph of the chosen vertices that the query does not avoid, in their order and
 * with their ids, and of the edges between them, with their weights and their allowed kinds. It has
 * the same list of kinds, and may outlive this graph. The query may be NULL. If it validates, the
 * components are checked, and the edges are taken from the input. */
SPATE_API spate_status spate_subgraph(spate_graph *graph, const spate_query *query,
                                      const spate_subgraph_options *options,
                                      spate_graph **subgraph);

/* Collective. By the path's ending, spate_graph_save or an edge table in TSV; "-" is such a table
 * on rank 0's standard output. Either counts the graph. */
SPATE_API spate_status spate_graph_write(spate_graph *graph, const char *path);

/* This rank's run of a graph's edges, on the host. The runs follow each other in rank order. An
 * array that the graph or the form lacks is NULL. */
typedef struct spate_edge_table {
  uint64_t count;
  const uint32_t *sources; /* stored indices */
  const uint32_t *targets;
  const uint32_t *kinds; /* places in the graph's `kind_names` */
  const double *weights;
  /* For a matrix, in place of `sources`: where the edges of each of a run of sources start, and
   * where the last end. */
  const uint64_t *source_offsets;
  spate_vertex first_source;
  uint64_t source_count;
} spate_edge_table;

/* Collective. The rows of the edge table: one for each kind of an arc, with that kind's least
 * weight, by source, target and kind. An undirected edge comes once, from its end of lower stored
 * index. */
SPATE_API spate_status spate_graph_edges(spate_graph *graph, spate_edge_table **edges);

/* Collective. The graph as a CSR matrix: each arc once, with its least weight and without kinds. */
SPATE_API spate_status spate_graph_matrix(spate_graph *graph, spate_edge_table **edges);

/* Local, before the context is freed. Accepts NULL. */
SPATE_API void spate_edge_table_free(spate_edge_table *edges);

#endif
