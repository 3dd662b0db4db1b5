/* A search by weight in the user's order, which is also the one that is validated. */
#include "src/algorithms/sssp/sssp.h"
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
  SCOPED_POOL(scratch);
  if (sssp->exported)
    return SPATE_OK;
  spate_searcher *searcher = sssp->searcher;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct distance_slab *slab;
  TRY(searcher_workspace(searcher, &slab_workspace, (void *)&slab));
  sssp->slab = *slab;
  slab = &sssp->slab;
  slab->single = sssp->search.single;
  slab->nearest = sssp->tree.nearest ? slab->nearest : NULL;
  uint64_t count = slab->vertices.count;
  FOR_EACH(sssp->device, fill_slab, count, .search = sssp->search, .slab = *slab,
           .id_of = numbering->id_of, .nearest = sssp->tree.nearest);
  struct router router = router_for(searcher->context, &scratch, numbering->vertices);
  struct words parents = plain_words(slab->parents);
  TRY(spread_fetch(&router, &numbering->by_id, (struct message){count, parents, {parents}},
                   TABLES(sssp_parents(sssp).parents)));
  TRY(spread_look_up(&router, &numbering->by_id, numbering->stored_of, slab->parents, count,
                     slab->parents));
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
