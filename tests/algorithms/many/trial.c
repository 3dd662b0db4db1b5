#include "tests/algorithms/many/trial.h"

#include "src/searcher/searcher.h"
#include "tests/algorithms/random_cases.h"

enum form { GRID, TANGLE, CHAIN, HUBS, ISLANDS, LARGE, FORMS };
enum { ABSORBED = LAWS, FEW_TENTHS, ALL_LAWS };

bool force_way(uint32_t way) {
  static const uint32_t ways[][3] = {{1, 1, NO_HOOK},
                                     {1, 0, NO_HOOK},
                                     {1, 1, 12},
                                     {1, 0, 12},
                                     {INT32_MAX, NO_HOOK, NO_HOOK},
                                     {NO_HOOK, NO_HOOK, NO_HOOK}};
  if (way >= COUNT_OF(ways))
    return false;
  hooks.near_far_slots = ways[way][0];
  hooks.near_far_lanes = ways[way][1];
  hooks.near_far_offers = ways[way][2];
  return true;
}

struct plain_graph weighted_grid(uint32_t width, uint32_t length, double weight) {
  struct plain_graph graph = plain_graph(width * length, 2 * width * length);
  graph.undirected = true;
  for (uint32_t vertex = 1; vertex < graph.vertices; vertex++) {
    if (vertex % width)
      add_weighted_edge(&graph, vertex - 1, vertex, weight);
    if (vertex >= width)
      add_weighted_edge(&graph, vertex - width, vertex, weight);
  }
  return graph;
}

/* Grids are small enough to list all their shortest paths. */
static struct plain_graph roll_edges(struct dice *dice, enum form form, uint32_t most_vertices) {
  if (form == GRID)
    return random_graph(dice, MESH, most_vertices < 20 ? 3 : 8);
  if (form == LARGE)
    return random_graph(dice, (const enum shape[]){STAR, SPARSE, DENSE, TINY}[roll(dice, 4)], 0);
  uint32_t vertices = most_vertices - roll(dice, most_vertices * 3 / 4);
  struct plain_graph graph = plain_graph(vertices, 5 * vertices);
  if (form == CHAIN)
    add_path(&graph, 0, vertices - 1);
  for (uint32_t i = 0; form == HUBS && i < vertices; i++) {
    add_edge(&graph, roll(dice, 2), i);
    add_edge(&graph, i, roll(dice, 3) % vertices);
  }
  add_random_edges(&graph, dice, form == CHAIN ? 3 : form == TANGLE ? 4 * vertices : vertices);
  return graph;
}

/* Some edges come again, perhaps turned round, with kinds and weights of their own. */
static struct plain_graph roll_graph(struct dice *dice, enum form form, uint32_t law,
                                     uint32_t most_vertices) {
  struct plain_graph once = roll_edges(dice, form, most_vertices);
  struct plain_graph graph = plain_graph(once.vertices, 2 * once.edges);
  for (uint32_t i = 0; i < once.edges; i++) {
    const uint32_t ends[] = {(uint32_t)once.sources[i], (uint32_t)once.targets[i]};
    uint32_t again = roll(dice, 6);
    add_edge(&graph, ends[0], ends[1]);
    if (again < 2)
      add_edge(&graph, ends[again], ends[!again]);
  }
  if (roll(dice, 3) == 0)
    shuffle_vertices(&graph, dice);
  if (roll(dice, 3) == 0)
    add_kinds(&graph, dice);
  add_weights(&graph, dice, law % LAWS);
  for (uint32_t i = 0; law >= LAWS && i < graph.edges; i++)
    graph.weights[i] =
        (const double[]){0.1, 0.2, 0.3, 0, 1e-20, 3e-17}[roll(dice, law == ABSORBED ? 6 : 3)];
  graph.direction = roll(dice, 3);
  graph.undirected = roll(dice, 3) == 0;
  return graph;
}

spate_vertex *roll_vertices(struct trial *trial, uint32_t count, bool may_be_avoided) {
  spate_vertex *list = test_array(count, sizeof *list);
  uint32_t vertices = trial->graph.vertices;
  bool are_neighbours = roll(&trial->dice, 2);
  for (uint32_t i = 0; i < count; i++) {
    list[i] = i && are_neighbours ? (list[i - 1] + roll(&trial->dice, 3)) % vertices
                                  : roll(&trial->dice, vertices);
    while (!may_be_avoided && trial->avoided[list[i]])
      list[i] = (list[i] + 1) % vertices;
  }
  return list;
}

