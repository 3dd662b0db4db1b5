/* A search by a pattern from a set of sources, and its table of the vertices that match. */
#include "kernels/pattern/matches.h"
#include "base/clock.h"
#include "kernels/bfs/tree.h"
#include "src/algorithms/pattern/pattern.h"
#include "src/algorithms/pattern/validate.h"
#include "src/searcher/route.h"

struct matches {
  spate_bfs_result totals;
  struct pattern_search *search;
  struct tree_slab slab;
};

/* An isolated source has no node, and matches only by the empty walk. */
static uint64_t isolated_matches(const struct pattern_search *search) {
  return takes_empty_walk(search)
             ? search->searcher->query.sources.count - search->levels[0].all.nodes
             : 0;
}

spate_status pattern_match(spate_searcher *searcher) {
  const struct vertex_set *sources = &searcher->query.sources;
  double start = clock_seconds();
  TRY(RESULT_START(searcher, struct matches));
  struct matches *matches = searcher->result.state;
  spate_bfs_result *totals = &matches->totals;
  TRY(check_has_sources(searcher));
  TRY(pattern_prepare(searcher, &matches->search));
  const struct pattern_search *search = matches->search;
  TRY(pattern_run(matches->search, &(struct batch){sources->items, sources->count}, &(bool){0}));
  struct reach reach = lone_reach(search);
  *totals = (spate_bfs_result){reach.reached + isolated_matches(search), reach.max_depth,
                               reach.depth_sum};
  totals->exchanged_bytes = search->exchanged_bytes;
  totals->seconds = clock_seconds() - start;
  if (!searcher->query.given.validates)
    return SPATE_OK;
  searcher->result.type = &MATCHES_RESULT;
  TRY(validate_pattern_search(searcher, totals));
  totals->validation_seconds = clock_seconds() - start - totals->seconds;
  return SPATE_OK;
}

/* Pushes each level again, now that the depths are known. Leaves stored indices. */
static spate_status lower_parents(struct pattern_search *search, struct match *matches) {
  spate_searcher *searcher = search->searcher;
  struct product *product = &search->product;
  FOR_EACH(searcher->device, name_nodes, own_node_count(search), .layout = product->shard.layout,
           .nodes = nodes_of(search), .stored_of = searcher->sharded.numbering.stored_of);
  product->lowered = matches;
  for (product->depth = 1; product->depth < search->level_count; product->depth++) {
    device_fill(searcher->device, product->tally, 0, sizeof *product->tally);
    if (search->levels[product->depth].all.matches)
      TRY(team_agree(searcher->team, expand_level(search, &search->levels[product->depth - 1])));
  }
  return SPATE_OK;
}

static spate_status export_matches(spate_searcher *searcher) {
  struct matches *state = searcher->result.state;
  struct pattern_search *search = state->search;
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct vertex_set *sources = &searcher->query.sources;
  bool lowers = searcher->query.given.reproducible;
  struct tree_slab *slab = &state->slab;
  uint64_t owned = numbering->by_id.count;
  struct match *matches;
  TRY(RESERVE(search, readings, matches, owned + numbering->by_stored.count));
  *slab = (struct tree_slab){numbering->by_stored, (uint32_t *)(matches + owned)};
  slab->parents = slab->depths + slab->vertices.count;
  device_fill(device, matches, 0xff, owned * sizeof *matches);
  FOR_EACH(device, place_matches, own_node_count(search), .layout = search->product.shard.layout,
           .nodes = nodes_of(search), .matches = matches, .has_parents = !lowers);
  /* The route could name only ghosts, which a parent against an arc need not be. */
  struct words parents = words_of(matches, 2, 1);
  TRY(lowers ? lower_parents(search, matches)
             : spread_fetch(&search->router, &numbering->by_id,
                            (struct message){owned, parents, {parents}},
                            TABLES(plain_words(numbering->stored_of))));
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(route_to_slabs(searcher,
                     ROUTED({words_of(matches, 2, 0), plain_words(slab->depths), NO_DEPTH},
                            {parents, plain_words(slab->parents), NO_VERTEX})));
  if (takes_empty_walk(search))
    FOR_EACH(device, plant_sources, sources->count, .tree = *slab, .id_of = numbering->id_of,
             .only = sources->items[0], .many = sources->on_device);
  return device_wait(device);
}

static void tabulate_matches(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                             struct table *table) {
  (void)table;
  const struct matches *state = searcher->result.state;
  columns[0] = (struct column){"depth", COLUMN_HOPS, state->slab.depths, searcher->device};
  columns[1] = (struct column){"parent", COLUMN_VERTICES, state->slab.parents, searcher->device};
}

/* So that a lone rank's small answer costs only what it touched. */
static spate_status list_matches(spate_searcher *searcher, struct pool *pool,
                                 struct column columns[MOST_COLUMNS], struct table *table) {
  enum { ROWS_PER_SORTED = 32 };
  const struct matches *state = searcher->result.state;
  struct pattern_search *search = state->search;
  uint64_t count = state->totals.reached;
  if (searcher->team->size > 1 || searcher->result.is_complete || isolated_matches(search) ||
      searcher->query.given.reproducible || count > searcher->info.vertices / ROWS_PER_SORTED)
    return SPATE_OK;
  struct pick_matches_args args = {nodes_of(search), searcher->sharded.numbering.stored_of,
                                   .count = &search->product.tally->matches};
  struct picked_row *rows;
  TRY(HOST_ARRAY(pool, rows, count));
  TRY(RESERVE(search, readings, args.picked, count));
  device_fill(searcher->device, args.count, 0, sizeof *args.count);
  TWIN(searcher->device, pick_matches)(searcher->device, &args, own_node_count(search));
  TRY(device_download(searcher->device, rows, args.picked, count * sizeof *rows));
  return table_show_rows(table, columns, rows, count, pool);
}

const struct result_type MATCHES_RESULT = {tabulate_matches, export_matches,
                                           .list_reached = list_matches};

const spate_level *pattern_level(const spate_searcher *searcher, uint64_t depth) {
  const struct pattern_search *search = searcher_latest_workspace(searcher, &pattern_workspace);
  return search && depth < search->level_count && (depth == 0 || search->levels[depth].all.nodes)
             ? &search->levels[depth].shown
             : NULL;
}
