/* One source's routes, from a search by weight. */
#include "kernels/routes/walk.h"
#include "src/algorithms/routes/routes.h"
#include "src/algorithms/sssp/sssp.h"

static spate_status walk_to_source(struct errand *errand, const struct sssp *sssp) {
  SCOPED_POOL(scratch);
  struct device *device = sssp->device;
  uint64_t count = errand->run.count;
  struct walker *on_device;
  struct walker *walkers;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, count));
  TRY(HOST_ARRAY(&scratch, walkers, count));
  FOR_EACH(device, start_walkers, count, sssp->search,
           errand->routing->on_device.targets + errand->run.first, on_device);
  for (;; device_copy(device, on_device, walkers, count * sizeof *walkers)) {
    FOR_EACH(device, walk_parents, count, sssp->search.graph.layout, sssp->tree.parents, on_device);
    TRY(device_download(device, walkers, on_device, count * sizeof *walkers));
    TRY(team_reduce(errand->copy->team, walkers, 2 * count, MPI_UINT64_T, MPI_BOR));
    uint64_t arrived = 0;
    while (arrived < count && walkers[arrived].at == NO_VERTEX)
      arrived++;
    if (arrived == count)
      break;
  }
  for (uint64_t i = 0; i < count; i++)
    errand->routes[i] =
        walkers[i].vertices
            ? (struct route){walkers[i].vertices, key_value(walkers[i].key, sssp->search.single)}
            : (struct route){NO_ROUTE, INFINITY};
  return SPATE_OK;
}

spate_status search_by_weight(struct errand *errand, const struct vertex_set *source) {
  spate_sssp_options options = errand->routing->options;
  if (isfinite(errand->limit)) {
    options.max_distance = errand->limit;
    options.zero_distance_only = errand->limit == 0;
  }
  struct sssp *sssp;
  TRY(sssp_prepare(errand->copy, &options, &sssp));
  TRY(sssp_run(sssp, source, errand->target));
  TRY(sssp_count_reached(sssp, &errand->reached));
  if (errand->validates)
    TRY(sssp_validate_search(sssp, INFINITY));
  return walk_to_source(errand, sssp);
}
