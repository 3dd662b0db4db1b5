/* Closeness, harmonic centrality and eccentricity come from the totals of a vertex's own
 * search, which a multi-source search keeps. Each rank ends with its team_share of the rows. */
#include "spate/centrality.h"

#include <inttypes.h>
#include <math.h>

#include "base/same_options.h"
#include "src/algorithms/centrality/betweenness.h"
#include "src/algorithms/centrality/estimate.h"
#include "src/algorithms/multi_source/totals.h"
#include "src/algorithms/near_far/validate.h"

enum { DISTANCE_MEASURES = SPATE_MEASURES_ESTIMATED | SPATE_MEASURE_ECCENTRICITY };

struct numbered_reach {
  uint64_t row;
  struct reach reach;
};

struct centrality {
  spate_centrality_result result;
  uint32_t measures;
  bool is_weighted;
  bool is_estimate;
  bool has_values;
  const spate_vertex *listed; /* the rows' vertices, unless all have one */
  /* Of this rank's rows. */
  struct numbered_reach *reaches;
  uint64_t reach_count;
  double *betweenness; /* on the device */
  struct scores *rows; /* made from those when first wanted */
};

static uint64_t kept_vertices(const spate_searcher *searcher) {
  return searcher->info.vertices - searcher->query.avoided.count;
}

/* Floyd's method, which draws once for each. */
static spate_status draw_sources(spate_searcher *searcher, uint64_t seed, uint64_t count,
                                 spate_vertex *sources) {
  SCOPED_POOL(scratch);
  uint64_t kept = kept_vertices(searcher);
  uint32_t *drawn;
  TRY(HOST_ARRAY(&scratch, drawn, bitset_words(kept)));
  for (uint64_t last = kept - count; last < kept; last++) {
    uint64_t draw = random_u64(seed, last) % (last + 1);
    bitset_add(drawn, bitset_has(drawn, draw) ? last : draw);
  }
  for (uint64_t word = 0; word < bitset_words(kept); word++)
    for (uint32_t bits = drawn[word]; bits; bits &= bits - 1)
      *sources++ = kept_vertex(&searcher->query.avoided, word * 32 + lowest_bit(bits));
  return SPATE_OK;
}

static spate_status choose_sources(spate_searcher *searcher,
                                   const spate_centrality_options *options,
                                   struct multi_source *multi) {
  const struct vertex_set *chosen = &searcher->query.sources;
  uint64_t drawn = options->sample + options->estimate;
  multi->count = kept_vertices(searcher);
  if (chosen->count && options->sample)
    return FAIL(SPATE_ERROR_INPUT, "give sources or a sample, not both");
  if (drawn > multi->count)
    return FAIL(SPATE_ERROR_INPUT,
                "a sample of %" PRIu64 " is more than the %" PRIu64 " vertices of %s%s", drawn,
                multi->count, searcher->graph->edges.name,
                searcher->query.avoided.count ? " that are not avoided" : "");
  if (!chosen->count && !drawn)
    return SPATE_OK;
  spate_vertex *sources;
  multi->count = chosen->count + drawn;
  TRY(HOST_ARRAY(&searcher->result.pool, sources, multi->count));
  multi->sources = sources;
  for (uint32_t i = 0; i < chosen->count; i++)
    sources[i] = chosen->items[i];
  return drawn ? draw_sources(searcher, options->seed, drawn, sources) : SPATE_OK;
}

static spate_status sum_reaches(const struct multi_source *multi, spate_centrality_result *result) {
  spate_searcher *searcher = multi->searcher;
  struct exact_sum sum = {0};
  for (const struct reach *reach = multi->kept; reach < multi->kept + multi->kept_count; reach++) {
    result->pairs += reach->reached - 1;
    result->greatest_distance = fmax(result->greatest_distance, reach->max_distance);
    exact_add(&sum, reach->distance_sum);
  }
  result->distance_sum = exact_value(sum);
  result->is_whole = multi->count == kept_vertices(searcher) && searcher->query.stops.count == 0 &&
                     !(multi->metric->weighted ? metric_has_limit(multi->metric)
                                               : searcher->query.max_depth < UINT32_MAX);
  TRY(team_sum(searcher->team, &result->pairs));
  TRY(team_reduce(searcher->team, &result->distance_sum, 1, MPI_DOUBLE, MPI_SUM));
  return team_reduce(searcher->team, &result->greatest_distance, 1, MPI_DOUBLE, MPI_MAX);
}

