/* A pivot's distances by weight, and how much their rounding may matter. */
#include <float.h>

#include "partition/ranks/device_arrays.h"
#include "src/algorithms/diameter/diameter.h"
#include "src/algorithms/sssp/sssp.h"

/* Gives a power of two that no path of the tree has more edges than. The parents are lost. */
static spate_status bound_depth(spate_searcher *copy, stored_index *ancestors, uint64_t *edges) {
  SCOPED_POOL(scratch);
  const struct spread *slab = &copy->sharded.numbering.by_stored;
  struct router router = router_for(copy->context, &scratch, slab->total);
  stored_index *next;
  uint64_t *flag;
  TRY(DEVICE_ARRAY(copy->device, &scratch, next, slab->count));
  TRY(DEVICE_ARRAY(copy->device, &scratch, flag, 1));
  for (*edges = 1;; *edges *= 2) {
    uint64_t any;
    device_fill(copy->device, flag, 0, sizeof *flag);
    FOR_EACH(copy->device, find_deeper, slab->count, .ancestors = ancestors,
             .root = copy->query.sources.items[0], .any = flag);
    TRY(device_read_u64(copy->device, flag, &any));
    TRY(team_max(copy->team, &any));
    if (!any)
      return SPATE_OK;
    TRY(spread_look_up(&router, slab, ancestors, ancestors, slab->count, next));
    device_copy(copy->device, ancestors, next, slab->count * sizeof *next);
  }
}

/* Each edge of a path may move its sum by half a step, both in the pivot's search and in that of
 * another source. Doubles can afford to take the number of vertices for that of the edges. */
spate_status pivot_search_by_weight(spate_searcher *copy, const struct metric *metric,
                                    struct numbers *distances, double *stretch) {
  struct sssp *sssp;
  uint64_t edges = copy->info.vertices;
  TRY(sssp_prepare(copy, &metric->options, &sssp));
  TRY(sssp_run(sssp, &copy->query.sources, NO_VERTEX));
  TRY(copy->query.given.validates ? sssp_validate_search(sssp, INFINITY) : sssp_export(sssp));
  if (metric->single)
    TRY(bound_depth(copy, sssp->slab.parents, &edges));
  *distances = packed_numbers(sssp->slab.distances,
                              metric->single ? SPATE_TYPE_FLOAT32 : SPATE_TYPE_FLOAT64);
  double error = 2 * (double)(edges + 1) * (metric->single ? FLT_EPSILON : DBL_EPSILON);
  *stretch = fmax(*stretch, error < 1 ? 1 / (1 - error) : INFINITY);
  return SPATE_OK;
}
