/* Each case asks its questions of a skewed, directed graph and of a deep mesh, as those are
 * partitioned and searched in different ways. */
#include "src/bench/cases.h"
#include "src/bench/multi_source.h"
#include "src/bench/roots.h"
#include "src/bench/sssp.h"

/* The deep mesh has levels enough for a relay's launch graph. */
enum { ROOTS = 4, SKEWED_SCALE = 10, DEEP_SCALE = 10, SHALLOW_SCALE = 6 };

struct trial {
  spate_graph *graph;
  spate_searcher *searcher;
  uint64_t vertices;
  spate_vertex roots[ROOTS];
  spate_query query; /* from the first root */
  struct answer *answer;
};

typedef spate_status questions(struct trial *trial);

static spate_status choose_roots(spate_context *context, struct trial *trial) {
  ENTER_CONTEXT(context);
  uint32_t count = ROOTS;
  return team_finish(&context->team,
                     bench_choose_roots(trial->searcher, NULL, 1, trial->roots, &count));
}

static spate_status ask_of_graph(spate_context *context, struct trial *trial, questions *ask) {
  bench_draw_weights(trial->graph, (struct drawn_weights){WEIGHTS_UNIFORM});
  trial->vertices = spate_graph_get_info(trial->graph)->vertices;
  trial->query = (spate_query){sizeof trial->query, trial->roots, 1, .validates = true};
  TRY(spate_searcher_create(trial->graph, NULL, &trial->searcher));
  TRY(choose_roots(context, trial));
  return ask(trial);
}

static spate_status ask_of_both(spate_context *context, uint32_t mesh_scale, questions *ask,
                                struct answer *answer) {
  const spate_generate_options graphs[] = {
      {sizeof *graphs, SPATE_GENERATOR_KRON, SKEWED_SCALE, .one_way = true},
      {sizeof *graphs, SPATE_GENERATOR_GRID, mesh_scale}};
  for (size_t i = 0; i < COUNT_OF(graphs); i++) {
    struct trial trial = {.answer = answer};
    TRY(spate_graph_generate(context, &graphs[i], &trial.graph));
    spate_status status = ask_of_graph(context, &trial, ask);
    spate_searcher_free(trial.searcher);
    spate_graph_free(trial.graph);
    TRY(status);
  }
  return SPATE_OK;
}

#define GRAPH_CASE(name, mesh_scale, ask)                                                          \
  static spate_status name(spate_context *context, const char *folder, struct answer *answer) {    \
    (void)folder;                                                                                  \
    return ask_of_both(context, mesh_scale, ask, answer);                                          \
  }

_Static_assert(DEEP_SCALE <= SKEWED_SCALE, "the skewed graph has the longest columns");
enum { MOST_ROWS = 1 << SKEWED_SCALE };

static spate_status add_column(struct trial *trial, const char *column) {
  int64_t values[MOST_ROWS];
  TRY(spate_searcher_read(trial->searcher, column, 0, trial->vertices, values));
  for (uint64_t i = 0; i < trial->vertices; i++)
    answer_add(trial->answer, (double)values[i]);
  return SPATE_OK;
}

static void add_path(struct trial *trial, const spate_path_result *path) {
  answer_add(trial->answer, (double)path->length);
  answer_add(trial->answer, path->distance);
  for (int64_t i = 0; i <= path->length; i++)
    answer_add(trial->answer, (double)path->vertices[i]);
}

/* Jobs of many searches run on one copy of the graph, and on a copy for each rank. */
static spate_status also_on_copies(struct trial *trial, questions *ask) {
  spate_searcher_options options = {sizeof options, .graph_shards = 1};
  TRY(ask(trial));
  spate_searcher_free(trial->searcher);
  TRY(spate_searcher_create(trial->graph, &options, &trial->searcher));
  return ask(trial);
}

static spate_status ask_depths(struct trial *trial) {
  const spate_bfs_result *result;
  TRY(spate_bfs(trial->searcher, &trial->query, &result));
  TRY(add_column(trial, "depth"));
  trial->query.source_count = ROOTS;
  TRY(spate_bfs_nearest(trial->searcher, &trial->query, &result));
  return add_column(trial, "source");
}

