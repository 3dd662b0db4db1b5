/* The steps that the search and its tree share: sweeps over rows, and news between ranks. */
#include "base/clock.h"
#include "src/algorithms/sssp/sssp.h"

spate_status read_counters(struct sssp *sssp) {
  return device_download(sssp->device, sssp->counters, sssp->search.counters,
                         sizeof *sssp->counters);
}

struct some_ids touched_ids(const struct sssp *sssp, bool own, uint64_t *count) {
  const struct layout *layout = &sssp->search.graph.layout;
  *count = sssp->is_listed ? sssp->touched_count : own ? layout->owned : layout->words * 32ULL;
  return (struct some_ids){plain_words(sssp->is_listed ? sssp->touched : NULL), own};
}

static void aim_tier(const struct sssp *sssp, struct tiers *tiers) {
  static const uint32_t ends[] = {FIRST_TIER_ARCS, FIRST_TIER_ARCS + SECOND_TIER_ARCS, UINT32_MAX};
  struct sweep *sweep = &tiers->sweep;
  sweep->from = sweep->to;
  sweep->to = sssp->device->is_gpu ? ends[tiers->tier] : UINT32_MAX;
  sweep->longer = sssp->long_rows[tiers->tier & 1];
  sweep->longer_count = &sssp->search.counters->long_rows[tiers->tier & 1];
}

static bool has_rows_over(const struct sssp *sssp, uint32_t length) {
  const struct graph_facts *facts = &sssp->searcher->sharded.numbering.facts;
  return max_u32(facts->longest_in, facts->longest_out) > length;
}

struct tiers first_tier(const struct sssp *sssp, struct some_ids ids, uint64_t count) {
  struct tiers tiers = {{sssp->search, ids, .lanes = 1, .teams = 1}, count};
  aim_tier(sssp, &tiers);
  if (has_rows_over(sssp, tiers.sweep.to))
    device_fill(sssp->device, tiers.sweep.longer_count, 0, sizeof sssp->counters->long_rows);
  return tiers;
}

void next_tier(const struct sssp *sssp, struct tiers *tiers) {
  enum { THREADS_PER_PROCESSOR = 2048 };
  static const uint32_t lanes[] = {32, 2048};
  struct sweep *sweep = &tiers->sweep;
  tiers->items = 0;
  if (!has_rows_over(sssp, sweep->to))
    return;
  sweep->ids = (struct some_ids){plain_words(sweep->longer)};
  sweep->listed = sweep->longer_count;
  sweep->lanes = lanes[tiers->tier++];
  tiers->items = (uint64_t)sssp->device->processors * THREADS_PER_PROCESSOR;
  sweep->teams = (uint32_t)(tiers->items / sweep->lanes);
  aim_tier(sssp, tiers);
}

spate_status share_list(struct sssp *sssp, int which, const uint32_t *labels, news_receiver receive,
                        const void *user, enum need *need) {
  spate_searcher *searcher = sssp->searcher;
  const struct layout *layout = &sssp->search.graph.layout;
  struct own_list list = sssp->lists[which];
  uint64_t count = sssp->counters->listed[which];
  uint64_t most[] = {count, max_u32(*need, count ? NEEDS_STEP : NEEDS_NOTHING)};
  bool exchanges = searcher->context->info.exchange != SPATE_EXCHANGE_NONE;
  double start = clock_seconds();
  TRY(team_reduce(searcher->team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  sssp->exchange_seconds += exchanges ? clock_seconds() - start : 0;
  *need = (enum need)most[1];
  for (uint64_t done = 0; done < most[0]; done += sssp->slot_capacity) {
    uint64_t places = min_u64(sssp->slot_capacity, most[0] - done);
    list.ids = sssp->lists[which].ids + done;
    FOR_EACH(sssp->device, pack_news, places, .search = sssp->search, .list = list,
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
