/* Each case runs its check on a skewed, directed graph and on a mesh, as those are
 * partitioned and searched in different ways. */
#include "src/bench/cases.h"
#include "src/bench/multi_source.h"
#include "src/bench/roots.h"
#include "src/bench/sssp.h"

/* The deep mesh has levels enough for a relay's launch graph. */
enum { SKEWED_SCALE = 10, DEEP_SCALE = 10, SHALLOW_SCALE = 6 };

static spate_status load_and_check(struct case_run *run, case_check *check) {
  ENTER_CONTEXT(run->context);
  uint32_t count = CASE_ROOTS;
  bench_draw_weights(run->graph, (struct drawn_weights){WEIGHTS_UNIFORM});
  run->vertices = spate_graph_get_info(run->graph)->vertices;
  run->query = (spate_query){sizeof run->query, run->roots, 1, .validates = true};
  TRY(spate_searcher_create(run->graph, NULL, &run->searcher));
  TRY(team_finish(&run->context->team,
                  bench_choose_roots(run->searcher, NULL, 1, run->roots, &count)));
  return check(run);
}

static spate_status with_mesh_of(uint32_t scale, const struct case_run *run, case_check *check) {
  const spate_generate_options graphs[] = {
      {sizeof *graphs, SPATE_GENERATOR_KRON, SKEWED_SCALE, .one_way = true},
      {sizeof *graphs, SPATE_GENERATOR_GRID, scale}};
  for (size_t i = 0; i < COUNT_OF(graphs); i++) {
    struct case_run one = *run;
    TRY(spate_graph_generate(one.context, &graphs[i], &one.graph));
    spate_status status = load_and_check(&one, check);
    spate_searcher_free(one.searcher);
    spate_graph_free(one.graph);
    TRY(status);
  }
  return SPATE_OK;
}

static spate_status with_deep_graphs(struct case_run *run, case_check *check) {
  return with_mesh_of(DEEP_SCALE, run, check);
}

static spate_status with_graphs(struct case_run *run, case_check *check) {
  return with_mesh_of(SHALLOW_SCALE, run, check);
}

_Static_assert(DEEP_SCALE <= SKEWED_SCALE, "the skewed graph has the longest columns");
enum { MOST_ROWS = 1 << SKEWED_SCALE };

static spate_status add_column(struct case_run *run, const char *column) {
  int64_t values[MOST_ROWS];
  TRY(spate_searcher_read(run->searcher, column, 0, run->vertices, values));
  for (uint64_t i = 0; i < run->vertices; i++)
    answer_add(run->answer, (double)values[i]);
  return SPATE_OK;
}

static void add_path(struct case_run *run, const spate_path_result *path) {
  answer_add(run->answer, (double)path->length);
  answer_add(run->answer, path->distance);
  for (int64_t i = 0; i <= path->length; i++)
    answer_add(run->answer, (double)path->vertices[i]);
}

static spate_status copy_to_each_rank(struct case_run *run) {
  spate_searcher_options options = {sizeof options, .graph_shards = 1};
  spate_searcher_free(run->searcher);
  return spate_searcher_create(run->graph, &options, &run->searcher);
}

/* On shards, a matrix or a diameter is a long run of the lone searches that other cases check, so
 * those two skip this. */
static spate_status also_on_copies(struct case_run *run, case_check *check) {
  TRY(check(run));
  TRY(copy_to_each_rank(run));
  return check(run);
}

static spate_status check_depths(struct case_run *run) {
  const spate_bfs_result *result;
  TRY(spate_bfs(run->searcher, &run->query, &result));
  TRY(add_column(run, "depth"));
  run->query.source_count = CASE_ROOTS;
  TRY(spate_bfs_nearest(run->searcher, &run->query, &result));
  return add_column(run, "source");
}

static spate_status check_paths(struct case_run *run) {
  for (int root = 1; root < CASE_ROOTS; root++) {
    const spate_path_result *path;
    TRY(spate_path(run->searcher, &run->query, run->roots[root], &path));
    add_path(run, path);
  }
  const spate_all_paths_result *all;
  TRY(spate_all_paths(run->searcher, &run->query, NULL, run->roots[1], &all));
  answer_add(run->answer, all->rounded_paths);
  return SPATE_OK;
}

/* The graphs have no kinds, so each edge is one of those that are not named. */
static spate_status check_pattern(struct case_run *run) {
  const spate_bfs_result *result;
  run->query.pattern = "!()/(^!()/!())*";
  run->query.reproducible = true;
  TRY(spate_bfs(run->searcher, &run->query, &result));
  TRY(add_column(run, "depth"));
  return add_column(run, "parent");
}

static spate_status check_distances(struct case_run *run) {
  const spate_sssp_result *result;
  const spate_path_result *path;
  double distances[MOST_ROWS];
  TRY(spate_sssp(run->searcher, &run->query, NULL, &result));
  TRY(spate_searcher_export(run->searcher, "distance", 0,
                            &(spate_array){distances, run->vertices, 1, SPATE_TYPE_FLOAT64}));
  for (uint64_t i = 0; i < run->vertices; i++)
    answer_add(run->answer, distances[i]);
  TRY(add_column(run, "parent"));
  TRY(spate_weighted_path(run->searcher, &run->query, NULL, run->roots[1], &path));
  add_path(run, path);
  return SPATE_OK;
}

