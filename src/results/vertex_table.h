/* Per-vertex results, written with the user's ids. */
#ifndef SRC_RESULTS_VERTEX_TABLE_H
#define SRC_RESULTS_VERTEX_TABLE_H

#include "src/graph/graph.h"

struct vertex_column {
  const char *name;       /* the TSV heading, and the HDF5 dataset */
  const uint32_t *values; /* host memory, one per vertex of the slab; UINT32_MAX for none */
  bool holds_vertices;    /* stored indices: TSV shows their ids, and none as an empty field */
};

/* Each rank has a slab of the vertices; the slabs follow each other in rank order. */
struct vertex_table {
  uint32_t first_vertex;
  uint32_t vertices;
  const struct vertex_column *columns;
  int column_count;
  bool skip_none; /* leave out the vertices whose first column is none */
};

/* Collective. TSV or HDF5, by the path's ending; written under a temporary name, then renamed. */
spate_status vertex_table_write(spate_graph *graph, const struct vertex_table *table,
                                const char *path);

#endif
