/* Files that list vertices of a graph, such as the sources of a search. Rank 0 reads one in
 * batches, and all ranks look each batch up together. */
#pragma once

#include "io/table/line_reader.h"
#include "src/graph/graph.h"

enum { LIST_ROWS_PER_BATCH = 1 << 15 };

struct vertex_list {
  spate_graph *graph;
  const char *path;
  spate_vertex *vertices; /* in the graph's pool, and at first on rank 0 alone */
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

/* A line of text, in which two texts may be ids. */
struct listed_line {
  uint64_t number;
  uint32_t fields;
  bool is_empty;
  bool is_marked; /* it starts as a comment does */
  bool has_marked_id;
  bool has_later_heading;
};

struct text_batch {
  struct pool *pool;
  struct listed_line *lines;
  struct string_table texts; /* two for each line */
};

/* Rank 0's two steps for each line. `stage` describes it and adds its two texts to the batch, or
 * adds none to skip it. `take` gets them with their stored indices, or NO_VERTEX, while the reader
 * has that line's number for messages. */
struct line_steps {
  spate_status (*stage)(void *job, struct text line, struct listed_line *staged,
                        struct text_batch *batch);
  spate_status (*take)(void *job, const struct listed_line *line, const struct text texts[2],
                       const uint32_t found[2]);
};

/* Collective. Goes through the lines of rank 0's reader. */
spate_status look_up_lines(spate_graph *graph, struct line_reader *reader, struct line_steps steps,
                           void *job);

/* Collective. Each fills rank 0's list, or for pairs its two. A result stands for the rows that
 * were reached. */
spate_status vertex_list_read_text(struct vertex_list *list);
spate_status vertex_list_read_result(struct hdf5_file *file, void *list);
spate_status pair_list_read_text(struct vertex_list *ends);
spate_status pair_list_read_routes(struct hdf5_file *file, void *user);
