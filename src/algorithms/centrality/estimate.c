/* As in Eppstein and Wang (2001), a sum over the n - 1 other vertices is taken to be n - 1 times
 * the mean over those that were drawn. Closeness is a ratio of such sums, so its error is that of
 * the delta method. */
#include "src/algorithms/centrality/estimate.h"

#include <inttypes.h>

#include "src/algorithms/centrality/betweenness.h"
#include "src/algorithms/multi_source/parts.h"

/* Adds up the moments once more, from validated searches. */
static spate_status validate(struct parts *parts) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = parts->multi->searcher;
  spate_searcher *copy = searcher->copy;
  uint64_t count = MOMENTS * copy->sharded.numbering.by_id.count;
  const double *claimed = parts->reading.moments;
  TRY(DEVICE_ZEROS(copy->device, &scratch, parts->reading.moments, count));
  TRY(jobs_run_in_step(searcher, parts->multi->count, "sources", parts_validate, parts));
  const double *found = parts->reading.moments;
  TRY(BRING_TO_HOST(copy->device, &scratch, claimed, count));
  TRY(BRING_TO_HOST(copy->device, &scratch, found, count));
  for (uint64_t i = 0; i < count; i++)
    if (claimed[i] != found[i] && !(fabs(claimed[i] - found[i]) <= 1e-9 * found[i]))
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the estimates for %s are wrong: a vertex has the sum %.17g, but validated "
                  "searches give %.17g",
                  searcher->graph->edges.name, claimed[i], found[i]);
  return SPATE_OK;
}

/* Of the mean of so many `drawn` from the `others`, whose squares add up to this. */
static double error_of_mean(double mean, double squares, double drawn, double others) {
  if (drawn == others)
    return 0;
  if (drawn < 2)
    return NAN;
  return sqrt(fmax(squares / drawn - mean * mean, 0) / (drawn - 1) * (1 - drawn / others));
}

static void estimate_row(const double moments[MOMENTS], double drawn, double others,
                         struct scores *row) {
  double scale = others > 0 ? others / drawn : 0;
  double count = moments[MOMENT_COUNT];
  double sum = moments[MOMENT_SUM];
  if (drawn == 0 && others > 0)
    return;
  row->reached = 1 + llround(count * scale);
  row->harmonic = moments[MOMENT_INVERSES] * scale;
  row->harmonic_error = others * error_of_mean(moments[MOMENT_INVERSES] / drawn,
                                               moments[MOMENT_INVERSE_SQUARES], drawn, others);
  row->closeness = sum > 0 ? count / sum * (count / drawn) : 0;
  /* A source's relative part in it is 2 / its share of the count, less its share of the sum. */
  double squares = sum > 0 ? drawn * drawn * moments[MOMENT_SQUARES] / sum / sum : 0;
  row->closeness_error = row->closeness * error_of_mean(1, squares, drawn, others);
}

spate_status estimate_scores(const struct multi_source *sample, struct scores *rows,
                             double *seconds) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = sample->searcher;
  SCOPED_POOL(of_part);
  struct parts parts = {sample, sample->metric, &of_part, {READ_MOMENTS}};
  struct share own = team_share(searcher->team, searcher->info.vertices);
  double *sums[MOMENTS];
  search_backwards_into(searcher->copy, &parts.reading);
  TRY(DEVICE_ZEROS(searcher->copy->device, &scratch, parts.reading.moments,
                   MOMENTS * searcher->copy->sharded.numbering.by_id.count));
  TRY(jobs_run(searcher, sample->count, "sources", parts_work, &parts, seconds));
  for (uint32_t k = 0; k < MOMENTS; k++) {
    TRY(add_up_in_slabs(searcher, parts.reading.moments + k, MOMENTS, &scratch, &sums[k]));
    TRY(BRING_TO_HOST(searcher->device, &scratch, sums[k], own.count));
  }
  double others = (double)(searcher->info.vertices - searcher->query.avoided.count) - 1;
  const uint64_t *sources = (const uint64_t *)sample->sources;
  for (uint64_t i = 0, next = lower_bound_u64(sources, sample->count, own.first); i < own.count;
       i++) {
    bool is_source = next < sample->count && sources[next] == own.first + i;
    double moments[MOMENTS];
    next += is_source;
    for (uint32_t k = 0; k < MOMENTS; k++)
      moments[k] = sums[k][i];
    if (!vertex_set_has(&searcher->query.avoided, (stored_index)(own.first + i)))
      estimate_row(moments, (double)(sample->count - is_source), others, &rows[i]);
  }
  TRY(team_agree(searcher->team, SPATE_OK));
  return searcher->query.given.validates ? validate(&parts) : SPATE_OK;
}