static spate_status count_distances(struct multi_source *multi, spate_centrality_result *result) {
  spate_searcher *searcher = multi->searcher;
  result->max_distance = (uint64_t)result->greatest_distance;
  TRY(distance_counts_extend(&multi->distances, result->max_distance));
  uint64_t *counts = multi->distances.counts;
  if (searcher->copy->team->rank > 0) /* all ranks of a group have the same */
    memset(counts, 0, (result->max_distance + 1) * sizeof *counts);
  TRY(team_reduce(searcher->team, counts, result->max_distance + 1, MPI_UINT64_T, MPI_SUM));
  counts[0] = multi->count;
  result->distance_counts = counts;
  result->diameter = result->is_whole ? (int64_t)result->max_distance : -1;
  return SPATE_OK;
}

static void fill_row(struct scores *row, const struct reach *reach, uint64_t vertices) {
  double others = reach->reached - 1;
  row->reached = reach->reached;
  row->hops = reach->max_depth;
  row->eccentricity = reach->max_distance;
  row->value_sum = reach->value_sum;
  row->closeness = reach->distance_sum > 0
                       ? others / reach->distance_sum * (others / (double)(vertices - 1))
                       : 0;
  row->harmonic = reach->harmonic;
}

/* A rank's kept results ascend, so they are already grouped by their rows' owners. */
static spate_status send_reaches(const struct multi_source *multi, struct centrality *state) {
  SCOPED_POOL(scratch);
  struct team *team = multi->searcher->team;
  struct numbered_reach *sent;
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, sent, multi->kept_count));
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  for (uint64_t kept = 0; kept < multi->kept_count; kept++) {
    uint64_t place = multi_source_kept_place(multi, kept);
    sent[kept] = (struct numbered_reach){state->listed ? place : multi_source_source(multi, place),
                                         multi->kept[kept]};
    counts[team_owner(team, state->result.rows, sent[kept].row)]++;
  }
  return team_route(team, sent, sizeof *sent, counts, &multi->searcher->result.pool,
                    (void *)&state->reaches, &state->reach_count);
}

static spate_status make_rows(spate_searcher *searcher) {
  SCOPED_POOL(scratch);
  struct centrality *state = searcher->result.state;
  struct share own = team_share(searcher->team, state->result.rows);
  double *scores = NULL;
  if (state->rows)
    return SPATE_OK;
  if (state->betweenness) {
    TRY(HOST_ARRAY(&scratch, scores, own.count));
    TRY(device_download(searcher->device, scores, state->betweenness, own.count * sizeof *scores));
  }
  TRY(HOST_ARRAY(&searcher->result.pool, state->rows, own.count));
  for (uint64_t i = 0, row = own.first; i < own.count; i++, row++) {
    spate_vertex vertex = state->listed ? state->listed[row] : (spate_vertex)row;
    state->rows[i] =
        (struct scores){vertex, -1, -1, NAN, NAN, NAN, scores ? scores[i] : NAN, NAN, NAN, NAN};
  }
  for (uint64_t i = 0; i < state->reach_count; i++)
    fill_row(&state->rows[state->reaches[i].row - own.first], &state->reaches[i].reach,
             kept_vertices(searcher));
  return SPATE_OK;
}

static spate_status choose_measures(const spate_searcher *searcher,
                                    const spate_centrality_options *options,
                                    struct centrality *state) {
  uint32_t usual = options->estimate ? SPATE_MEASURES_ESTIMATED : DISTANCE_MEASURES;
  if (options->measures & ~(uint32_t)(DISTANCE_MEASURES | SPATE_MEASURE_BETWEENNESS))
    return FAIL(SPATE_ERROR_INPUT, "unknown measures %u", options->measures);
  state->measures = (options->measures ? options->measures : usual) |
                    (options->edge_scores ? SPATE_MEASURE_BETWEENNESS : 0U);
  state->is_weighted = options->weighted != NULL;
  state->is_estimate = options->estimate > 0;
  state->has_values = options->values != NULL;
  if (state->is_estimate && state->measures & ~usual)
    return FAIL(SPATE_ERROR_INPUT, "an estimate gives only closeness and harmonic centrality; "
                                   "betweenness is estimated from a sample");
  if (state->is_estimate && (options->sample || options->values || searcher->query.sources.count))
    return FAIL(SPATE_ERROR_INPUT, "an estimate draws its own sources, and takes no others, no "
                                   "sample and no values");
  return SPATE_OK;
}

static spate_direction direction_of(const spate_searcher *searcher, bool is_opposed) {
  if (searcher->copy->sharded.undirected)
    return SPATE_DIRECTION_UNDIRECTED;
  return (searcher->direction == SPATE_DIRECTION_REVERSE) != is_opposed ? SPATE_DIRECTION_REVERSE
                                                                        : SPATE_DIRECTION_FORWARD;
}

static const struct result_type centrality_result;

