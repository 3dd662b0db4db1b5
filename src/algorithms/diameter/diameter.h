/* What the parts of a search for the diameter share. */
#pragma once

#include "kernels/diameter/bounds.h"
#include "src/algorithms/near_far/metric.h"
#include "src/searcher/dry_run.h"

struct diameter {
  spate_searcher *searcher;
  spate_searcher *opposite; /* of a directed graph, once a pivot needs it */
  struct pool *pool;
  struct metric metric;
  spate_diameter_result *result; /* the best pair so far */

  struct bounds bounds;
  struct survey survey; /* over all ranks of the group */
  uint64_t sources;     /* the candidates on that side */
  struct survey *survey_on_device;
  uint64_t *sum;
};

/* pivots.c. All are collective on all groups, each of which does the same. */

/* Makes a candidate of every vertex that has an edge and is not avoided. */
spate_status open_bounds(struct diameter *diameter);

/* Searches from pivots for as long as that drops enough candidates. */
spate_status search_from_pivots(struct diameter *diameter);

/* Searches from one source, whose pair with the farthest target becomes the best if it is better.
 */
spate_status search_for_far_end(struct diameter *diameter, stored_index source);

/* by_hops.c and by_weight.c. Collective on a group. They search from the copy's one source, and
 * point at the slab of its distances. The second raises `stretch` to that of the bounds. */
spate_status pivot_search_by_hops(spate_searcher *copy, struct numbers *distances);
spate_status pivot_search_by_weight(spate_searcher *copy, const struct metric *metric,
                                    struct numbers *distances, double *stretch);

/* dry.c */
spate_status dry_diameter(struct dry_run *run);
spate_status dry_weighted_diameter(struct dry_run *run);
