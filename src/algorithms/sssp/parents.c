/* The tree of a search by weight, made from its final distances, so that no race decides it.
 *
 * Nearest sources flow along the tight arcs, and the lowest stays. Parents then follow
 * kernels/shard/parent_rule.h, among the arcs that start with the same source. Its first part
 * leaves *orphans*, which have only flat arcs. Those are adopted in waves, breadth first, each by a
 * vertex that already has a parent. */
#include "src/algorithms/sssp/sssp.h"

struct wave {
  enum tie_update update;
  int woken; /* which list gets the vertices that the updates lead to */
  bool is_last;
};

static void receive_ties(struct sssp *sssp, uint64_t places, const void *user) {
  const struct wave *wave = user;
  FOR_EACH(sssp->device, take_ties, places, .tree = sssp->tree, .update = wave->update,
           .slots = sssp->slots);
  struct some_ids ids = {words_of(sssp->slots, sizeof *sssp->slots / sizeof(uint32_t), 0)};
  if (wave->update != NEW_ORPHANS && !wave->is_last)
    for (struct tiers tiers = first_tier(sssp, ids, places); tiers.items; next_tier(sssp, &tiers))
      FOR_EACH(sssp->device, follow_ties, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
               .update = wave->update, .woken = sssp->lists[wave->woken]);
}

/* Shares the list that the wave does not fill. */
static spate_status spread_wave(struct sssp *sssp, struct wave wave, bool *had_updates) {
  enum need need = NEEDS_NOTHING;
  TRY(read_counters(sssp));
  team_progress(sssp->searcher->team, "choosing among ties");
  TRY(share_list(sssp, !wave.woken, wave.update == NEW_SOURCES ? sssp->tree.nearest : NULL,
                 receive_ties, &wave, &need));
  *had_updates = need != NEEDS_NOTHING;
  return SPATE_OK;
}

/* Floods from one source in 2^`thinning`, and gives up after `*budget` updates, leaving none. */
static spate_status flood_sources(struct sssp *sssp, uint32_t source_count, uint32_t thinning,
                                  uint64_t *budget) {
  FOR_EACH(sssp->device, root_sources, source_count, .layout = sssp->search.graph.layout,
           .sources = sssp->sources, .tree = sssp->tree, .changed = sssp->lists[0],
           .thinning = thinning);
  bool had_updates = true;
  for (int woken = 1; had_updates; woken = !woken) {
    uint64_t before = sssp->shared_places;
    TRY(spread_wave(sssp, (struct wave){NEW_SOURCES, woken, *budget == 0}, &had_updates));
    *budget -= min_u64(*budget, sssp->shared_places - before);
  }
  return SPATE_OK;
}

static void forget_sources(struct sssp *sssp) {
  uint64_t count;
  struct some_ids ids = touched_ids(sssp, false, &count);
  FOR_EACH(sssp->device, forget_nearest, count, .search = sssp->search, .ids = ids,
           .nearest = sssp->tree.nearest);
}

/* Where many sources tie, ever lower ones may reach a vertex one after another. Then they start
 * again in random batches, each four times the last, of which a vertex expects three to be lower
 * than all before, as in Cohen's least-element lists. */
static spate_status find_nearest(struct sssp *sssp, uint32_t source_count) {
  uint64_t budget = 8 * numbering_ids(&sssp->searcher->sharded.numbering) + 1;
  forget_sources(sssp);
  TRY(flood_sources(sssp, source_count, 0, &budget));
  if (budget > 0)
    return SPATE_OK;
  forget_sources(sssp);
  budget = UINT64_MAX;
  for (int thinning = 32; thinning >= 0; thinning -= 2)
    if ((uint64_t)source_count >> thinning)
      TRY(flood_sources(sssp, source_count, (uint32_t)thinning, &budget));
  return SPATE_OK;
}

/* List 0 has the orphans that may find a parent now, and list 1 those that just did. */
static spate_status adopt_orphans(struct sssp *sssp) {
  struct some_ids candidates = {plain_words(sssp->lists[0].ids)};
  bool had_updates;
  TRY(spread_wave(sssp, (struct wave){NEW_ORPHANS, 1}, &had_updates));
  while (had_updates) {
    uint64_t count = sssp->counters->listed[0];
    for (struct tiers tiers = first_tier(sssp, candidates, count); tiers.items;
         next_tier(sssp, &tiers))
      FOR_EACH(sssp->device, choose_parents, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
               .adopts = true);
    FOR_EACH(sssp->device, list_by_parent, count, .search = sssp->search, .ids = candidates,
             .parents = sssp->tree.parents, .adopted = true, .list = sssp->lists[1]);
    device_fill(sssp->device, sssp->lists[0].count, 0, sizeof(uint32_t));
    TRY(spread_wave(sssp, (struct wave){NEW_PARENTS, 0}, &had_updates));
    TRY(read_counters(sssp));
    had_updates = sssp->counters->listed[0] > 0;
    TRY(team_reduce(sssp->searcher->team, &had_updates, 1, MPI_C_BOOL, MPI_LOR));
  }
  return SPATE_OK;
}

spate_status sssp_grow_tree(struct sssp *sssp, uint32_t source_count) {
  if (sssp->tree.nearest)
    TRY(find_nearest(sssp, source_count));
  uint64_t count;
  struct some_ids own = touched_ids(sssp, true, &count);
  for (struct tiers tiers = first_tier(sssp, own, count); tiers.items; next_tier(sssp, &tiers))
    FOR_EACH(sssp->device, choose_parents, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
             .adopts = false, .doubtful = sssp->lists[1]);
  FOR_EACH(sssp->device, root_sources, source_count, .layout = sssp->search.graph.layout,
           .sources = sssp->sources, .tree = sssp->tree);
  TRY(read_counters(sssp));
  FOR_EACH(sssp->device, list_by_parent, sssp->counters->listed[1], .search = sssp->search,
           .ids = {plain_words(sssp->lists[1].ids)}, .parents = sssp->tree.parents,
           .adopted = false, .list = sssp->lists[0]);
  device_fill(sssp->device, sssp->lists[1].count, 0, sizeof(uint32_t));
  return adopt_orphans(sssp);
}
