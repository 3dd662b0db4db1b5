/* How many vertices a search by weight reached, and how far they are. */
#include <float.h>

#include "src/algorithms/sssp/sssp.h"

/* Also leaves the farthest in the counters. Without `sums`, that is all. */
static spate_status add_up(struct sssp *sssp, double scale, uint64_t sums[TOTALS]) {
  struct total_distances_args args = {.search = sssp->search, .scale = scale};
  uint64_t slots[TOTALS][TOTAL_SLOTS];
  args.vertices = touched_vertices(sssp, true, &args.count);
  if (sums) {
    args.totals = sssp->totals;
    device_fill(sssp->device, sssp->totals, 0, sizeof slots);
  }
  TWIN(sssp->device, total_distances)(sssp->device, &args, divide_up(args.count, ENTRIES_PER_RUN));
  if (!sums)
    return SPATE_OK;
  TRY(device_download(sssp->device, slots, sssp->totals, sizeof slots));
  for (int total = 0; total < TOTALS; total++)
    for (int slot = 0; slot < TOTAL_SLOTS; slot++)
      sums[total] += slots[total][slot];
  return team_reduce(sssp->searcher->team, sums, TOTALS, MPI_UINT64_T, MPI_SUM);
}

/* After add_up. Refuses sums that may have overflowed, if doubles would hold them. */
static spate_status read_farthest(struct sssp *sssp, double *farthest) {
  const spate_searcher *searcher = sssp->searcher;
  TRY(read_counters(sssp));
  distance_key key = sssp->counters->farthest;
  TRY(team_max(searcher->team, &key));
  *farthest = key_value(key, sssp->search.single);
  double heaviest = double_of_bits(searcher->weights.checks.heaviest);
  if (sssp->search.single && isinf((float)*farthest + (float)heaviest))
    return FAIL(SPATE_ERROR_INPUT, "the weights of %s are too large to add up in single precision",
                searcher->graph->edges.name);
  if (isinf(*farthest + heaviest))
    team_warn(searcher->team,
              "some sums of the weights of %s may be past %g, and count as infinite",
              searcher->graph->edges.name, DBL_MAX);
  return SPATE_OK;
}

spate_status sssp_count_reached(struct sssp *sssp, uint64_t *reached) {
  uint64_t sums[TOTALS] = {0};
  double farthest;
  TRY(add_up(sssp, 0, sums));
  TRY(read_farthest(sssp, &farthest));
  *reached = sums[TOTAL_REACHED] + sssp->counters->isolated_sources;
  return SPATE_OK;
}

spate_status sssp_total(struct sssp *sssp, spate_sssp_result *totals) {
  TRY(add_up(sssp, 0, NULL));
  TRY(read_farthest(sssp, &totals->max_distance));
  int exponent;
  (void)frexp(totals->max_distance, &exponent);
  double scale = ldexp(1, (int)floor((63 - exponent) / 2.0));
  uint64_t sums[TOTALS] = {0};
  TRY(add_up(sssp, scale, sums));
  totals->reached = sums[TOTAL_REACHED] + sssp->counters->isolated_sources;
  totals->distance_sum = (double)(0x1p32L * sums[TOTAL_UPPER] + sums[TOTAL_LOWER]) / scale / scale;
  totals->exchanged_bytes = sssp->exchanged_bytes;
  totals->exchange_seconds = sssp->exchange_seconds;
  totals->seconds = searcher_seconds(sssp->searcher);
  return SPATE_OK;
}
