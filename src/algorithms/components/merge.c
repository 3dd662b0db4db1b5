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

/* Where that takes little memory, larger arrays save batches and rounds. */
enum { MORE_SLICES = 2, ROUND_BYTES_PER_WORD = 16 };

spate_status merger_equip(const struct union_find *union_find, struct pool *pool,
                          struct merger *merger) {
  uint64_t slice = slice_room(&union_find->shard.layout);
  uint64_t more =
      min_u64(MORE_SLICES * slice, union_find->searcher->team->round_bytes / ROUND_BYTES_PER_WORD);
  *merger = (struct merger){union_find,
                            .room = (SCRATCH_SLICES * slice + more) / COUNT_OF(merger->arrays)};
  TRY(trees_equip(union_find->searcher, pool, union_find->links, more, &merger->trees));
  merger->trees.router.round_keys = merger_round_keys(union_find->searcher);
  TRY(sources_equip(&merger->trees, pool, &merger->sources));
  return giant_equip(&merger->trees, union_find->queue, (uint32_t *)merger->sources.set.words, pool,
                     &merger->search);
}

static spate_status start_trees(struct merger *merger) {
  struct trees *trees = &merger->trees;
  struct device *device = trees->device;
  if (!merger->giant)
    TRY(team_agree(trees->searcher->team, union_find_grow(merger->union_find)));
  FOR_EACH(device, start_roots, trees->layout.owned, .layout = trees->layout,
           .giant = merger->giant, .roots = trees->roots);
  sources_mark(trees, merger->giant, &merger->sources);
  return SPATE_OK;
}

/* Marks the own roots in the trees' set. There is a node for the giant, and then one for each root,
 * rank by rank. */
static spate_status count_nodes(struct merger *merger, uint64_t *nodes, uint64_t *own_first) {
  const struct trees *trees = &merger->trees;
  const struct layout *layout = &trees->layout;
  struct tie_sources *sources = &merger->sources;
  FOR_EACH(trees->device, mark_roots, bit_items(trees->device, layout->slice_words),
           .layout = *layout, .roots = trees->roots, .slice = own_slice(trees));
  number_words(trees->device, own_slice(trees), layout->slice_words, 0,
               sources->counts + counts_of(layout, layout->rank) + layout->ranks);
  TRY(sources_share_counts(trees, sources));
  *nodes = 1;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    *own_first = rank == layout->rank ? *nodes : *own_first;
    *nodes += sources->counts_on_host[counts_of(layout, rank) + layout->ranks];
  }
  return SPATE_OK;
}

/* The nodes of a batch and of the own vertices fit in one array. The last has those of both. */
static struct source_batch first_batch(const struct merger *merger) {
  uint64_t slice = slice_room(&merger->trees.layout);
  uint64_t most = merger->room - slice - merger->trees.layout.ranks;
  uint64_t batches =
      merger->trees.searcher->mask.allowed_arcs ? divide_up(merger->sources.busiest, most) : 0;
  return (struct source_batch){0, batches, merger->buffer, merger->arrays[2] + slice};
}

static void number(const struct trees *trees, const bit_id *ids, uint64_t count, uint32_t *nodes) {
  FOR_EACH(trees->device, number_ids, count, .set = trees->set, .ids = ids, .numbers = nodes);
}

