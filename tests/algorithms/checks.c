#include "tests/algorithms/checks.h"

#include "base/fault.h"
#include "src/algorithms/components/components.h"
#include "src/algorithms/strong/strong.h"
#include "tests/algorithms/condensation.h"

void check_bfs(spate_searcher *searcher, const struct plain_graph *graph, spate_query query) {
  struct plain_tree expected = plain_bfs(graph, &query);
  const spate_bfs_result *result;
  query.validates = true;
  CHECK_OK(spate_bfs(searcher, &query, &result));
  CHECK_EQUAL(result->reached, expected.reached);
  CHECK_EQUAL(result->max_depth, expected.max_depth);
  CHECK_EQUAL(result->depth_sum, expected.depth_sum);

  int64_t *depths = test_array(graph->vertices, sizeof(int64_t));
  spate_vertex *parents = test_array(graph->vertices, sizeof(int64_t));
  uint64_t *sizes = test_array(expected.max_depth + 1, sizeof *sizes);
  CHECK_OK(spate_bfs_read(searcher, 0, graph->vertices, depths, parents));
  for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
    CHECK_THAT(depths[vertex] == expected.depths[vertex], "vertex %u has depth %" PRId64, vertex,
               depths[vertex]);
    if (query.reproducible || depths[vertex] <= 0)
      CHECK_EQUAL(parents[vertex], expected.lowest_parents[vertex]);
    else
      CHECK_EQUAL(expected.depths[parents[vertex]], depths[vertex] - 1);
    if (depths[vertex] >= 0)
      sizes[depths[vertex]]++;
  }
  for (uint64_t depth = 0; depth <= expected.max_depth; depth++) {
    CHECK(spate_bfs_get_level(searcher, depth));
    CHECK_EQUAL(spate_bfs_get_level(searcher, depth)->frontier, sizes[depth]);
  }
  CHECK(!spate_bfs_get_level(searcher, expected.max_depth + 1));
}

void check_step(spate_searcher *searcher, const struct plain_graph *graph, spate_query query) {
  const bool *hit = plain_step(graph, &query);
  const spate_step_result *step;
  CHECK_OK(spate_step(searcher, &query, &step));
  uint64_t next = 0;
  for (spate_vertex vertex = 0; vertex < graph->vertices; vertex++)
    if (hit[vertex])
      CHECK(next < step->count && step->vertices[next++] == vertex);
  CHECK_EQUAL(step->count, next);
}

void check_each(spate_searcher *searcher, const struct plain_graph *graph, spate_query query) {
  const spate_each_result *each;
  CHECK_OK(spate_bfs_each(searcher, &query, &each));
  CHECK_EQUAL(each->count, query.source_count);
  uint64_t stride = 1 + each->count / 24;
  for (uint64_t i = (uint64_t)searcher->team->rank % stride; i < each->count; i += stride) {
    spate_query alone = query;
    alone.sources += i;
    alone.source_count = 1;
    struct plain_tree tree = plain_bfs(graph, &alone);
    CHECK_EQUAL(each->sources[i], query.sources[i]);
    CHECK_EQUAL(each->reached[i], tree.reached);
    CHECK_EQUAL(each->max_depths[i], tree.max_depth);
    CHECK_EQUAL(each->depth_sums[i], tree.depth_sum);
  }
}

static void check_labels(spate_searcher *searcher, const spate_components_result *result,
                         const spate_vertex *expected) {
  uint64_t vertices = searcher->info.vertices;
  spate_vertex *labels = test_array(vertices, sizeof *labels);
  uint64_t *sizes = test_array(vertices, sizeof *sizes);
  CHECK_OK(spate_components_read(searcher, 0, vertices, labels));
  uint64_t components = 0;
  uint64_t largest = 0;
  for (uint32_t vertex = 0; vertex < vertices; vertex++) {
    CHECK_EQUAL(labels[vertex], expected[vertex]);
    components += expected[vertex] == vertex;
    if (expected[vertex] >= 0)
      largest = max_u64(largest, ++sizes[expected[vertex]]);
  }
  CHECK_EQUAL(result->components, components);
  CHECK_EQUAL(result->largest, largest);
}

static spate_query for_components(spate_query query) {
  return (spate_query){.size = sizeof query,
                       .avoid = query.avoid,
                       .avoid_count = query.avoid_count,
                       .allow_mask = query.allow_mask,
                       .allow = query.allow,
                       .allow_kinds = query.allow_kinds,
                       .allow_count = query.allow_count,
                       .allows_none = query.allows_none,
                       .validates = true};
}

void check_components(spate_searcher *searcher, const struct plain_graph *graph,
                      spate_query query) {
  const spate_components_result *result;
  query = for_components(query);
  CHECK_OK(spate_components(searcher, &query, &result));
  const spate_vertex *labels = plain_components(graph, &query);
  check_labels(searcher, result, labels);
  check_sizes(searcher, labels);
}

void check_strong(spate_searcher *searcher, const spate_vertex *expected, spate_query query) {
  const spate_components_result *result;
  query = for_components(query);
  CHECK_OK(spate_strong_components(searcher, &query, &result));
  check_labels(searcher, result, expected);
}

