/* From the arcs of the paths to the input's edges. Those are among the edges of the subgraph of the
 * paths' vertices. Each of these goes to the slab that would list it as an arc, which keeps it if
 * it does. */
#include "src/algorithms/all_paths/all_paths.h"
#include "src/algorithms/subgraph/subgraph.h"
#include "src/searcher/path.h"

enum { OFFERS_PER_THREAD = 1 << 14 };

/* An entry, as one of the arcs that it stands for. */
struct offer {
  stored_index start;
  stored_index end;
  uint32_t kind;
  uint32_t is_turned; /* the entry runs from the end to the start, and has a direction */
  double weight;
};

static spate_status offer_entries(const spate_searcher *searcher, const struct derivation *derived,
                                  struct pool *pool, struct keyed_items *list) {
  const struct edge_batch *edges = &derived->edges;
  bool forwards = follows_forwards(searcher);
  bool backwards = follows_backwards(searcher) || derived->symmetry == EDGES_MIRRORED;
  struct offer *offers;
  uint64_t count = 0;
  TRY(HOST_ARRAY(pool, offers, edges->count << (forwards && backwards)));
  for (uint64_t i = 0; i < edges->count; i++) {
    uint32_t kind = edges->kinds ? edges->kinds[i] : DEFAULT_KIND;
    double weight = edges->weights.upper ? weight_at(edges->weights, i) : 0;
    if (forwards)
      offers[count++] = (struct offer){edges->sources[i], edges->targets[i], kind, false, weight};
    if (backwards)
      offers[count++] =
          (struct offer){edges->targets[i], edges->sources[i], kind, has_ways(searcher), weight};
  }
  *list = (struct keyed_items){offers, count, sizeof *offers / 4, 0, searcher->info.vertices};
  return send_to_shares(searcher->team, pool, list);
}

/* Leaves the offers that are arcs of the paths, and by weight only the lightest for each. */
static spate_status choose_offers(const struct all_paths *paths, struct keyed_items *list) {
  SCOPED_POOL(scratch);
  const struct arc_list *arcs = &paths->arcs;
  struct offer *offers = list->items;
  uint64_t *places;
  double *least;
  uint64_t count = 0;
  TRY(HOST_ARRAY(&scratch, places, list->count));
  TRY(HOST_ARRAY(&scratch, least, arcs->count));
  for (uint64_t i = 0; i < arcs->count; i++)
    least[i] = INFINITY;
#pragma omp parallel for if (list->count > OFFERS_PER_THREAD)
  for (uint64_t i = 0; i < list->count; i++) {
    uint64_t arc = (uint64_t)offers[i].start << 32 | offers[i].end;
    uint64_t place = lower_bound_u64(arcs->arcs, arcs->count, arc);
    places[i] = place < arcs->count && arcs->arcs[place] == arc ? place : arcs->count;
  }
  for (uint64_t i = 0; i < list->count; i++)
    if (places[i] < arcs->count)
      least[places[i]] = fmin(least[places[i]], offers[i].weight);
  for (uint64_t i = 0; i < list->count; i++)
    if (places[i] < arcs->count &&
        (!paths->metric.weighted || offers[i].weight == least[places[i]]))
      offers[count++] = offers[i];
  list->count = count;
  return interrupt_poll();
}

static spate_status add_entries(spate_searcher *searcher, const struct all_paths *paths,
                                const struct kept_vertices *kept, struct derivation *derived) {
  SCOPED_POOL(scratch);
  spate_graph *graph = searcher->graph;
  struct keyed_items list;
  struct edge_batch added;
  /* Only the input knows the directions of a graph that was opened without them. */
  TRY(subgraph_add_edges(graph, graph->edges.was_directed ? NULL : searcher,
                         searcher->query.entries, kept, derived));
  TRY(offer_entries(searcher, derived, &scratch, &list));
  TRY(choose_offers(paths, &list));
  derived->edges.count = 0;
  TRY(derivation_add(derived, list.count, &added));
  const struct offer *offer = list.items;
  for (uint64_t i = 0; i < list.count; i++, offer++) {
    added.sources[i] = offer->is_turned ? offer->end : offer->start;
    added.targets[i] = offer->is_turned ? offer->start : offer->end;
    if (added.kinds)
      added.kinds[i] = offer->kind;
    if (added.weights.upper)
      put_weight(added.weights, i, offer->weight);
  }
  return SPATE_OK;
}

spate_status derive_paths(spate_searcher *searcher, const struct all_paths *paths,
                          spate_graph **graph) {
  SCOPED_POOL(scratch);
  const struct edge_source *edges = &searcher->graph->edges;
  struct derivation derived;
  struct kept_vertices kept;
  TRY(kept_vertices_unite(searcher->team, edges->vertex_count,
                          VERTEX_RUNS({&paths->target, isfinite(paths->totals.distance) != 0},
                                      {(stored_index *)paths->arcs.arcs, 2 * paths->arcs.count}),
                          &scratch, &kept));
  TRY(derivation_start(&derived, searcher->graph, "the shortest paths", DERIVED_AS_PARENT, graph));
  TRY(team_agree(searcher->team, SPATE_OK));
  bool arcs_tell_all =
      !edges->has_kinds && !edges->has_weights &&
      !(has_ways(searcher) && follows_forwards(searcher) && follows_backwards(searcher));
  TRY(arcs_tell_all ? arc_list_derive(paths->arcs, !follows_forwards(searcher), &derived)
                    : add_entries(searcher, paths, &kept, &derived));
  derived.symmetry = EDGES_DIRECTED;
  return derivation_finish(&derived, &kept);
}