spate_values roll_values(struct trial *trial, double **by_vertex) {
  uint32_t count = roll(&trial->dice, 2 * trial->graph.vertices);
  const spate_vertex *vertices = roll_vertices(trial, count, true);
  double *values = test_array(count, sizeof *values);
  *by_vertex = test_array(trial->graph.vertices, sizeof **by_vertex);
  for (uint32_t i = 0; i < count; i++)
    (*by_vertex)[vertices[i]] += values[i] = roll(&trial->dice, 200) / 10.0 - 3;
  return (spate_values){vertices, values, count};
}

/* It never has all vertices. */
static bool *roll_set(struct trial *trial, const spate_vertex **list, uint64_t *count) {
  uint32_t vertices = trial->graph.vertices;
  bool *flags = test_array(vertices, sizeof *flags);
  *count = roll(&trial->dice, 2) ? 0 : roll(&trial->dice, (vertices + 4) / 5 + (vertices > 1));
  *list = roll_vertices(trial, (uint32_t)*count, true);
  for (uint64_t i = 0; i < *count; i++)
    flags[(*list)[i]] = true;
  return flags;
}

static void roll_query(struct trial *trial, bool by_weight) {
  struct dice *dice = &trial->dice;
  spate_query *query = &trial->query;
  *query = (spate_query)SPATE_QUERY_INIT;
  trial->avoided = roll_set(trial, &query->avoid, &query->avoid_count);
  trial->stops = roll_set(trial, &query->stop_at, &query->stop_count);
  query->leaves_stops = roll(dice, 2);
  query->validates = roll(dice, 3) == 0;
  if (trial->graph.kinds && roll(dice, 3)) {
    query->allow_mask = roll(dice, 16);
    query->allows_none = query->allow_mask == 0;
  }
  trial->options = (spate_sssp_options){sizeof trial->options, .precision = roll(dice, 3) == 0};
  trial->weighted = by_weight ? &trial->options : NULL;
  if (roll(dice, 3) == 0) {
    uint32_t limit = roll(dice, 8);
    trial->options.max_distance = limit / (roll(dice, 2) ? 10.0 : 1);
    trial->options.zero_distance_only = limit == 0;
    query->max_depth = by_weight ? 0 : limit;
    query->sources_only = !by_weight && limit == 0;
  }
  trial->kept = 0;
  for (uint32_t vertex = 0; vertex < trial->graph.vertices; vertex++)
    trial->kept += !trial->avoided[vertex];
}

/* A sharded graph takes collectives for every source, so it is kept small. */
void run_trials(spate_context *context, void (*check)(struct trial *trial)) {
  int ranks = context->team.size;
  bool alone = ranks == 1;
  uint32_t seeds = by_cost(context, 27, 6, 3) * (getenv("SPATE_TEST_THOROUGH") ? 20 : 1);
  for (uint32_t seed = 0; seed < seeds; seed++) {
    struct trial trial = {.dice = {mix_u64(seed + 1000003 * (uint64_t)context->team.size)}};
    bool is_sharded = !alone && seed % 2;
    enum form form = (seed + seed / (2 * ALL_LAWS)) % (alone ? FORMS : LARGE);
    uint32_t law = (seed + (alone ? 0 : 2 * (uint32_t)context->team.size)) % ALL_LAWS;
    trial.graph = roll_graph(&trial.dice, form, law, is_sharded ? by_cost(context, 0, 16, 8) : 70);
    trial.most_sources = is_sharded ? 16 : trial.graph.edges > 2000 ? 4 : 80;
    hooks.wide_offsets = seed % 5 == 2;
    context->team.round_bytes = seed % 4 == 2 && trial.graph.edges < 2000 ? 4096 : 1 << 28;
    SCOPED_LOADED loaded = load_plain(context, &trial.graph);
    uint64_t shards = is_sharded ? (uint64_t)(ranks % 2 ? ranks : 2) : 1;
    SCOPED_SEARCHER copies =
        shards == (uint64_t)ranks ? NULL : load_copies(loaded.graph, trial.graph.direction, shards);
    trial.searcher = copies ? copies : loaded.searcher;
    for (uint32_t round = 0; round < by_cost(context, 4, 3, 2); round++) {
      uint32_t way = roll(&trial.dice, 6);
      roll_query(&trial, (seed + round) % 3 != 0);
      force_way(way);
      hooks.multi_source_way = (const uint32_t[]){NO_HOOK, 1, 2, 3, 4, 4}[roll(&trial.dice, 6)];
      trial.name =
          text_of("seed %u, round %u (%u vertices, law %u, way %u, %s)", seed, round,
                  trial.graph.vertices, law, way, trial.weighted ? "by weight" : "by hops");
      check(&trial);
    }
  }
}

