/* The component of a pivot is what it reaches and is reached from. Both searches grow a giant as
 * weak components do, but to its end. Backwards, the owners must first hear what others found. */
#include "src/algorithms/strong/giant.h"

/* The ranks pull if the frontier has this share of the arcs. */
enum { PULLED_SHARE = 4 };

/* A level costs a bitset and a wait. So a search is given up if it is still small and has not
 * doubled in some levels, or if it has taken many for the size of a shard. */
enum { LARGE_SHARE = 16, DOUBLING_LEVELS = 32, ARCS_PER_LEVEL = 256, MOST_LEVELS = 1024 };

/* The best pivot may lie in a dense cluster outside the giant, as on the web. */
enum { MOST_PIVOTS = 2 };

/* If fewer than this share of the arcs cross between ranks, each does better by itself. */
enum { CROSSING_SHARE = 8 };

spate_status marker_equip(const struct trees *trees, struct pool *pool, struct marker *marker) {
  struct device *device = trees->device;
  const struct layout *layout = &trees->layout;
  struct marks *marks = &marker->marks;
  struct piece_queue queue;
  uint32_t *slots;
  *marker = (struct marker){trees->searcher, .marks.links = trees->roots};
  TRY(piece_queue_equip(trees->searcher, pool, &queue));
  TRY(DEVICE_ARRAY(device, pool, slots, layout->ranks * level_slot_words(layout)));
  TRY(giant_equip(trees, queue, slots, pool, &marker->search));
  TRY(DEVICE_ARRAY(device, pool, marks->border.closed, layout->words));
  TRY(DEVICE_ARRAY(device, pool, marks->border.entries, layout->slice_words));
  TRY(DEVICE_ARRAY(device, pool, marks->border.exits, layout->slice_words));
  TRY(DEVICE_ARRAY(device, pool, marks->counts, 1));
  marks->level = marker->search.level;
  marks->level.filter.avoided = marks->border.closed;
  TRY(HOST_ARRAY(pool, marker->runs, layout->ranks));
  for (uint32_t rank = 0; rank < layout->ranks; rank++)
    marker->runs[rank] =
        (struct share){rank * level_slot_words(layout) + HEADER_WORDS, layout->slice_words};
  return STAGING_ARRAY(device, pool, marker->counts, 1);
}

static void clear_counts(const struct marker *marker) {
  device_fill(marker->searcher->device, marker->marks.counts, 0, sizeof *marker->counts);
}

static spate_status read_counts(const struct marker *marker) {
  device_copy(marker->searcher->device, marker->counts, marker->marks.counts,
              sizeof *marker->counts);
  return device_wait(marker->searcher->device);
}

static void scan(const struct marker *marker, struct scan_rows_args args) {
  struct device *device = marker->searcher->device;
  const struct layout *layout = &marker->search.trees->layout;
  args.marks = marker->marks;
  args.queue = marker->search.queue;
  if (args.kind != SCAN_LIST)
    device_fill(device, args.marks.level.slots, 0,
                layout->ranks * level_slot_words(layout) * sizeof(uint32_t));
  TWIN(device, scan_rows)
  (device, &args, 32ULL * (is_by_source(args.kind) ? layout->words : layout->slice_words));
}

spate_status marker_list(const struct marker *marker, struct open_arc *listed, uint64_t room,
                         uint64_t *count) {
  clear_counts(marker);
  scan(marker, (struct scan_rows_args){SCAN_LIST, .listed = listed, .room = room});
  TRY(read_counts(marker));
  *count = marker->counts->listed;
  return SPATE_OK;
}

/* `bits` gets the own vertices that any rank has found. */
static spate_status tell_owners(const struct marker *marker, uint32_t *bits) {
  const struct trees *trees = marker->search.trees;
  struct giant_level arrived = marker->marks.level;
  arrived.slots = (uint32_t *)trees->set.words;
  TRY(exchange_all_to_all(marker->searcher->exchange,
                          &(struct parcels){marker->marks.level.slots, marker->runs, arrived.slots,
                                            marker->runs, sizeof *bits}));
  FOR_EACH(trees->device, join_slots, trees->layout.slice_words, .arrived = arrived, .bits = bits);
  return SPATE_OK;
}

spate_status marker_find_border(const struct marker *marker) {
  const struct trees *trees = marker->search.trees;
  const struct border *border = &marker->marks.border;
  device_fill(trees->device, border->entries, 0, trees->layout.slice_words * sizeof(uint32_t));
  scan(marker, (struct scan_rows_args){SCAN_BORDER});
  TRY(tell_owners(marker, border->exits));
  return exchange_wait(marker->searcher->exchange);
}

