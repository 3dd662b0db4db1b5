/* The component of a pivot is what it reaches and is reached from. Each of the two searches takes
 * one exchange a level, and each rank chooses by itself whether to push or to pull. */
#include "src/algorithms/strong/giant.h"

/* A rank pulls if the frontier has this share of its arcs. */
enum { PULLED_SHARE = 4 };

/* A round costs a bitset and a wait. So a search is given up if it is still small and has not
 * doubled in some rounds, or if it has taken many for the size of a shard. */
enum { LARGE_SHARE = 16, DOUBLING_ROUNDS = 48, ARCS_PER_ROUND = 256, MOST_ROUNDS = 1024 };

/* The best pivot may lie in a dense cluster outside the giant, as on the web. */
enum { MOST_PIVOTS = 2 };

/* If fewer than this share of the arcs cross between ranks, each does better by itself. */
enum { CROSSING_SHARE = 8 };

spate_status marker_equip(const struct trees *trees, struct pool *pool, struct marker *marker) {
  spate_searcher *searcher = trees->searcher;
  struct device *device = searcher->device;
  struct shard_view shard = query_shard(searcher, 0);
  const struct layout *layout = &shard.layout;
  struct marks *marks = &marker->marks;
  *marker = (struct marker){searcher,
                            {*layout,
                             {shard.by_source, shard.by_destination},
                             searcher->query.filter.allow_mask,
                             .links = trees->roots}};
  TRY(DEVICE_ARRAY(device, pool, marks->reached, layout->words));
  TRY(DEVICE_ARRAY(device, pool, marks->closed, layout->words));
  TRY(DEVICE_ARRAY(device, pool, marks->entries, layout->slice_words));
  TRY(DEVICE_ARRAY(device, pool, marks->pieces,
                   most_pieces(shard.arcs, SCANNED_PIECE_ARCS, SCANNED_ROW_ARCS)));
  TRY(DEVICE_ARRAY(device, pool, marks->counts, 1));
  TRY(DEVICE_ARRAY(device, pool, marker->slots[1], layout->ranks * slot_words(layout)));
  marks->frontier = marker->slots[0] = (uint32_t *)trees->set.words;
  TRY(HOST_ARRAY(pool, marker->runs, layout->ranks));
  for (uint32_t rank = 0; rank < layout->ranks; rank++)
    marker->runs[rank] =
        (struct share){rank * slot_words(layout), rank == layout->rank ? 0 : slot_words(layout)};
  return STAGING_ARRAY(device, pool, marker->counts, 1);
}

static void clear_counts(const struct marker *marker) {
  device_fill(marker->searcher->device, marker->marks.counts, 0, sizeof *marker->counts);
}

spate_status marker_read(const struct marker *marker) {
  device_copy(marker->searcher->device, marker->counts, marker->marks.counts,
              sizeof *marker->counts);
  return exchange_wait(marker->searcher->exchange);
}

void marker_scan(const struct marker *marker, struct scan scan) {
  struct device *device = marker->searcher->device;
  scan.marks = marker->marks;
  clear_counts(marker);
  FOR_EACH(device, scan_rows,
           row_words(&scan.marks.layout, scan.way) * (device->is_gpu ? WORD_LANES : 1),
           .scan = scan);
  FOR_EACH(device, scan_pieces, device->is_gpu ? PIECE_ITEMS : 0, .scan = scan);
}

static uint64_t word_items(const struct marker *marker, uint64_t words) {
  return marker->searcher->device->is_gpu ? words : words / WORDS_AT_ONCE;
}

static spate_status share_news(struct marker *marker, uint32_t way, uint32_t *bits, uint32_t news) {
  struct device *device = marker->searcher->device;
  uint64_t items = word_items(marker, marker->marks.layout.slice_words);
  FOR_EACH(device, move_marks, items, .sharing = {marker->marks, way, bits, marker->slots[0]},
           .packs = true, .news = news);
  TRY(exchange_all_to_all(marker->searcher->exchange,
                          &(struct parcels){marker->slots[0], marker->runs, marker->slots[1],
                                            marker->runs, sizeof *bits}));
  FOR_EACH(device, move_marks, items, .sharing = {marker->marks, way, bits, marker->slots[1]});
  return SPATE_OK;
}

spate_status marker_share(struct marker *marker, uint32_t way, uint32_t *bits) {
  return share_news(marker, way, bits, 0);
}

static void close_reached(const struct marker *marker, uint32_t way, bool measures) {
  FOR_EACH(marker->searcher->device, close_reached, word_items(marker, marker->marks.layout.words),
           .marks = marker->marks, .way = way, .measures = measures);
}

