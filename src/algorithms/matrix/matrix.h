/* What the parts of spate_route_matrix share. */
#pragma once

#include "io/hdf5/dataset.h"
#include "spate/matrix.h"
#include "src/algorithms/near_far/searches.h"

enum { ROWS, COLUMNS };

/* A group's part of a slab. A GPU needs many lines to be busy, and columns must be wide to be
 * written well. */
enum { SLAB_CELLS = 1 << 24, LARGE_SLAB_CELLS = 1 << 27 };

struct matrix {
  spate_route_matrix_result result;
  spate_searcher *searcher;
  struct metric metric;
  const spate_vertex *ends[2]; /* of the rows and of the columns */
  uint64_t counts[2];
  bool from_targets;
  bool is_transposed; /* then its rows are the targets */
  bool is_one_slab;
  double *distances; /* the caller's, or NULL */
};

/* A rank's cells, row by row. The ranks' blocks follow each other down the same columns. */
struct cells {
  struct hdf5_block block;
  double *values;
};

/* Collective. */
typedef spate_status (*slab_taker)(struct matrix *matrix, struct cells cells, void *user);
typedef spate_status (*slab_maker)(struct matrix *matrix, slab_taker take, void *user);

/* slabs.c. A slab_maker that searches. Sets the result's times. */
spate_status search_slabs(struct matrix *matrix, slab_taker take, void *user);

/* write.c. Collective, after spate_check_output. */
spate_status matrix_write(struct matrix *matrix, slab_maker make, const char *path);
