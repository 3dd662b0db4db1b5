/* A search by hops that keeps only a bitset, with one all-gather a level. It goes on only while the
 * frontier grows quickly or is a good share of what is left, so the levels are few on any graph. */
#include "src/algorithms/components/giant.h"

enum {
  SEEDS = 3,                  /* the next is tried if one lies in a small component */
  PATIENT_LEVELS = 4,         /* need not grow */
  SKEWED_PATIENT_LEVELS = 16, /* as a hub may lead to little but leaves at first */
  GAINFUL_SHARE = 16,         /* a level must find this share of what is left, unless it grows */
  SMALL_SHARE = 256,          /* it is not worth a level to shrink what is this share of all */
  GIANT_SHARE = 8,
  FOREST_DEGREE = 4,
  PUSH_COST = 2, /* of an arc, in pulled ones */
};

spate_status giant_equip(const struct union_find *union_find, struct pool *pool, uint32_t *slots,
                         struct giant_search *search) {
  const spate_searcher *searcher = union_find->searcher;
  const struct layout *layout = &union_find->shard.layout;
  search->level = (struct giant_level){union_find->shard, searcher->query.filter};
  search->level.slots = slots;
  TRY(DEVICE_ARRAY(searcher->device, pool, search->level.giant, layout->words));
  return STAGING_ARRAY(searcher->device, pool, search->headers, layout->ranks);
}

struct growth {
  struct giant_search *search;
  const struct union_find *union_find;
  const struct trees *trees;
  uint64_t left;     /* vertices outside the giant */
  uint64_t frontier; /* vertices in the trees' set */
  uint64_t frontier_arcs;
};

/* A pull reads a row until it meets one of the frontier's arcs. */
static bool is_pull_cheaper(const struct growth *growth) {
  const struct sharded_graph *graph = &growth->trees->searcher->sharded;
  uint64_t read = graph->arcs / max_u64(growth->frontier_arcs, graph->numbering.facts.vertices);
  return PUSH_COST * growth->frontier_arcs > (read + 1) * growth->left;
}

static void expand(const struct growth *growth) {
  const struct trees *trees = growth->trees;
  const struct layout *layout = &trees->layout;
  const struct giant_level *level = &growth->search->level;
  struct device *device = trees->device;
  if (growth->frontier > slice_room(layout) || is_pull_cheaper(growth)) {
    FOR_EACH(device, pull_giant, bit_items(device, layout->slice_words), .level = *level);
    return;
  }
  number_words(device, trees->set.words, layout->words, 0, trees->next_number);
  FOR_EACH(device, list_numbered, layout->words, .set = trees->set, .count = UINT32_MAX,
           .ids = trees->scratch);
  device_fill(device, found_by(level, layout->rank), 0, layout->slice_words * sizeof(uint32_t));
  FOR_EACH(device, push_giant, growth->frontier, .level = *level, .frontier = trees->scratch,
           .queue = empty_queue(growth->union_find));
}

static spate_status admit(struct growth *growth) {
  struct giant_search *search = growth->search;
  const struct trees *trees = growth->trees;
  const struct layout *layout = &trees->layout;
  struct exchange *exchange = trees->searcher->exchange;
  FOR_EACH(trees->device, tally_level, layout->slice_words / ENTRIES_PER_RUN,
           .level = search->level);
  TRY(exchange_gather(exchange, search->level.slots, level_slot_words(layout) * sizeof(uint32_t)));
  FOR_EACH(trees->device, admit_found, layout->words, .level = search->level,
           .frontier = trees->set.words, .headers = search->headers);
  TRY(exchange_wait(exchange));
  uint64_t before = search->left;
  search->left = growth->frontier_arcs = 0;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    search->left += search->headers[rank].left;
    growth->frontier_arcs += search->headers[rank].arcs;
  }
  growth->frontier = before - search->left;
  growth->left -= growth->frontier;
  return SPATE_OK;
}

static spate_status grow(struct growth *growth, bit_id seed) {
  const struct trees *trees = growth->trees;
  const struct numbering *numbering = &trees->searcher->sharded.numbering;
  struct giant_search *search = growth->search;
  uint32_t patient = numbering->skewed ? SKEWED_PATIENT_LEVELS : PATIENT_LEVELS;
  FOR_EACH(trees->device, sow_giant, trees->layout.words, .level = search->level, .seed = seed,
           .frontier = trees->scratch, .queue = growth->union_find->queue);
  FOR_EACH(trees->device, push_giant, 1, .level = search->level, .frontier = trees->scratch,
           .queue = growth->union_find->queue);
  search->left = numbering_ids(numbering) - 1;
  growth->left = numbering->facts.vertices - 1;
  growth->frontier = 1;
  for (uint32_t level = 1;; level++) {
    uint64_t before = growth->frontier;
    TRY(admit(growth));
    bool gains = level < patient || 2 * growth->frontier >= 3 * before ||
                 growth->frontier >= growth->left / GAINFUL_SHARE;
    if (!growth->frontier || !gains || growth->left <= numbering->facts.vertices / SMALL_SHARE)
      return SPATE_OK;
    expand(growth);
  }
}

/* The ranks' own forests leave little to join if ghosts are few, or if two share a sparse graph. */
static spate_status judge_promise(const spate_searcher *searcher, bool *is_promising) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  uint64_t vertices = numbering->facts.vertices;
  uint64_t ranks = numbering->layout.ranks;
  *is_promising = searcher->mask.allowed_arcs > (ranks > 2 ? 0 : FOREST_DEGREE * vertices);
  if (!*is_promising || numbering->skewed)
    return SPATE_OK;
  uint64_t rows = searcher->sharded.shards[0].source_rows;
  TRY(team_max(searcher->team, &rows));
  *is_promising = vertices >= ranks && rows * ranks > vertices + vertices / 4;
  return SPATE_OK;
}

spate_status giant_seek(struct giant_search *search, const struct union_find *union_find,
                        struct trees *trees) {
  const spate_searcher *searcher = trees->searcher;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct layout first = numbering_layout(numbering, 0);
  trees->giant_root = NO_VERTEX;
  bool is_promising;
  TRY(judge_promise(searcher, &is_promising));
  if (!is_promising)
    return SPATE_OK;
  struct growth growth = {search, union_find, trees};
  for (uint32_t attempt = 0; attempt < SEEDS && !growth.frontier; attempt++) {
    bit_id seed = own_id(&first, (local_index)share_start(first.owned, attempt, SEEDS));
    TRY(grow(&growth, seed));
    if (numbering->facts.vertices - growth.left > numbering->facts.vertices / GIANT_SHARE + 1) {
      trees->giant_root = seed;
      break;
    }
  }
  return SPATE_OK;
}