static spate_status ask_paths(struct trial *trial) {
  for (int root = 1; root < ROOTS; root++) {
    const spate_path_result *path;
    TRY(spate_path(trial->searcher, &trial->query, trial->roots[root], &path));
    add_path(trial, path);
  }
  return SPATE_OK;
}

static spate_status ask_distances(struct trial *trial) {
  const spate_sssp_result *result;
  const spate_path_result *path;
  double distances[MOST_ROWS];
  TRY(spate_sssp(trial->searcher, &trial->query, NULL, &result));
  TRY(spate_searcher_export(trial->searcher, "distance", 0,
                            &(spate_array){distances, trial->vertices, 1, SPATE_TYPE_FLOAT64}));
  for (uint64_t i = 0; i < trial->vertices; i++)
    answer_add(trial->answer, distances[i]);
  TRY(add_column(trial, "parent"));
  TRY(spate_weighted_path(trial->searcher, &trial->query, NULL, trial->roots[1], &path));
  add_path(trial, path);
  return SPATE_OK;
}

static spate_status ask_routes_once(struct trial *trial) {
  const spate_sssp_options by_weight = SPATE_SSSP_OPTIONS_INIT;
  spate_query query = {sizeof query, .validates = true};
  for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
    spate_routes_options options = {sizeof options, trial->roots, trial->roots + 1, ROOTS - 1,
                                    is_weighted ? &by_weight : NULL};
    const spate_routes_result *routes;
    TRY(spate_routes(trial->searcher, &query, &options, &routes));
    for (uint64_t i = 0; i < routes->count; i++) {
      answer_add(trial->answer, (double)routes->lengths[i]);
      answer_add(trial->answer, routes->distances[i]);
    }
  }
  return SPATE_OK;
}

static spate_status ask_routes(struct trial *trial) {
  return also_on_copies(trial, ask_routes_once);
}

/* These two validate themselves, and draw the roots again. */
static spate_status ask_centrality_once(struct trial *trial) {
  double seconds;
  struct multi_source_bench each = {SPATE_QUERY_INIT, .roots = ROOTS, .runs = 1,
                                    .seconds = &seconds};
  struct multi_source_bench betweenness = each;
  TRY(bench_each(trial->searcher, &each));
  TRY(bench_betweenness(trial->searcher, &betweenness));
  answer_add(trial->answer, (double)each.reached);
  answer_add(trial->answer, (double)each.depth_sum);
  return SPATE_OK;
}

static spate_status ask_centrality(struct trial *trial) {
  return also_on_copies(trial, ask_centrality_once);
}

static spate_status ask_labels(struct trial *trial, bool strong) {
  spate_query query = {sizeof query, .validates = true};
  const spate_components_result *result;
  TRY((strong ? spate_strong_components : spate_components)(trial->searcher, &query, &result));
  answer_add(trial->answer, (double)result->components);
  answer_add(trial->answer, (double)result->largest);
  return add_column(trial, "component");
}

static spate_status ask_weak_labels(struct trial *trial) {
  return ask_labels(trial, false);
}

static spate_status ask_strong_labels(struct trial *trial) {
  return ask_labels(trial, true);
}

GRAPH_CASE(bfs_case, DEEP_SCALE, ask_depths)
GRAPH_CASE(path_case, SHALLOW_SCALE, ask_paths)
GRAPH_CASE(sssp_case, SHALLOW_SCALE, ask_distances)
GRAPH_CASE(routes_case, SHALLOW_SCALE, ask_routes)
GRAPH_CASE(centrality_case, SHALLOW_SCALE, ask_centrality)
GRAPH_CASE(components_case, SHALLOW_SCALE, ask_weak_labels)
GRAPH_CASE(strong_case, SHALLOW_SCALE, ask_strong_labels)

const struct doctor_case GRAPH_CASES[] = {
    {"bfs", bfs_case},
    {"path", path_case},
    {"sssp", sssp_case},
    {"routes", routes_case},
    {"centrality", centrality_case},
    {"components", components_case},
    {"strong_components", strong_case},
    {NULL},
};
