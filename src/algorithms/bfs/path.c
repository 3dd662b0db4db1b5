/* A shortest path: a search that ends at the target's level, and the chain of lowest parents.
 * The chain comes from a ball, from the rows of its own vertices, or from the whole tree. */
#include "src/algorithms/bfs/path.h"

#include <math.h>

#include "kernels/bfs/path.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"

/* The chain passes from slab to slab, and each rank notes its stretches. */
static spate_status trace(struct traversal *traversal, const struct tree_slab *tree,
                          struct waypoint end) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = traversal->searcher;
  struct device *device = searcher->device;
  uint64_t count = end.step + 1ULL;
  stored_index *path;
  struct waypoint *next;
  TRY(DEVICE_ZEROS(device, &scratch, path, count));
  TRY(DEVICE_ARRAY(device, &scratch, next, 1));
  for (struct waypoint at = end; at.vertex != NO_VERTEX;) {
    int owner = (int)spread_owner(&tree->vertices, at.vertex);
    if (owner == searcher->team->rank) {
      FOR_EACH(device, follow_parents, 1, .tree = *tree, .from = at, .path = path, .next = next);
      TRY(device_download(device, &at, next, sizeof at));
    }
    TRY(team_broadcast(searcher->team, &at, sizeof at, owner));
  }
  TRY(device_bring_to_host(device, &scratch, &path, count * sizeof *path));
  TRY(team_reduce(searcher->team, path, count, MPI_UINT32_T, MPI_MAX));
  return describe_steps(traversal, path, end.step);
}

static spate_status trace_ball(const struct tree *tree, struct waypoint end) {
  SCOPED_POOL(scratch);
  stored_index *path;
  TRY(HOST_ARRAY(&scratch, path, end.step + 1ULL));
  path[end.step] = end.vertex;
  for (uint32_t step = end.step; step > 0; step--)
    path[step - 1] = ball_find(tree->ball, path[step])->parent;
  return describe_steps(tree->traversal, path, end.step);
}

/* A lone rank has every depth at hand, so it looks only at the rows of the path's vertices. That
 * is one thread's work, which a GPU does slowly. */
static spate_status climb(struct tree *tree, struct waypoint end) {
  enum { LEAST_GPU_ARCS = 2048, SWEPT_PER_CLIMBED = 1 << 14 };
  SCOPED_POOL(scratch);
  struct traversal *traversal = tree->traversal;
  struct device *device = traversal->device;
  const struct sharded_graph *sharded = traversal->sharded;
  uint64_t budget =
      device->is_gpu ? LEAST_GPU_ARCS + sharded->arcs / SWEPT_PER_CLIMBED : sharded->arcs;
  if (end.step == 0)
    return describe_steps(traversal, &end.vertex, 0);
  if (sharded->numbering.layout.ranks == 1 && 2ULL * end.step < budget) {
    stored_index *path;
    TRY(DEVICE_ARRAY(device, &scratch, path, end.step + 1ULL));
    FOR_EACH(device, climb_rows, 1, .search = traversal->parts->search,
             .visited = final_visited(traversal, 0), .stored_of = sharded->numbering.stored_of,
             .length = end.step, .budget = budget, .path = path);
    TRY(device_bring_to_host(device, &scratch, &path, (end.step + 1ULL) * sizeof *path));
    if (path[0] != NO_VERTEX)
      return describe_steps(traversal, path, end.step);
  }
  TRY(tree_export(tree));
  return trace(traversal, &tree->slab, end);
}

/* Sets the end's step to its depth. */
static spate_status grow_to(struct tree *tree, struct waypoint *end) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = tree->traversal->searcher;
  const struct vertex_set *sources = &searcher->query.sources;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct goal *goal = &tree->traversal->goal;
  TRY(spread_share(searcher->context, &numbering->by_stored, numbering->id_of, end->vertex,
                   &goal->target));
  if (goal->target == NO_VERTEX) /* isolated, so only a source can be it */
    goal->max_depth = 0;
  goal->only_counts = true;
  TRY(tree_grow_ball(tree, sources, BALL_FOR_PATH, end->vertex));
  if (tree->ball) {
    const struct ball_vertex *found = ball_find(tree->ball, end->vertex);
    end->step = found ? found->depth : NO_DEPTH;
    return SPATE_OK;
  }
  TRY(tree_grow(tree, sources));
  if (vertex_set_has(sources, end->vertex))
    return SPATE_OK;
  bit_id *target;
  TRY(DEVICE_ARRAY(searcher->device, &scratch, target, 1));
  device_copy(searcher->device, target, &goal->target, sizeof *target);
  return tree_read_depths(tree, target, 1, &end->step);
}

/* The path is read from the tree that was checked, and by no shorter way. */
static spate_status trace_validated(struct tree *tree, struct waypoint end) {
  spate_searcher *searcher = tree->traversal->searcher;
  uint32_t depth;
  TRY(tree_export(tree));
  TRY(tree_validate(tree, min_u32(tree->traversal->goal.max_depth, end.step)));
  TRY(spread_share(searcher->context, &tree->slab.vertices, tree->slab.depths, end.vertex, &depth));
  if (depth != end.step)
    return FAIL(SPATE_ERROR_VALIDATION,
                "the path in %s is wrong: its length is not its target's depth",
                searcher->graph->edges.name);
  return depth == NO_DEPTH ? SPATE_OK : trace(tree->traversal, &tree->slab, end);
}

static spate_status find_path(spate_searcher *searcher, const spate_query *given,
                              spate_vertex target) {
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(query_take(searcher, "path", given));
  TRY(RESULT_START(searcher, spate_path_result));
  TRY(check_has_sources(searcher));
  TRY(check_vertex(searcher, "target", target));
  struct tree tree = {.lowest_parents = true};
  struct waypoint end = {(stored_index)target};
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  TRY(grow_to(&tree, &end));
  *path_of(searcher) = (spate_path_result){
      .length = -1, .seconds = tree.traversal->course.totals.seconds, .distance = INFINITY};
  if (searcher->query.given.validates)
    return trace_validated(&tree, end);
  if (end.step == NO_DEPTH)
    return SPATE_OK;
  return tree.ball ? trace_ball(&tree, end) : climb(&tree, end);
}

static void tabulate_path(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const spate_path_result *found = path_of(searcher);
  const struct edge_source *edges = &searcher->graph->edges;
  table->is_list = true;
  table->listed = (uint64_t)(found->length + 1);
  *columns++ = (struct column){"step", COLUMN_COUNTS, searcher->result.derived};
  *columns++ = (struct column){"vertex", COLUMN_IDS, found->vertices};
  if (edges->has_kinds)
    *columns++ = (struct column){"kinds", COLUMN_KINDS, found->kinds, .is_large = true};
  if (edges->has_weights)
    *columns = (struct column){"weight", COLUMN_WEIGHTS, found->weights};
}

static spate_status number_steps(spate_searcher *searcher) {
  uint64_t count = (uint64_t)(path_of(searcher)->length + 1);
  uint64_t *steps;
  TRY(HOST_ARRAY(&searcher->result.pool, steps, count));
  for (uint64_t step = 0; step < count; step++)
    steps[step] = step;
  searcher->result.derived = steps;
  return SPATE_OK;
}

const struct result_type PATH_RESULT = {tabulate_path, number_steps};

spate_status spate_path(spate_searcher *searcher, const spate_query *query, spate_vertex target,
                        const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_path(searcher, query, target), &PATH_RESULT, result);
}
