/* A lone search by weight, from the engine of spate_sssp. */
#include "src/algorithms/near_far/alone.h"
#include "src/algorithms/sssp/sssp.h"

spate_status find_by_weight(struct lone_search *search) {
  spate_searcher *copy = search->searches->copy;
  struct found *found = &search->found;
  struct sssp *sssp;
  TRY(sssp_prepare(copy, &search->searches->metric->options, &sssp));
  bool is_for_lengths = search->searches->reading.kind == READ_LENGTHS;
  search->sssp = sssp;
  sssp->skips_tree = !search->validates && !is_for_lengths;
  TRY(sssp_run(sssp, &copy->query.sources, search->target));
  if (search->target != NO_VERTEX || is_for_lengths ||
      sums_may_overflow(copy, search->searches->metric))
    TRY(sssp_count_reached(sssp, &search->reached));
  uint64_t count;
  found->vertices = touched_vertices(sssp, true, &count);
  found->count = (uint32_t)count;
  found->keys = sssp->search.distances;
  found->stride = 1;
  distance_key to_target = NO_KEY;
  if (search->target != NO_VERTEX) {
    uint32_t bytes = key_bytes(found->measure);
    to_target = 0;
    TRY(device_download(copy->device, &to_target,
                        (const char *)found->keys + (uint64_t)sssp->search.target * bytes, bytes));
  }
  found->bound = min_u64(sssp->search.limit, to_target);
  return search->validates ? sssp_validate_search(sssp, INFINITY) : SPATE_OK;
}
