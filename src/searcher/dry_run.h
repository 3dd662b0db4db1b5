/* How much memory a job will take, found by doing its allocations on a device that only counts.
 * So the answer cannot drift from the code that allocates. All is local. */
#pragma once

#include "partition/graph/footprint.h"
#include "src/searcher/searcher.h"

/* The fullest rank of a job, with a shard that has sizes and no contents. Nothing may be launched
 * on its device. Its team is this process alone, so the ranks are those of the layout. */
struct dry_run {
  const struct graph_shape *shape;
  struct footprint footprint;
  spate_context context;
  spate_searcher searcher;
};

/* Allocates what a validated query would, beyond the shard, and releases it. */
typedef spate_status (*dry_job)(struct dry_run *run);

/* A searcher must leave room for these two, which their algorithms define. */
spate_status dry_bfs(struct dry_run *run);
spate_status dry_sssp(struct dry_run *run);

/* A search by hops that also finds each vertex's nearest source, or its lowest parent. */
spate_status dry_nearest(struct dry_run *run);
spate_status dry_path(struct dry_run *run);
spate_status dry_sssp_nearest(struct dry_run *run);

/* Stands for memory that is only allocated while the job runs, such as a router's. */
spate_status dry_take(struct dry_run *run, struct pool *pool, uint64_t bytes);

/* The same for an edge reader, and for routing its entries with this many values and tables. */
spate_status dry_read_edges(struct dry_run *run, struct pool *pool, uint32_t values,
                            uint32_t tables);

/* The fullest rank's peak on the device, from loading to writing the job's result. */
spate_status job_bytes(const struct team *team, const struct graph_shape *shape, uint32_t ranks,
                       dry_job job, uint64_t *bytes);
