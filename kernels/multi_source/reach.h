/* What is kept of a search from one of many sources. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/row_operation.h"

/* Depths are by hops alone. */
struct reach {
  uint64_t depth_sum;
  double harmonic;
  uint32_t reached;
  uint32_t max_depth;
  double distance_sum;
  double max_distance;
  double value_sum;
};

/* Levels come in order, so the harmonic sum is rounded alike however they were found. */
PORTABLE void reach_add_level(struct reach *reach, uint32_t depth, uint32_t vertices) {
  reach->depth_sum += (uint64_t)depth * vertices;
  reach->harmonic += depth ? (double)vertices / depth : 0;
  reach->reached += vertices;
  reach->max_depth = depth;
}

/* A shard, and a query's limits on it. */
struct filtered_shard {
  struct shard_view shard;
  struct filter filter;
  uint32_t max_depth;
};
