/* The trees are at first those of each rank's own forest, or else the giant and single vertices. A
 * rank joins them in a union-find of its own, along the rows by source that may lead from one to
 * another. It takes those sources in batches, and asks their owners for their roots.
 *
 * If the trees are few, all ranks number them alike, and combine their union-finds by all-gathers.
 * Until then they go in rounds: every root is hooked to the first of its group in a random order,
 * and pointer jumping flattens the trees. A root that has an arc to another tree survives a round
 * with odds of a half at most, so the rounds are logarithmic on any graph.
 *
 * A rank names an id at most once in any request, so no vertex hears from a rank twice. */
#include "src/algorithms/components/merge.h"

#include "base/hooks.h"

/* Gathering trees in this many windows costs less than a round. */
enum { MOST_WINDOWS = 8 };

spate_status merger_equip(const struct union_find *union_find, struct pool *pool,
                          struct merger *merger) {
  struct device *device = union_find->searcher->device;
  struct layout layout = union_find->shard.layout;
  uint64_t slice = 32ULL * layout.slice_words;
  uint64_t room = SCRATCH_SLICES * slice / COUNT_OF(merger->arrays);
  *merger = (struct merger){union_find, .sources.layout = layout, .room = room,
                            .batch_size = room - slice - 1};
  TRY(trees_equip(union_find->searcher, pool, union_find->links, &merger->trees));
  TRY(giant_equip(&merger->trees, pool, &merger->search));
  TRY(DEVICE_ARRAY(device, pool, merger->sources.words, layout.words));
  TRY(DEVICE_ARRAY(device, pool, merger->counts, layout.ranks));
  return STAGING_ARRAY(device, pool, merger->counts_on_host, layout.ranks);
}

static struct row_index *own_slice(const struct trees *trees) {
  return trees->set.words + (uint64_t)trees->layout.rank * trees->layout.slice_words;
}

static spate_status start_trees(struct merger *merger) {
  struct trees *trees = &merger->trees;
  struct device *device = trees->device;
  merger->search.all_found = (uint32_t *)merger->sources.words;
  TRY(giant_seek(&merger->search, merger->union_find, trees));
  if (trees->giant_root != NO_VERTEX)
    merger->giant = merger->search.bits;
  else
    TRY(team_agree(trees->searcher->team, union_find_grow(merger->union_find)));
  FOR_EACH(device, start_roots, trees->layout.owned, .layout = trees->layout,
           .giant = merger->giant, .roots = trees->roots);
  FOR_EACH(device, mark_sources_to_tie, trees->layout.words, .set = merger->sources,
           .with_rows = merger->union_find->shard.by_source.index, .giant = merger->giant);
  number_words(device, merger->sources.words, trees->layout.words, 0,
               &merger->counts[trees->layout.rank].sources);
  return SPATE_OK;
}

/* Marks the own roots in the trees' set. Gives the nodes: the giant's, and one for each root of any
 * rank. This rank's are the share. */
static spate_status count_nodes(struct merger *merger, uint64_t *nodes, uint64_t *own_first) {
  const struct trees *trees = &merger->trees;
  const struct layout *layout = &trees->layout;
  struct device *device = trees->device;
  struct exchange *exchange = trees->searcher->exchange;
  FOR_EACH(device, mark_roots, bit_items(device, layout->slice_words), .layout = *layout,
           .roots = trees->roots, .slice = own_slice(trees));
  number_words(device, own_slice(trees), layout->slice_words, 0,
               &merger->counts[layout->rank].roots);
  TRY(exchange_gather(exchange, merger->counts, sizeof *merger->counts));
  device_copy(device, merger->counts_on_host, merger->counts,
              layout->ranks * sizeof *merger->counts);
  TRY(exchange_wait(exchange));
  uint64_t sources = 1;
  *nodes = 1;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    *own_first = rank == layout->rank ? *nodes : *own_first;
    *nodes += merger->counts_on_host[rank].roots;
    sources = max_u64(sources, merger->counts_on_host[rank].sources);
  }
  merger->batches = trees->searcher->mask.allowed_arcs ? divide_up(sources, merger->batch_size) : 0;
  return SPATE_OK;
}

/* Then every vertex outside the giant is its own root, so nobody need be asked. */
static bool is_untouched(const struct merger *merger) {
  return merger->giant && merger->rounds == 0;
}

struct batch {
  bool is_first;
  uint32_t count;
  bit_id *sources;
  uint32_t *roots; /* as their owners have them */
};

