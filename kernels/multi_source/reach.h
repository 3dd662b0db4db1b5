/* What is kept of a search from one of many sources. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/filter.h"

struct reach {
  uint64_t depth_sum;
  double harmonic;
  uint32_t reached;
  uint32_t max_depth;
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

/* The arcs that a search may follow from a vertex, but for their kinds and targets. */
PORTABLE struct arc_range arcs_from(const struct filtered_shard *graph, bit_id id) {
  struct arc_range none = {0, 0};
  return is_stopped(&graph->filter, id) ? none : rows_at(&graph->shard.by_source, id);
}

/* Long rows are shared out in segments. */
enum { SEGMENT_ARCS = 256 };

struct row_segment {
  uint32_t row;
  uint32_t offset;
};

PORTABLE struct arc_range segment_arcs(struct arc_range row, uint32_t offset) {
  struct arc_range part = {row.begin + offset, min_u32(row.length - offset, SEGMENT_ARCS)};
  return part;
}