spate_status marker_share_closed(const struct marker *marker) {
  struct giant_search closing = marker->search;
  closing.level.giant = marker->marks.border.closed;
  FOR_EACH(closing.trees->device, show_giant, closing.trees->layout.slice_words,
           .level = closing.level);
  return giant_admit(&closing);
}

static spate_status run_level(struct marker *marker, uint32_t way) {
  struct giant_search *search = &marker->search;
  const struct layout *layout = &search->trees->layout;
  bool pulls = search->frontier > slice_room(layout) ||
               search->frontier_arcs > marker->searcher->sharded.arcs / PULLED_SHARE;
  if (way == BACKWARDS) {
    scan(marker, (struct scan_rows_args){pulls ? SCAN_PULL_BACK : SCAN_PUSH_BACK,
                                         search->size > 1 ? own_slice(search->trees) : NULL});
    TRY(tell_owners(marker, found_by(&search->level, layout->rank)));
  } else if (pulls) {
    scan(marker, (struct scan_rows_args){SCAN_PULL});
  } else {
    giant_push(search);
  }
  return giant_admit(search);
}

/* It was given up if a frontier is left. The votes let an interrupt end it. */
static spate_status search_from(struct marker *marker, uint32_t way, bit_id pivot, bool *is_large) {
  const struct sharded_graph *graph = &marker->searcher->sharded;
  struct giant_search *search = &marker->search;
  uint64_t most =
      min_u64(DOUBLING_LEVELS + graph->largest_shard_arcs / ARCS_PER_LEVEL, MOST_LEVELS);
  uint64_t arcs = 0;
  uint64_t earlier_arcs = 0;
  giant_sow(search, pivot);
  for (uint32_t level = 1; level <= most && search->frontier; level++) {
    TRY(run_level(marker, way));
    arcs += search->frontier_arcs;
    *is_large = arcs > graph->arcs / LARGE_SHARE;
    if (level % DOUBLING_LEVELS)
      continue;
    TRY(team_agree(marker->searcher->team, SPATE_OK));
    if (!*is_large && arcs <= 2 * earlier_arcs)
      break;
    earlier_arcs = arcs;
  }
  return SPATE_OK;
}

static void close_only(const struct marker *marker, const uint32_t *giant, bool is_outside) {
  FOR_EACH(marker->searcher->device, close_words, marker->search.trees->layout.words,
           .avoided = marker->searcher->query.filter.avoided, .giant = giant,
           .is_outside = is_outside, .closed = marker->marks.border.closed);
}

/* NO_VERTEX if no search is worth its levels. */
static spate_status choose_pivot(const struct marker *marker, uint32_t attempt, bit_id *pivot) {
  spate_searcher *searcher = marker->searcher;
  uint32_t samples = min_u32(marker->search.trees->layout.owned, PIVOT_SAMPLES);
  clear_counts(marker);
  FOR_EACH(searcher->device, sample_pivots, samples, .marks = marker->marks,
           .seed = attempt + !searcher->sharded.numbering.skewed);
  TRY(read_counts(marker));
  uint64_t best = marker->counts->best_pivot;
  if (marker->counts->crossing_samples * CROSSING_SHARE < samples)
    best = 0;
  TRY(team_max(searcher->team, &best));
  *pivot = best ? (bit_id)best : NO_VERTEX;
  return SPATE_OK;
}

/* Backwards, a search keeps to what was reached forwards. */
spate_status close_giant(struct marker *marker, bit_id *joins) {
  const uint32_t *giant = marker->search.level.giant;
  bit_id pivot = 0;
  bool is_large = false;
  for (uint32_t attempt = 0; attempt < MOST_PIVOTS && pivot != NO_VERTEX && !is_large; attempt++) {
    close_only(marker, NULL, false);
    TRY(choose_pivot(marker, attempt, &pivot));
    for (uint32_t way = 0; way < WAYS && pivot != NO_VERTEX; way++) {
      if (way == BACKWARDS)
        close_only(marker, giant, true);
      TRY(search_from(marker, way, pivot, &is_large));
      pivot = marker->search.frontier ? NO_VERTEX : pivot;
    }
  }
  close_only(marker, pivot == NO_VERTEX ? NULL : giant, false);
  FOR_EACH(marker->searcher->device, join_giant, marker->search.trees->layout.owned,
           .marks = marker->marks, .joins = joins, .pivot = pivot);
  return SPATE_OK;
}
