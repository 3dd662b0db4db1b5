/* The giant: a connected set with a large share of the vertices. It need not be a whole component.
 */
#pragma once

#include "kernels/components/giant.h"
#include "src/algorithms/components/forest.h"
#include "src/algorithms/components/trees.h"

struct giant_search {
  struct giant_level level;
  struct level_header *headers; /* staging memory, per rank */
  uint64_t left;                /* ids outside the giant, padding too */
};

/* Local. `slots` has two words for each of a bitset's, and is only borrowed. */
spate_status giant_equip(const struct union_find *union_find, struct pool *pool, uint32_t *slots,
                         struct giant_search *search);

/* Collective, after a vote. If it finds one, `giant_root` becomes one of its vertices, and
 * otherwise NO_VERTEX. Uses the trees' set and scratch. */
spate_status giant_seek(struct giant_search *search, const struct union_find *union_find,
                        struct trees *trees);
