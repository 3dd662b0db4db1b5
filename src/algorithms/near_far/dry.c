#include "src/algorithms/near_far/dry.h"

#include "src/algorithms/near_far/searches.h"

/* Validation adds up a second set of moments. A matrix's slabs fit what is left. */
spate_status dry_weighted_searches(struct dry_run *run) {
  SCOPED_POOL(pool);
  uint64_t own = run->searcher.sharded.numbering.by_id.count;
  TRY(dry_take(run, &pool, (2 * own + run->footprint.slab) * MOMENTS * sizeof(double)));
  return dry_sssp(run);
}

spate_status dry_flows(struct dry_run *run) {
  SCOPED_POOL(pool);
  const struct footprint *footprint = &run->footprint;
  uint64_t own = run->searcher.sharded.numbering.by_id.count;
  uint64_t ghosts = footprint->layout.ranks > 1 ? footprint->source_rows : 0;
  uint64_t scores = own + footprint->slab + footprint->arcs;
  TRY(dry_take(run, &pool,
               lone_flows_bytes(own + ghosts) + scores * sizeof(double) +
                   footprint->arcs * sizeof(uint64_t)));
  return dry_sssp(run);
}
