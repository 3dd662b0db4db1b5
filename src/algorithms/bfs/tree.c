#include "src/algorithms/bfs/tree.h"

#include "src/searcher/route.h"
#include "src/searcher/validate.h"

spate_status tree_grow(struct tree *tree, const struct vertex_set *sources) {
  tree->sources = sources;
  tree->exported = false;
  return traversal_run(tree->traversal, sources);
}

spate_status tree_grow_ball(struct tree *tree, const struct vertex_set *sources, enum ball_use use,
                            stored_index target) {
  struct ball *ball;
  TRY(HOST_ARRAY(&tree->traversal->searcher->result.pool, ball, 1));
  *ball = (struct ball){use, tree->has_origins, target};
  TRY(ball_grow(tree->traversal, sources, ball));
  tree->sources = sources;
  tree->exported = false;
  tree->ball = ball->is_whole ? ball : NULL;
  return SPATE_OK;
}

spate_status tree_read_depths(const struct tree *tree, const bit_id *ids, uint64_t count,
                              uint32_t *depths) {
  SCOPED_POOL(scratch);
  const struct traversal *traversal = tree->traversal;
  uint32_t *on_device;
  TRY(DEVICE_ARRAY(traversal->device, &scratch, on_device, count));
  FOR_EACH(traversal->device, read_depths, count, .search = traversal->parts->search,
           .visited = final_visited(traversal, 0), .ids = ids, .depths = on_device);
  TRY(device_download(traversal->device, depths, on_device, count * sizeof *depths));
  return team_reduce(traversal->searcher->team, depths, count, MPI_UINT32_T, MPI_MIN);
}

static spate_status equip_slab(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct tree_slab *slab = workspace;
  slab->vertices = searcher->sharded.numbering.by_stored;
  TRY(DEVICE_ARRAY(searcher->device, pool, slab->depths, slab->vertices.count));
  return DEVICE_ARRAY(searcher->device, pool, slab->parents, slab->vertices.count);
}

static const struct workspace_type slab_workspace = {sizeof(struct tree_slab), equip_slab};

/* Leaves stored indices in the visits, where the search left ids. */
static spate_status lower_parents(const struct traversal *traversal) {
  SCOPED_POOL(scratch);
  struct device *device = traversal->device;
  const struct sharded_graph *sharded = traversal->sharded;
  const struct numbering *numbering = &sharded->numbering;
  struct router router = router_for(traversal->searcher->context, &scratch, sharded->arcs / 2);
  uint64_t most = min_u64(router.round_keys, sharded->largest_shard_arcs);
  uint32_t *depths;
  stored_index *vertices;
  TRY(DEVICE_ARRAY(device, &scratch, depths, most));
  TRY(DEVICE_ARRAY(device, &scratch, vertices, most));
  FOR_EACH(device, forget_parents, numbering->by_id.count, .visits = traversal->visits);
  for (const struct part *part = traversal->parts; part < parts_end(traversal); part++)
    for (uint64_t done = 0; done < sharded->largest_shard_arcs; done += most) {
      const struct shard_view *shard = &part->search.shard;
      uint64_t first = min_u64(done, shard->arcs);
      struct message sources = {min_u64(most, shard->arcs - first),
                                plain_words(shard->by_destination.ids + first),
                                {plain_words(depths), plain_words(vertices)}};
      TRY(spread_fetch(
          &router, &numbering->by_id, sources,
          TABLES(words_of(traversal->visits, 2, 0), plain_words(numbering->stored_of))));
      FOR_EACH(device, lower_parents, divide_up(sources.count, ARCS_PER_RUN),
               .search = part->search, .first = first, .depths = depths, .vertices = vertices);
    }
  return SPATE_OK;
}

static spate_status export_visits(struct tree *tree) {
  SCOPED_POOL(scratch);
  const struct traversal *traversal = tree->traversal;
  spate_searcher *searcher = traversal->searcher;
  const struct numbering *numbering = &searcher->sharded.numbering;
  for (uint32_t i = 0; traversal->goal.only_counts && i < searcher->sharded.count; i++)
    FOR_EACH(searcher->device, finish_visits, numbering->layout.slice_words,
             .search = traversal->parts[i].search, .visited = final_visited(traversal, i));
  if (tree->lowest_parents)
    TRY(lower_parents(traversal));
  struct route_column columns[MOST_VALUES] = {
      {words_of(traversal->visits, 2, 0), plain_words(tree->slab.depths), NO_DEPTH},
      {words_of(traversal->visits, 2, 1), plain_words(tree->slab.parents), NO_VERTEX,
       .are_parents = !tree->lowest_parents && !tree->has_origins}};
  if (tree->has_origins) {
    uint64_t *origins;
    TRY(DEVICE_ARRAY(searcher->device, &scratch, origins, numbering->by_id.count));
    TRY(find_origins(traversal, origins));
    columns[1].from = words_of(origins, 2, 0);
    columns[2] =
        (struct route_column){words_of(origins, 2, 1), plain_words(tree->slab.origins), NO_VERTEX};
  }
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(route_to_slabs(searcher, columns));
  FOR_EACH(searcher->device, plant_sources, tree->sources->count, .tree = tree->slab,
           .id_of = numbering->id_of, .only = tree->sources->items[0],
           .many = tree->sources->on_device);
  return device_wait(searcher->device);
}

bool tree_gather(const struct tree *tree, bool parents, struct share rows, struct numbers to) {
  const struct traversal *traversal = tree->traversal;
  const struct numbering *numbering = &traversal->sharded->numbering;
  const struct vertex_set *sources = tree->sources;
  if (tree->exported || tree->ball || tree->has_origins || traversal->goal.only_counts ||
      traversal->sharded->simulated || !numbering->facts.vertices ||
      (parents && tree->lowest_parents))
    return false;
  struct tree_column column = {to, rows.first, rows.count, numbering->id_of,
                               parents ? numbering->stored_of : NULL};
  uint64_t items = divide_up(rows.count, traversal->device->is_gpu ? GPU_ROWS_AT_ONCE : 1);
  FOR_EACH(traversal->device, gather_visits, items, .column = column,
           .visits = words_of(traversal->visits, 2, parents), .source = sources->items[0]);
  if (rows.count && sources->count > 1)
    FOR_EACH(traversal->device, gather_sources, sources->count, .column = column,
             .sources = sources->on_device);
  return true;
}

spate_status tree_export(struct tree *tree) {
  if (tree->exported)
    return SPATE_OK;
  spate_searcher *searcher = tree->traversal->searcher;
  struct device *device = searcher->device;
  const struct tree_slab *slab;
  TRY(searcher_workspace(searcher, &slab_workspace, (void *)&slab));
  tree->slab = *slab;
  if (tree->has_origins)
    TRY(DEVICE_ARRAY(device, &searcher->result.pool, tree->slab.origins, slab->vertices.count));
  TRY(team_agree(searcher->team,
                 tree->ball ? ball_export(tree->ball, device, tree->slab) : export_visits(tree)));
  tree->exported = true;
  return SPATE_OK;
}

spate_status tree_validate(const struct tree *tree, uint32_t max_depth) {
  const struct tree_slab *slab = &tree->slab;
  return validate_tree(tree->traversal->searcher, tree->sources,
                       (struct claimed_tree){slab->vertices, IN_HOPS, slab->depths, slab->parents,
                                             slab->origins, max_depth});
}
