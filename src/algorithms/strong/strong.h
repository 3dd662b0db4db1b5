/* Strong components. Their result is that of the weak ones. */
#pragma once

#include "src/algorithms/components/components.h"

/* As components_bytes, and never less. */
uint64_t strong_components_bytes(const struct components_shape *shape);

/* What their validation takes beyond that of weak components, with this many entries in a round. */
uint64_t strong_validation_extra_bytes(uint64_t entries, uint32_t ranks);

/* Collective. Checks the labels and totals against the input's edges, under the latest query. */
spate_status strong_components_validate(spate_searcher *searcher, const struct components *claimed);
