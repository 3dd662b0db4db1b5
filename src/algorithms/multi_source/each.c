/* A breadth-first search from each source alone, of which only the totals are kept. */
#include "src/algorithms/multi_source/each.h"

spate_status search_from_each(spate_searcher *searcher, const spate_query *given,
                              struct multi_source *multi) {
  const struct query *query = &searcher->query;
  TRY(query_take_for_jobs(searcher, "each", given));
  TRY(check_has_sources(searcher));
  /* Here the order and the repeats count too. */
  team_expect_same(
      searcher->team, "query",
      XXH3_64bits(query->given.sources, query->given.source_count * sizeof(spate_vertex)));
  *multi = (struct multi_source){searcher, query->given.sources, query->given.source_count};
  return multi_source_run(multi);
}

static spate_status list_each(spate_searcher *searcher, const spate_query *given) {
  struct multi_source multi;
  uint64_t *columns;
  TRY(search_from_each(searcher, given, &multi));
  uint64_t count = multi.count;
  TRY(HOST_ARRAY(&searcher->result.pool, columns, 3 * count));
  for (uint64_t kept = 0; kept < multi.kept_count; kept++) {
    uint64_t place = multi_source_kept_place(&multi, kept);
    columns[place] = multi.kept[kept].reached;
    columns[count + place] = multi.kept[kept].max_depth;
    columns[2 * count + place] = multi.kept[kept].depth_sum;
  }
  TRY(RESULT_START(searcher, spate_each_result));
  spate_each_result *each = searcher->result.state;
  *each = (spate_each_result){count,           multi.sources,       columns,
                              columns + count, columns + 2 * count, multi.seconds};
  return team_reduce(searcher->team, columns, 3 * count, MPI_UINT64_T, MPI_SUM);
}

static void tabulate_each(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const spate_each_result *each = searcher->result.state;
  columns[0] = (struct column){"source", COLUMN_IDS, each->sources, .alias = "vertex"};
  columns[1] = (struct column){"reached", COLUMN_COUNTS, each->reached};
  columns[2] = (struct column){"max_depth", COLUMN_COUNTS, each->max_depths};
  columns[3] = (struct column){"depth_sum", COLUMN_COUNTS, each->depth_sums, .is_large = true};
  table->is_list = true;
  table->listed = each->count;
}

static const struct result_type each_result = {tabulate_each};

spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                            const spate_each_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, list_each(searcher, query), &each_result, result);
}
