/* Brandes' betweenness from a multi-source search's sources, which has told how deep their searches
 * go. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"

/* Collective. Makes the scores of this rank's slab, times `factor`, in the result's device memory.
 * Adds to the seconds. */
spate_status betweenness_score(const struct multi_source *multi, double factor, double **scores,
                               double *seconds);