static spate_status check_routes_once(struct case_run *run) {
  const spate_sssp_options by_weight = SPATE_SSSP_OPTIONS_INIT;
  spate_query query = {sizeof query, .validates = true};
  for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
    spate_routes_options options = {sizeof options, run->roots, run->roots + 1, CASE_ROOTS - 1,
                                    is_weighted ? &by_weight : NULL};
    const spate_routes_result *routes;
    TRY(spate_routes(run->searcher, &query, &options, &routes));
    for (uint64_t i = 0; i < routes->count; i++) {
      answer_add(run->answer, (double)routes->lengths[i]);
      answer_add(run->answer, routes->distances[i]);
    }
  }
  return SPATE_OK;
}

static spate_status check_routes(struct case_run *run) {
  return also_on_copies(run, check_routes_once);
}

static spate_status check_matrix(struct case_run *run) {
  const spate_sssp_options by_weight = SPATE_SSSP_OPTIONS_INIT;
  spate_query query = {sizeof query, .validates = true};
  TRY(copy_to_each_rank(run));
  for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
    double cells[CASE_ROOTS * CASE_ROOTS];
    spate_route_matrix_options options = {sizeof options, run->roots, CASE_ROOTS,
                                          .weighted = is_weighted ? &by_weight : NULL,
                                          .distances = cells};
    const spate_route_matrix_result *result;
    TRY(spate_route_matrix(run->searcher, &query, &options, &result));
    for (size_t i = 0; i < COUNT_OF(cells); i++)
      answer_add(run->answer, cells[i]);
  }
  return SPATE_OK;
}

/* These two validate themselves, and draw the roots again. */
static spate_status check_centrality_once(struct case_run *run) {
  double seconds;
  struct multi_source_bench each = {SPATE_QUERY_INIT, .roots = CASE_ROOTS, .runs = 1,
                                    .seconds = &seconds};
  struct multi_source_bench betweenness = each;
  TRY(bench_each(run->searcher, &each));
  TRY(bench_betweenness(run->searcher, &betweenness));
  answer_add(run->answer, (double)each.reached);
  answer_add(run->answer, (double)each.depth_sum);
  return SPATE_OK;
}

static spate_status check_centrality(struct case_run *run) {
  return also_on_copies(run, check_centrality_once);
}

static spate_status check_diameter(struct case_run *run) {
  const spate_sssp_options by_weight = SPATE_SSSP_OPTIONS_INIT;
  TRY(copy_to_each_rank(run));
  for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
    spate_diameter_options options = {sizeof options, is_weighted ? &by_weight : NULL};
    const spate_diameter_result *result;
    TRY(spate_diameter(run->searcher, NULL, &options, &result));
    answer_add(run->answer, result->diameter);
    answer_add(run->answer, (double)result->ends[0]);
    answer_add(run->answer, (double)result->ends[1]);
  }
  return SPATE_OK;
}

static spate_status check_labels(struct case_run *run, bool strong) {
  spate_query query = {sizeof query, .validates = true};
  const spate_components_result *result;
  TRY((strong ? spate_strong_components : spate_components)(run->searcher, &query, &result));
  answer_add(run->answer, (double)result->components);
  answer_add(run->answer, (double)result->largest);
  if (strong) {
    TRY(spate_components_add_order(run->searcher));
    TRY(add_column(run, "order"));
  }
  return add_column(run, "component");
}

static spate_status check_weak_labels(struct case_run *run) {
  return check_labels(run, false);
}

static spate_status check_strong_labels(struct case_run *run) {
  return check_labels(run, true);
}

/* With weights it comes from the input, and without them from the resident rows. */
static spate_status check_subgraph(struct case_run *run) {
  spate_vertex some[64];
  for (size_t i = 0; i < COUNT_OF(some); i++)
    some[i] = (spate_vertex)(i % run->vertices);
  for (int turn = 0; turn < 2; turn++) {
    run->graph->edges.has_weights = turn == 0;
    spate_subgraph_options options = {sizeof options, some, COUNT_OF(some), run->searcher};
    spate_graph *subgraph;
    TRY(spate_subgraph(run->graph, NULL, &options, &subgraph));
    spate_status status = spate_graph_count(subgraph);
    answer_add(run->answer, (double)spate_graph_get_info(subgraph)->arcs);
    spate_graph_free(subgraph);
    TRY(status);
  }
  return SPATE_OK;
}

const struct doctor_case GRAPH_CASES[] = {
    {"bfs", with_deep_graphs, check_depths},
    {"path", with_graphs, check_paths},
    {"pattern", with_graphs, check_pattern},
    {"sssp", with_graphs, check_distances},
    {"routes", with_graphs, check_routes},
    {"matrix", with_graphs, check_matrix},
    {"centrality", with_graphs, check_centrality},
    {"diameter", with_graphs, check_diameter},
    {"components", with_graphs, check_weak_labels},
    {"strong_components", with_graphs, check_strong_labels},
    {"subgraph", with_graphs, check_subgraph},
    {NULL},
};
