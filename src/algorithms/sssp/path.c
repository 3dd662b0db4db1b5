/* A path of least weight: a search that ends at the target's distance, and the chain of parents. */
#include "src/algorithms/bfs/path.h"
#include "src/algorithms/sssp/sssp.h"

/* The chain passes from shard to shard, and all ranks get all its steps, last first. */
static spate_status trace(struct sssp *sssp, struct pool *pool, struct route_step **steps,
                          uint64_t *count) {
  spate_searcher *searcher = sssp->searcher;
  const struct weighted_view *graph = &sssp->search.graph;
  struct route_leg *on_device;
  struct route_leg *leg;
  TRY(DEVICE_ARRAY(sssp->device, pool, on_device, 1));
  TRY(HOST_ARRAY(pool, leg, 1));
  uint64_t capacity = 0;
  for (leg->next = sssp->search.target; leg->next != NO_VERTEX; *count += leg->count) {
    int owner = (int)owner_of(&graph->layout, leg->next);
    if (owner == searcher->team->rank) {
      FOR_EACH(sssp->device, trace_leg, 1, .layout = graph->layout, .parents = sssp->tree.parents,
               .from = leg->next, .leg = on_device);
      FOR_EACH(sssp->device, describe_leg, MOST_LEG_STEPS, .graph = *graph,
               .with_kinds = searcher->sharded.shards->by_destination,
               .parents = sssp->tree.parents, .stored_of = searcher->sharded.numbering.stored_of,
               .leg = on_device);
      TRY(device_download(sssp->device, leg, on_device, sizeof *leg));
    }
    TRY(team_broadcast(searcher->team, leg, sizeof *leg, owner));
    if (!*steps || *count + leg->count > capacity) {
      capacity = 2 * (*count + leg->count);
      TRY(HOST_RESIZE(pool, *steps, capacity));
    }
    memcpy(*steps + *count, leg->steps, leg->count * sizeof **steps);
  }
  return SPATE_OK;
}

static spate_status describe(spate_searcher *searcher, const struct route_step *steps,
                             uint64_t count, spate_path_result *path) {
  const struct edge_source *edges = &searcher->graph->edges;
  struct pool *pool = &searcher->result.pool;
  spate_vertex *vertices;
  uint32_t *kinds;
  double *weights;
  uint8_t *ways;
  TRY(HOST_ARRAY(pool, vertices, count));
  TRY(HOST_ARRAY(pool, kinds, count));
  TRY(HOST_ARRAY(pool, weights, count));
  TRY(HOST_ARRAY(pool, ways, count));
  uint32_t only_way = follows_forwards(searcher) ? WAY_ALONG : WAY_AGAINST;
  for (uint64_t i = 0; i < count; i++) {
    const struct route_step *step = &steps[count - 1 - i];
    vertices[i] = step->vertex;
    kinds[i] = step->kinds;
    weights[i] = step->weight;
    ways[i] = (uint8_t)(step->ways || i == 0 ? step->ways : only_way);
  }
  path->length = (int64_t)count - 1;
  path->vertices = vertices;
  path->kinds = edges->has_kinds ? kinds : NULL;
  path->weights = weights;
  path->ways = edges->symmetry == EDGES_DIRECTED || edges->was_directed ? ways : NULL;
  return SPATE_OK;
}

/* An isolated target is reached only if it is a source. */
static spate_status find_isolated(spate_searcher *searcher, stored_index target,
                                  spate_path_result *path) {
  const struct vertex_set *sources = &searcher->query.sources;
  for (uint32_t i = 0; i < sources->count; i++)
    if (sources->items[i] == target) {
      path->distance = 0;
      return describe(searcher, &(struct route_step){NAN, target}, 1, path);
    }
  return SPATE_OK;
}

static spate_status find_route(spate_searcher *searcher, const spate_query *query,
                               const spate_sssp_options *options, spate_vertex target) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct sssp *sssp;
  bit_id id;
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(sssp_take_query(searcher, "weighted path", query, options, &sssp));
  TRY(RESULT_START(searcher, spate_path_result));
  spate_path_result *path = path_of(searcher);
  TRY(check_vertex(searcher, "target", target));
  TRY(spread_share(searcher->context, &numbering->by_stored, numbering->id_of, (stored_index)target,
                   &id));
  *path = (spate_path_result){.length = -1, .distance = INFINITY};
  if (id == NO_VERTEX && searcher->query.given.validates) { /* it may only seem isolated */
    TRY(sssp_run(sssp, &searcher->query.sources, NO_VERTEX));
    TRY(sssp_validate_search(sssp, INFINITY));
  }
  if (id == NO_VERTEX)
    return find_isolated(searcher, (stored_index)target, path);
  TRY(sssp_run(sssp, &searcher->query.sources, id));
  path->seconds = searcher_seconds(searcher);

  const struct weighted_search *search = &sssp->search;
  uint64_t width = search->single ? sizeof(float) : sizeof(double);
  distance_key key = 0;
  TRY(device_download(sssp->device, &key, (char *)search->distances + id * width, width));
  double distance = key_value(key, search->single);
  if (searcher->query.given.validates)
    TRY(sssp_validate_search(sssp, distance));
  if (isinf(distance)) /* unless a sum overflowed, which the count refuses */
    return sssp_count_reached(sssp, &(uint64_t){0});
  struct route_step *steps = NULL;
  uint64_t count = 0;
  TRY(trace(sssp, &scratch, &steps, &count));
  path->distance = distance;
  return describe(searcher, steps, count, path);
}

spate_status spate_weighted_path(spate_searcher *searcher, const spate_query *query,
                                 const spate_sssp_options *options, spate_vertex target,
                                 const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_route(searcher, query, options, target), &PATH_RESULT,
                       result);
}
