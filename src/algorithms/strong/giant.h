/* Scans of a rank's arcs, the exchange of their bits, and the searches that find a giant. */
#pragma once

#include "kernels/strong/marks.h"
#include "src/algorithms/components/giant.h"

struct marker {
  spate_searcher *searcher;
  struct giant_search search;
  struct marks marks;
  struct mark_counts *counts; /* staging memory */
  struct share *runs;         /* the bits of each slot */
};

/* Local. The links are the trees' roots, and the slots that come in lie in their set. */
spate_status marker_equip(const struct trees *trees, struct pool *pool, struct marker *marker);

/* Local. Lists the arcs between open components, as far as there is room, and counts them all. */
spate_status marker_list(const struct marker *marker, struct open_arc *listed, uint64_t room,
                         uint64_t *count);

/* Both are collective, without a vote. The second tells all ranks what each has closed. */
spate_status marker_find_border(const struct marker *marker);
spate_status marker_share_closed(const struct marker *marker);

/* Collective. Closes the avoided vertices, and a large component if that is quick to find. Sets all
 * links and `joins`. */
spate_status close_giant(struct marker *marker, bit_id *joins);
