/* Some sources of a long list, and the ways to search from them. All calls are collective on a
 * group, and take its own searcher. */
#pragma once

#include "kernels/multi_source/reach.h"
#include "src/searcher/jobs.h"

enum { MOST_CHUNK_SOURCES = 1 << 15 };

struct chunk {
  uint32_t count;
  stored_index *sources;
  bit_id *ids; /* on the device; NO_VERTEX for the isolated */
  struct reach *reaches;
};

/* Sums over the searches so far. */
struct search_totals {
  double searches;
  double reached;
  double depth_sum;
  double max_depths;
  uint32_t greatest_depth;
};

/* How many vertices lay at each depth from 1 on, over all searches. */
struct distance_counts {
  struct pool *pool;
  uint64_t *counts;
  uint64_t capacity;
};

/* multi_source.c. Local. Makes the counts go at least as far as that depth. */
spate_status distance_counts_extend(struct distance_counts *distances, uint64_t depth);

/* Adds the group's counts of that many depths, and leaves zeros in their place. */
spate_status distance_counts_add(struct distance_counts *distances, spate_searcher *copy,
                                 uint64_t *on_device, uint64_t depths);

/* Local. */
static inline struct filtered_shard filtered_shard_of(const spate_searcher *copy) {
  const struct query *query = &copy->query;
  return (struct filtered_shard){query_shard(copy, 0), query->filter,
                                 copy->mask.allowed_arcs ? query->max_depth : 0};
}

/* bit_batch.c. Prepares for about that many sources, and says how many fit a batch, if any. */
spate_status bit_batch_prepare(spate_searcher *copy, uint64_t sources, uint32_t *most);
spate_status bit_batch_search(spate_searcher *copy, const struct chunk *chunk,
                              struct distance_counts *distances);

/* walks.c, for a group of one rank. The same, with how many walkers run at once. */
spate_status walks_prepare(spate_searcher *copy, const struct search_totals *so_far,
                           uint64_t sources, bool scores, uint32_t *most);
spate_status walks_search(spate_searcher *copy, const struct chunk *chunk,
                          struct distance_counts *distances);
/* Adds to `scores`, which are on the device by local index. */
spate_status walks_score(spate_searcher *copy, const struct chunk *chunk, double *scores);

/* path_batch.c. Scores nothing if a count of paths is past its range. */
spate_status path_batch_prepare(spate_searcher *copy, uint64_t sources, uint32_t *most);
spate_status path_batch_score(spate_searcher *copy, const struct chunk *chunk, double *scores,
                              bool *overflowed);
/* Local. For one source at a time. */
uint64_t path_batch_least_bytes(const spate_searcher *copy);
