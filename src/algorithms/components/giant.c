#include "src/algorithms/components/giant.h"

enum {
  SEEDS = 3,                  /* the next is tried if one lies in a small component */
  PATIENT_LEVELS = 4,         /* need not grow */
  SKEWED_PATIENT_LEVELS = 16, /* as a hub may lead to little but leaves at first */
  GAINFUL_SHARE = 16,         /* a level must find this share of what is left, unless it grows */
  SMALL_SHARE = 256,          /* it is not worth a level to shrink what is this share of all */
  GIANT_SHARE = 8,
  CROSSING_DEGREE = 2,
  PUSH_COST = 2, /* of an arc, in pulled ones */
};

spate_status giant_equip(const struct trees *trees, struct piece_queue queue, uint32_t *slots,
                         struct pool *pool, struct giant_search *search) {
  *search = (struct giant_search){
      trees, queue, {query_shard(trees->searcher, 0), trees->searcher->query.filter}};
  search->level.slots = slots;
  TRY(DEVICE_ARRAY(trees->device, pool, search->level.giant, trees->layout.words));
  return STAGING_ARRAY(trees->device, pool, search->headers, trees->layout.ranks);
}

void giant_sow(struct giant_search *search, bit_id seed) {
  const struct trees *trees = search->trees;
  FOR_EACH(trees->device, sow_giant, trees->layout.words, .level = search->level, .seed = seed,
           .frontier = trees->scratch);
  search->left = 32ULL * trees->layout.words - 1;
  search->size = search->frontier = 1;
  search->frontier_arcs = 0;
}

void giant_push(const struct giant_search *search) {
  const struct trees *trees = search->trees;
  const struct layout *layout = &trees->layout;
  struct device *device = trees->device;
  if (search->size > 1) {
    number_words(device, trees->set.words, layout->words, 0, trees->next_number);
    FOR_EACH(device, list_numbered, layout->words, .set = trees->set, .count = UINT32_MAX,
             .ids = trees->scratch);
    device_fill(device, found_by(&search->level, layout->rank), 0,
                layout->slice_words * sizeof(uint32_t));
  }
  FOR_EACH(device, push_giant, search->frontier, .level = search->level, .frontier = trees->scratch,
           .queue = search->queue);
}

spate_status giant_admit(struct giant_search *search) {
  const struct trees *trees = search->trees;
  const struct layout *layout = &trees->layout;
  struct exchange *exchange = trees->searcher->exchange;
  FOR_EACH(trees->device, tally_level, layout->slice_words / ENTRIES_PER_RUN,
           .level = search->level);
  TRY(exchange_gather(exchange, search->level.slots, level_slot_words(layout) * sizeof(uint32_t)));
  FOR_EACH(trees->device, admit_found, layout->words, .level = search->level,
           .frontier = trees->set.words, .headers = search->headers);
  TRY(exchange_wait(exchange));
  uint64_t before = search->left;
  search->left = search->frontier_arcs = 0;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    search->left += search->headers[rank].left;
    search->frontier_arcs += search->headers[rank].arcs;
  }
  search->frontier = before - search->left;
  search->size += search->frontier;
  return SPATE_OK;
}

/* A pull reads a row until it meets one of the frontier's arcs. */
static bool is_pull_cheaper(const struct giant_search *search) {
  const struct sharded_graph *graph = &search->trees->searcher->sharded;
  uint64_t vertices = graph->numbering.facts.vertices;
  uint64_t read = graph->arcs / max_u64(search->frontier_arcs, vertices);
  return PUSH_COST * search->frontier_arcs > (read + 1) * (vertices - search->size);
}

/* It goes on only while the frontier grows quickly or is a good share of what is left, so the
 * levels are few on any graph. */
static spate_status grow(struct giant_search *search) {
  const struct trees *trees = search->trees;
  const struct numbering *numbering = &trees->searcher->sharded.numbering;
  uint32_t patient = numbering->skewed ? SKEWED_PATIENT_LEVELS : PATIENT_LEVELS;
  for (uint32_t level = 1;; level++) {
    uint64_t before = search->frontier;
    if (before > slice_room(&trees->layout) || is_pull_cheaper(search))
      FOR_EACH(trees->device, pull_giant, bit_items(trees->device, trees->layout.slice_words),
               .level = search->level);
    else
      giant_push(search);
    TRY(giant_admit(search));
    uint64_t left = numbering->facts.vertices - search->size;
    bool gains = level < patient || 2 * search->frontier >= 3 * before ||
                 search->frontier >= left / GAINFUL_SHARE;
    if (!search->frontier || !gains || left <= numbering->facts.vertices / SMALL_SHARE)
      return SPATE_OK;
  }
}

/* Without hubs, the ranks' own forests leave little to join if the ghosts are few, or the arcs that
 * would cross between ranks in a random order. */
static spate_status judge_promise(const spate_searcher *searcher, bool *is_promising) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  uint64_t vertices = numbering->facts.vertices;
  uint64_t ranks = numbering->layout.ranks;
  uint64_t arcs = searcher->mask.allowed_arcs;
  *is_promising = arcs - arcs / ranks > (numbering->skewed ? 0 : CROSSING_DEGREE * vertices);
  if (!*is_promising || numbering->skewed)
    return SPATE_OK;
  uint64_t rows = searcher->sharded.shards[0].source_rows;
  TRY(team_max(searcher->team, &rows));
  *is_promising = vertices >= ranks && rows * ranks > vertices + vertices / 4;
  return SPATE_OK;
}

spate_status giant_seek(struct giant_search *search, bit_id *root) {
  const struct numbering *numbering = &search->trees->searcher->sharded.numbering;
  struct layout first = numbering_layout(numbering, 0);
  bool is_promising;
  *root = NO_VERTEX;
  TRY(judge_promise(search->trees->searcher, &is_promising));
  for (uint32_t attempt = 0; is_promising && attempt < SEEDS && *root == NO_VERTEX; attempt++) {
    bit_id seed = own_id(&first, (local_index)share_start(first.owned, attempt, SEEDS));
    giant_sow(search, seed);
    TRY(grow(search));
    *root = search->size > numbering->facts.vertices / GIANT_SHARE + 1 ? seed : NO_VERTEX;
    is_promising = !search->frontier;
  }
  return SPATE_OK;
}