static spate_status take_batch(struct merger *merger, uint64_t index, struct batch *batch) {
  struct trees *trees = &merger->trees;
  uint64_t sources = merger->counts_on_host[trees->layout.rank].sources;
  uint64_t first = share_start(sources, index, merger->batches);
  uint32_t count = (uint32_t)(share_start(sources, index + 1, merger->batches) - first);
  *batch = (struct batch){index == 0, count, merger->buffer, merger->buffer + count};
  FOR_EACH(trees->device, list_numbered, trees->layout.words, .set = merger->sources,
           .first = (uint32_t)first, .count = count, .ids = batch->sources);
  if (is_untouched(merger)) {
    device_copy(trees->device, batch->roots, batch->sources, count * sizeof(bit_id));
    return SPATE_OK;
  }
  return spread_look_up(&trees->router, trees->by_id, trees->roots, batch->sources, count,
                        batch->roots);
}

static void number(const struct trees *trees, const bit_id *ids, uint64_t count, uint32_t *nodes) {
  FOR_EACH(trees->device, number_ids, count, .set = trees->set, .ids = ids, .numbers = nodes);
}

/* The batch's roots have become nodes. */
static void tie_batch(const struct merger *merger, const struct batch *batch,
                      const uint32_t *own_nodes) {
  const struct union_find *union_find = merger->union_find;
  const spate_searcher *searcher = union_find->searcher;
  struct tying tying = {union_find->shard, searcher->query.filter, own_nodes, merger->arrays[0]};
  FOR_EACH(searcher->device, tie_sources, batch->count, .tying = tying, .sources = batch->sources,
           .nodes = batch->roots, .queue = empty_queue(union_find));
  if (batch->is_first && merger->giant && !searcher->sharded.undirected)
    FOR_EACH(searcher->device, tie_to_giant, tying.shard.layout.owned, .tying = tying,
             .giant = merger->giant, .queue = empty_queue(union_find));
}

/* Lists the set after the giant's node. */
static spate_status list_nodes(const struct trees *trees, bit_id *ids, uint32_t *nodes) {
  device_fill(trees->device, ids, 0xff, sizeof *ids);
  return trees_list_set(trees, 1, ids + 1, nodes);
}

static spate_status receive_hooks(void *user, const struct message *message) {
  const struct merger *merger = user;
  FOR_EACH(merger->trees.device, hook_roots, message->count, .layout = merger->trees.layout,
           .message = *message, .roots = merger->trees.roots, .round = merger->rounds);
  return SPATE_OK;
}

/* A hook that a later one overrules is found again in the next round. */
static spate_status hook_batch(struct merger *merger, const struct batch *batch) {
  struct trees *trees = &merger->trees;
  struct device *device = trees->device;
  struct node_groups groups = {merger->arrays[0], merger->arrays[1], merger->arrays[2]};
  uint32_t nodes;
  trees_clear_set(trees);
  FOR_EACH(device, add_ids, trees->layout.owned, .set = trees->set, .ids = trees->roots);
  FOR_EACH(device, add_ids, batch->count, .set = trees->set, .ids = batch->roots);
  TRY(list_nodes(trees, groups.roots, &nodes));
  number(trees, trees->roots, trees->layout.owned, groups.leaders);
  number(trees, batch->roots, batch->count, batch->roots);
  FOR_EACH(device, count_from, nodes, .numbers = groups.links);
  tie_batch(merger, batch, groups.leaders);
  FOR_EACH(device, flatten_forest, nodes, .links = groups.links);
  device_copy(device, groups.leaders, groups.roots, nodes * sizeof(bit_id));
  FOR_EACH(device, elect_leaders, nodes, .groups = groups, .round = merger->rounds);
  FOR_EACH(device, follow_leaders, nodes, .groups = groups);
  struct message links = {nodes, plain_words(groups.roots), {plain_words(groups.links)}};
  return spread_send(&trees->router, trees->by_id, links, receive_hooks, merger);
}

static spate_status jump_to_roots(struct merger *merger) {
  struct trees *trees = &merger->trees;
  uint32_t owned = trees->layout.owned;
  bool *climbing = (bool *)merger->arrays[0];
  bit_id *above = merger->arrays[1];
  device_fill(trees->device, climbing, true, owned * sizeof *climbing);
  for (;;) {
    uint32_t asked;
    trees_clear_set(trees);
    FOR_EACH(trees->device, add_ids, owned, .set = trees->set, .ids = trees->roots,
             .chosen = climbing);
    TRY(list_nodes(trees, above, &asked));
    uint64_t most_asked = asked;
    TRY(team_max(trees->searcher->team, &most_asked));
    if (most_asked == 1)
      return SPATE_OK;
    TRY(spread_look_up(&trees->router, trees->by_id, trees->roots, above, asked, above));
    FOR_EACH(trees->device, climb, owned, .set = trees->set, .above = above, .roots = trees->roots,
             .climbing = climbing);
  }
}

static spate_status run_round(struct merger *merger) {
  for (uint64_t index = 0; index < merger->batches; index++) {
    struct batch batch;
    TRY(take_batch(merger, index, &batch));
    TRY(hook_batch(merger, &batch));
  }
  merger->rounds++;
  return jump_to_roots(merger);
}

