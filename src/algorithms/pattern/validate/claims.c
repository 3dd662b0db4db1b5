/* Compares each kind of result with what the plain search finds. */
#include <inttypes.h>

#include "src/algorithms/pattern/validate/walks.h"

static const char WORK[] = "validating the pattern";

static const struct query *query_of(const struct walk_graph *graph) {
  return &graph->recount.searcher->query;
}

static void check_totals(struct recount *recount, const struct walks *walks,
                         spate_bfs_result claimed) {
  const spate_bfs_result *right = &walks->totals;
  if (claimed.reached != right->reached || claimed.max_depth != right->max_depth ||
      claimed.depth_sum != right->depth_sum)
    recount_note(recount, NAMING(walks->sources.items[0]),
                 "the count, greatest depth and depth sum from @ are %" PRIu64 ", %" PRIu64
                 " and %" PRIu64 ", not %" PRIu64 ", %" PRIu64 " and %" PRIu64,
                 claimed.reached, claimed.max_depth, claimed.depth_sum, right->reached,
                 right->max_depth, right->depth_sum);
}

struct claimed_search {
  const struct walk_graph *graph;
  const spate_bfs_result *totals;
  uint32_t *depths; /* in both, -1 is UINT32_MAX */
  stored_index *parents;
};

static void take_row(struct recount *recount, uint64_t row, const double *values, void *user) {
  const struct claimed_search *claim = user;
  claim->depths[row] = (uint32_t)(int64_t)values[0];
  claim->parents[row] = (stored_index)(int64_t)values[1];
  if (values[1] >= (double)recount->vertices || (values[0] < 0) != (values[1] < 0))
    recount_note(recount, NAMING((stored_index)row),
                 "vertex @ has the depth %.0f, but the parent %.0f", values[0], values[1]);
}

static void check_search(struct recount *recount, uint64_t job, void *user) {
  (void)job;
  const struct claimed_search *claim = user;
  const struct query *query = query_of(claim->graph);
  const struct walks *walks =
      find_walks(claim->graph, query->sources, query->max_depth, claim->parents);
  for (stored_index v = 0; v < recount->vertices && !recount->fault.text[0]; v++) {
    int64_t depth = match_depth(walks, v);
    uint32_t verdict = walks->ends[v].verdict;
    if (claim->depths[v] != (uint32_t)depth)
      recount_note(recount, NAMING(v), "vertex @ has the depth %" PRId32 ", not %" PRId64,
                   (int32_t)claim->depths[v], depth);
    else if (depth >= 0 && !(verdict & PARENT_FITS))
      recount_note(recount, NAMING(v, claim->parents[v]),
                   "no shortest matching walk comes to @ from its parent @");
    else if (query->given.reproducible && verdict & LOWER_FITS)
      recount_note(recount, NAMING(v, claim->parents[v]), "vertex @ has a lower parent than @");
  }
  check_totals(recount, walks, *claim->totals);
}

spate_status walk_graph_check_search(struct walk_graph *graph, const spate_bfs_result *totals) {
  SCOPED_POOL(scratch);
  struct recount *recount = &graph->recount;
  struct claimed_search claim = {graph, totals};
  TRY(HOST_ARRAY(&scratch, claim.depths, recount->vertices));
  TRY(HOST_ARRAY(&scratch, claim.parents, recount->vertices));
  TRY(recount_read(recount, NULL, (const char *[]){"depth", "parent", NULL}, take_row, &claim));
  return recount_run(recount, 1, WORK, check_search, &claim);
}

spate_status validate_pattern_search(spate_searcher *searcher, const spate_bfs_result *totals) {
  SCOPED_POOL(pool);
  struct walk_graph *graph;
  TRY(walk_graph_open(searcher, &pool, 1, &graph));
  return walk_graph_check_search(graph, totals);
}

struct claimed_rows {
  struct walk_graph *graph;
  const spate_each_result *rows;
};

static void check_row(struct recount *recount, uint64_t row, void *user) {
  const struct claimed_rows *claim = user;
  const spate_each_result *rows = claim->rows;
  stored_index source = (stored_index)rows->sources[row];
  check_totals(
      recount,
      find_walks(claim->graph, (struct vertex_set){1, &source}, query_of(claim->graph)->max_depth,
                 NULL),
      (spate_bfs_result){rows->reached[row], rows->max_depths[row], rows->depth_sums[row]});
}

spate_status validate_pattern_each(spate_searcher *searcher, const spate_each_result *rows) {
  SCOPED_POOL(pool);
  struct claimed_rows claim = {.rows = rows};
  TRY(walk_graph_open(searcher, &pool, rows->count, &claim.graph));
  return recount_run(&claim.graph->recount, rows->count, WORK, check_row, &claim);
}

