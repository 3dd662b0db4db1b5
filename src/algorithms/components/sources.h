/* The vertices whose rows by source may lead from one tree to another. Those are a rank's ghosts,
 * or beside a giant all that are outside it. They are taken in batches, each with a share of every
 * owner's. */
#pragma once

#include "src/algorithms/components/trees.h"

struct tie_sources {
  struct numbered_set set; /* each owner's slice is numbered from 0 */
  /* For each rank: its sources of each owner, and then its roots. */
  uint32_t *counts;
  uint32_t *counts_on_host;
  struct share *shares; /* of a batch: those that this rank asks for, then those that it is asked */
  uint64_t busiest;     /* the most that any rank asks or is asked */
};

/* It has no more than its share of `busiest`, and one more for each rank. */
struct source_batch {
  uint64_t index;
  uint64_t batches;
  bit_id *sources;
  uint32_t *roots;
  uint32_t count;
};

/* Where a rank's counts start. */
static inline uint64_t counts_of(const struct layout *layout, uint32_t rank) {
  return rank * round_up(layout->ranks + 1, 2);
}

/* Both are local. `giant` is optional. */
spate_status sources_equip(const struct trees *trees, struct pool *pool,
                           struct tie_sources *sources);
void sources_mark(const struct trees *trees, const uint32_t *giant, struct tie_sources *sources);

/* Collective, after a vote. Brings all ranks' counts to the host. */
spate_status sources_share_counts(const struct trees *trees, struct tie_sources *sources);

/* Collective. Lists the sources of a batch whose arrays are set, and fetches their roots. `spare`
 * has room for a batch. */
spate_status sources_take(struct trees *trees, struct tie_sources *sources,
                          struct source_batch *batch, uint32_t *spare);
