/* Totals, centralities and their estimates, by hops and by weight, against their definitions. */
#include "tests/algorithms/many/trial.h"
#include "tests/algorithms/random_cases.h"

RANK_SUITE(many_scores)

struct plain_totals {
  double reached, farthest, sum, harmonic, value_sum;
};

static struct plain_totals add_up(const struct trial *trial, const double *distances,
                                  const double *values) {
  struct plain_totals totals = {0};
  for (uint32_t vertex = 0; vertex < trial->graph.vertices; vertex++) {
    double distance = distances[vertex];
    if (isinf(distance))
      continue;
    totals.reached++;
    totals.farthest = fmax(totals.farthest, distance);
    totals.sum += distance;
    totals.harmonic += distance > 0 ? 1 / distance : 0;
    totals.value_sum += values ? values[vertex] : 0;
  }
  return totals;
}

static double closeness_of(const struct trial *trial, double others, double sum) {
  return sum > 0 ? others / sum * others / (trial->kept - 1) : 0;
}

static void check_totals(struct trial *trial) {
  double *by_vertex;
  spate_values values = roll_values(trial, &by_vertex);
  spate_each_options options = {sizeof options, trial->weighted,
                                roll(&trial->dice, 3) ? &values : NULL};
  spate_query query = trial->query;
  query.source_count = 1 + roll(&trial->dice, trial->most_sources);
  query.sources = roll_vertices(trial, (uint32_t)query.source_count, false);
  const spate_each_result *each;
  CHECK_OK(spate_search_each(trial->searcher, &query, &options, &each));
  CHECK(each->count == query.source_count && !each->value_sums == !options.values);
  CHECK(!each->max_distances == !trial->weighted && !each->depth_sums != !trial->weighted);
  const double *farthest =
      read_column(trial->searcher, trial->weighted ? "max_distance" : "max_depth");
  const double *sums = read_column(trial->searcher, trial->weighted ? "distance_sum" : "depth_sum");
  const double *value_sums = read_column(trial->searcher, "value_sum");
  CHECK(farthest && sums && !value_sums == !options.values);
  for (uint64_t i = 0; i < each->count; i++) {
    struct plain_totals totals =
        add_up(trial, plain_from(trial, query.sources[i]).distances, by_vertex);
    CHECK_EQUAL(each->sources[i], query.sources[i]);
    CHECK_CLOSE(trial, each->reached, i, totals.reached, 0);
    CHECK_CLOSE(trial, farthest, i, totals.farthest, 0);
    CHECK_CLOSE(trial, sums, i, totals.sum, 0);
    CHECK(totals.farthest ==
          (trial->weighted ? each->max_distances[i] : (double)each->max_depths[i]));
    CHECK(sums[i] == (trial->weighted ? each->distance_sums[i] : (double)each->depth_sums[i]));
    if (value_sums) {
      CHECK_CLOSE(trial, value_sums, i, totals.value_sum, 10);
      CHECK(each->value_sums[i] == value_sums[i]);
    }
  }
}

RANK_TEST(many_scores, totals_match_the_oracle) {
  run_trials(context, check_totals);
}

/* All the shortest paths from one source, which are listed one by one. */
struct listing {
  const struct plain_arc *arcs; /* those that they take, each once, grouped by start */
  uint32_t *row_ends;
  double *paths;
  double *scores;
  const struct plain_edges *edges;
};

static bool is_tight(const struct plain_distances *answer, const struct plain_arc *arc) {
  double start = answer->distances[arc->from];
  double end = answer->distances[arc->to];
  return end < INFINITY &&
         end == (answer->single ? (float)start + (float)arc->weight : start + arc->weight);
}

/* The parents' tree says how many flat arcs lead to a vertex at the least. */
static uint32_t flat_arcs_to(const struct plain_distances *answer, spate_vertex vertex) {
  uint32_t count = 0;
  for (spate_vertex parent; (parent = answer->parents[vertex]) != vertex &&
                            answer->distances[parent] == answer->distances[vertex];
       vertex = parent)
    count++;
  return count;
}