void check_vertex_column(spate_searcher *searcher, const char *column,
                         const spate_vertex *expected) {
  uint64_t vertices = searcher->info.vertices;
  spate_vertex *values = test_array(vertices, sizeof *values);
  CHECK_OK(spate_searcher_read(searcher, column, 0, vertices, values));
  for (uint64_t vertex = 0; vertex < vertices; vertex++)
    CHECK_THAT(values[vertex] == expected[vertex], "vertex %d has %s %d, not %d", (int)vertex,
               column, (int)values[vertex], (int)expected[vertex]);
}

const double *read_column(spate_searcher *searcher, const char *name) {
  const spate_column_info *column;
  for (uint64_t i = 0; (column = spate_searcher_get_column(searcher, i)); i++) {
    if (strcmp(column->name, name) != 0)
      continue;
    uint64_t count = column->rows;
    uint64_t cut = count * (uint64_t)searcher->team->rank / (uint64_t)searcher->team->size;
    double *values = test_array(count + 1, sizeof *values);
    CHECK_OK(spate_searcher_export(searcher, name, 0,
                                   &(spate_array){values, cut, 1, SPATE_TYPE_FLOAT64}));
    CHECK_OK(spate_searcher_export(
        searcher, name, cut, &(spate_array){values + cut, count - cut, 1, SPATE_TYPE_FLOAT64}));
    return values;
  }
  return NULL;
}

uint64_t levels_with(spate_searcher *searcher, enum program program) {
  uint64_t count = 0;
  const spate_level *level;
  for (uint64_t depth = 0; (level = spate_bfs_get_level(searcher, depth)); depth++)
    count += level->programs >> program & 1;
  return count;
}

spate_status validate_claim(spate_searcher *searcher, bool strong, const stored_index *labels,
                            uint64_t components, uint64_t largest) {
  struct components claim = {{components, largest}, components_of(searcher)->labels};
  struct share own = team_share(searcher->team, searcher->info.vertices);
  device_copy(searcher->device, claim.labels, labels + own.first, own.count * sizeof *labels);
  return team_finish(searcher->team,
                     (strong ? strong_components_validate : components_validate)(searcher, &claim));
}

double check_path_edge(const struct plain_graph *graph, const spate_query *query,
                       const spate_path_result *path, int64_t step) {
  spate_vertex from = path->vertices[step - 1];
  uint32_t kinds = 0;
  uint32_t ways = 0;
  double weight = INFINITY;
  for (uint32_t i = 0; i < graph->edges; i++) {
    if (!edge_joins(graph, i, from, path->vertices[step]))
      continue;
    kinds |= graph->kinds ? graph->kinds[i] : 0;
    if (!edge_is_allowed(graph, i, query))
      continue;
    ways |= graph->sources[i] == from ? 1 : 2;
    weight = graph->weights ? fmin(weight, graph->weights[i]) : weight;
  }
  CHECK(graph->kinds ? path->kinds[step] == kinds : !path->kinds);
  CHECK(graph->undirected ? !path->ways : path->ways[step] == ways);
  return weight;
}

void spoil(spate_searcher *searcher, const char *name, int place, uint64_t row, double value) {
  struct column columns[MOST_COLUMNS];
  struct table table;
  CHECK_OK(result_complete(searcher));
  CHECK_OK(spate_searcher_choose_table(searcher, name));
  struct share own = team_share(searcher->team, result_table(searcher, columns, &table));
  CHECK_OK(spate_searcher_choose_table(searcher, NULL));
  const struct column *column = &columns[place];
  bool is_narrow = column->type == COLUMN_HOPS || column->type == COLUMN_VERTICES;
  size_t bytes = is_narrow ? 4 : 8;
  uint64_t bits = column->type == COLUMN_DOUBLES ? bits_of_double(value) : (uint64_t)value;
  if (row - own.first >= own.count)
    return;
  char *at = (char *)column->values + (row - own.first) * (column->stride ? column->stride : bytes);
  if (column->device)
    device_copy(column->device, at, &bits, bytes);
  else
    memcpy(at, &bits, bytes);
  CHECK_OK(device_wait(searcher->device));
}

void check_failed_allocations(spate_context *context, spate_graph *graph, uint64_t shards,
                              numbered_job run_job, int job) {
  uint64_t is_past_the_last = false;
  for (int visit = 1; !is_past_the_last; visit += context->team.size) {
    SCOPED_SEARCHER searcher = load_copies(graph, SPATE_DIRECTION_FORWARD, shards);
    fail_allocation(context, visit);
    spate_status status = run_job(searcher, job);
    is_past_the_last = fault_is_pending();
    unsetenv("SPATE_FAULT");
    fault_arm(context->team.rank);
    CHECK_OK(team_max(&context->team, &is_past_the_last));
    CHECK_THAT(status == (is_past_the_last ? SPATE_OK : SPATE_ERROR_MEMORY),
               "allocation %d of job %d gave status %d: %s", visit, job, status,
               spate_error_message());
    CHECK_OK(run_job(searcher, job));
  }
}
