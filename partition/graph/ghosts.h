/* Numbers a rank's ghosts, and tells each owner which of its vertices they are. */
#pragma once

#include "kernels/shard/ghosts.h"
#include "partition/graph/shard.h"

struct ghost_plan {
  struct ghosts ghosts;
  /* On the host: for each rank, the vertices in each of its BANDS of `from`, and of `to`. */
  uint32_t *taken;
  uint32_t *sent;
  uint32_t widest[BANDS]; /* the most of those between any two ranks */
};

/* Collective. All memory belongs to the pool. */
spate_status ghosts_plan(spate_context *context, const struct shard_view *shard, struct pool *pool,
                         struct ghost_plan *plan);

/* The device memory that a rank keeps for that many. */
uint64_t ghost_plan_bytes(const struct layout *layout, uint64_t ghosts);
