/* Small results that every rank holds whole: a row per listed vertex, written with its id. */
#ifndef SRC_RESULTS_ROW_TABLE_H
#define SRC_RESULTS_ROW_TABLE_H

#include "src/graph/graph.h"

struct row_column {
  const char *name; /* the TSV heading, and the HDF5 dataset */
  enum { COLUMN_IDS, COLUMN_COUNTS, COLUMN_KINDS, COLUMN_WEIGHTS } type;
  const void *values; /* spate_vertex, uint64_t, uint32_t or float */
};

struct row_table {
  spate_graph *graph;
  uint64_t rows;
  const struct row_column *columns;
  int column_count;
};

/* Collective. TSV or HDF5, by the path's ending. */
spate_status row_table_write(struct row_table *table, const char *path);

#endif
