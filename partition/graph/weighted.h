/* A shard's arcs again, with their weights, for one set of allowed kinds. */
#pragma once

#include "kernels/shard/weights.h"
#include "partition/graph/footprint.h"
#include "partition/graph/ghosts.h"

struct weighted_graph {
  /* Set by the caller. */
  bool forwards; /* which ways an entry is followed */
  bool backwards;
  bool is_wide;      /* or else the weights are rounded to floats, if they are not exact in them */
  bool were_rounded; /* by an earlier release; an infinite one is then a fault, not left out */

  struct weight_checks checks; /* over all ranks. If it names an edge, there is no view. */
  struct weighted_view view;
  struct ghost_plan plan;
};

/* Collective. Sweeps the source twice. All memory belongs to the pool. */
spate_status weighted_graph_build(spate_context *context, const struct edge_source *source,
                                  const struct sharded_graph *sharded, struct pool *pool,
                                  struct weighted_graph *graph);

/* The device memory that a rank keeps for `arcs` of its own, repeats included, in `rows` by
 * destination and `source_rows` by source, which are none if the first serve for both. Building
 * takes csr_sort_bytes more, with payloads, and a sweep's buffers. */
uint64_t weighted_graph_bytes(const struct graph_shape *shape, uint64_t arcs, uint64_t rows,
                              uint64_t source_rows);
