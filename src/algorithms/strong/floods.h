/* Strong components by floods, within a rank or over all. */
#pragma once

#include "src/algorithms/strong/label_exchange.h"

struct floods {
  spate_searcher *searcher;
  struct settle_args settling;
  struct label_exchange *exchange; /* NULL while the rank floods by itself */
  uint64_t rounds;
};

/* Local. The caller lends the tags, two for each id of a slice, and each way's second queue. */
spate_status floods_equip(spate_searcher *searcher, flood_tag *tags, uint32_t *const spare[WAYS],
                          struct pool *pool, struct floods *floods);

/* Collective if there is an exchange. One flood, after which the unfinished are in new parts. */
spate_status floods_run_one(struct floods *floods, bool *any_open);

/* Local. Does what search_depth_first does. If `links` is NULL, it only closes. */
spate_status floods_run_alone(struct floods *floods, struct border border, local_index *links);