/* The batch's roots have become nodes. */
static void tie_batch(const struct merger *merger, const struct source_batch *batch,
                      const uint32_t *own_nodes, uint64_t nodes, uint64_t pair_room) {
  const struct union_find *union_find = merger->union_find;
  const spate_searcher *searcher = union_find->searcher;
  struct tying tying = {union_find->shard, searcher->query.filter, own_nodes, merger->arrays[0],
                        nodes};
  FOR_EACH(searcher->device, tie_rows, batch->count, .tying = tying, .sources = batch->sources,
           .nodes = batch->roots, .pairs = (struct node_pair *)merger->arrays[1],
           .pair_room = pair_room, .queue = union_find->queue);
  if (batch->index == 0 && merger->giant && !searcher->sharded.undirected)
    FOR_EACH(searcher->device, tie_to_giant, tying.shard.layout.owned, .tying = tying,
             .giant = merger->giant, .queue = union_find->queue);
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
static spate_status hook_batch(struct merger *merger, const struct source_batch *batch) {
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
  tie_batch(merger, batch, groups.leaders, nodes, 0);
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
  for (struct source_batch batch = first_batch(merger); batch.index < batch.batches;
       batch.index++) {
    TRY(sources_take(&merger->trees, &merger->sources, &batch, merger->arrays[1]));
    TRY(hook_batch(merger, &batch));
  }
  merger->rounds++;
  return jump_to_roots(merger);
}

/* The words of each rank's slot in the buffer, which make whole multiples of 8 bytes. */
static uint64_t window_of(const struct layout *layout) {
  return slice_room(layout) / layout->ranks / 2 * 2;
}

/* Gathers arrays[1], a copy of the links, or else that and arrays[2], the sizes and the names. */
static spate_status combine(const struct merger *merger, uint64_t nodes, bool unites) {
  const struct trees *trees = &merger->trees;
  uint64_t arrays = unites ? 1 : 2;
  uint64_t window = window_of(&trees->layout) / arrays;
  for (uint64_t first = 0; first < nodes; first += window) {
    uint64_t count = min_u64(window, nodes - first);
    struct node_slots slots = {trees->layout, merger->buffer, round_up(arrays * count, 2),
                               (uint32_t)first, merger->arrays[0]};
    for (uint64_t i = 0; i < arrays; i++)
      device_copy(trees->device, merger->buffer + trees->layout.rank * slots.slot + i * count,
                  merger->arrays[1 + i] + first, count * sizeof(uint32_t));
    TRY(exchange_gather(trees->searcher->exchange, merger->buffer, slots.slot * sizeof(uint32_t)));
    if (unites)
      FOR_EACH(trees->device, unite_slots, count, .slots = slots);
    else
      FOR_EACH(trees->device, add_slots, count, .slots = slots, .sizes = merger->arrays[1],
               .names = merger->arrays[2]);
  }
  return SPATE_OK;
}

/* Gives all ranks the same flat union-find, and the name of each node. The roots are nodes by now.
 */
static spate_status name_on_all(const struct merger *merger, uint64_t nodes,
                                struct component_totals *totals) {
  const struct trees *trees = &merger->trees;
  uint32_t *links = merger->arrays[0];
  uint32_t *sizes = merger->arrays[1];
  stored_index *names = merger->arrays[2];
  FOR_EACH(trees->device, flatten_forest, nodes, .links = links);
  device_copy(trees->device, merger->arrays[1], links, nodes * sizeof *links);
  TRY(combine(merger, nodes, true));
  FOR_EACH(trees->device, flatten_forest, nodes, .links = links);
  measure_own(trees, &(struct measure_trees_args){.sizes = sizes, .names = names, .links = links},
              nodes);
  TRY(combine(merger, nodes, false));
  FOR_EACH(trees->device, finish_nodes, nodes, .links = links, .sizes = sizes, .names = names,
           .totals = trees->layout.rank == 0 ? totals : NULL);
  return SPATE_OK;
}

/* Every vertex that is left is a node, which all ranks know. So nothing need be asked or routed. */
static spate_status finish_beside_giant(const struct merger *merger, struct labelling labelling) {
  const struct trees *trees = &merger->trees;
  const struct numbering *numbering = &trees->searcher->sharded.numbering;
  struct device *device = trees->device;
  uint64_t nodes = merger->search.left + 1;
  FOR_EACH(device, number_rest, trees->layout.words / ENTRIES_PER_RUN,
           .level = merger->search.level, .words = trees->set.words, .ids = merger->buffer);
  FOR_EACH(device, number_own, trees->layout.owned, .set = trees->set, .giant = merger->giant,
           .nodes = trees->roots);
  FOR_EACH(device, count_from, nodes, .numbers = merger->arrays[0]);
  /* A node's link stands for it as well as the node itself. */
  struct source_batch rest = {
      .sources = merger->buffer, .roots = merger->arrays[0] + 1, .count = (uint32_t)nodes - 1};
  tie_batch(merger, &rest, trees->roots, nodes, merger->room);
  TRY(name_on_all(merger, nodes, labelling.totals));
  FOR_EACH(device, label_beside_giant, numbering->by_stored.count, .id_of = numbering->id_of,
           .first = (stored_index)numbering->by_stored.first, .giant = merger->giant,
           .set = trees->set, .names = merger->arrays[2], .labels = labelling.labels);
  return exchange_wait(trees->searcher->exchange);
}

static spate_status finish_on_all(struct merger *merger, uint64_t nodes, uint64_t own_first,
                                  struct labelling labelling) {
  struct trees *trees = &merger->trees;
  struct exchange *exchange = trees->searcher->exchange;
  number_words(trees->device, own_slice(trees), trees->layout.slice_words, (uint32_t)own_first,
               trees->next_number);
  TRY(exchange_gather(exchange, trees->set.words,
                      trees->layout.slice_words * sizeof(struct row_index)));
  number(trees, trees->roots, trees->layout.owned, trees->roots);
  FOR_EACH(trees->device, count_from, nodes, .numbers = merger->arrays[0]);
  TRY(exchange_wait(exchange));
  for (struct source_batch batch = first_batch(merger); batch.index < batch.batches;
       batch.index++) {
    TRY(sources_take(&merger->trees, &merger->sources, &batch, merger->arrays[1]));
    tie_batch(merger, &batch, trees->roots, nodes, (uint64_t)(batch.roots - merger->arrays[1]) / 2);
  }
  TRY(name_on_all(merger, nodes, labelling.totals));
  TRY(exchange_wait(exchange));
  return label_by_index(trees, merger->arrays[2], labelling.labels);
}

spate_status merger_label(struct merger *merger, struct labelling labelling) {
  struct trees *trees = &merger->trees;
  uint64_t few = min_u64(min_u64(merger->room, hooks.gathered_trees),
                         MOST_WINDOWS * window_of(&trees->layout));
  for (size_t i = 0; i < COUNT_OF(merger->arrays); i++)
    merger->arrays[i] = trees->scratch + i * merger->room;
  merger->buffer = labelling.labels;
  TRY(giant_seek(&merger->search, &trees->giant_root));
  merger->giant = trees->giant_root == NO_VERTEX ? NULL : merger->search.level.giant;
  if (merger->giant && merger->search.left < min_u64(few, slice_room(&trees->layout)))
    return finish_beside_giant(merger, labelling);
  TRY(start_trees(merger));
  for (uint64_t nodes = 0, own_first = 0;;) {
    uint64_t before = nodes;
    TRY(count_nodes(merger, &nodes, &own_first));
    if (nodes <= few)
      return finish_on_all(merger, nodes, own_first, labelling);
    if (nodes == before)
      return label_trees(trees, labelling);
    TRY(run_round(merger));
  }
}
