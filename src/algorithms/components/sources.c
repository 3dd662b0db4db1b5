#include "src/algorithms/components/sources.h"

#include "kernels/components/merge.h"
#include "kernels/shard/ghosts.h"

spate_status sources_equip(const struct trees *trees, struct pool *pool,
                           struct tie_sources *sources) {
  const struct layout *layout = &trees->layout;
  uint64_t counts = counts_of(layout, layout->ranks);
  sources->set.layout = *layout;
  TRY(DEVICE_ARRAY(trees->device, pool, sources->set.words, layout->words));
  TRY(DEVICE_ZEROS(trees->device, pool, sources->counts, counts));
  TRY(HOST_ARRAY(pool, sources->shares, 2ULL * layout->ranks));
  return STAGING_ARRAY(trees->device, pool, sources->counts_on_host, counts);
}

void sources_mark(const struct trees *trees, const uint32_t *giant, struct tie_sources *sources) {
  const struct layout *layout = &trees->layout;
  FOR_EACH(trees->device, mark_ghosts, layout->words, .set = sources->set,
           .with_rows = trees->searcher->sharded.shards[0].by_source.index, .giant = giant);
  FOR_EACH(trees->device, number_members, layout->words / ENTRIES_PER_RUN,
           .words = sources->set.words, .runs_per_count = layout->slice_words / ENTRIES_PER_RUN,
           .next = sources->counts + counts_of(layout, layout->rank));
}

spate_status sources_share_counts(const struct trees *trees, struct tie_sources *sources) {
  const struct layout *layout = &trees->layout;
  struct exchange *exchange = trees->searcher->exchange;
  uint64_t bytes = counts_of(layout, 1) * sizeof *sources->counts;
  TRY(exchange_gather(exchange, sources->counts, bytes));
  device_copy(trees->device, sources->counts_on_host, sources->counts, layout->ranks * bytes);
  TRY(exchange_wait(exchange));
  sources->busiest = 1;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    uint64_t asks = 0;
    uint64_t is_asked = 0;
    for (uint32_t other = 0; other < layout->ranks; other++) {
      asks += sources->counts_on_host[counts_of(layout, rank) + other];
      is_asked += sources->counts_on_host[counts_of(layout, other) + rank];
    }
    sources->busiest = max_u64(sources->busiest, max_u64(asks, is_asked));
  }
  return SPATE_OK;
}

static void list_batch(const struct trees *trees, struct tie_sources *sources,
                       struct source_batch *batch) {
  uint64_t index = batch->index;
  const struct layout *layout = &trees->layout;
  uint64_t listed = 0;
  uint64_t arriving = 0;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    uint64_t asks = sources->counts_on_host[counts_of(layout, layout->rank) + rank];
    uint64_t is_asked = sources->counts_on_host[counts_of(layout, rank) + layout->rank];
    uint64_t first = share_start(asks, index, batch->batches);
    uint64_t count = share_start(asks, index + 1, batch->batches) - first;
    FOR_EACH(trees->device, list_numbered, count ? layout->slice_words : 0, .set = sources->set,
             .first_word = rank * layout->slice_words, .first = (uint32_t)first,
             .count = (uint32_t)count, .ids = batch->sources + listed);
    sources->shares[rank] = (struct share){listed, count};
    listed += count;
    count = share_start(is_asked, index + 1, batch->batches) -
            share_start(is_asked, index, batch->batches);
    sources->shares[layout->ranks + rank] = (struct share){arriving, count};
    arriving += count;
  }
  batch->count = (uint32_t)listed;
}

/* The list is grouped by owner, and the counts are known, which spares it a router's work. */
spate_status sources_take(struct trees *trees, struct tie_sources *sources,
                          struct source_batch *batch, uint32_t *spare) {
  list_batch(trees, sources, batch);
  const struct share *asks = sources->shares;
  const struct share *is_asked = asks + trees->layout.ranks;
  struct share last = is_asked[trees->layout.ranks - 1];
  TRY(all_to_all(trees->router.context, batch->sources, asks, spare, is_asked, 1,
                 sources->busiest));
  FOR_EACH(trees->device, read_own_roots, last.first + last.count, .layout = trees->layout,
           .roots = trees->roots, .ids = spare);
  return all_to_all(trees->router.context, spare, is_asked, batch->roots, asks, 1,
                    sources->busiest);
}
