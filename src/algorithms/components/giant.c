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
  PUSHED_PER_VERTEX = 2, /* arcs that cost as much as a pull does for a vertex that is left */
};

spate_status giant_equip(const struct trees *trees, struct pool *pool,
                         struct giant_search *search) {
  TRY(DEVICE_ARRAY(trees->device, pool, search->bits, trees->layout.words));
  TRY(DEVICE_ARRAY(trees->device, pool, search->sums, 1));
  return STAGING_ARRAY(trees->device, pool, search->sums_on_host, 1);
}

struct growth {
  const struct giant_search *search;
  const struct union_find *union_find;
  const struct trees *trees;
  struct giant_level level;
  uint64_t left;     /* vertices outside the giant */
  uint64_t frontier; /* vertices in the trees' set */
  uint64_t frontier_arcs;
};

/* The frontier is listed in the scratch. */
static void push(const struct growth *growth) {
  struct device *device = growth->trees->device;
  device_fill(device, growth->level.found, 0, growth->trees->layout.slice_words * sizeof(uint32_t));
  FOR_EACH(device, push_giant, growth->frontier, .level = growth->level,
           .frontier = growth->trees->scratch, .queue = empty_queue(growth->union_find));
}

static void expand(const struct growth *growth) {
  const struct trees *trees = growth->trees;
  struct device *device = trees->device;
  if (growth->frontier > 32ULL * trees->layout.slice_words ||
      growth->frontier_arcs > PUSHED_PER_VERTEX * growth->left) {
    FOR_EACH(device, pull_giant, bit_items(device, trees->layout.slice_words),
             .level = growth->level);
    return;
  }
  number_words(device, trees->set.words, trees->layout.words, 0, trees->next_number);
  FOR_EACH(device, list_numbered, trees->layout.words, .set = trees->set, .count = UINT32_MAX,
           .ids = trees->scratch);
  push(growth);
}

static spate_status admit(struct growth *growth) {
  const struct giant_search *search = growth->search;
  const struct trees *trees = growth->trees;
  struct device *device = trees->device;
  struct exchange *exchange = trees->searcher->exchange;
  device_fill(device, search->sums, 0, sizeof *search->sums);
  TRY(exchange_gather(exchange, search->all_found, trees->layout.slice_words * sizeof(uint32_t)));
  FOR_EACH(device, admit_found, trees->layout.words, .level = growth->level,
           .all_found = search->all_found, .frontier = trees->set.words, .sums = search->sums);
  device_copy(device, search->sums_on_host, search->sums, sizeof *search->sums);
  TRY(exchange_wait(exchange));
  growth->frontier = growth->frontier_arcs = 0;
  for (int slot = 0; slot < SUM_SLOTS; slot++) {
    growth->frontier += search->sums_on_host->vertices[slot];
    growth->frontier_arcs += search->sums_on_host->arcs[slot];
  }
  growth->left -= growth->frontier;
  return SPATE_OK;
}

static spate_status grow(struct growth *growth, bit_id seed) {
  const struct trees *trees = growth->trees;
  struct device *device = trees->device;
  uint64_t vertices = trees->searcher->sharded.numbering.facts.vertices;
  uint32_t patient =
      trees->searcher->sharded.numbering.skewed ? SKEWED_PATIENT_LEVELS : PATIENT_LEVELS;
  uint32_t *giant = growth->level.giant;
  device_fill(device, giant, 0, trees->layout.words * sizeof *giant);
  FOR_EACH(device, count_from, 1, .first = bit_of(seed), .numbers = giant + (seed >> 5));
  FOR_EACH(device, count_from, 1, .first = seed, .numbers = trees->scratch);
  growth->left = vertices - 1;
  growth->frontier = 1;
  push(growth);
  for (uint32_t level = 1;; level++) {
    uint64_t before = growth->frontier;
    TRY(admit(growth));
    bool gains = level < patient || 2 * growth->frontier >= 3 * before ||
                 growth->frontier >= growth->left / GAINFUL_SHARE;
    if (!growth->frontier || !gains || growth->left <= vertices / SMALL_SHARE)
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

spate_status giant_seek(const struct giant_search *search, const struct union_find *union_find,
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
  growth.level =
      (struct giant_level){union_find->shard, searcher->query.filter, search->bits,
                           search->all_found + (uint64_t)trees->layout.rank * first.slice_words};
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
