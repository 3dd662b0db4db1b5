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
  bool may_be_sparse; /* no use is made of infinite cells */
  double *distances;  /* the caller's, or NULL */
};

/* A rank's cells, row by row. The ranks' blocks follow each other down the same columns. */
struct cells {
  struct hdf5_block block;
  double *values;
  const struct listed_cell *listed; /* in their place, if it is sparse: the finite ones, in order */
  uint64_t listed_count;
};

/* Collective. */
typedef spate_status (*slab_taker)(struct matrix *matrix, struct cells cells, void *user);
typedef spate_status (*slab_maker)(struct matrix *matrix, slab_taker take, void *user);

struct slab {
  struct matrix *matrix;
  int side;              /* of the lines */
  stored_index *ends[2]; /* NO_VERTEX for the avoided */
  const stored_index *on_device[2];
  struct reading reading;
  struct share lines;
  uint64_t most_lines;
  struct share own; /* this group's, among all lines */
  struct searches searches;
  uint64_t *columns; /* of a sparse one, as in its reading */
};

static inline uint64_t line_cells(const struct slab *slab) {
  return slab->matrix->counts[!slab->side];
}

/* sparse.c, for a slab of rows. Collective on a group. The first changes the reading. The second
 * gives no cells, but still their count, if they had no room. */
spate_status sparse_start(struct slab *slab, uint64_t capacity, struct pool *pool);
spate_status sparse_fetch(const struct slab *slab, struct pool *pool, struct cells *cells,
                          uint64_t *found);

/* slabs.c. A slab_maker that searches. Sets the result's times. */
spate_status search_slabs(struct matrix *matrix, slab_taker take, void *user);

/* write.c. Collective, after spate_check_output. */
spate_status matrix_write(struct matrix *matrix, slab_maker make, const char *path);