static struct listing list_arcs(uint32_t vertices, const struct plain_distances *answer) {
  struct plain_arc *arcs = test_array(answer->arcs, sizeof *arcs);
  spate_vertex *entered_from = test_array(vertices, sizeof *entered_from);
  struct listing listing = {arcs, test_array(vertices, sizeof *listing.row_ends),
                            test_array(vertices, sizeof *listing.paths)};
  uint32_t count = 0;
  for (const struct plain_arc *arc = answer->arc; arc < answer->arc + answer->arcs; arc++) {
    if (!is_tight(answer, arc) || entered_from[arc->to] == arc->from + 1 ||
        (answer->distances[arc->from] == answer->distances[arc->to] &&
         flat_arcs_to(answer, arc->to) != flat_arcs_to(answer, arc->from) + 1))
      continue;
    entered_from[arc->to] = arc->from + 1;
    arcs[count++] = *arc;
    listing.row_ends[arc->from] = count;
  }
  return listing;
}

static void count_paths(const struct listing *listing, spate_vertex end) {
  listing->paths[end]++;
  for (uint32_t i = listing->row_ends[end]; i-- > 0 && listing->arcs[i].from == end;)
    count_paths(listing, listing->arcs[i].to);
}

/* Gives the shares of the paths that go on from this one. Each has an equal part of its pair. */
static double share_out(const struct listing *listing, spate_vertex end) {
  double onward = 0;
  for (uint32_t i = listing->row_ends[end]; i-- > 0 && listing->arcs[i].from == end;) {
    spate_vertex next = listing->arcs[i].to;
    double beyond = share_out(listing, next);
    listing->scores[next] += beyond;
    add_to_arc(listing->edges, end, next, beyond + 1 / listing->paths[next]);
    onward += beyond + 1 / listing->paths[next];
  }
  return onward;
}

struct columns {
  const double *vertex, *reached, *closeness, *harmonic, *eccentricity, *value_sum, *betweenness;
  const double *closeness_error, *harmonic_error;
};

static struct columns read_columns(spate_searcher *searcher) {
  struct columns columns;
#define READ(name) columns.name = read_column(searcher, #name)
  READ(vertex);
  READ(reached);
  READ(closeness);
  READ(harmonic);
  READ(eccentricity);
  READ(value_sum);
  READ(betweenness);
  READ(closeness_error);
  READ(harmonic_error);
  return columns;
}

static void check_row(const struct trial *trial, const struct columns *got, uint64_t row,
                      struct plain_totals totals) {
  CHECK_CLOSE(trial, got->reached, row, totals.reached, 0);
  if (got->closeness)
    CHECK_CLOSE(trial, got->closeness, row, closeness_of(trial, totals.reached - 1, totals.sum), 0);
  if (got->harmonic)
    CHECK_CLOSE(trial, got->harmonic, row, totals.harmonic, 0);
  if (got->eccentricity)
    CHECK_CLOSE(trial, got->eccentricity, row, totals.farthest, 0);
  if (got->value_sum)
    CHECK_CLOSE(trial, got->value_sum, row, totals.value_sum, 10);
}

