/* One search from the query's source, by all of a group's devices. */
#pragma once

#include "src/algorithms/near_far/searches.h"

struct lone_search {
  struct searches *searches;
  struct pair_run run; /* of its targets */
  bit_id target;       /* or NO_VERTEX */
  bool validates;
  uint64_t reached; /* if it has a target, or is for lengths */
  struct found found;
  struct traversal *traversal; /* one of the two has made it */
  struct sssp *sssp;
};

/* Collective on the group. Both complete `found`. */
spate_status find_by_hops(struct lone_search *search);
spate_status find_by_weight(struct lone_search *search);

/* Collective on the group, after those. Both fill the routes of the run, on the host. */
spate_status lengths_by_hops(const struct lone_search *search, struct route *routes);
spate_status lengths_by_weight(const struct lone_search *search, struct route *found);
