#include "src/algorithms/near_far/metric.h"

#include <float.h>

#include "base/same_options.h"
#include "src/algorithms/sssp/sssp.h"

spate_status metric_adopt(spate_searcher *searcher, const spate_sssp_options *weighted,
                          struct metric *metric) {
  *metric = (struct metric){weighted != NULL};
  TRY(refuse_with_pattern(searcher, weighted, "weights"));
  TRY(sssp_adopt_options(searcher, weighted, &metric->options));
  metric->single = metric->options.precision == SPATE_PRECISION_SINGLE;
  metric->options.nearest = false;
  EXPECT_SAME_OPTIONS(searcher->team, "query", metric->options);
  return SPATE_OK;
}

spate_status metric_load(spate_searcher *searcher, struct metric *metric) {
  spate_searcher *copy = searcher->copy;
  metric->limit = copy->mask.allowed_arcs ? copy->query.max_depth : 0;
  TRY(team_agree(searcher->team, SPATE_OK));
  if (!metric->weighted)
    return SPATE_OK;
  struct sssp *sssp;
  TRY(align_weights(searcher, metric->single));
  spate_status status = sssp_prepare(copy, &metric->options, &sssp);
  if (status == SPATE_OK)
    metric->limit = sssp->search.limit;
  return team_agree(searcher->team, finish_in_group(searcher, status));
}

spate_status metric_with_weights(spate_searcher *searcher, const struct metric *given,
                                 struct metric *metric) {
  *metric = *given;
  if (given->weighted)
    return SPATE_OK;
  searcher->copy->query.has_unit_weights = metric->weighted = true;
  metric->options.max_distance = given->limit == UINT32_MAX ? 0 : (double)given->limit;
  metric->options.zero_distance_only = given->limit == 0;
  return metric_load(searcher, metric);
}

double metric_limit(const struct metric *metric) {
  return metric->weighted ? key_value(metric->limit, metric->single) : (double)metric->limit;
}

bool metric_has_limit(const struct metric *metric) {
  return metric->limit < (metric->weighted ? unreached_key(metric->single) - 1 : UINT32_MAX);
}

bool sums_may_overflow(const spate_searcher *copy, const struct metric *metric) {
  double heaviest = double_of_bits(copy->weights.checks.heaviest);
  double longest = fmin(4 * heaviest * (double)copy->info.vertices, metric_limit(metric));
  return metric->weighted && longest + heaviest >= (metric->single ? FLT_MAX : DBL_MAX);
}
