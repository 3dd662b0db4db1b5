/* The distance from each of some sources to each of some targets. */
#ifndef SPATE_MATRIX_H
#define SPATE_MATRIX_H

#include "spate/sssp.h"

/* The lists hold stored indices, in any order and with any repeats, and are the same on all ranks.
 * The matrix has a row for each source and a column for each target, in that order. */
typedef struct spate_route_matrix_options {
  size_t size;
  const spate_vertex *sources;
  uint64_t source_count;
  const spate_vertex *targets; /* default: the sources */
  uint64_t target_count;
  const spate_sssp_options *weighted; /* by least weight; NULL for hops */
  /* Where it goes: to one of these, or with neither nowhere. */
  const char *path;  /* HDF5 or TSV, by its ending; written a slab at a time, in bounded memory */
  double *distances; /* on every rank's host, row by row; infinite where there is no path */
  /* Search backwards from the targets. The searcher must then have the opposite direction, unless
   * it follows edges both ways. Weights are added up from the target's end, and a TSV file of over
   * 2^22 cells is in order of target. */
  bool from_targets;
  uint8_t unused[7];
} spate_route_matrix_options;

#define SPATE_ROUTE_MATRIX_OPTIONS_INIT                                                            \
  { .size = sizeof(spate_route_matrix_options) }

/* Local. The rule by which the program sets `from_targets`: where it saves half of the searches. */
static inline bool spate_matrix_prefers_targets(uint64_t source_count, uint64_t target_count) {
  return target_count > 0 && target_count <= source_count / 2;
}

typedef struct spate_route_matrix_result {
  uint64_t sources;
  uint64_t targets;
  uint64_t connected; /* the cells that are finite */
  double seconds;     /* of the searches, until their cells are on the host */
  double write_seconds;
  double validation_seconds;
} spate_route_matrix_result;

/* Collective. The query may be NULL, and has no sources of its own. Its kinds, avoided and stop
 * vertices and `validates` apply, and by hops its greatest depth. An avoided end has no path.
 *
 * The result has no columns. spate_searcher_write writes `distances`, if they are still there. */
SPATE_API spate_status spate_route_matrix(spate_searcher *searcher, const spate_query *query,
                                          const spate_route_matrix_options *options,
                                          const spate_route_matrix_result **result);

#endif
