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
  uint32_t flat_arcs;
};

static void receive_ties(struct sssp *sssp, struct words slots, uint64_t places, const void *user) {
  const struct wave *wave = user;
  FOR_EACH(sssp->device, take_ties, places, .tree = sssp->tree, .update = wave->update,
           .slots = slots, .flat_arcs = wave->flat_arcs);
  struct some_vertices vertices = {slots, .end = NO_VERTEX};
  if (wave->update != NEW_ORPHANS && !wave->is_last)
    for (struct tiers tiers = first_tier(sssp, vertices, places); tiers.items;
         next_tier(sssp, &tiers))
      FOR_EACH(sssp->device, follow_ties, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
               .update = wave->update, .woken = sssp->lists[wave->woken]);
}

/* Shares the list that the wave does not fill. */
static spate_status spread_wave(struct sssp *sssp, struct wave wave, struct standing *standing) {
  team_progress(sssp->searcher->team, "choosing among ties");
  return share_list(sssp,
                    (struct sharing){!wave.woken,
                                     wave.update == NEW_SOURCES ? sssp->tree.nearest : NULL,
                                     receive_ties, &wave},
                    standing);
}

/* Floods from one source in 2^`thinning`, and gives up after `*budget` updates, leaving none. */
static spate_status flood_sources(struct sssp *sssp, uint32_t source_count, uint32_t thinning,
                                  uint64_t *budget) {
  FOR_EACH(sssp->device, root_sources, source_count, .layout = sssp->search.graph.layout,
           .sources = sssp->sources, .tree = sssp->tree, .changed = sssp->lists[0],
           .thinning = thinning);
  struct standing changed = {.updates = 1};
  for (int woken = 1; changed.updates; woken = !woken) {
    TRY(spread_wave(sssp, (struct wave){NEW_SOURCES, woken, *budget == 0}, &changed));
    *budget -= min_u64(*budget, changed.updates);
  }
  return SPATE_OK;
}

static void forget_sources(struct sssp *sssp) {
  uint64_t count;
  struct some_vertices vertices = touched_vertices(sssp, false, &count);
  FOR_EACH(sssp->device, forget_nearest, count, .vertices = vertices,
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
  struct some_vertices candidates = listed_vertices(sssp->lists[0].vertices);
  struct standing orphans;
  uint32_t waves = 0;
  TRY(spread_wave(sssp, (struct wave){NEW_ORPHANS, 1}, &orphans));
  for (uint64_t count = orphans.own_updates; orphans.updates; count = sssp->counters->listed[0]) {
    for (struct tiers tiers = first_tier(sssp, candidates, count); tiers.items;
         next_tier(sssp, &tiers))
      FOR_EACH(sssp->device, choose_parents, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
               .adopts = true);
    FOR_EACH(sssp->device, list_by_parent, count, .vertices = candidates,
             .parents = sssp->tree.parents, .adopted = true, .list = sssp->lists[1]);
    device_fill(sssp->device, sssp->lists[0].count, 0, sizeof(uint32_t));
    struct standing adopted;
    TRY(spread_wave(sssp, (struct wave){NEW_PARENTS, 0, .flat_arcs = ++waves}, &adopted));
    orphans.updates = adopted.updates ? orphans.updates - adopted.updates : 0;
  }
  return SPATE_OK;
}

spate_status sssp_grow_tree(struct sssp *sssp, uint32_t source_count) {
  if (sssp->tree.nearest)
    TRY(find_nearest(sssp, source_count));
  uint64_t count;
  struct some_vertices own = touched_vertices(sssp, true, &count);
  for (struct tiers tiers = first_tier(sssp, own, count); tiers.items; next_tier(sssp, &tiers))
    FOR_EACH(sssp->device, choose_parents, tiers.items, .sweep = tiers.sweep, .tree = sssp->tree,
             .adopts = false, .doubtful = sssp->lists[1]);
  FOR_EACH(sssp->device, root_sources, source_count, .layout = sssp->search.graph.layout,
           .sources = sssp->sources, .tree = sssp->tree);
  TRY(read_counters(sssp));
  FOR_EACH(sssp->device, list_by_parent, sssp->counters->listed[1],
           .vertices = listed_vertices(sssp->lists[1].vertices), .parents = sssp->tree.parents,
           .adopted = false, .list = sssp->lists[0]);
  device_fill(sssp->device, sssp->lists[1].count, 0, sizeof(uint32_t));
  TRY(adopt_orphans(sssp));
  if (sssp->search.graph.layout.ranks > 1)
    FOR_EACH(sssp->device, name_parents, count, .ghosts = sssp->search.ghosts, .vertices = own,
             .parents = sssp->tree.parents);
  return SPATE_OK;
}