spate_status marker_find_border(struct marker *marker, struct border *border) {
  struct device *device = marker->searcher->device;
  const struct marks *marks = &marker->marks;
  *border = (struct border){marks->entries, marks->reached, marks->closed};
  device_fill(device, marks->reached, 0, marks->layout.words * sizeof *marks->reached);
  device_fill(device, marks->entries, 0, marks->layout.slice_words * sizeof *marks->entries);
  marker_scan(marker, (struct scan){.kind = SCAN_BORDER, .way = FORWARDS});
  TRY(marker_share(marker, BACKWARDS, marks->reached));
  return exchange_wait(marker->searcher->exchange);
}

/* It was cut short if its last news has FOUND_MORE. An interrupt gives up too, and the next vote
 * reports it. */
static spate_status search(struct marker *marker, uint32_t way, bit_id pivot, uint32_t *last_news) {
  struct device *device = marker->searcher->device;
  const struct marks *marks = &marker->marks;
  uint64_t shard_arcs = marker->searcher->sharded.largest_shard_arcs;
  uint64_t most_rounds = min_u64(DOUBLING_ROUNDS + shard_arcs / ARCS_PER_ROUND, MOST_ROUNDS);
  uint64_t arcs = 0;
  uint64_t earlier_arcs = 0;
  FOR_EACH(device, start_search, marks->layout.words, .marks = *marks, .way = way, .pivot = pivot);
  close_reached(marker, way, false);
  for (uint32_t round = 1, pulls = false;; round++) {
    uint32_t news = round == most_rounds || interrupt_is_raised() ? GIVES_UP : 0;
    news |= arcs > shard_arcs / LARGE_SHARE ? IS_LARGE : 0;
    if (round % DOUBLING_ROUNDS == 0) {
      news |= !(news & IS_LARGE) && arcs <= 2 * earlier_arcs ? GIVES_UP : 0;
      earlier_arcs = arcs;
    }
    marker_scan(marker, (struct scan){.kind = pulls ? SCAN_PULL : SCAN_PUSH, .way = way ^ pulls});
    TRY(share_news(marker, way, marks->reached, news));
    close_reached(marker, way, true);
    TRY(marker_read(marker));
    *last_news = news | marker->counts->news;
    if ((*last_news & (FOUND_MORE | GIVES_UP)) != FOUND_MORE)
      return SPATE_OK;
    arcs += marker->counts->frontier_arcs;
    pulls = marker->counts->frontier_arcs > shard_arcs / PULLED_SHARE;
  }
}

static void close_avoided(const struct marker *marker) {
  struct device *device = marker->searcher->device;
  const uint32_t *avoided = marker->searcher->query.filter.avoided;
  uint64_t bytes = marker->marks.layout.words * sizeof *avoided;
  if (avoided)
    device_copy(device, marker->marks.closed, avoided, bytes);
  else
    device_fill(device, marker->marks.closed, 0, bytes);
}

/* NO_VERTEX if no search is worth its rounds. */
static spate_status choose_pivot(const struct marker *marker, uint32_t attempt, bit_id *pivot) {
  spate_searcher *searcher = marker->searcher;
  uint32_t samples = min_u32(marker->marks.layout.owned, PIVOT_SAMPLES);
  clear_counts(marker);
  FOR_EACH(searcher->device, sample_pivots, samples, .marks = marker->marks,
           .seed = attempt + !searcher->sharded.numbering.skewed);
  TRY(marker_read(marker));
  uint64_t best = marker->counts->best_pivot;
  if (marker->counts->crossing_samples * CROSSING_SHARE < samples)
    best = 0;
  TRY(team_max(searcher->team, &best));
  *pivot = best ? (bit_id)best : NO_VERTEX;
  return SPATE_OK;
}

/* Leaves the pivot's component in `reached`, or gives no pivot. */
static spate_status find_giant(struct marker *marker, bit_id *pivot) {
  uint32_t news = 0;
  for (uint32_t attempt = 0; attempt < MOST_PIVOTS && !(news & IS_LARGE); attempt++) {
    close_avoided(marker);
    TRY(choose_pivot(marker, attempt, pivot));
    for (uint32_t way = 0; way < WAYS && *pivot != NO_VERTEX; way++) {
      TRY(search(marker, way, *pivot, &news));
      *pivot = news & FOUND_MORE ? NO_VERTEX : *pivot;
    }
    if (*pivot == NO_VERTEX)
      break;
  }
  return SPATE_OK;
}

spate_status close_giant(struct marker *marker, bit_id *joins) {
  struct device *device = marker->searcher->device;
  const struct marks *marks = &marker->marks;
  bit_id pivot;
  TRY(find_giant(marker, &pivot));
  bool found = pivot != NO_VERTEX;
  if (!found)
    device_fill(device, marks->reached, 0, marks->layout.words * sizeof *marks->reached);
  FOR_EACH(device, join_giant, marks->layout.owned, .marks = *marks, .joins = joins,
           .pivot = pivot);
  close_avoided(marker);
  close_reached(marker, FORWARDS, false);
  return found ? marker_share(marker, FORWARDS, marks->closed) : SPATE_OK;
}
