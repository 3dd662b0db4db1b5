/* A search from each source alone, of which only the totals are kept. */
#include "src/algorithms/multi_source/each.h"

#include "base/same_options.h"
#include "src/algorithms/multi_source/totals.h"
#include "src/algorithms/pattern/validate.h"

spate_status search_from_each(spate_searcher *searcher, const spate_query *given,
                              const spate_each_options *theirs, struct multi_source *multi) {
  const struct query *query = &searcher->query;
  spate_each_options options;
  struct metric *metric;
  TRY(options_adopt(&options, sizeof options, theirs));
  EXPECT_SAME_OPTIONS(searcher->team, "query", options, BY_PRESENCE(options.weighted),
                      BY_PRESENCE(options.values));
  TRY(query_take_for_jobs(searcher, "each", given));
  TRY(check_has_sources(searcher));
  TRY(refuse_with_pattern(searcher, options.values, "values"));
  /* Here the order and the repeats count too. */
  team_expect_same(
      searcher->team, "query",
      XXH3_64bits(query->given.sources, query->given.source_count * sizeof(spate_vertex)));
  TRY(HOST_ARRAY(&searcher->result.pool, metric, 1));
  *multi = (struct multi_source){searcher, query->given.sources, query->given.source_count, metric};
  TRY(merge_values(searcher, options.values, &searcher->result.pool, &multi->values));
  TRY(metric_adopt(searcher, options.weighted, metric));
  TRY(metric_load(searcher, metric));
  return multi_source_run(multi);
}

/* Makes a column of 8-byte numbers. One rank has kept each reach, and the others bring zero bits.
 */
#define LIST_FIELD(multi, column, type, field)                                                     \
  do {                                                                                             \
    __typeof__(type) *values;                                                                      \
    TRY(HOST_ARRAY(&(multi).searcher->result.pool, values, (multi).count));                        \
    for (uint64_t kept = 0; kept < (multi).kept_count; kept++)                                     \
      values[multi_source_kept_place(&(multi), kept)] = (multi).kept[kept].field;                  \
    TRY(team_reduce((multi).searcher->team, values, (multi).count, MPI_UINT64_T, MPI_BOR));        \
    (column) = values;                                                                             \
  } while (0)

static spate_status list_each(spate_searcher *searcher, const spate_query *given,
                              const spate_each_options *options) {
  struct multi_source multi;
  TRY(search_from_each(searcher, given, options, &multi));
  TRY(RESULT_START(searcher, spate_each_result));
  spate_each_result *each = searcher->result.state;
  *each = (spate_each_result){multi.count, multi.sources, .seconds = multi.seconds};
  LIST_FIELD(multi, each->reached, uint64_t, reached);
  if (multi.metric->weighted) {
    LIST_FIELD(multi, each->max_distances, double, max_distance);
    LIST_FIELD(multi, each->distance_sums, double, distance_sum);
  } else {
    LIST_FIELD(multi, each->max_depths, uint64_t, max_depth);
    LIST_FIELD(multi, each->depth_sums, uint64_t, depth_sum);
  }
  if (multi.values)
    LIST_FIELD(multi, each->value_sums, double, value_sum);
  const spate_query *query = &searcher->query.given;
  return query->pattern && query->validates ? validate_pattern_each(searcher, each) : SPATE_OK;
}

static void tabulate_each(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const spate_each_result *each = searcher->result.state;
  columns[0] = (struct column){"source", COLUMN_IDS, each->sources, .alias = "vertex"};
  columns[1] = (struct column){"reached", COLUMN_COUNTS, each->reached};
  if (each->max_depths) {
    columns[2] = (struct column){"max_depth", COLUMN_COUNTS, each->max_depths};
    columns[3] = (struct column){"depth_sum", COLUMN_COUNTS, each->depth_sums, .is_large = true};
  } else {
    columns[2] = (struct column){"max_distance", COLUMN_DOUBLES, each->max_distances};
    columns[3] = (struct column){"distance_sum", COLUMN_DOUBLES, each->distance_sums};
  }
  if (each->value_sums)
    columns[4] = (struct column){"value_sum", COLUMN_DOUBLES, each->value_sums};
  table->is_list = true;
  table->listed = each->count;
}

static const struct result_type each_result = {tabulate_each};

spate_status spate_search_each(spate_searcher *searcher, const spate_query *query,
                               const spate_each_options *options,
                               const spate_each_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, list_each(searcher, query, options), &each_result, result);
}

spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                            const spate_each_result **result) {
  return spate_search_each(searcher, query, NULL, result);
}
