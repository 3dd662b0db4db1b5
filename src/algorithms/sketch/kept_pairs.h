/* The pairs that a rank has kept so far, and what makes them final. */
#pragma once

#include "src/algorithms/sketch/comparison.h"

/* Local. */
spate_status kept_reserve(struct kept_pairs *kept, struct pool *pool, uint64_t more);

/* Drops the pairs that are no longer among the top of either genome, by the top pairs on the
 * device. Local, or with `over_all_ranks` collective. */
spate_status kept_prune(struct kept_pairs *kept, const struct comparison *comparison,
                        const struct top_pairs *top_pairs, bool over_all_ranks);

/* Collective. Each rank's pairs ascend, and afterwards they do so across the ranks too. */
spate_status kept_order(struct kept_pairs *kept, struct pool *pool, struct team *team,
                        uint32_t queries);
