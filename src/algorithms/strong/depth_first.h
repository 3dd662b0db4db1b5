/* Strong components in linear time, on one thread. */
#pragma once

#include "base/team.h"
#include "kernels/strong/flood.h"

/* A rank's rows by destination, in host memory. Arcs from other ranks are left out. */
struct host_graph {
  struct layout layout;
  struct rows rows;
  struct filter filter;
  struct border border; /* optional */
};

enum { DEPTH_FIRST_WORDS = 4 };

/* Local. Links each own vertex to one of its component. With a border, an avoided one keeps its
 * link. For each own vertex the caller lends DEPTH_FIRST_WORDS of `scratch` and a word of `stack`.
 */
spate_status search_depth_first(struct team *team, const struct host_graph *graph,
                                uint32_t *scratch, local_index *stack, local_index *links);
