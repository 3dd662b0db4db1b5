/* The exact diameter, from few searches where bounds allow that.
 *
 * In the strong component of a pivot p, no vertex v is farther from a candidate target than
 * d(v, p) plus the greatest d(p, t) over those targets t. Once that is within the best distance so
 * far, v is no candidate source; and likewise the other way round. Far and central pivots take
 * turns, as in Takes and Kosters' BoundingDiameters. Counting only candidates lets the bounds fall
 * as the farthest go, which is the rule of Crescenzi and others' iFUB.
 *
 * The sources that remain when pivots stop paying are all searched, side by side. */
#include "src/algorithms/diameter/diameter.h"

#include "base/clock.h"
#include "base/same_options.h"
#include "src/algorithms/multi_source/multi_source.h"

/* A list of sources takes a byte for each vertex, unless it is this short. */
enum { SHORT_LIST = 1 << 22 };

struct diameter_state {
  spate_diameter_result result;
  bool is_single;
  float narrow;
};

static spate_status take_call(struct diameter *diameter, const spate_query *given,
                              const spate_diameter_options *theirs) {
  spate_searcher *searcher = diameter->searcher;
  const struct query *query = &searcher->query;
  spate_diameter_options options;
  TRY(query_take_for_jobs(searcher, "diameter", given));
  TRY(options_adopt(&options, sizeof options, theirs));
  TRY(metric_adopt(searcher, options.weighted, &diameter->metric));
  const spate_sssp_options *weighted = &diameter->metric.options;
  if (query->sources.count || query->max_depth != UINT32_MAX || weighted->zero_distance_only ||
      (weighted->max_distance != 0 && weighted->max_distance != INFINITY))
    return FAIL(SPATE_ERROR_INPUT,
                "the diameter is over all pairs, so it takes no sources and no greatest depth or "
                "distance");
  TRY(RESULT_START(searcher, struct diameter_state));
  diameter->result = searcher->result.state;
  TRY(team_agree(searcher->team, SPATE_OK));
  return metric_load(searcher, &diameter->metric);
}

/* No path leads on through a pivot that is a stop, or whose sums overflow. */
static bool bounds_hold(const struct diameter *diameter) {
  const spate_searcher *copy = diameter->searcher->copy;
  return copy->query.stops.count == 0 && !sums_may_overflow(copy, &diameter->metric);
}

/* Collective on a group. */
static spate_status gather_sources(const struct diameter *diameter, uint32_t *bits) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = diameter->searcher->copy;
  const struct spread *slab = &copy->sharded.numbering.by_stored;
  uint8_t *states;
  TRY(HOST_ARRAY(&scratch, states, slab->count));
  TRY(device_download(copy->device, states, diameter->bounds.states, slab->count));
  for (uint64_t i = 0, vertex = slab->first; i < slab->count; i++, vertex++)
    if (states[i] >> AS_SOURCE & 1)
      bits[vertex >> 5] |= bit_of(vertex);
  return team_reduce(copy->team, bits, bitset_words(slab->total), MPI_UINT32_T, MPI_BOR);
}

/* Raises the greatest distance by these sources, and then gives the lowest one that has it. */
static spate_status search_list(struct multi_source *multi, double *greatest, uint64_t *source) {
  struct team *team = multi->searcher->team;
  double before = *greatest;
  TRY(multi_source_run(multi));
  for (uint64_t kept = 0; kept < multi->kept_count; kept++)
    *greatest = fmax(*greatest, multi->kept[kept].max_distance);
  TRY(team_reduce(team, greatest, 1, MPI_DOUBLE, MPI_MAX));
  if (*greatest == before)
    return SPATE_OK;
  *source = NO_VERTEX;
  for (uint64_t kept = 0; kept < multi->kept_count; kept++)
    if (multi->kept[kept].max_distance == *greatest)
      *source = min_u64(*source, multi_source_source(multi, multi_source_kept_place(multi, kept)));
  return team_reduce(team, source, 1, MPI_UINT64_T, MPI_MIN);
}

static spate_status search_from_the_rest(struct diameter *diameter) {
  spate_searcher *searcher = diameter->searcher;
  uint64_t most = max_u64(searcher->info.vertices / sizeof(spate_vertex), SHORT_LIST);
  double greatest = diameter->result->diameter;
  uint64_t source = NO_VERTEX;
  uint32_t *bits;
  spate_vertex *list;
  TRY(HOST_ARRAY(diameter->pool, bits, bitset_words(searcher->info.vertices)));
  TRY(HOST_ARRAY(diameter->pool, list, min_u64(diameter->sources, most)));
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(finish_in_group(searcher, gather_sources(diameter, bits)));
  for (uint64_t left = diameter->sources, vertex = 0; left;) {
    struct multi_source multi = {searcher, list, .metric = &diameter->metric};
    for (; multi.count < min_u64(left, most); vertex++)
      if (bits[vertex >> 5] & bit_of(vertex))
        list[multi.count++] = (spate_vertex)vertex;
    left -= multi.count;
    diameter->result->searches += multi.count;
    TRY(search_list(&multi, &greatest, &source));
  }
  return source == NO_VERTEX ? SPATE_OK : search_for_far_end(diameter, (stored_index)source);
}

static spate_status find_diameter(spate_searcher *searcher, const spate_query *query,
                                  const spate_diameter_options *options) {
  SCOPED_POOL(scratch);
  struct diameter diameter = {searcher, .pool = &scratch};
  TRY(take_call(&diameter, query, options));
  struct diameter_state *state = searcher->result.state;
  double start = clock_seconds();
  stored_index first = kept_vertex(&searcher->query.avoided, 0);
  state->result.ends[0] = state->result.ends[1] =
      first < searcher->info.vertices ? (spate_vertex)first : -1;
  TRY(open_bounds(&diameter));
  if (bounds_hold(&diameter))
    TRY(search_from_pivots(&diameter));
  if (diameter.sources)
    TRY(search_from_the_rest(&diameter));
  state->result.seconds = clock_seconds() - start;
  state->is_single = diameter.metric.single;
  state->narrow = (float)state->result.diameter;
  return SPATE_OK;
}

static void tabulate_ends(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const struct diameter_state *state = searcher->result.state;
  columns[0] = (struct column){"source", COLUMN_IDS, &state->result.ends[0]};
  columns[1] = (struct column){"target", COLUMN_IDS, &state->result.ends[1]};
  columns[2] = state->is_single
                   ? (struct column){"distance", COLUMN_FLOATS, &state->narrow}
                   : (struct column){"distance", COLUMN_DOUBLES, &state->result.diameter};
  table->is_list = true;
  table->listed = state->result.ends[0] >= 0;
}

static const struct result_type ends_result = {tabulate_ends};

spate_status spate_diameter(spate_searcher *searcher, const spate_query *query,
                            const spate_diameter_options *options,
                            const spate_diameter_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_diameter(searcher, query, options), &ends_result, result);
}
