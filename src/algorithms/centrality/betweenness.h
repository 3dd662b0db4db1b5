/* Brandes' betweenness, from sources whose multi-source search has shown how deep they go. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"

/* Collective. Makes the scores of this rank's slab, times `factor`, in the result's device memory;
 * and with `of_edges` the result's table of edges. Adds to the seconds. */
spate_status betweenness_score(const struct multi_source *multi, double factor, bool of_edges,
                               double **scores, double *seconds);

/* Collective. Each group has a number for each local index, at every `stride`th place. Gives their
 * sums over the groups for this rank's slab, on its device. */
spate_status add_up_in_slabs(spate_searcher *searcher, const double *scores, uint32_t stride,
                             struct pool *pool, double **sums);

spate_status dry_betweenness(struct dry_run *run);
