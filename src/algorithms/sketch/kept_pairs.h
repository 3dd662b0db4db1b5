/* The pairs that a rank has kept so far, and what makes them final. */
#pragma once

#include "src/algorithms/sketch/comparison.h"

/* Local. */
spate_status kept_reserve(struct kept_pairs *kept, struct pool *pool, uint64_t more);

/* Local. Drops the pairs that have fallen off this rank's podiums, which are on the device. */
spate_status kept_prune(struct kept_pairs *kept, const struct comparison *comparison,
                        const struct podium *podium);

/* Collective. The same for the podiums of all ranks together. */
spate_status kept_prune_together(struct kept_pairs *kept, const struct comparison *comparison,
                                 const struct podium *podium);

/* Collective. Each rank's pairs ascend, and afterwards they do so across the ranks too. */
spate_status kept_order(struct kept_pairs *kept, struct pool *pool, struct team *team,
                        uint32_t queries);
