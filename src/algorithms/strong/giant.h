/* Scans of a rank's arcs, the exchange of their bits, and the searches that find a giant. */
#pragma once

#include "kernels/strong/marks.h"
#include "src/algorithms/components/trees.h"

struct marker {
  spate_searcher *searcher;
  struct marks marks;
  struct mark_counts *counts; /* staging memory */
  uint32_t *slots[2];         /* out, and in */
  struct share *runs;
};

/* Local. The links are the trees' roots, and the slots that go out lie in their set. */
spate_status marker_equip(const struct trees *trees, struct pool *pool, struct marker *marker);

/* Local. The scan's marks are the marker's. */
void marker_scan(const struct marker *marker, struct scan scan);

/* Local. Brings the counts to the host. */
spate_status marker_read(const struct marker *marker);

/* Collective, without a vote. Adds the other ranks' bits: forwards the owners', to every rank's,
 * and backwards every rank's, to the owners'. */
spate_status marker_share(struct marker *marker, uint32_t way, uint32_t *bits);

/* Collective, without a vote. The exits are left in `reached`. */
spate_status marker_find_border(struct marker *marker, struct border *border);

/* Collective. Closes the avoided vertices, and a large component if that is quick to find. Sets all
 * links and `joins`. */
spate_status close_giant(struct marker *marker, bit_id *joins);
