/* Edges as they travel from an input to a shard. */
#ifndef KERNELS_BUILD_EDGES_H
#define KERNELS_BUILD_EDGES_H

#include "base/portable.h"

/* No vertex has this index, so a graph has at most MOST_VERTICES. */
#define NO_VERTEX UINT32_MAX
#define MOST_VERTICES (UINT32_MAX - 1)

/* The kind mask of every edge of a graph that has no kinds. */
#define DEFAULT_KIND 1U

/* Parallel arrays of stored indices. An entry whose source is NO_VERTEX is no edge. */
struct edge_batch {
  uint32_t *sources;
  uint32_t *targets;
  uint32_t *kinds; /* NULL if the input has none */
  float *weights;  /* NULL if the input has none, or the reader does not want them */
  uint64_t count;
};

#endif