/* A search that goes as far as a claimed length finds a wrong one out. -1 takes the whole. */
static uint32_t depth_to_check(const struct walk_graph *graph, int64_t length) {
  return (uint32_t)min_u64((uint64_t)length, query_of(graph)->max_depth);
}

static void check_length(struct recount *recount, const struct walks *walks, stored_index target,
                         int64_t length) {
  int64_t depth = match_depth(walks, target);
  stored_index source = walks->sources.items[0];
  if (depth != length && depth < 0)
    recount_note(recount, NAMING(source, target),
                 "no matching walk from @ to @ has the length %" PRId64, length);
  else if (depth != length)
    recount_note(recount, NAMING(source, target),
                 "the shortest matching walk from @ to @ has the length %" PRId64 ", not %" PRId64,
                 depth, length);
}

struct claimed_routes {
  struct walk_graph *graph;
  const spate_routes_result *routes;
  struct source_runs runs;
};

static void check_run(struct recount *recount, uint64_t run, void *user) {
  const struct claimed_routes *claim = user;
  const spate_routes_result *routes = claim->routes;
  const uint64_t *first = claim->runs.keys + claim->runs.firsts[run];
  const uint64_t *end = claim->runs.keys + claim->runs.firsts[run + 1];
  stored_index source = (stored_index)(*first >> 32);
  uint32_t depth = 0;
  for (const uint64_t *key = first; key < end; key++)
    depth = max_u32(depth, depth_to_check(claim->graph, routes->lengths[(uint32_t)*key]));
  const struct walks *walks =
      find_walks(claim->graph, (struct vertex_set){1, &source}, depth, NULL);
  for (const uint64_t *key = first; key < end; key++)
    check_length(recount, walks, (stored_index)routes->targets[(uint32_t)*key],
                 routes->lengths[(uint32_t)*key]);
}

spate_status validate_pattern_routes(spate_searcher *searcher, const spate_routes_result *routes) {
  SCOPED_POOL(pool);
  struct claimed_routes claim = {.routes = routes};
  TRY(sort_by_source(routes->sources, routes->count, &pool, &claim.runs));
  TRY(walk_graph_open(searcher, &pool, claim.runs.count, &claim.graph));
  return recount_run(&claim.graph->recount, claim.runs.count, WORK, check_run, &claim);
}

struct claimed_path {
  struct walk_graph *graph;
  const spate_path_result *path;
  stored_index target;
};

/* Over the arcs of a step that run the ways which the path gives. */
static uint64_t prospects_after_step(const struct claimed_path *claim, int64_t step,
                                     uint64_t before) {
  const struct walk_graph *graph = claim->graph;
  const spate_path_result *path = claim->path;
  spate_vertex from = path->vertices[step - 1];
  uint64_t after = 0;
  for (uint64_t arc = graph->recount.firsts[from]; arc < graph->recount.ends[from]; arc++)
    if (graph->recount.heads[arc] == path->vertices[step] &&
        (!path->ways || path->ways[step] >> graph->tags[arc] % 2 & 1))
      after |= prospects_after(&graph->prospects, before, graph->tags[arc]);
  return after;
}

static void check_path(struct recount *recount, uint64_t job, void *user) {
  (void)job;
  const struct claimed_path *claim = user;
  const struct walk_graph *graph = claim->graph;
  const spate_path_result *path = claim->path;
  const struct vertex_set *sources = &query_of(graph)->sources;
  const struct walks *walks =
      find_walks(graph, *sources, depth_to_check(graph, path->length), NULL);
  check_length(recount, walks, claim->target, path->length);
  if (path->length < 0)
    return;
  if (!vertex_set_has(sources, (stored_index)path->vertices[0]) ||
      path->vertices[path->length] != claim->target)
    recount_note(recount, NAMING(claim->target), "the path does not lead from a source to @");
  uint64_t prospects = graph->prospects.at_start;
  for (int64_t step = 1; step <= path->length && !recount->fault.text[0]; step++) {
    stored_index from = (stored_index)path->vertices[step - 1];
    prospects = walk_goes_on(graph, walks, from) ? prospects_after_step(claim, step, prospects) : 0;
    if (!prospects)
      recount_note(recount, NAMING(from), "the pattern does not allow step %" PRId64 ", from @",
                   step);
  }
  if (!(prospects & MATCHES))
    recount_note(recount, NAMING(claim->target), "the path to @ spells only a part of the pattern");
}

spate_status validate_pattern_path(spate_searcher *searcher, stored_index target,
                                   const spate_path_result *path) {
  SCOPED_POOL(pool);
  struct claimed_path claim = {.path = path, .target = target};
  TRY(walk_graph_open(searcher, &pool, 1, &claim.graph));
  return recount_run(&claim.graph->recount, 1, WORK, check_path, &claim);
}
