/* Brings the vertices that a rank has listed to all ranks. */
#include "base/clock.h"
#include "src/algorithms/sssp/sssp.h"

spate_status share_list(struct sssp *sssp, int which, const uint32_t *labels,
                        update_receiver receive, const void *user, enum need *need) {
  spate_searcher *searcher = sssp->searcher;
  const struct layout *layout = &sssp->search.graph.layout;
  struct own_list list = sssp->lists[which];
  uint64_t count = sssp->counters->listed[which];
  uint64_t most[] = {count, max_u32(*need, count ? NEEDS_STEP : NEEDS_NOTHING)};
  bool exchanges = has_exchange(searcher);
  double start = clock_seconds();
  TRY(team_reduce(searcher->team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  sssp->exchange_seconds += exchanges ? clock_seconds() - start : 0;
  *need = (enum need)most[1];
  for (uint64_t done = 0; done < most[0]; done += sssp->slot_capacity) {
    uint64_t places = min_u64(sssp->slot_capacity, most[0] - done);
    list.ids = sssp->lists[which].ids + done;
    FOR_EACH(sssp->device, pack_updates, places, .search = sssp->search, .list = list,
             .count = count - min_u64(count, done), .labels = labels,
             .slot = sssp->slots + layout->rank * places);
    if (exchanges) {
      start = clock_seconds();
      TRY(exchange_gather(searcher->exchange, sssp->slots, places * sizeof *sssp->slots));
      TRY(exchange_wait(searcher->exchange));
      sssp->exchange_seconds += clock_seconds() - start;
      sssp->exchanged_bytes += layout->ranks * places * sizeof *sssp->slots;
    }
    sssp->shared_places += layout->ranks * places;
    receive(sssp, layout->ranks * places, user);
  }
  if (count)
    device_fill(sssp->device, list.count, 0, sizeof *list.count);
  return SPATE_OK;
}
