/* The bounds, beside searches in each direction. */
#include "src/algorithms/diameter/diameter.h"

enum { BOUNDS_BYTES = 6 * sizeof(double) + 1 };

static spate_status dry_both_ways(struct dry_run *run, dry_job search) {
  SCOPED_POOL(pool);
  const struct device *device = &run->context.device;
  TRY(search(run));
  uint64_t one_way = device->peak_bytes;
  uint64_t opposite = run->shape->undirected ? 0 : one_way + run->footprint.peak_bytes;
  return dry_take(run, &pool, one_way + opposite + run->footprint.slab * BOUNDS_BYTES);
}

spate_status dry_diameter(struct dry_run *run) {
  return dry_both_ways(run, dry_bfs);
}

spate_status dry_weighted_diameter(struct dry_run *run) {
  return dry_both_ways(run, dry_sssp);
}
