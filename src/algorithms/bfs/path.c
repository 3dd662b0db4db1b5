/* A shortest path: a search that ends at the target's level, and the chain of lowest parents.
 * The chain comes from a ball, from the rows of its own vertices, or from the whole tree. */

#include "kernels/bfs/path.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/pattern/pattern.h"
#include "src/algorithms/pattern/validate.h"

struct target {
  stored_index vertex;
  uint32_t depth;
};

static spate_status trace_tree(const struct tree *tree, stored_index target) {
  SCOPED_POOL(scratch);
  struct parent_table parents = {tree->slab.vertices, plain_words(tree->slab.parents)};
  struct path path;
  TRY(path_trace(tree->traversal->searcher, &parents, target, &scratch, &path));
  return describe_steps(tree->traversal, path);
}

static spate_status trace_ball(const struct tree *tree, struct target end) {
  SCOPED_POOL(scratch);
  stored_index *path;
  TRY(HOST_ARRAY(&scratch, path, end.depth + 1ULL));
  path[end.depth] = end.vertex;
  for (uint32_t step = end.depth; step > 0; step--)
    path[step - 1] = ball_find(tree->ball, path[step])->parent;
  return describe_steps(tree->traversal, (struct path){path, end.depth});
}

/* A lone rank has every depth at hand, so it looks only at the rows of the path's vertices. That
 * is one thread's work, which a GPU does slowly. */
static spate_status climb(struct tree *tree, struct target end) {
  enum { LEAST_GPU_ARCS = 2048, SWEPT_PER_CLIMBED = 1 << 14 };
  SCOPED_POOL(scratch);
  struct traversal *traversal = tree->traversal;
  struct device *device = traversal->device;
  const struct sharded_graph *sharded = traversal->sharded;
  uint64_t budget =
      device->is_gpu ? LEAST_GPU_ARCS + sharded->arcs / SWEPT_PER_CLIMBED : sharded->arcs;
  if (end.depth == 0)
    return describe_steps(traversal, (struct path){&end.vertex, 0});
  if (sharded->numbering.layout.ranks == 1 && 2ULL * end.depth < budget) {
    stored_index *path;
    TRY(DEVICE_ARRAY(device, &scratch, path, end.depth + 1ULL));
    FOR_EACH(device, climb_rows, 1, .search = traversal->parts->search,
             .visited = final_visited(traversal, 0), .stored_of = sharded->numbering.stored_of,
             .length = end.depth, .budget = budget, .path = path);
    TRY(device_bring_to_host(device, &scratch, &path, (end.depth + 1ULL) * sizeof *path));
    if (path[0] != NO_VERTEX)
      return describe_steps(traversal, (struct path){path, end.depth});
  }
  TRY(tree_export(tree));
  return trace_tree(tree, end.vertex);
}

/* Sets the end's depth. */
static spate_status grow_to(struct tree *tree, bit_id id, struct target *end) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = tree->traversal->searcher;
  const struct vertex_set *sources = &searcher->query.sources;
  struct goal *goal = &tree->traversal->goal;
  goal->target = id;
  if (goal->target == NO_VERTEX) /* isolated, so only a source can be it */
    goal->max_depth = 0;
  goal->only_counts = true;
  TRY(tree_grow_ball(tree, sources, BALL_FOR_PATH, end->vertex));
  if (tree->ball) {
    const struct ball_vertex *found = ball_find(tree->ball, end->vertex);
    end->depth = found ? found->depth : NO_DEPTH;
    return SPATE_OK;
  }
  TRY(tree_grow(tree, sources));
  if (vertex_set_has(sources, end->vertex))
    return SPATE_OK;
  bit_id *target;
  TRY(DEVICE_ARRAY(searcher->device, &scratch, target, 1));
  device_copy(searcher->device, target, &goal->target, sizeof *target);
  return tree_read_depths(tree, target, 1, &end->depth);
}

/* The path must be read from the very tree that was checked. */
static spate_status trace_validated(struct tree *tree, struct target end) {
  spate_searcher *searcher = tree->traversal->searcher;
  uint32_t depth;
  TRY(tree_export(tree));
  TRY(tree_validate(tree, min_u32(tree->traversal->goal.max_depth, end.depth)));
  TRY(spread_share(searcher->context, &tree->slab.vertices, tree->slab.depths, end.vertex, &depth));
  if (depth != end.depth)
    return FAIL(SPATE_ERROR_VALIDATION,
                "the path in %s is wrong: its length is not its target's depth",
                searcher->graph->edges.name);
  return depth == NO_DEPTH ? SPATE_OK : trace_tree(tree, end.vertex);
}

static spate_status find_path(spate_searcher *searcher, const spate_query *given,
                              spate_vertex target) {
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(query_take(searcher, "path", given));
  TRY(check_has_sources(searcher));
  bit_id id;
  TRY(path_start(searcher, target, &id));
  if (searcher->query.given.pattern) {
    TRY(pattern_walk(searcher, (stored_index)target, id));
    return searcher->query.given.validates
               ? validate_pattern_path(searcher, (stored_index)target, path_of(searcher))
               : SPATE_OK;
  }
  struct tree tree = {.lowest_parents = true};
  struct target end = {(stored_index)target};
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  TRY(grow_to(&tree, id, &end));
  path_of(searcher)->seconds = tree.traversal->course.totals.seconds;
  if (searcher->query.given.validates)
    return trace_validated(&tree, end);
  if (end.depth == NO_DEPTH)
    return SPATE_OK;
  return tree.ball ? trace_ball(&tree, end) : climb(&tree, end);
}

spate_status spate_path(spate_searcher *searcher, const spate_query *query, spate_vertex target,
                        const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_path(searcher, query, target), &PATH_RESULT, result);
}