/* The words of each rank's slot in the buffer, which make whole multiples of 8 bytes. */
static uint64_t window_of(const struct layout *layout) {
  return 16ULL * layout->slice_words / layout->ranks * 2;
}

/* Combines all ranks' `sent` into each one's `values`, which start as the same. */
static spate_status combine(const struct merger *merger, enum combination combination,
                            const uint32_t *sent, uint32_t *values, uint64_t nodes) {
  const struct trees *trees = &merger->trees;
  for (uint64_t first = 0, window = window_of(&trees->layout); first < nodes; first += window) {
    uint64_t count = min_u64(window, nodes - first);
    uint64_t slot = round_up(count, 2);
    device_copy(trees->device, merger->buffer + trees->layout.rank * slot, sent + first,
                count * sizeof *sent);
    TRY(exchange_gather(trees->searcher->exchange, merger->buffer, slot * sizeof *sent));
    FOR_EACH(trees->device, combine_slots, count, .layout = trees->layout,
             .combination = combination, .slots = merger->buffer, .slot = slot,
             .first = (uint32_t)first, .values = values);
  }
  return SPATE_OK;
}

/* Turns the roots into nodes, and leaves the same flat union-find on all ranks. */
static spate_status join_on_all(struct merger *merger, uint64_t nodes, uint64_t own_first) {
  struct trees *trees = &merger->trees;
  struct device *device = trees->device;
  struct exchange *exchange = trees->searcher->exchange;
  uint32_t *links = merger->arrays[0];
  number_words(device, own_slice(trees), trees->layout.slice_words, (uint32_t)own_first,
               trees->next_number);
  TRY(exchange_gather(exchange, trees->set.words,
                      trees->layout.slice_words * sizeof(struct row_index)));
  number(trees, trees->roots, trees->layout.owned, trees->roots);
  FOR_EACH(device, count_from, nodes, .numbers = links);
  if (!is_untouched(merger))
    TRY(exchange_wait(exchange));
  for (uint64_t index = 0; index < merger->batches; index++) {
    struct batch batch;
    TRY(take_batch(merger, index, &batch));
    if (is_untouched(merger))
      number(trees, batch.roots, batch.count, batch.roots);
    tie_batch(merger, &batch, trees->roots);
  }
  if (!is_untouched(merger))
    TRY(team_agree(trees->searcher->team, SPATE_OK));
  device_copy(device, merger->arrays[1], links, nodes * sizeof *links);
  TRY(combine(merger, UNITE_LINKS, merger->arrays[1], links, nodes));
  FOR_EACH(device, flatten_forest, nodes, .links = links);
  return SPATE_OK;
}

static spate_status label_on_all(struct merger *merger, uint64_t nodes,
                                 struct labelling labelling) {
  struct trees *trees = &merger->trees;
  const struct numbering *numbering = &trees->searcher->sharded.numbering;
  const uint32_t *links = merger->arrays[0];
  uint32_t *sizes = merger->arrays[1];
  stored_index *names = merger->arrays[2];
  measure_own(trees, &(struct measure_trees_args){.sizes = sizes, .names = names, .links = links},
              nodes);
  TRY(combine(merger, ADD_SIZES, sizes, sizes, nodes));
  TRY(combine(merger, LOWER_NAMES, names, names, nodes));
  FOR_EACH(trees->device, finish_nodes, nodes, .links = links, .sizes = sizes, .names = names,
           .totals = trees->layout.rank == 0 ? labelling.totals : NULL);
  TRY(exchange_wait(trees->searcher->exchange));
  if (!is_untouched(merger))
    return label_by_index(trees, names, labelling.labels);
  FOR_EACH(trees->device, label_beside_giant, numbering->by_stored.count, .id_of = numbering->id_of,
           .first = (stored_index)numbering->by_stored.first, .giant = merger->giant,
           .set = trees->set, .names = names, .labels = labelling.labels);
  return SPATE_OK;
}

spate_status merger_label(struct merger *merger, struct labelling labelling) {
  uint64_t few = min_u64(min_u64(merger->room, hooks.gathered_trees),
                         MOST_WINDOWS * window_of(&merger->trees.layout));
  for (size_t i = 0; i < COUNT_OF(merger->arrays); i++)
    merger->arrays[i] = merger->trees.scratch + i * merger->room;
  merger->buffer = labelling.labels;
  TRY(start_trees(merger));
  for (uint64_t nodes = 0, own_first = 0;;) {
    uint64_t before = nodes;
    TRY(count_nodes(merger, &nodes, &own_first));
    if (nodes <= few) {
      TRY(join_on_all(merger, nodes, own_first));
      return label_on_all(merger, nodes, labelling);
    }
    if (nodes == before)
      return label_trees(&merger->trees, labelling);
    TRY(run_round(merger));
  }
}
