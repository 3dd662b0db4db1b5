/* A breadth-first search from each source in turn, of which only the totals are kept. */
#include "src/algorithms/bfs/tree.h"
#include "src/traverse/jobs.h"

static spate_status search_from(spate_searcher *copy, uint64_t place, void *user) {
  const struct query *query = &copy->query;
  uint64_t count = query->given.source_count;
  uint64_t *columns = user;
  stored_index source = (stored_index)query->given.sources[place];
  struct vertex_set sources = {1, &source};
  struct tree tree = {0};
  TRY(traversal_prepare(copy, count, &tree.traversal));
  tree.traversal->goal.only_counts = columns != NULL;
  TRY(tree_grow(&tree, &sources));
  if (!columns) {
    TRY(tree_export(&tree));
    return tree_validate(&tree, query->max_depth);
  }
  const spate_bfs_result *totals = &tree.traversal->course.totals;
  columns[place] = totals->reached;
  columns[count + place] = totals->max_depth;
  columns[2 * count + place] = totals->depth_sum;
  return SPATE_OK;
}

static spate_status search_next(spate_searcher *copy, struct jobs *jobs, void *user) {
  return search_from(copy, job_place(jobs, jobs->done++), user);
}

static spate_status search_from_each(spate_searcher *searcher, const spate_query *given) {
  spate_each_result *each = RESULT_STATE(searcher, spate_each_result);
  const struct query *query = &searcher->query;
  TRY(query_take_for_jobs(searcher, "each", given));
  TRY(check_has_sources(searcher));
  uint64_t count = query->given.source_count;
  /* Here the order and the repeats count too. */
  team_expect_same(searcher->team, "query",
                   XXH3_64bits(query->given.sources, count * sizeof(spate_vertex)));
  uint64_t *columns;
  TRY(HOST_ARRAY(&searcher->result.pool, columns, 3 * count));
  *each = (spate_each_result){count, query->given.sources, columns, columns + count,
                              columns + 2 * count};
  TRY(jobs_run(searcher, count, "sources", search_next, columns, &each->seconds));
  TRY(jobs_join(searcher, columns, 3 * count));
  return query->given.validates ? jobs_run_in_step(searcher, count, "sources", search_from, NULL)
                                : SPATE_OK;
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
