/* From an edge source to resident shards: each rank holds the arcs that end in its vertices. */
#pragma once

#include "kernels/shard/weighted_view.h"
#include "partition/graph/csr.h"
#include "partition/graph/numbering.h"
#include "partition/ranks/context.h"

struct sharded_graph {
  struct numbering numbering;
  bool undirected;
  bool simulated; /* a lone rank holds the shards of several */
  uint64_t arcs;  /* distinct, over all shards */
  uint64_t largest_shard_arcs;
  uint32_t count; /* of the shards that this rank holds */
  struct shard_view *shards;
};

/* Collective. `form` says which end of an edge is the arc's destination. With `simulated_ranks`,
 * a lone rank holds the shards of that many. It may use `spare_bytes` of the device beyond its
 * footprint, to read the input only once. All memory belongs to the pool. */
spate_status shards_build(spate_context *context, const struct edge_source *source,
                          enum arc_form form, uint32_t simulated_ranks, uint64_t spare_bytes,
                          struct pool *pool, struct sharded_graph *graph);

/* Local. Completes an index whose bits are set, and gives how many those are. */
spate_status count_indexed_rows(struct device *device, struct row_index *index, uint32_t words,
                                uint64_t *count);

/* Local. Sorts the arcs of `by_destination`, or `weighted` in their place, into that many rows of
 * `by_source`, whose index is set. */
spate_status shard_transpose(struct shard_view *shard, const struct weighted_rows *weighted,
                             uint64_t rows, struct csr *csr);
