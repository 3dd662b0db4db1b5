/* Repeats each search alone, checks its tree against the input, and compares the totals. */
#include <inttypes.h>

#include "src/algorithms/multi_source/totals.h"

struct validation {
  const struct multi_source *multi;
  uint64_t trees;
  struct distance_counts distances;
  struct parts parts; /* if levels do not tell the totals */
};

static bool agree(double a, double b) {
  return a == b || fabs(a - b) <= 1e-12 * fabs(b);
}

static spate_status check_source(spate_searcher *copy, uint64_t place, void *user) {
  struct validation *validation = user;
  const struct multi_source *multi = validation->multi;
  struct jobs jobs = jobs_of_group(multi->searcher, multi->count);
  uint64_t job;
  bool is_own = job_at(&jobs, place, &job); /* an idle group repeats the last */
  uint64_t kept = job / (uint64_t)copy->team->size;
  struct reach alone = {0};
  if (!needs_near_far(multi)) {
    TRY(search_by_levels(copy, multi_source_source(multi, place),
                         job * jobs.groups < validation->trees, &alone,
                         is_own ? &validation->distances : NULL));
  } else {
    TRY(parts_validate(copy, place, &validation->parts));
    TRY(totals_read(&validation->parts, (struct share){0, is_own}, &alone));
  }
  if (!is_own || multi_source_kept_place(multi, kept) != place)
    return SPATE_OK;
  const struct reach *reach = &multi->kept[kept];
  reach_by_metric(multi->metric, &alone);
  if (reach->reached == alone.reached && reach->max_distance == alone.max_distance &&
      reach->depth_sum == alone.depth_sum && agree(reach->distance_sum, alone.distance_sum) &&
      agree(reach->value_sum, alone.value_sum) &&
      (!multi->wants_harmonic || agree(reach->harmonic, alone.harmonic)))
    return SPATE_OK;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the search of %s from source number %" PRIu64 " is wrong: it reached %u vertices "
              "with a %s sum of %.17g, but %u and %.17g when it ran alone",
              copy->graph->edges.name, place + 1, reach->reached,
              multi->metric->weighted ? "distance" : "depth", reach->distance_sum, alone.reached,
              alone.distance_sum);
}

static uint64_t count_at(const struct distance_counts *distances, uint64_t depth) {
  return depth < distances->capacity ? distances->counts[depth] : 0;
}

spate_status multi_source_validate(const struct multi_source *multi, uint64_t trees) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = multi->searcher;
  SCOPED_POOL(of_part);
  struct validation validation = {multi, trees, {&scratch}, {multi, multi->metric, &of_part}};
  uint32_t greatest = multi->counts_depths ? multi->so_far.greatest_depth : 0;
  TRY(team_agree(searcher->team, SPATE_OK));
  if (needs_near_far(multi))
    TRY(finish_in_group(searcher, totals_start(multi, &scratch, &validation.parts.reading)));
  TRY(jobs_run_in_step(searcher, multi->count, "sources", check_source, &validation));
  if (needs_near_far(multi))
    TRY(finish_in_group(searcher,
                        totals_count_depths(&validation.parts, greatest, &validation.distances)));
  for (uint64_t depth = 1; depth <= greatest; depth++)
    if (count_at(&multi->distances, depth) != count_at(&validation.distances, depth))
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the searches of %s miscounted the vertices at distance %" PRIu64,
                  searcher->graph->edges.name, depth);
  return team_agree(searcher->team, SPATE_OK);
}
