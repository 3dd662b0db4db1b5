/* Brandes' betweenness, from sources whose multi-source search has shown how deep they go. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"

/* Collective. Makes the scores of this rank's slab, times `factor`, in the result's device memory.
 * Adds to the seconds. */
spate_status betweenness_score(const struct multi_source *multi, double factor, double **scores,
                               double *seconds);

spate_status dry_betweenness(struct dry_run *run);
