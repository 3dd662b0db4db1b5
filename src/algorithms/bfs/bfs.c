/* Breadth-first search from a set of sources: the levels of engine/, and their tree. */
#include <inttypes.h>

#include "base/clock.h"
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/pattern/pattern.h"

struct bfs_state {
  spate_bfs_result totals;
  struct tree tree;
};

/* The totals come from the levels' counters, and not from the tree that was checked. */
static spate_status check_totals(spate_searcher *searcher, const struct bfs_state *state) {
  enum { PIECE = 1 << 20 };
  SCOPED_POOL(scratch);
  const struct tree_slab *slab = &state->tree.slab;
  uint64_t sums[2] = {0};
  uint64_t deepest = 0;
  uint32_t *depths;
  TRY(HOST_ARRAY(&scratch, depths, min_u64(PIECE, slab->vertices.count)));
  for (uint64_t done = 0; done < slab->vertices.count; done += PIECE) {
    uint64_t count = min_u64(PIECE, slab->vertices.count - done);
    TRY(device_download(searcher->device, depths, slab->depths + done, count * sizeof *depths));
    for (uint64_t i = 0; i < count; i++)
      if (depths[i] != NO_DEPTH) {
        sums[0]++;
        sums[1] += depths[i];
        deepest = max_u64(deepest, depths[i]);
      }
  }
  TRY(team_reduce(searcher->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  TRY(team_max(searcher->team, &deepest));
  if (sums[0] == state->totals.reached && sums[1] == state->totals.depth_sum &&
      deepest == state->totals.max_depth)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the search of %s is miscounted: its tree has %" PRIu64
              " vertices, the greatest depth %" PRIu64 " and the depth sum %" PRIu64,
              searcher->graph->edges.name, sums[0], deepest, sums[1]);
}

static spate_status search_from_set(spate_searcher *searcher, bool nearest) {
  const struct query *query = &searcher->query;
  TRY(RESULT_START(searcher, struct bfs_state));
  struct bfs_state *state = searcher->result.state;
  TRY(check_has_sources(searcher));
  state->tree.lowest_parents = query->given.reproducible && !nearest;
  state->tree.has_origins = nearest;
  TRY(traversal_prepare(searcher, 1, &state->tree.traversal));
  if (query->max_depth != UINT32_MAX) {
    state->tree.traversal->goal.only_counts = true; /* an export marks the unreached */
    TRY(tree_grow_ball(&state->tree, &query->sources, BALL_FOR_TREE, NO_VERTEX));
  }
  if (!state->tree.ball)
    TRY(tree_grow(&state->tree, &query->sources));
  state->totals = state->tree.traversal->course.totals;
  if (nearest && !state->tree.ball) {
    double start = clock_seconds();
    TRY(tree_export(&state->tree));
    state->totals.seconds += clock_seconds() - start;
  }
  if (!query->given.validates)
    return SPATE_OK;
  double start = clock_seconds();
  TRY(tree_export(&state->tree));
  TRY(tree_validate(&state->tree, query->max_depth));
  TRY(check_totals(searcher, state));
  state->totals.validation_seconds = clock_seconds() - start;
  return SPATE_OK;
}

static void tabulate_tree(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  (void)table;
  const struct tree *tree = latest_tree(searcher);
  columns[0] = (struct column){"depth", COLUMN_HOPS, tree->slab.depths, searcher->device};
  columns[1] = (struct column){"parent", COLUMN_VERTICES, tree->slab.parents, searcher->device};
  if (tree->has_origins)
    columns[2] = (struct column){"source", COLUMN_VERTICES, tree->slab.origins, searcher->device};
}

static spate_status complete_tree(spate_searcher *searcher) {
  return tree_export(latest_tree(searcher));
}

static bool gather_tree(spate_searcher *searcher, int column, struct share rows,
                        struct numbers to) {
  return tree_gather(latest_tree(searcher), column == 1, rows, to);
}

/* So that a small search's output, too, costs only what it touched. */
static spate_status list_ball(spate_searcher *searcher, struct pool *pool,
                              struct column columns[MOST_COLUMNS], struct table *table) {
  const struct ball *ball = latest_tree(searcher)->ball;
  const struct spread *slab = &searcher->sharded.numbering.by_stored;
  struct picked_row *rows;
  uint64_t count = 0;
  if (!ball)
    return SPATE_OK;
  TRY(HOST_ARRAY(pool, rows, ball->count));
  for (const struct ball_vertex *at = ball->vertices; at < ball->vertices + ball->count; at++) {
    uint32_t row = spread_index(slab, at->vertex);
    if (row < slab->count)
      rows[count++] = (struct picked_row){row, {at->depth, at->parent, at->origin}};
  }
  return table_show_rows(table, columns, rows, count, pool);
}

static const struct result_type tree_result = {tabulate_tree, complete_tree, gather_tree,
                                               list_ball};

struct tree *latest_tree(spate_searcher *searcher) {
  struct bfs_state *state = searcher->result.state;
  return searcher->result.type == &tree_result ? &state->tree : NULL;
}

spate_status spate_bfs(spate_searcher *searcher, const spate_query *query,
                       const spate_bfs_result **result) {
  ENTER_CONTEXT(searcher->context);
  spate_status status = query_take(searcher, "bfs", query);
  if (status == SPATE_OK && searcher->query.given.pattern)
    return result_finish(searcher, pattern_match(searcher), &MATCHES_RESULT, result);
  return result_finish(searcher, status == SPATE_OK ? search_from_set(searcher, false) : status,
                       &tree_result, result);
}

spate_status spate_bfs_nearest(spate_searcher *searcher, const spate_query *query,
                               const spate_bfs_result **result) {
  ENTER_CONTEXT(searcher->context);
  spate_status status = query_take(searcher, "bfs nearest", query);
  return result_finish(searcher, status == SPATE_OK ? search_from_set(searcher, true) : status,
                       &tree_result, result);
}

const spate_level *spate_bfs_get_level(spate_searcher *searcher, uint64_t depth) {
  if (searcher->query.given.pattern)
    return pattern_level(searcher, depth);
  struct traversal *traversal = searcher_latest_workspace(searcher, &traversal_workspace);
  if (!traversal || depth >= traversal->course.level_count)
    return NULL;
  traversal->shown_level = traversal_level(traversal, depth);
  return &traversal->shown_level;
}

spate_status spate_bfs_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                            int64_t *depths, spate_vertex *parents) {
  TRY(spate_searcher_read(searcher, "depth", first, depths ? count : 0, depths));
  return spate_searcher_read(searcher, "parent", first, parents ? count : 0, parents);
}
