/* Distances by weight from a set of sources: the call and its table. */
#include "src/algorithms/sssp/sssp.h"

#include <float.h>

#include "base/clock.h"
#include "base/same_options.h"

struct sssp_state {
  spate_sssp_result totals;
  struct sssp *sssp;
};

struct sssp *latest_sssp(spate_searcher *searcher) {
  const struct sssp_state *state = searcher->result.state;
  return state->sssp;
}

/* An old file's rounding has raised each weight, and so any sum, by half a float's step at most.
 * The limit never gains a whole, so whole weights stay exact. */
spate_status sssp_adopt_options(const spate_searcher *searcher, const spate_sssp_options *given,
                                spate_sssp_options *options) {
  TRY(options_adopt(options, sizeof *options, given));
  if (searcher->graph->info.rounded_weights && options->precision != SPATE_PRECISION_SINGLE)
    options->max_distance += fmin(options->max_distance * FLT_EPSILON / 2, 0.5);
  return SPATE_OK;
}

spate_status sssp_take_query(spate_searcher *searcher, const char *call, const spate_query *query,
                             const spate_sssp_options *given, struct sssp **sssp) {
  spate_sssp_options options;
  TRY(sssp_adopt_options(searcher, given, &options));
  EXPECT_SAME_OPTIONS(searcher->team, "query", options);
  TRY(query_take(searcher, call, query));
  TRY(check_has_sources(searcher));
  return sssp_prepare(searcher, &options, sssp);
}

static spate_status search_from_set(spate_searcher *searcher, const spate_query *query,
                                    const spate_sssp_options *options) {
  struct sssp *sssp;
  TRY(sssp_take_query(searcher, "sssp", query, options, &sssp));
  TRY(RESULT_START(searcher, struct sssp_state));
  struct sssp_state *state = searcher->result.state;
  state->sssp = sssp;
  TRY(sssp_run(sssp, &searcher->query.sources, NO_VERTEX));
  TRY(sssp_total(sssp, &state->totals));
  if (!searcher->query.given.validates)
    return SPATE_OK;
  double start = clock_seconds();
  TRY(sssp_validate_search(sssp, INFINITY));
  state->totals.validation_seconds = clock_seconds() - start;
  return SPATE_OK;
}

static void tabulate_distances(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                               struct table *table) {
  (void)table;
  const struct sssp *sssp = latest_sssp(searcher);
  const struct distance_slab *slab = &sssp->slab;
  columns[0] = (struct column){"distance", sssp->search.single ? COLUMN_FLOATS : COLUMN_DOUBLES,
                               slab->distances, searcher->device};
  columns[1] = (struct column){"parent", COLUMN_VERTICES, slab->parents, searcher->device};
  if (sssp->tree.nearest)
    columns[2] = (struct column){"source", COLUMN_VERTICES, slab->nearest, searcher->device};
}

static spate_status complete_distances(spate_searcher *searcher) {
  return sssp_export(latest_sssp(searcher));
}

static bool gather_distances(spate_searcher *searcher, int column, struct share rows,
                             struct numbers to) {
  const struct sssp *sssp = latest_sssp(searcher);
  if (column > 0 || sssp->exported || sssp->counters->isolated_sources)
    return false;
  FOR_EACH(sssp->device, gather_distances, rows.count, .search = sssp->search,
           .ids = searcher->sharded.numbering.id_of + rows.first, .to = to);
  return true;
}

static const struct result_type distances_result = {tabulate_distances, complete_distances,
                                                    gather_distances};

spate_status spate_sssp(spate_searcher *searcher, const spate_query *query,
                        const spate_sssp_options *options, const spate_sssp_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, search_from_set(searcher, query, options), &distances_result,
                       result);
}