static void check_scores(struct trial *trial) {
  struct dice *dice = &trial->dice;
  uint32_t vertices = trial->graph.vertices;
  double *by_vertex;
  spate_values values = roll_values(trial, &by_vertex);
  spate_centrality_options options = {sizeof options, .seed = roll(dice, 99),
                                      .weighted = trial->weighted};
  options.measures = roll(dice, 2) ? 15 : 1 + roll(dice, 15);
  options.edge_scores = roll(dice, 2);
  options.values = roll(dice, 3) ? NULL : &values;
  spate_query query = trial->query;
  uint32_t choice = roll(dice, trial->kept > trial->most_sources ? 2 : 4);
  uint32_t few = 1 + roll(dice, min_u32(trial->kept, trial->most_sources));
  options.sample = choice == 0 ? few : 0;
  query.source_count = choice == 1 ? few : 0;
  query.sources = roll_vertices(trial, (uint32_t)query.source_count, false);
  const spate_centrality_result *result;
  CHECK_OK(spate_centrality(trial->searcher, &query, &options, &result));
  const struct columns got = read_columns(trial->searcher);
  CHECK(!got.closeness == !(options.measures & 1) && !got.harmonic == !(options.measures & 2) &&
        !got.eccentricity == !(options.measures & 4) && !got.value_sum == !options.values);
  CHECK(!got.betweenness == !(options.measures & 8 || options.edge_scores));
  CHECK(result->validated == query.validates && result->ignores_weights == !trial->weighted);
  struct plain_edges edges = plain_edges(trial);
  double *scores = test_array(vertices, sizeof *scores);
  struct plain_totals all = {0};
  uint32_t sources = 0;
  for (uint64_t row = 0; row < result->rows; row++) {
    spate_vertex source = got.vertex ? (spate_vertex)got.vertex[row] : (spate_vertex)row;
    if (got.reached[row] < 0)
      continue;
    struct plain_distances answer = plain_from(trial, source);
    struct plain_totals totals = add_up(trial, answer.distances, by_vertex);
    check_row(trial, &got, row, totals);
    all = (struct plain_totals){all.reached + totals.reached, fmax(all.farthest, totals.farthest),
                                all.sum + totals.sum};
    sources++;
    struct listing listing = list_arcs(vertices, &answer);
    listing.scores = scores;
    listing.edges = &edges;
    count_paths(&listing, source);
    share_out(&listing, source);
  }
  CHECK(sources == result->sources && (choice == 1 || sources == (choice ? trial->kept : few)));
  CHECK_EQUAL(result->pairs, all.reached - sources);
  CHECK_CLOSE(trial, &result->distance_sum, 0, all.sum, 0);
  CHECK(result->greatest_distance == all.farthest);
  double factor =
      (options.sample ? (double)trial->kept / few : 1) / (goes_both_ways(&trial->graph) ? 2 : 1);
  for (uint32_t vertex = 0; got.betweenness && vertex < vertices; vertex++)
    CHECK_CLOSE(trial, got.betweenness, vertex, scores[vertex] * factor, 1);
  if (options.edge_scores)
    check_edge_table(trial, "edges", "betweenness", &edges, factor);
  else
    CHECK_REFUSED(spate_searcher_choose_table(trial->searcher, "edges"), "no table 'edges'");
}

RANK_TEST(many_scores, centralities_match_a_listing_of_all_paths) {
  run_trials(context, check_scores);
}

/* One vertex's estimate is from the sample without itself, drawn from the n - 1 others. */
static void check_estimated_row(const struct trial *trial, const struct columns *got,
                                const double *const *towards, const double *sample, uint32_t count,
                                uint32_t vertex) {
  double others = trial->kept - 1;
  double drawn = 0, reached = 0, sum = 0, harmonic = 0, squares = 0;
  for (uint32_t i = 0; i < count; i++) {
    double distance = towards[i][vertex];
    drawn += sample[i] != vertex;
    if (sample[i] == vertex || isinf(distance))
      continue;
    reached++;
    sum += distance;
    harmonic += distance > 0 ? 1 / distance : 0;
    squares += distance > 0 ? 1 / distance / distance : 0;
  }
  if (drawn == 0 && others > 0)
    return;
  double scale = others > 0 ? others / drawn : 0;
  CHECK_THAT(fabs(got->reached[vertex] - 1 - scale * reached) <= 0.5 + 1e-9,
             "%s: vertex %u reaches %g", trial->name, vertex, got->reached[vertex]);
  CHECK_CLOSE(trial, got->harmonic, vertex, scale * harmonic, 0);
  CHECK_CLOSE(trial, got->closeness, vertex, closeness_of(trial, scale * reached, scale * sum), 0);
  if (drawn == others) {
    CHECK(got->harmonic_error[vertex] == 0 && got->closeness_error[vertex] == 0);
  } else if (drawn > 1) {
    double variance = (squares - harmonic * harmonic / drawn) / (drawn - 1);
    check_close(trial, "the squared error", vertex, pow(got->harmonic_error[vertex], 2),
                others * others * variance / drawn * (1 - drawn / others), scale * scale * squares);
    CHECK(got->closeness_error[vertex] >= 0);
  }
}

