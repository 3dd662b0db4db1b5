/* Files that list vertices of a graph, such as the sources of a search. Rank 0 reads one in
 * batches, and all ranks look each batch up together. */
#pragma once

#include "io/table/table.h"
#include "src/graph/graph.h"

enum { LIST_ROWS_PER_BATCH = 1 << 15 };

/* What a table has beside its ids: a value for each vertex, or a volume for each pair. */
struct listed_numbers {
  bool are_volumes;
  const char *column; /* of the volumes; without one, the table must have no numbers to spare */
  double *items;      /* held as the vertices are */
  bool are_tntp;      /* so they need no column */
  bool has_decimal_points; /* beyond doubt, in the first rows */
};

static inline bool numbers_are_read(const struct listed_numbers *numbers) {
  return numbers && (!numbers->are_volumes || numbers->column || numbers->are_tntp);
}

struct vertex_list {
  spate_graph *graph;
  const char *path;
  struct listed_numbers *numbers; /* optional, and only for the first end */
  const struct table_role *end;   /* optional: which to take of a table that has both ends */
  bool takes_all;                 /* the other end too; and a graph file is a list */
  bool has_both_ends;             /* the table has, and one was asked for; on rank 0 */
  spate_vertex *vertices;         /* in the graph's pool, and at first on rank 0 alone */
  uint64_t count;
  uint64_t capacity;
};

/* A column in which a row that was not reached has no value. */
struct reach_column {
  const char *name;
  const char *none; /* as TSV shows it; in HDF5 it is negative or infinite */
};

/* Which vertices a result stands for. */
struct result_rows {
  const char *ids;                  /* the column that names them */
  const struct reach_column *reach; /* NULL if all rows count */
};

/* Local. The rule for every result and both formats, which goes by the names of the columns. */
struct result_rows result_rows_of(bool (*has_column)(const void *table, const char *name),
                                  const void *table);

/* Local. */
spate_status vertex_list_add(struct vertex_list *list, uint32_t vertex);

/* Collective. Each fills rank 0's list, or for pairs its two. A result stands for the rows that
 * were reached. */
spate_status vertex_lists_read_text(struct vertex_list *lists, uint32_t ends);
spate_status vertex_list_read_result(struct hdf5_file *file, void *user);
spate_status pair_list_read_routes(struct hdf5_file *file, void *user);

/* Local, for a text table with numbers. In place of table_fill_roles, and may be repeated. */
spate_status numbers_fill_roles(const struct listed_numbers *numbers, struct text_table *table);
/* Whether the first row below the titles is a header, given whether it names a vertex. */
spate_header numbers_judge_head(const struct listed_numbers *numbers, struct text_table *table,
                                bool has_vertices);
/* Before the rows. Warns where a heading has chosen among several columns of numbers. */
void numbers_enter(struct listed_numbers *numbers, const struct text_table *table);
spate_status numbers_parse(const struct listed_numbers *numbers, const struct text_table *table,
                           uint64_t line, struct text text, double *number);