static struct plain_graph as_searched(const struct trial *trial) {
  struct plain_graph graph = trial->graph;
  if (!trial->weighted)
    add_weights(&graph, &(struct dice){0}, EQUAL);
  for (uint32_t i = 0; !trial->weighted && i < graph.edges; i++)
    graph.weights[i] = 1;
  return graph;
}

struct plain_distances plain_from(const struct trial *trial, spate_vertex source) {
  struct plain_graph graph = as_searched(trial);
  spate_query query = trial->query;
  spate_sssp_options hops = {sizeof hops, query.max_depth,
                             .zero_distance_only = query.sources_only};
  query.sources = &source;
  query.source_count = !trial->avoided[source];
  return plain_sssp(&graph, &query, trial->weighted ? trial->weighted : &hops);
}

/* A path may end at a stop vertex, but starts at one only if the query says so. */
const double *plain_towards(const struct trial *trial, spate_vertex target) {
  struct trial leaving = *trial;
  leaving.query.leaves_stops = true;
  double *distances = plain_from(&leaving, target).distances;
  for (uint32_t vertex = 0; vertex < trial->graph.vertices; vertex++)
    if (trial->stops[vertex] && !trial->query.leaves_stops && vertex != target)
      distances[vertex] = INFINITY;
  return distances;
}

static uint64_t row_for(const struct plain_graph *graph, spate_vertex from, spate_vertex to) {
  bool turns = goes_both_ways(graph) ? from > to : graph->direction == SPATE_DIRECTION_REVERSE;
  return (uint64_t)(turns ? to : from) << 32 | (uint64_t)(turns ? from : to);
}

struct plain_edges plain_edges(const struct trial *trial) {
  struct plain_graph graph = as_searched(trial);
  spate_query query = trial->query;
  uint32_t arcs;
  uint64_t listed = 0;
  query.stop_count = 0;
  const struct plain_arc *arc = plain_arcs(&graph, &query, &arcs);
  struct plain_edges edges = {&trial->graph, 0, test_array(arcs, sizeof *edges.rows),
                              test_array(arcs, sizeof *edges.sums)};
  for (uint32_t i = 0; i < arcs; i++)
    if (arc[i].from != arc[i].to && arc[i].weight < INFINITY)
      edges.rows[listed++] = row_for(&graph, arc[i].from, arc[i].to);
  qsort(edges.rows, listed, sizeof *edges.rows, ascending_words);
  for (uint64_t i = 0; i < listed; i++)
    if (i == 0 || edges.rows[i] != edges.rows[edges.count - 1])
      edges.rows[edges.count++] = edges.rows[i];
  return edges;
}

void add_to_arc(const struct plain_edges *edges, spate_vertex from, spate_vertex to,
                double amount) {
  edges->sums[lower_bound_u64(edges->rows, edges->count, row_for(edges->graph, from, to))] +=
      amount;
}

void check_edge_table(const struct trial *trial, const char *table, const char *column,
                      const struct plain_edges *edges, double factor) {
  CHECK_OK(spate_searcher_choose_table(trial->searcher, table));
  uint64_t rows = spate_searcher_get_column(trial->searcher, 0)->rows;
  CHECK_THAT(rows == edges->count, "%s: %s has %d rows, not %d", trial->name, table, (int)rows,
             (int)edges->count);
  const double *sources = read_column(trial->searcher, "source");
  const double *targets = read_column(trial->searcher, "target");
  const double *edge_sums = read_column(trial->searcher, column);
  for (uint64_t row = 0; row < rows; row++) {
    CHECK_CLOSE(trial, sources, row, edges->rows[row] >> 32, 0);
    CHECK_CLOSE(trial, targets, row, (uint32_t)edges->rows[row], 0);
    CHECK_CLOSE(trial, edge_sums, row, edges->sums[row] * factor, 0);
  }
  CHECK_OK(spate_searcher_choose_table(trial->searcher, NULL));
}

void check_close(const struct trial *trial, const char *what, uint64_t row, double actual,
                 double expected, double least_scale) {
  double error = fabs(actual - expected) / fmax(fabs(expected), least_scale);
  CHECK_THAT(actual == expected || (isnan(actual) && isnan(expected)) || error <= 1e-10,
             "%s: %s[%d] is %.17g, not %.17g", trial->name, what, (int)row, actual, expected);
}