/* It draws the sources that a sample of that size and seed has. */
static void check_estimate(struct trial *trial) {
  uint32_t count = min_u32(trial->kept, trial->most_sources);
  count -= roll(&trial->dice, 3) ? roll(&trial->dice, count) : 0;
  spate_centrality_options options = {sizeof options, count, roll(&trial->dice, 99),
                                      .weighted = trial->weighted};
  spate_query unchecked = trial->query;
  const spate_centrality_result *result;
  unchecked.validates = false;
  CHECK_OK(spate_centrality(trial->searcher, &unchecked, &options, &result));
  const double *sample = read_column(trial->searcher, "vertex");
  const double **towards = test_array(count, sizeof *towards);
  for (uint32_t i = 0; i < count; i++)
    towards[i] = plain_towards(trial, (spate_vertex)sample[i]);
  options.sample = 0;
  options.estimate = count;
  CHECK_OK(spate_centrality(trial->searcher, &trial->query, &options, &result));
  CHECK(result->sources == count && result->rows == trial->graph.vertices);
  const struct columns got = read_columns(trial->searcher);
  CHECK(got.closeness && got.harmonic && got.closeness_error && got.harmonic_error);
  for (uint32_t vertex = 0; vertex < trial->graph.vertices; vertex++)
    if (trial->avoided[vertex])
      CHECK(got.reached[vertex] == -1 && isnan(got.closeness[vertex]) &&
            isnan(got.harmonic_error[vertex]));
    else
      check_estimated_row(trial, &got, towards, sample, count, vertex);
}

RANK_TEST(many_scores, estimates_follow_their_formulas) {
  run_trials(context, check_estimate);
}

static struct columns measure(spate_searcher *searcher, const spate_query *query,
                              spate_centrality_options options) {
  options.size = sizeof options;
  CHECK_OK(spate_centrality(searcher, query, &options, &(const spate_centrality_result *){0}));
  return read_columns(searcher);
}

/* A normal error is within one standard error 68 times in 100, and within two 95 times. */
RANK_TEST(many_scores, estimates_cover_the_exact_scores_of_the_opposite_direction) {
  enum { VERTICES = 400, SAMPLE = 80 };
  struct trial trial = {"coverage", {3}};
  struct plain_graph graph = uniform_graph(&trial.dice, VERTICES, 3 * VERTICES);
  add_weights(&graph, &trial.dice, WHOLE);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER forward = load_copies(loaded.graph, SPATE_DIRECTION_FORWARD, 1);
  SCOPED_SEARCHER reverse = load_copies(loaded.graph, SPATE_DIRECTION_REVERSE, 1);
  spate_query query = {sizeof query, .stop_at = (spate_vertex[]){5, 6, 70}, .stop_count = 3};
  spate_centrality_options options = {.weighted = &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT};
  const struct columns exact = measure(forward, &query, options);
  options.estimate = VERTICES;
  struct columns got = measure(reverse, &query, options);
  for (uint32_t vertex = 0; vertex < VERTICES; vertex++) {
    CHECK_CLOSE(&trial, got.closeness, vertex, exact.closeness[vertex], 0);
    CHECK_CLOSE(&trial, got.harmonic, vertex, exact.harmonic[vertex], 0);
  }
  SKIP_IF(context->team.size > 1, "one rank is needed");
  double within[2][2] = {0};
  double cases = 0;
  for (options.estimate = SAMPLE; options.seed < 60; options.seed++) {
    got = measure(reverse, &query, options);
    for (uint32_t v = 0; v < VERTICES; v++) {
      cases += exact.reached[v] > VERTICES / 2.0;
      for (int k = 0; exact.reached[v] > VERTICES / 2.0 && k < 2; k++) {
        within[0][k] +=
            fabs(got.closeness[v] - exact.closeness[v]) <= (k + 1) * got.closeness_error[v];
        within[1][k] +=
            fabs(got.harmonic[v] - exact.harmonic[v]) <= (k + 1) * got.harmonic_error[v];
      }
    }
  }
  for (int i = 0; i < 2; i++)
    CHECK_THAT(
        fabs(within[i][0] / cases - 0.68) < 0.12 && fabs(within[i][1] / cases - 0.94) < 0.055,
        "the errors of measure %d cover %g and %g", i, within[i][0] / cases, within[i][1] / cases);
}

