#include "src/algorithms/bfs/tree.h"

#include "kernels/traverse/tree.h"

spate_status tree_grow(struct tree *tree, const struct vertex_set *sources) {
  tree->sources = sources;
  tree->exported = false;
  return traversal_run(tree->traversal, sources);
}

static spate_status lower_parents(struct tree *tree) {
  spate_searcher *searcher = tree->traversal->searcher;
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    const struct search *search = &tree->traversal->parts[index].search;
    FOR_EACH(searcher->device, lower_parents, divide_up(search->shard.arcs, ARCS_PER_RUN), *search,
             searcher->sharded.numbering.stored_of, tree->stored);
  }
  if (searcher->team->size == 1)
    return SPATE_OK;
  /* Depths are the same everywhere, so the minimum leaves them alone. */
  return exchange_minimum(searcher->exchange, (uint32_t *)tree->stored,
                          2 * searcher->info.vertices);
}

static spate_status equip_stored(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct visit **stored = workspace;
  return DEVICE_ARRAY(searcher->device, pool, *stored, searcher->info.vertices);
}

static const struct workspace_type stored_workspace = {sizeof(struct visit *), equip_stored};

spate_status tree_export(struct tree *tree) {
  spate_searcher *searcher = tree->traversal->searcher;
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct visit **kept;
  if (tree->exported)
    return SPATE_OK;
  TRY(searcher_workspace(searcher, &stored_workspace, (void *)&kept));
  tree->stored = *kept;
  TRY(team_agree(searcher->team, SPATE_OK));
  if (searcher->team->size > 1)
    TRY(exchange_gather(searcher->exchange, tree->traversal->visits,
                        (uint64_t)numbering->layout.slice_words * 32 * sizeof(struct visit)));
  FOR_EACH(device, export_visits, numbering->vertices, numbering->layout, numbering->id_of,
           numbering->stored_of, tree->traversal->visits, tree->stored);
  struct source_list sources = tree->traversal->goal.sources;
  FOR_EACH(device, export_isolated_sources, sources.count, sources, tree->stored);
  if (tree->lowest_parents)
    TRY(lower_parents(tree));
  TRY(team_agree(searcher->team, exchange_wait(searcher->exchange)));
  tree->exported = true;
  return SPATE_OK;
}
