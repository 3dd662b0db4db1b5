/* How the numbered kinds that a query allows become a mask.
 *
 * Each of the latest 32 sets of allowed kinds is a class. The rows get a word of classes for each
 * arc once a query leaves some kinds out, and a new set rewrites those in one pass. So all that
 * goes by a mask serves such graphs too, and queries can alternate at no cost. */
#pragma once

#include "kernels/shard/edges.h"
#include "spate/searcher.h"

struct classes {
  uint32_t *of_kinds;          /* on the host: a mask for each */
  uint64_t hashes[MASK_KINDS]; /* of the sets; 0 for none */
  uint64_t last_queries[MASK_KINDS];
  uint64_t reserved_bytes; /* that idle workspaces leave free, until the rows have their words */
};

/* Collective. Gives a query with `entries.numbers` the mask of their class. */
spate_status query_take_class(spate_searcher *searcher);

/* Local. Tells the sets of kinds that queries allow apart. */
uint64_t query_kinds_hash(const spate_searcher *searcher);
