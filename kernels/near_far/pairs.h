/* Pairs of vertices in order of source, and their answers. */
#pragma once

#include <math.h>

#include "kernels/shard/edges.h"

/* All zeros until it is known. */
struct route {
  uint64_t vertices; /* on the path, or NO_ROUTE */
  double distance;
};

#define NO_ROUTE UINT64_MAX

/* The pairs of one source. */
struct pair_run {
  uint32_t first;
  uint32_t count;
};
