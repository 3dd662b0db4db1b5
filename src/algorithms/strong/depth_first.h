/* Strong components in linear time, on one thread. */
#pragma once

#include "base/team.h"
#include "kernels/device/device.h"
#include "kernels/shard/filter.h"

/* A whole graph in host memory. Its arcs may be turned round. */
struct host_graph {
  uint32_t vertices;
  struct rows rows;
  struct filter filter;
};

enum { DEPTH_FIRST_VERTEX_BYTES = 20 };

/* Local. Gives each vertex one vertex of its component. `host` is a CPU. */
spate_status search_depth_first(struct team *team, struct device *host,
                                const struct host_graph *graph, uint32_t *roots);
