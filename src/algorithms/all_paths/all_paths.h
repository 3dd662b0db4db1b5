/* What the parts of a search for all shortest paths share. All calls are collective. */
#pragma once

#include "kernels/all_paths/follow.h"
#include "src/algorithms/acyclic/arc_list.h"
#include "src/algorithms/near_far/metric.h"

struct all_paths {
  spate_all_paths_result totals;
  struct metric metric;
  stored_index target;
  struct arc_list arcs; /* as the search follows them; settled */
  char paths_text[40];
};

/* follow.c. Lists the arcs, with repeats and on any ranks. The follower has only its search, its
 * rows and its filter, and the target was reached. */
spate_status follow_back(spate_searcher *searcher, struct follower follower, bit_id target,
                         struct pool *pool, struct arc_list *arcs);

/* count.c. Sets the number of paths, from the arcs and the distance. */
spate_status count_paths(const spate_searcher *searcher, struct all_paths *paths);

/* graph.c. The body of spate_all_paths_graph. */
spate_status derive_paths(spate_searcher *searcher, const struct all_paths *paths,
                          spate_graph **graph);

/* validate.c. Checks the distance, the arcs and the number against the input's edges. */
spate_status all_paths_validate(spate_searcher *searcher, const struct all_paths *claimed);
