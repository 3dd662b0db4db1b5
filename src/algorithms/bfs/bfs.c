/* Breadth-first search from a set of sources: the levels of src/traverse/, and their tree. */
#include "base/clock.h"
#include "kernels/traverse/tree.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"
#include "src/results/table.h"

enum { READ_PIECE = 1 << 20 };

struct bfs_state {
  spate_bfs_result totals;
  struct tree tree;
};

static spate_status search_from_set(spate_searcher *searcher, const spate_query *given) {
  struct bfs_state *state = RESULT_STATE(searcher, struct bfs_state);
  const struct query *query = &searcher->query;
  TRY(query_take(searcher, "bfs", given));
  TRY(check_has_sources(searcher));
  state->tree.lowest_parents = query->given.reproducible;
  TRY(traversal_prepare(searcher, 1, &state->tree.traversal));
  TRY(tree_grow(&state->tree, &query->sources));
  state->totals = state->tree.traversal->course.totals;
  if (!query->given.validates)
    return SPATE_OK;
  double start = clock_seconds();
  TRY(tree_export(&state->tree));
  TRY(tree_validate(&state->tree, query->max_depth));
  state->totals.validation_seconds = clock_seconds() - start;
  return SPATE_OK;
}

static spate_status write_tree(spate_searcher *searcher, const char *path, bool reached_only) {
  struct tree *tree = latest_tree(searcher);
  TRY(tree_export(tree));
  const struct visit *visits =
      tree->stored + team_share(searcher->team, searcher->info.vertices).first;
  const struct column columns[] = {
      {"depth", COLUMN_HOPS, &visits->depth, searcher->device, sizeof *visits},
      {"parent", COLUMN_VERTICES, &visits->parent, searcher->device, sizeof *visits}};
  return table_write(&(struct table){searcher->graph, columns, COUNT_OF(columns), reached_only},
                     path);
}

struct tree *latest_tree(spate_searcher *searcher) {
  return searcher->result.write == write_tree ? &RESULT_STATE(searcher, struct bfs_state)->tree
                                              : NULL;
}

spate_status spate_bfs(spate_searcher *searcher, const spate_query *query,
                       const spate_bfs_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &RESULT_STATE(searcher, struct bfs_state)->totals;
  return result_finish(searcher, search_from_set(searcher, query), write_tree);
}

const spate_level *spate_bfs_get_level(spate_searcher *searcher, uint64_t depth) {
  struct traversal *traversal = searcher_latest_workspace(searcher, &traversal_workspace);
  if (!traversal || depth >= traversal->course.level_count)
    return NULL;
  traversal->shown_level = traversal_level(traversal, depth);
  return &traversal->shown_level;
}

static int64_t widened(uint32_t value) {
  return value == UINT32_MAX ? -1 : (int64_t)value;
}

static spate_status read_tree(spate_searcher *searcher, spate_vertex first, uint64_t count,
                              int64_t *depths, spate_vertex *parents) {
  SCOPED_POOL(scratch);
  struct tree *tree = latest_tree(searcher);
  if (!tree)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result is not that of spate_bfs");
  TRY(check_range(searcher, first, count));
  TRY(tree_export(tree));
  struct visit *piece;
  TRY(HOST_ARRAY(&scratch, piece, min_u64(count, READ_PIECE)));
  for (uint64_t done = 0; done < count; done += READ_PIECE) {
    uint64_t items = min_u64(READ_PIECE, count - done);
    TRY(device_download(searcher->device, piece, tree->stored + first + done,
                        items * sizeof *piece));
    for (uint64_t i = 0; depths && i < items; i++)
      depths[done + i] = widened(piece[i].depth);
    for (uint64_t i = 0; parents && i < items; i++)
      parents[done + i] = widened(piece[i].parent);
  }
  return SPATE_OK;
}

spate_status spate_bfs_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                            int64_t *depths, spate_vertex *parents) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, read_tree(searcher, first, count, depths, parents));
}
