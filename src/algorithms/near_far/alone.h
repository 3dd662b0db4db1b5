/* One search from the query's source, by all of a group's devices. */
#pragma once

#include "src/algorithms/near_far/searches.h"

struct lone_search {
  struct searches *searches;
  bit_id target; /* or NO_VERTEX */
  bool validates;
  uint64_t reached; /* if it has a target */
  struct found found;
};

/* Collective on the group. Both complete `found`. */
spate_status find_by_hops(struct lone_search *search);
spate_status find_by_weight(struct lone_search *search);
