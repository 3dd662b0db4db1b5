/* Parts of a graph as graphs, and a graph's edges as a table. */
#ifndef SPATE_SUBGRAPH_H
#define SPATE_SUBGRAPH_H

#include "spate/searcher.h"

/* Collective. By the path's ending, spate_graph_save or an edge table in TSV; "-" is such a table
 * on rank 0's standard output. Either counts the graph. */
SPATE_API spate_status spate_graph_write(spate_graph *graph, const char *path);

#endif