static spate_status measure(spate_searcher *searcher, const spate_query *query,
                            const spate_centrality_options *given) {
  spate_centrality_options options;
  struct metric metric;
  struct multi_source multi = {searcher, .metric = &metric};
  TRY(options_adopt(&options, sizeof options, given));
  EXPECT_SAME_OPTIONS(searcher->team, "query", options, BY_PRESENCE(options.weighted),
                      BY_PRESENCE(options.values));
  TRY(query_take_for_jobs(searcher, "centrality", query));
  TRY(RESULT_START(searcher, struct centrality));
  struct centrality *state = searcher->result.state;
  spate_centrality_result *result = &state->result;
  TRY(choose_measures(searcher, &options, state));
  TRY(choose_sources(searcher, &options, &multi));
  TRY(merge_values(searcher, options.values, &searcher->result.pool, &multi.values));
  TRY(metric_adopt(searcher, options.weighted, &metric));
  TRY(metric_load(searcher, &metric));
  bool has_betweenness = state->measures & SPATE_MEASURE_BETWEENNESS;
  state->listed = has_betweenness || state->is_estimate ? NULL : multi.sources;
  *result = (spate_centrality_result){.sources = multi.count,
                                      .rows = state->listed ? multi.count : searcher->info.vertices,
                                      .diameter = -1,
                                      .direction = direction_of(searcher, state->is_estimate),
                                      .ignores_weights =
                                          searcher->graph->edges.has_weights && !metric.weighted,
                                      .validated = searcher->query.given.validates};
  if (state->is_estimate) {
    TRY(make_rows(searcher));
    return estimate_scores(&multi, state->rows, &result->seconds);
  }
  multi.wants_harmonic = state->measures & SPATE_MEASURE_HARMONIC;
  multi.counts_depths = !metric.weighted;
  TRY(multi_source_run(&multi));
  result->seconds = multi.seconds;
  TRY(sum_reaches(&multi, result));
  if (multi.counts_depths)
    TRY(count_distances(&multi, result));
  TRY(send_reaches(&multi, state));
  if (!has_betweenness)
    return SPATE_OK;
  double factor = options.sample ? (double)kept_vertices(searcher) / (double)options.sample : 1;
  TRY(betweenness_score(&multi, factor, options.edge_scores, &state->betweenness,
                        &result->seconds));
  if (!result->validated)
    return SPATE_OK;
  searcher->result.type = &centrality_result;
  TRY(team_agree(searcher->team, SPATE_OK));
  return validate_betweenness(searcher, &metric, multi.sources, multi.count, factor,
                              options.edge_scores);
}

#define SCORE_COLUMN(state, field, type)                                                           \
  (struct column) {                                                                                \
#field, type, (state)->rows ? &(state)->rows->field : NULL, .stride = sizeof(struct scores)    \
  }

static void tabulate(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                     struct table *table) {
  const struct centrality *state = searcher->result.state;
  table->is_list = table->is_spread = state->listed;
  table->listed = state->result.rows;
  if (state->listed)
    *columns++ = SCORE_COLUMN(state, vertex, COLUMN_IDS);
  *columns++ = SCORE_COLUMN(state, reached, COLUMN_INTEGERS);
  if (state->measures & SPATE_MEASURE_CLOSENESS)
    *columns++ = SCORE_COLUMN(state, closeness, COLUMN_DOUBLES);
  if (state->measures & SPATE_MEASURE_CLOSENESS && state->is_estimate)
    *columns++ = SCORE_COLUMN(state, closeness_error, COLUMN_DOUBLES);
  if (state->measures & SPATE_MEASURE_HARMONIC)
    *columns++ = SCORE_COLUMN(state, harmonic, COLUMN_DOUBLES);
  if (state->measures & SPATE_MEASURE_HARMONIC && state->is_estimate)
    *columns++ = SCORE_COLUMN(state, harmonic_error, COLUMN_DOUBLES);
  if (state->measures & SPATE_MEASURE_ECCENTRICITY) {
    *columns = state->is_weighted ? SCORE_COLUMN(state, eccentricity, COLUMN_DOUBLES)
                                  : SCORE_COLUMN(state, hops, COLUMN_INTEGERS);
    columns++->name = "eccentricity";
  }
  if (state->measures & SPATE_MEASURE_BETWEENNESS)
    *columns++ = SCORE_COLUMN(state, betweenness, COLUMN_DOUBLES);
  if (state->has_values)
    *columns = SCORE_COLUMN(state, value_sum, COLUMN_DOUBLES);
}

static const struct result_type centrality_result = {tabulate, make_rows};

spate_status spate_centrality(spate_searcher *searcher, const spate_query *query,
                              const spate_centrality_options *options,
                              const spate_centrality_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, measure(searcher, query, options), &centrality_result, result);
}
