/* The memory that jobs of near_far/searches.h need at the least, which is that of lone searches. */
#pragma once

#include "src/searcher/dry_run.h"

spate_status dry_weighted_searches(struct dry_run *run); /* for totals, moments or cells */
spate_status dry_weighted_routes(struct dry_run *run); /* by hops they need no more than a search */
spate_status dry_flows(struct dry_run *run);           /* with the scores of edges */
