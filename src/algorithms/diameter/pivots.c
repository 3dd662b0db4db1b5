/* Single searches from pivots, and the bounds that they give. */
#include <float.h>
#include <inttypes.h>

#include "base/hooks.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/diameter/diameter.h"

/* A lone search costs as much as this many in a batch. Pivots may fall behind by PATIENCE. */
enum { SEARCH_WORTH = 32, PATIENCE = 24 };

/* A vertex's mean distance from the pivots counts for 2^-TIE_BITS in the choice of the next. */
enum { TIE_BITS = 8 };

/* Collective. Ends a stretch of work that each group has done alike. */
static spate_status rejoin(spate_searcher *searcher, spate_status status) {
  return team_agree(searcher->team, finish_in_group(searcher, status));
}

static const struct spread *slab_of(const spate_searcher *copy) {
  return &copy->sharded.numbering.by_stored;
}

static bool is_directed(const spate_searcher *searcher) {
  return searcher->graph->edges.symmetry == EDGES_DIRECTED &&
         searcher->direction != SPATE_DIRECTION_UNDIRECTED;
}

static stored_index chosen(const struct diameter *diameter, int nominee) {
  return ~(stored_index)diameter->survey.nominees[nominee];
}

static double farthest(const struct diameter *diameter, enum side side) {
  return double_of_bits(diameter->survey.farthest[side]);
}

struct pivot_search {
  struct diameter *diameter;
  struct numbers found;
};

static spate_status search_from_pivot(spate_searcher *copy, void *user) {
  struct pivot_search *search = user;
  struct diameter *diameter = search->diameter;
  return diameter->metric.weighted ? pivot_search_by_weight(copy, &diameter->metric, &search->found,
                                                            &diameter->bounds.stretch)
                                   : pivot_search_by_hops(copy, &search->found);
}

/* Collective on a group. */
static spate_status search_side(struct diameter *diameter, spate_searcher *copy, enum side side) {
  struct bounds *bounds = &diameter->bounds;
  struct pivot_search search = {diameter};
  TRY(query_from_source(copy, bounds->pivot, search_from_pivot, &search));
  diameter->result->searches++;
  FOR_EACH(copy->device, keep_distances, slab_of(copy)->count, .from = search.found,
           .to = bounds->distances[side]);
  return device_wait(copy->device);
}

static spate_status share_survey(struct diameter *diameter) {
  spate_searcher *copy = diameter->searcher->copy;
  struct survey *survey = &diameter->survey;
  TRY(device_download(copy->device, survey, diameter->survey_on_device, sizeof *survey));
  return team_reduce(copy->team, survey, sizeof *survey / sizeof(uint64_t), MPI_UINT64_T, MPI_MAX);
}

static spate_status read_sum(const struct diameter *diameter, uint64_t *sum) {
  spate_searcher *copy = diameter->searcher->copy;
  TRY(device_read_sum(copy->device, diameter->sum, sum));
  device_fill(copy->device, diameter->sum, 0, SUM_SLOTS * sizeof *diameter->sum);
  return team_sum(copy->team, sum);
}

static double exact_below(const struct diameter *diameter) {
  if (!diameter->metric.weighted)
    return INFINITY;
  if (diameter->searcher->copy->weights.checks.has_fractions)
    return 0;
  return ldexp(1, diameter->metric.single ? FLT_MANT_DIG : DBL_MANT_DIG);
}

/* Collective on a group. Only a forward search adds up weights in the order that counts. */
static spate_status review_candidates(struct diameter *diameter) {
  spate_searcher *copy = diameter->searcher->copy;
  spate_diameter_result *result = diameter->result;
  uint64_t count = slab_of(copy)->count;
  struct tighten_bounds_args args = {diameter->bounds, .exact_below = exact_below(diameter),
                                     ldexp(1, -TIE_BITS - (int)bit_width(result->searches)),
                                     diameter->survey_on_device, diameter->sum};
  device_fill(copy->device, args.survey, 0, sizeof *args.survey);
  FOR_EACH(copy->device, measure_candidates, count, .bounds = args.bounds, .survey = args.survey);
  TRY(share_survey(diameter));
  memcpy(args.farthest, diameter->survey.farthest, sizeof args.farthest);
  args.best = fmax(result->diameter, args.farthest[AS_TARGET]);
  TWIN(copy->device, tighten_bounds)(copy->device, &args, count);
  TRY(share_survey(diameter));
  if (args.best > result->diameter)
    *result = (spate_diameter_result){
        args.best, {args.bounds.pivot, chosen(diameter, FARTHEST + AS_TARGET)}, result->searches};
  uint64_t dropped;
  TRY(read_sum(diameter, &dropped));
  diameter->sources -= dropped;
  return SPATE_OK;
}

