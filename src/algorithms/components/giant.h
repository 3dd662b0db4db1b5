/* The giant: a connected set with a large share of the vertices. It need not be a whole component.
 */
#pragma once

#include "kernels/components/giant.h"
#include "src/algorithms/components/forest.h"
#include "src/algorithms/components/trees.h"

struct giant_search {
  uint32_t *bits;      /* by id */
  uint32_t *all_found; /* as many words, which the caller lends */
  struct frontier_sums *sums;
  struct frontier_sums *sums_on_host;
};

/* Local. */
spate_status giant_equip(const struct trees *trees, struct pool *pool, struct giant_search *search);

/* Collective, after a vote. If it finds one, that is in `bits`, and `giant_root` is one of its
 * vertices. Otherwise `giant_root` is NO_VERTEX. Uses the trees' set and scratch. */
spate_status giant_seek(const struct giant_search *search, const struct union_find *union_find,
                        struct trees *trees);
