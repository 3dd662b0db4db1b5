/* One source's routes, from a search by weight.
 *
 * A route's length is found by tracing it from its target. Traces that would together take many
 * more steps than the tree has are cut short, and finished by pointer jumping. */
#include "kernels/near_far/lone_lengths.h"
#include "base/hooks.h"
#include "src/algorithms/near_far/alone.h"
#include "src/algorithms/near_far/dry.h"
#include "src/algorithms/sssp/sssp.h"

enum { STEPS_PER_REACHED = 8 };

static spate_status jump_to_source(const struct sssp *sssp, struct pool *pool,
                                   struct trace **finished) {
  spate_searcher *copy = sssp->searcher;
  const struct numbering *numbering = &copy->sharded.numbering;
  struct router router = router_for(copy->context, pool, numbering->vertices);
  uint64_t count;
  struct extend_jumps_args args = {.search = sssp->search,
                                   .vertices = touched_vertices(sssp, true, &count),
                                   .table = sssp_parents(sssp),
                                   .is_first = true};
  TRY(DEVICE_ARRAY(sssp->device, pool, args.jumps, count));
  TRY(DEVICE_ARRAY(sssp->device, pool, args.traces, numbering->by_id.count));
  TRY(DEVICE_ARRAY(sssp->device, pool, args.goes_on, 1));
  *finished = args.traces;
  struct words ends = words_of(args.jumps, 3, 0);
  struct message next = {count, ends, {ends, words_of(args.jumps, 3, 2)}};
  for (;; args.is_first = false) {
    uint32_t goes_on;
    device_fill(sssp->device, args.goes_on, 0, sizeof goes_on);
    TWIN(sssp->device, extend_jumps)(sssp->device, &args, count);
    TRY(device_download(sssp->device, &goes_on, args.goes_on, sizeof goes_on));
    TRY(team_reduce(copy->team, &goes_on, 1, MPI_UINT32_T, MPI_BOR));
    if (!goes_on)
      return SPATE_OK;
    TRY(spread_fetch(&router, &numbering->by_id, next, TABLES(HALVES(args.traces))));
  }
}

spate_status lengths_by_weight(const struct lone_search *search, struct route *found) {
  SCOPED_POOL(scratch);
  const struct sssp *sssp = search->sssp;
  struct device *device = sssp->device;
  uint64_t count = search->run.count;
  uint32_t most =
      hook_or(hooks.traced_vertices,
              (uint32_t)min_u64(STEPS_PER_REACHED * search->reached / count, UINT32_MAX));
  struct route_trace *on_device;
  struct route_trace *routes;
  struct trace *finished = NULL;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, count));
  TRY(HOST_ARRAY(&scratch, routes, count));
  FOR_EACH(device, start_traces, count, .search = sssp->search,
           .targets = search->searches->reading.targets + search->run.first, .routes = on_device);
  for (;; device_copy(device, on_device, routes, count * sizeof *routes)) {
    FOR_EACH(device, trace_routes, count, .table = sssp_parents(sssp), .finished = finished,
             .most_vertices = most, .routes = on_device);
    TRY(device_download(device, routes, on_device, count * sizeof *routes));
    TRY(team_reduce(sssp->searcher->team, routes, 2 * count, MPI_UINT64_T, MPI_BOR));
    bool goes_on = false;
    bool is_cut_short = false;
    for (uint64_t i = 0; i < count; i++) {
      goes_on |= routes[i].trace.at != NO_VERTEX;
      is_cut_short |= routes[i].trace.at != NO_VERTEX && routes[i].trace.vertices >= most;
    }
    if (!goes_on)
      break;
    if (is_cut_short)
      TRY(jump_to_source(sssp, &scratch, &finished));
  }
  for (uint64_t i = 0; i < count; i++)
    found[i] = routes[i].trace.vertices
                   ? (struct route){routes[i].trace.vertices,
                                    key_value(routes[i].key, sssp->search.single)}
                   : (struct route){NO_ROUTE, INFINITY};
  return SPATE_OK;
}

spate_status dry_weighted_routes(struct dry_run *run) {
  SCOPED_POOL(pool);
  struct extend_jumps_args args;
  uint64_t places = run->searcher.sharded.numbering.by_id.count;
  TRY(dry_take(run, &pool, places * (sizeof *args.jumps + sizeof *args.traces)));
  return dry_sssp(run);
}
