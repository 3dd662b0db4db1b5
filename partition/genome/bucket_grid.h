/* Who owns what while sketches are compared. Consecutive ranks form a group whose members, the
 * shards, each hold a range of the buckets of every sketch. Groups divide the pairs. */
#pragma once

#include "partition/ranks/context.h"

struct bucket_grid {
  uint32_t shards;
  uint32_t shard;
  uint32_t groups;
  uint32_t group;
  uint32_t first_bucket;
  uint32_t buckets;
  uint64_t spare_bytes; /* of device memory beside the scores, on the rank that has least */

  struct team *everyone;
  struct exchange *exchange; /* among the group */
  struct team own_team;
  struct exchange own_exchange;
};

struct grid_demand {
  uint32_t shards; /* 0: the ranks of a node that fast links join, or more if memory demands */
  uint32_t buckets;
  uint64_t bytes_per_bucket;
  uint64_t other_bytes; /* on each rank */
};

/* Collective. The grid must stay at its address, and be closed after a failure too. */
spate_status bucket_grid_open(spate_context *context, const struct grid_demand *demand,
                              struct bucket_grid *grid);
void bucket_grid_close(struct bucket_grid *grid);

/* Collective on all groups, each with its own count. Both sum device memory over the group. */
spate_status bucket_grid_sum(struct bucket_grid *grid, uint64_t *values, uint64_t count);

/* Only this shard's items, `*begin` to `*end`, are summed. There must be room for `count` plus the
 * number of shards. */
spate_status bucket_grid_sum_share(struct bucket_grid *grid, uint64_t *values, uint64_t count,
                                   uint64_t *begin, uint64_t *end);
