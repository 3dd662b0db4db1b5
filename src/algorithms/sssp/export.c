/* A search by weight in the user's order, which is also the one that is validated. */
#include "src/algorithms/sssp/sssp.h"
#include "src/searcher/route.h"
#include "src/searcher/validate.h"

static spate_status equip_slab(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct distance_slab *slab = workspace;
  slab->vertices = searcher->sharded.numbering.by_stored;
  TRY(device_allocate(searcher->device, pool, (void *)&slab->distances, slab->vertices.count,
                      sizeof(double), false, "distances"));
  TRY(DEVICE_ARRAY(searcher->device, pool, slab->parents, slab->vertices.count));
  return DEVICE_ARRAY(searcher->device, pool, slab->nearest, slab->vertices.count);
}

static const struct workspace_type slab_workspace = {sizeof(struct distance_slab), equip_slab};

spate_status sssp_export(struct sssp *sssp) {
  if (sssp->exported)
    return SPATE_OK;
  spate_searcher *searcher = sssp->searcher;
  struct distance_slab *slab;
  TRY(searcher_workspace(searcher, &slab_workspace, (void *)&slab));
  sssp->slab = *slab;
  slab = &sssp->slab;
  slab->single = sssp->search.single;
  slab->nearest = sssp->tree.nearest ? slab->nearest : NULL;
  FOR_EACH(sssp->device, blank_unreached, sssp->search.graph.layout.owned, .search = sssp->search,
           .tree = sssp->tree);
  struct route_column columns[MOST_VALUES] = {
      {sssp_parents(sssp).parents, plain_words(slab->parents), NO_VERTEX, .are_parents = true}};
  uint32_t words = slab->single ? 1 : 2;
  for (uint32_t k = 0; k < words; k++)
    columns[1 + k] = (struct route_column){words_of(sssp->search.distances, words, k),
                                           words_of(slab->distances, words, k),
                                           (uint32_t)(unreached_key(slab->single) >> 32 * k)};
  if (slab->nearest)
    columns[1 + words] = (struct route_column){plain_words(sssp->tree.nearest),
                                               plain_words(slab->nearest), NO_VERTEX};
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(route_to_slabs(searcher, columns));
  FOR_EACH(sssp->device, fill_isolated, searcher->query.sources.count, .slab = *slab,
           .sources = sssp->sources);
  TRY(team_agree(searcher->team, device_wait(sssp->device)));
  sssp->exported = true;
  return SPATE_OK;
}

spate_status sssp_validate(spate_searcher *searcher, const struct distance_slab *slab,
                           double limit) {
  return validate_tree(searcher, &searcher->query.sources,
                       (struct claimed_tree){slab->vertices, slab->single ? IN_FLOATS : IN_DOUBLES,
                                             slab->distances, slab->parents, slab->nearest, limit});
}

spate_status sssp_validate_search(struct sssp *sssp, double within) {
  TRY(sssp_export(sssp));
  return sssp_validate(sssp->searcher, &sssp->slab,
                       fmin(within, key_value(sssp->search.limit, sssp->search.single)));
}
