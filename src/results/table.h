/* A result as typed columns, and its writers. Each rank has a run of the rows, and the runs follow
 * each other in rank order:
 *
 *   const struct column columns[] = {
 *       {"depth", COLUMN_HOPS, &visits->depth, device, sizeof *visits},
 *       {"parent", COLUMN_VERTICES, &visits->parent, device, sizeof *visits}};
 *   TRY(table_write(&(struct table){graph, columns, COUNT_OF(columns)}, path)); */
#pragma once

#include "kernels/device/numbers.h"
#include "partition/ranks/all_to_all.h"
#include "src/graph/graph.h"
#include "src/ids/id_sizes.h"

enum column_type {
  /* uint32_t, with UINT32_MAX for none, which is written as -1. */
  COLUMN_HOPS,
  /* The same, but TSV shows these stored indices by their ids, and none as an empty field. */
  COLUMN_VERTICES,
  COLUMN_IDS,      /* spate_vertex, shown by its id in HDF5 too */
  COLUMN_COUNTS,   /* uint64_t */
  COLUMN_INTEGERS, /* int64_t */
  COLUMN_KINDS,    /* uint32_t words of entries: masks or numbers. TSV shows their names. */
  COLUMN_TEXTS,    /* uint64_t places in the column's `texts`; never exported */
  COLUMN_WEIGHTS,  /* as COLUMN_DOUBLES, but none is NaN, which TSV shows as an empty field */
  /* TSV shows the fewest digits that read the same value back as a double. None is inf. */
  COLUMN_FLOATS,
  COLUMN_DOUBLES,
};

struct column {
  const char *name; /* the TSV heading, and the HDF5 dataset */
  enum column_type type;
  const void *values;    /* of this rank's rows */
  struct device *device; /* whose memory they lie in; NULL for the host's */
  size_t stride;         /* bytes from one to the next; 0 if they are packed */
  const char *alias;     /* optional: its name as an array */
  bool is_large;         /* its integers may exceed the number of vertices */
  const struct string_table *texts;
};

static inline bool lies_on_gpu(const struct column *column) {
  return column->device && column->device->is_gpu;
}

enum { MOST_COLUMNS = 8 };

/* Unless it is a list, a table has a row for each vertex, and a rank has those of team_share. They
 * are written with their ids, in TSV as a first column `vertex`. */
struct table {
  spate_graph *graph;
  const struct column *columns;
  int column_count;
  bool skip_none; /* leave out the rows whose first column is none */
  bool is_list;
  uint64_t listed; /* this rank's rows of a list */
  bool is_spread;  /* of a result's list: each rank has only its team_share */
  /* Optional, with `skip_none`: the columns hold only `listed` rows, of these rising vertices. */
  const uint32_t *vertices;
};

/* Local. Points a table that skips rows at just these of the rank's, which it sorts. They must last
 * as long as the pool. `columns` are the table's. */
spate_status table_show_rows(struct table *table, struct column columns[MOST_COLUMNS],
                             struct picked_row *picked, uint64_t count, struct pool *pool);

/* Collective. Does that if `skip_none` leaves few rows and they lie on a device, which finds them.
 * The buffer, of the `keeper`, is for the next call too, as allocating would take the longest. */
spate_status table_pick_few(struct table *table, struct column columns[MOST_COLUMNS],
                            struct buffer *kept, struct pool *keeper, struct pool *pool);

/* Collective, after spate_check_output. TSV or HDF5, by the path's ending. */
spate_status table_write(const struct table *table, const char *path);

/* Local. The most that writing takes on a host that has this many rows, with so many columns of
 * ids. */
uint64_t table_write_bytes(const spate_context *context, const struct id_sizes *ids, uint64_t rows,
                           uint32_t named_columns, bool skip_none);
