/* Distances by weight from a set of sources: the call, its totals and its table. */
#include "src/algorithms/sssp/sssp.h"

#include <float.h>

#include "base/clock.h"
#include "base/same_options.h"
#include "src/searcher/validate.h"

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

/* Also leaves the farthest in the counters. Without `sums`, that is all. */
static spate_status add_up(struct sssp *sssp, double scale, uint64_t sums[TOTALS]) {
  struct total_distances_args args = {.search = sssp->search, .scale = scale};
  uint64_t slots[TOTALS][TOTAL_SLOTS];
  args.ids = touched_ids(sssp, true, &args.count);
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
  double heaviest = double_of_bits(searcher->weights.graph.checks.heaviest);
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

static spate_status sssp_total(struct sssp *sssp, spate_sssp_result *totals) {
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

static spate_status equip_slab(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct distance_slab *slab = workspace;
  slab->vertices = searcher->sharded.numbering.by_stored;
  TRY(device_allocate(searcher->device, pool, (void *)&slab->distances, slab->vertices.count,
                      sizeof(double), false, "distances"));
  TRY(DEVICE_ARRAY(searcher->device, pool, slab->parents, slab->vertices.count));
  return DEVICE_ARRAY(searcher->device, pool, slab->nearest, slab->vertices.count);
}

static const struct workspace_type slab_workspace = {sizeof(struct distance_slab), equip_slab};

/* Fills the slab, once for each search. */
static spate_status sssp_export(struct sssp *sssp) {
  SCOPED_POOL(scratch);
  if (sssp->exported)
    return SPATE_OK;
  spate_searcher *searcher = sssp->searcher;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct distance_slab *slab;
  TRY(searcher_workspace(searcher, &slab_workspace, (void *)&slab));
  sssp->slab = *slab;
  slab = &sssp->slab;
  slab->single = sssp->search.single;
  slab->nearest = sssp->tree.nearest ? slab->nearest : NULL;
  uint64_t count = slab->vertices.count;
  FOR_EACH(sssp->device, fill_slab, count, .search = sssp->search, .slab = *slab,
           .id_of = numbering->id_of, .nearest = sssp->tree.nearest);
  struct router router = router_for(searcher->context, &scratch, numbering->vertices);
  struct words parents = plain_words(slab->parents);
  TRY(spread_fetch(&router, &numbering->by_id, (struct message){count, parents, {parents}},
                   TABLES(sssp_parents(sssp).parents)));
  TRY(spread_look_up(&router, &numbering->by_id, numbering->stored_of, slab->parents, count,
                     slab->parents));
  FOR_EACH(sssp->device, fill_isolated, searcher->query.sources.count, .slab = *slab,
           .sources = sssp->sources);
  TRY(team_agree(searcher->team, device_wait(sssp->device)));
  sssp->exported = true;
  return SPATE_OK;
}

spate_status sssp_validate(spate_searcher *searcher, const struct distance_slab *slab,
                           double limit) {
  return validate_tree(searcher, &searcher->query.sources,
                       (struct claimed_tree){slab->vertices, slab->single ? IN_FLOATS : IN_DOUBLES,
                                             slab->distances, slab->parents, slab->nearest, limit});
}

spate_status sssp_validate_search(struct sssp *sssp, double within) {
  TRY(sssp_export(sssp));
  return sssp_validate(sssp->searcher, &sssp->slab,
                       fmin(within, key_value(sssp->search.limit, sssp->search.single)));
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
