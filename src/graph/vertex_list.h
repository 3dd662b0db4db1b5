/* Files that list vertices of a graph, such as the sources of a search. Rank 0 reads one in
 * batches, and all ranks look each batch up together. */
#pragma once

#include "src/graph/graph.h"

enum { LIST_ROWS_PER_BATCH = 1 << 15 };

struct vertex_list {
  spate_graph *graph;
  const char *path;
  spate_vertex *vertices; /* in the graph's pool, and at first on rank 0 alone */
  uint64_t count;
  uint64_t capacity;
};

/* How to tell one of our results, in either format, and which vertices it stands for. */
struct result_layout {
  const char *columns[2]; /* its first two in TSV */
  int ids;                /* which of them */
  bool has_unreached;     /* rows whose second is -1, infinite or empty, which do not count */
};

/* Ends in zeros. HDF5 has no order of columns, so there the first that fits counts. */
extern const struct result_layout RESULT_LAYOUTS[];

/* Local. */
spate_status vertex_list_add(struct vertex_list *list, uint32_t vertex);

/* Collective. Gives all ranks the list of rank 0. */
spate_status vertex_list_share(struct vertex_list *list);

/* Both are collective. A result table stands for the rows that were reached. */
spate_status vertex_list_read_text(struct vertex_list *list);
spate_status vertex_list_read_result(struct vertex_list *list);

/* Collective. The sources and targets of an HDF5 result of routes. */
spate_status vertex_list_read_routes(struct vertex_list ends[2]);
