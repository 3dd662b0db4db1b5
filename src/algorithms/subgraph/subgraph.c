/* The public call: which vertices a subgraph has. */
#include "src/algorithms/subgraph/subgraph.h"

#include "base/same_options.h"
#include "src/algorithms/components/components.h"

struct selection {
  struct pool *pool;
  spate_graph *graph;
  spate_searcher *searcher;
  struct kept_vertices kept;
};

static spate_status check_request(const spate_graph *graph, const spate_query *query,
                                  const spate_subgraph_options *options) {
  const struct {
    bool is_broken;
    const char *rule;
  } rules[] = {
      {query->source_count || query->stop_count || query->max_depth || query->sources_only ||
           query->pattern,
       "of a query, a subgraph takes only kinds and avoided vertices"},
      {(query->avoid_count && !query->avoid) || (options->only_count && !options->only),
       "a count of vertices needs their list"},
      {(unsigned)options->largest > SPATE_LARGEST_STRONG, "largest must be NONE, WEAK or STRONG"},
      {options->largest && options->only, "give a list of vertices or largest, not both"},
      {options->searcher && options->searcher->graph != graph, "the searcher is of another graph"},
  };
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (rules[i].is_broken)
      return FAIL(SPATE_ERROR_INPUT, "%s", rules[i].rule);
  return SPATE_OK;
}

static bool has_vertex(const struct kept_vertices *set, uint64_t vertex) {
  return kept_place(set, (stored_index)vertex) != NO_VERTEX;
}

/* Local. The set of a caller's list, without those of another set, which is optional. */
static spate_status take_list(const struct selection *chosen, const spate_vertex *list,
                              uint64_t count, const struct kept_vertices *left_out,
                              struct kept_vertices *set) {
  SCOPED_POOL(scratch);
  struct team *team = &chosen->graph->context->team;
  struct team alone = team_alone(team);
  stored_index *vertices;
  uint64_t taken = 0;
  TRY(HOST_ARRAY(&scratch, vertices, count));
  for (uint64_t i = 0; i < count; i++) {
    TRY(graph_check_vertex(chosen->graph, list[i]));
    if (!left_out || !has_vertex(left_out, (uint64_t)list[i]))
      vertices[taken++] = (stored_index)list[i];
  }
  TRY(kept_vertices_unite(&alone, chosen->graph->edges.vertex_count, VERTEX_RUNS({vertices, taken}),
                          chosen->pool, set));
  kept_vertices_list(set, (struct share){0, set->count}, vertices);
  team_expect_same(team, "vertices", XXH3_64bits(vertices, set->count * sizeof *vertices));
  return SPATE_OK;
}

static spate_status keep_largest(struct selection *chosen) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = chosen->searcher;
  struct share slab = team_share(searcher->team, searcher->info.vertices);
  stored_index label;
  stored_index *items;
  uint64_t count = 0;
  TRY(components_find_largest(searcher, &label));
  TRY(HOST_ARRAY(&scratch, items, slab.count));
  TRY(device_download(searcher->device, items, components_of(searcher)->labels,
                      slab.count * sizeof *items));
  for (uint64_t i = 0; label != NO_VERTEX && i < slab.count; i++)
    if (items[i] == label)
      items[count++] = (stored_index)(slab.first + i);
  return kept_vertices_unite(searcher->team, chosen->graph->edges.vertex_count,
                             VERTEX_RUNS({items, count}), chosen->pool, &chosen->kept);
}

static spate_status keep_all_but(struct selection *chosen, const struct kept_vertices *avoided) {
  SCOPED_POOL(scratch);
  struct team *team = &chosen->graph->context->team;
  uint32_t vertices = chosen->graph->edges.vertex_count;
  struct share slab = team_share(team, vertices);
  stored_index *items;
  uint64_t count = 0;
  chosen->kept = (struct kept_vertices){vertices};
  if (avoided->count == 0)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, items, slab.count));
  for (uint64_t vertex = slab.first; vertex < slab.first + slab.count; vertex++)
    if (!has_vertex(avoided, vertex))
      items[count++] = (stored_index)vertex;
  return kept_vertices_unite(team, vertices, VERTEX_RUNS({items, count}), chosen->pool,
                             &chosen->kept);
}

static spate_status choose_vertices(struct selection *chosen, const spate_query *query,
                                    const spate_subgraph_options *options) {
  struct kept_vertices avoided;
  TRY(take_list(chosen, query->avoid, query->avoid_count, NULL, &avoided));
  if (options->only)
    TRY(take_list(chosen, options->only, options->only_count, &avoided, &chosen->kept));
  TRY(team_agree(&chosen->graph->context->team, SPATE_OK));
  if (!options->largest)
    return options->only ? SPATE_OK : keep_all_but(chosen, &avoided);
  if (!chosen->searcher)
    return FAIL(SPATE_ERROR_INPUT, "the largest component needs a searcher");
  const spate_components_result *result;
  bool is_strong = options->largest == SPATE_LARGEST_STRONG && !options->undirected;
  if (is_strong && chosen->searcher->direction == SPATE_DIRECTION_UNDIRECTED &&
      chosen->graph->edges.symmetry == EDGES_DIRECTED)
    return FAIL(SPATE_ERROR_INPUT, "strong components need a searcher that heeds the directions");
  TRY((is_strong ? spate_strong_components : spate_components)(chosen->searcher, query, &result));
  return keep_largest(chosen);
}

static spate_status make_subgraph(spate_graph *graph, const spate_query *their_query,
                                  const spate_subgraph_options *their_options,
                                  spate_graph **subgraph) {
  SCOPED_POOL(pool);
  struct team *team = &graph->context->team;
  spate_query query;
  spate_subgraph_options options;
  TRY(options_adopt(&query, sizeof query, their_query));
  TRY(options_adopt(&options, sizeof options, their_options));
  TRY(check_request(graph, &query, &options));
  EXPECT_SAME_OPTIONS(team, "options of a subgraph", options, BY_PRESENCE(options.only),
                      NOT_COMPARED(options.only_count), BY_PRESENCE(options.searcher));
  struct entry_filter kinds;
  TRY(graph_filter_kinds(graph, &query, &pool, &kinds));
  size_t bytes = kinds.numbers ? bitset_words(graph->info.kind_count) * sizeof(uint32_t) : 0;
  team_expect_same(team, "query",
                   HASH_OF(query.validates, kinds.mask, XXH3_64bits(kinds.numbers, bytes)));
  struct selection chosen = {&pool, graph, options.searcher};
  struct derivation derived;
  TRY(choose_vertices(&chosen, &query, &options));
  TRY(derivation_start(&derived, graph, "the subgraph", DERIVED_AS_PARENT, subgraph));
  if (options.undirected && derived.symmetry == EDGES_DIRECTED)
    derived.symmetry = EDGES_MIRRORED;
  TRY(subgraph_add_edges(graph, query.validates ? NULL : options.searcher, kinds, &chosen.kept,
                         &derived));
  return derivation_finish(&derived, &chosen.kept);
}

spate_status spate_subgraph(spate_graph *graph, const spate_query *query,
                            const spate_subgraph_options *options, spate_graph **subgraph) {
  ENTER_CONTEXT(graph->context);
  *subgraph = NULL;
  return graph_finish(graph->context, make_subgraph(graph, query, options, subgraph), subgraph);
}
