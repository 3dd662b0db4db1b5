/* The planned route: how a result gets from the owners of its vertices to the slabs.
 *
 * That permutation never changes. So the ids travel once, on first use, and from then on only the
 * values, in an order that both ends know. */
#pragma once

#include "kernels/shard/route.h"
#include "src/searcher/dry_run.h"

#define ROUTED(...) ((const struct route_column[MOST_VALUES]){__VA_ARGS__})

/* Collective. `columns` ends with one that is left out. No `to` may overlap a `from`, and the last
 * kernel may be only queued. Once planned it opens with no vote: call team_agree first if anything
 * may have failed on one rank since the last. */
spate_status route_to_slabs(spate_searcher *searcher,
                            const struct route_column columns[MOST_VALUES]);

/* What the route keeps goes into the pool. */
spate_status dry_route(struct dry_run *run, struct pool *pool, bool has_parents);