/* From a corner, 10^330 shortest paths lead to the farthest vertex. Its two edges halve them. */
RANK_TEST(many_scores, path_counts_of_a_grid_pass_any_double) {
  enum { SIDE = 552 };
  SKIP_IF(context->team.size > 1, "one rank is needed");
  struct plain_graph graph = weighted_grid(SIDE, SIDE, 0.5);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(0);
  query.validates = true;
  spate_centrality_options options = {.measures = SPATE_MEASURE_BETWEENNESS,
                                      .edge_scores = true,
                                      .weighted = &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT};
  for (uint32_t way = 0; way < 5; way += 4) {
    force_way(way);
    const double *scores = measure(loaded.searcher, &query, options).betweenness;
    CHECK(fabs(scores[graph.vertices - 2] - 0.25) < 1e-9);
    CHECK(fabs(scores[1] - (graph.vertices - 3) / 4.0) < 1e-9 * graph.vertices);
  }
}

/* On the CPU, each slot has over 64 searches, so its keys by hops start anew. */
RANK_TEST(many_scores, lanes_by_hops_outlast_their_epochs) {
  enum { SIDE = 112, RADIUS = 12 };
  SKIP_IF(context->team.size > 1, "one rank is needed");
  struct plain_graph graph = weighted_grid(SIDE, SIDE, 1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = {sizeof query, .max_depth = RADIUS};
  hooks.multi_source_way = 4;
  hooks.near_far_lanes = 1;
  const double *harmonic = measure(loaded.searcher, &query,
                                   (spate_centrality_options){.measures = SPATE_MEASURE_HARMONIC})
                               .harmonic;
  for (int vertex = 0; vertex < SIDE * SIDE; vertex++) {
    double expected = 0;
    for (int x = vertex % SIDE - RADIUS; x <= vertex % SIDE + RADIUS; x++)
      for (int y = vertex / SIDE - RADIUS; y <= vertex / SIDE + RADIUS; y++) {
        int hops = abs(x - vertex % SIDE) + abs(y - vertex / SIDE);
        if (x >= 0 && y >= 0 && x < SIDE && y < SIDE && hops > 0 && hops <= RADIUS)
          expected += 1.0 / hops;
      }
    CHECK(fabs(harmonic[vertex] - expected) < 1e-9);
  }
}

/* One level has counts of 1 and of 2^2100, along a path and through layers that are fully joined.
 */
RANK_TEST(many_scores, path_counts_by_weight_may_differ_beyond_any_double) {
  enum { WIDTH = 8, LAYERS = 700, STRIDE = WIDTH + 1 };
  SKIP_IF(by_cost(context, 0, 0, 1), "too many ranks share the device or the cores");
  struct plain_graph graph = plain_graph(STRIDE * LAYERS, STRIDE * STRIDE * LAYERS);
  for (uint32_t first = 0; first < STRIDE * (LAYERS - 1); first += STRIDE) {
    for (uint32_t pair = 0; pair < WIDTH * WIDTH; pair++)
      add_weighted_edge(&graph, first + pair / WIDTH, first + STRIDE + pair % WIDTH, 0.1);
    add_weighted_edge(&graph, first ? first + WIDTH : 0, first + STRIDE + WIDTH, 0.1);
  }
  add_weighted_edge(&graph, STRIDE * (LAYERS - 2) + WIDTH, STRIDE * (LAYERS - 1), 0.1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  spate_query query = QUERY_FROM(0, 1, (spate_vertex)STRIDE * 200);
  query.validates = true;
  spate_centrality_options options = {.measures = SPATE_MEASURE_BETWEENNESS,
                                      .edge_scores = true,
                                      .weighted = &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT};
  for (uint32_t way = 0; force_way(way); way++)
    CHECK(fabs(measure(copies, &query, options).betweenness[STRIDE * (LAYERS - 2)] - 3) < 1e-9);
  if (context->team.size == 2)
    measure(loaded.searcher, &query, options);
}

/* These have too many paths to list, and sources enough to fill several searches' lanes. */
RANK_TEST(many_scores, of_larger_graphs_pass_validation) {
  static const enum shape shapes[] = {MESH, STAR, DENSE};
  spate_vertex sources[70];
  for (uint32_t i = 0; i < by_cost(context, 3, 1, 1); i++) {
    struct dice dice = {mix_u64(i + 11)};
    struct plain_graph graph = random_graph(&dice, shapes[i], 50);
    graph.undirected = i != 1;
    add_weights(&graph, &dice, (const enum law[]){TENTHS, WHOLE, MOSTLY_ZERO}[i]);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
    for (uint32_t k = 0; k < COUNT_OF(sources); k++)
      sources[k] = (graph.vertices / 2 + k) % graph.vertices;
    spate_query query = {sizeof query, sources, i == 1 ? 20 : COUNT_OF(sources), .validates = true};
    spate_centrality_options options = {.edge_scores = true,
                                        .weighted = &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT};
    for (uint32_t way = 0; way < 2 && force_way(way); way++)
      CHECK(measure(copies, &query, options).betweenness);
  }
}

/* Short chains lead into two hubs, by ways that tie, are parallel or are flat. So each search is
 * far smaller than the rows into those. */
RANK_TEST(many_scores, small_searches_reach_hubs) {
  enum { HUBS = 2, CHAIN = 4 };
  SKIP_IF(by_cost(context, 0, 0, 1), "too many ranks share the device or the cores");
  uint32_t count = by_cost(context, 2000, 400, 0);
  struct dice dice = {7};
  struct plain_graph graph = plain_graph(HUBS + count, 6 * count + 1);
  add_edge(&graph, 0, 1);
  for (uint32_t vertex = HUBS; vertex < graph.vertices; vertex++) {
    for (uint32_t again = roll(&dice, 2); again < 4; again++)
      add_edge(&graph, vertex, roll(&dice, HUBS));
    if (vertex % CHAIN && vertex + 1 < graph.vertices)
      add_edge(&graph, vertex, vertex + 1);
  }
  add_weights(&graph, &dice, EQUAL);
  for (uint32_t i = 0; i < graph.edges; i++)
    graph.weights[i] = (const double[]){0, 0, 0.1, 0.2, 0.3, 0.1 + 0.2, 1, 1}[roll(&dice, 8)];
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  spate_vertex *sources = test_array(count, sizeof *sources);
  spate_vertex *targets = test_array(count, sizeof *targets);
  for (uint32_t i = 0; i < count; i++) {
    sources[i] = HUBS + i;
    targets[i] = i % HUBS;
  }
  spate_query query = {sizeof query, .validates = true};
  for (int by_hops = 0; by_hops < 2; by_hops++) {
    const spate_sssp_options *weighted =
        by_hops ? NULL : &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT;
    spate_routes_options trips = {sizeof trips, sources,       targets,      count / 8,
                                  weighted,     .steps = true, .loads = true};
    const spate_routes_result *routes;
    CHECK(measure(copies, &query,
                  (spate_centrality_options){
                      .sample = count / 8, .edge_scores = true, .weighted = weighted})
              .betweenness);
    CHECK_OK(spate_routes(copies, &query, &trips, &routes));
  }
}
