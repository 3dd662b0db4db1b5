/* Strong components. Their result is that of the weak ones. */
#pragma once

#include "src/algorithms/components/components.h"

/* For a directed graph. Naming the components takes no more than dry_components does. */
spate_status dry_strong(struct dry_run *run);
spate_status dry_strong_validation(struct dry_run *run);

/* Collective. Checks the labels and totals against the input's edges, under the latest query. */
spate_status strong_components_validate(spate_searcher *searcher, const struct components *claimed);

/* Collective. The same for an order on the device, once the labels are known to be right. */
spate_status order_validate(spate_searcher *searcher, const struct components *found,
                            const uint32_t *orders);

/* Collective. Sets the `links` of the latest result, unless it has them. */
spate_status find_links(spate_searcher *searcher);
