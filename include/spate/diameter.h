/* The greatest distance from any vertex to one that it reaches. */
#ifndef SPATE_DIAMETER_H
#define SPATE_DIAMETER_H

#include "spate/sssp.h"

typedef struct spate_diameter_options {
  size_t size;
  const spate_sssp_options *weighted; /* by least weight, with no greatest distance; or NULL */
} spate_diameter_options;

#define SPATE_DIAMETER_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_diameter_options) }

/* All but the time is the same on any ranks and back end. */
typedef struct spate_diameter_result {
  double diameter;
  spate_vertex ends[2]; /* a source and a target that are so far apart; -1 if all are avoided */
  uint64_t searches;
  double seconds;
} spate_diameter_result;

/* Collective. It is exact. The query and the options may be NULL. The query has no sources and no
 * greatest depth; its kinds, avoided and stop vertices and `validates` apply. A directed graph is
 * loaded once more meanwhile, in the opposite direction. The result has one row, of "source",
 * "target" and "distance". */
SPATE_API spate_status spate_diameter(spate_searcher *searcher, const spate_query *query,
                                      const spate_diameter_options *options,
                                      const spate_diameter_result **result);

#endif