static spate_status open_in_group(struct diameter *diameter) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = diameter->searcher->copy;
  struct device *device = copy->device;
  struct pool *pool = diameter->pool;
  struct bounds *bounds = &diameter->bounds;
  uint64_t count = slab_of(copy)->count;
  uint32_t *avoided;
  bounds->first = (stored_index)slab_of(copy)->first;
  bounds->pivot = NO_VERTEX;
  TRY(DEVICE_ARRAY(device, pool, bounds->states, count));
  TRY(DEVICE_ARRAY(device, pool, bounds->lower, count));
  TRY(DEVICE_ARRAY(device, pool, bounds->totals, count));
  for (int side = 0; side < SIDES; side++)
    TRY(DEVICE_ARRAY(device, pool, bounds->upper[side], count));
  TRY(DEVICE_ARRAY(device, pool, bounds->distances[AS_TARGET], count));
  bounds->distances[AS_SOURCE] = bounds->distances[AS_TARGET];
  if (is_directed(copy))
    TRY(DEVICE_ARRAY(device, pool, bounds->distances[AS_SOURCE], count));
  TRY(DEVICE_ARRAY(device, pool, diameter->survey_on_device, 1));
  TRY(DEVICE_ZEROS(device, pool, diameter->sum, SUM_SLOTS));
  TRY(vertex_set_bits(copy, &copy->query.avoided, &scratch, &avoided));
  FOR_EACH(device, open_bounds, count, .bounds = *bounds, .id_of = copy->sharded.numbering.id_of,
           .avoided = avoided, .sources = diameter->sum);
  TRY(read_sum(diameter, &diameter->sources));
  return review_candidates(diameter);
}

spate_status open_bounds(struct diameter *diameter) {
  return rejoin(diameter->searcher, open_in_group(diameter));
}

static spate_status load_opposite(struct diameter *diameter) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = diameter->searcher;
  spate_searcher_options options = {sizeof options,
                                    searcher->direction == SPATE_DIRECTION_FORWARD
                                        ? SPATE_DIRECTION_REVERSE
                                        : SPATE_DIRECTION_FORWARD,
                                    .graph_shards = searcher->copy->info.graph_shards};
  TRY(spate_searcher_create(searcher->graph, &options, &diameter->opposite));
  spate_query query = searcher->query.given;
  spate_vertex *avoided;
  query.size = sizeof query;
  query.avoid_count = searcher->query.avoided.count;
  TRY(HOST_ARRAY(&scratch, avoided, query.avoid_count));
  for (uint64_t i = 0; i < query.avoid_count; i++)
    avoided[i] = searcher->query.avoided.items[i];
  query.avoid = avoided;
  TRY(team_agree(searcher->team, query_take_for_jobs(diameter->opposite, "diameter", &query)));
  return metric_load(diameter->opposite, &diameter->metric);
}

static spate_status search_from(struct diameter *diameter, stored_index vertex, bool both_ways) {
  spate_searcher *searcher = diameter->searcher;
  diameter->bounds.pivot = vertex;
  diameter->bounds.stretch = 1;
  TRY(rejoin(searcher, search_side(diameter, searcher->copy, AS_TARGET)));
  if (both_ways && !diameter->opposite)
    TRY(load_opposite(diameter));
  if (both_ways)
    TRY(rejoin(diameter->opposite, search_side(diameter, diameter->opposite->copy, AS_SOURCE)));
  return rejoin(searcher, review_candidates(diameter));
}

/* A source that lies beyond the best from the latest pivot is sure to raise that. Otherwise far and
 * central pivots take turns, until their component is done. */
static stored_index next_pivot(const struct diameter *diameter, uint64_t turn) {
  if (farthest(diameter, AS_SOURCE) > diameter->result->diameter)
    return chosen(diameter, FARTHEST + AS_SOURCE);
  if (chosen(diameter, FAR) == NO_VERTEX)
    return chosen(diameter, DRAWN);
  return chosen(diameter, turn % 2 && chosen(diameter, CENTRE) != NO_VERTEX ? CENTRE : FAR);
}

static spate_status search_while_it_pays(struct diameter *diameter) {
  spate_searcher *searcher = diameter->searcher;
  bool both_ways = is_directed(searcher);
  uint64_t cost = (1ULL + both_ways) * hook_or(hooks.search_worth, SEARCH_WORTH);
  uint64_t credit = PATIENCE * cost;
  for (uint64_t turn = 0; diameter->sources > cost && credit >= cost; turn++) {
    uint64_t before = diameter->sources;
    TRY(search_from(diameter, next_pivot(diameter, turn), both_ways));
    credit = min_u64(credit - cost + before - diameter->sources, PATIENCE * cost);
    team_progress(searcher->team,
                  "the diameter is %g or more after %" PRIu64 " searches; %" PRIu64
                  " sources are left",
                  diameter->result->diameter, diameter->result->searches, diameter->sources);
  }
  return SPATE_OK;
}

/* Freeing a searcher may be collective, so all ranks first hear of a failure. */
spate_status search_from_pivots(struct diameter *diameter) {
  spate_status status = team_agree(diameter->searcher->team, search_while_it_pays(diameter));
  spate_searcher_free(diameter->opposite);
  return status;
}

/* The bounds are of no more use, so it does not matter that one direction spoils them. */
spate_status search_for_far_end(struct diameter *diameter, stored_index source) {
  return search_from(diameter, source, false);
}
