/* A breadth-first search from each source in turn, of which only the totals are kept. */
#include <inttypes.h>

#include "src/algorithms/bfs/tree.h"

static spate_status search_from_each(spate_searcher *searcher, const spate_query *given) {
  spate_each_result *each = RESULT_STATE(searcher, spate_each_result);
  const struct query *query = &searcher->query;
  TRY(query_take(searcher, "each", given));
  TRY(check_has_sources(searcher));
  uint64_t count = query->given.source_count;
  /* Here the order and the repeats count too. */
  team_expect_same(searcher->team, "query",
                   XXH3_64bits(query->given.sources, count * sizeof(spate_vertex)));
  TRY(team_agree(searcher->team, SPATE_OK));
  uint64_t *columns;
  TRY(HOST_ARRAY(&searcher->result.pool, columns, 3 * count));
  *each = (spate_each_result){count, query->given.sources, columns, columns + count,
                              columns + 2 * count};
  struct tree tree = {0};
  TRY(traversal_prepare(searcher, count, &tree.traversal));
  tree.traversal->goal.only_counts = !query->given.validates;
  for (uint64_t i = 0; i < count; i++) {
    stored_index source = (stored_index)each->sources[i];
    struct vertex_set sources = {1, &source};
    TRY(tree_grow(&tree, &sources));
    if (query->given.validates) {
      TRY(tree_export(&tree));
      TRY(tree_validate(&tree, query->max_depth));
    }
    const spate_bfs_result *totals = &tree.traversal->course.totals;
    columns[i] = totals->reached;
    columns[count + i] = totals->max_depth;
    columns[2 * count + i] = totals->depth_sum;
    each->seconds += totals->seconds;
    team_progress(searcher->team, "searched from %" PRIu64 " of %" PRIu64 " sources", i + 1, count);
  }
  return SPATE_OK;
}

static spate_status tabulate_each(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                                  struct table *table) {
  const spate_each_result *each = RESULT_STATE(searcher, spate_each_result);
  columns[0] = (struct column){"source", COLUMN_IDS, each->sources};
  columns[1] = (struct column){"reached", COLUMN_COUNTS, each->reached};
  columns[2] = (struct column){"max_depth", COLUMN_COUNTS, each->max_depths};
  columns[3] = (struct column){"depth_sum", COLUMN_COUNTS, each->depth_sums};
  table->is_list = true;
  table->listed = each->count;
  return SPATE_OK;
}

spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                            const spate_each_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = RESULT_STATE(searcher, spate_each_result);
  return result_finish(searcher, search_from_each(searcher, query), tabulate_each);
}
