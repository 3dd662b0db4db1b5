/* Matrices of distances, in memory and in both kinds of file. */
#include "io/hdf5/dataset.h"
#include "src/searcher/searcher.h"
#include "tests/algorithms/many/trial.h"

RANK_SUITE(many_matrices)

struct plain_matrix {
  const struct trial *trial;
  const spate_vertex *ends[2];
  uint64_t counts[2];
  double *cells;
  uint64_t connected;
};

static struct plain_matrix plain_matrix(const struct trial *trial,
                                        const spate_route_matrix_options *options) {
  uint64_t rows = options->source_count;
  uint64_t columns = options->targets ? options->target_count : rows;
  struct plain_matrix matrix = {
      trial,
      {options->sources, options->targets ? options->targets : options->sources},
      {rows, columns},
      test_array(rows * columns, sizeof(double))};
  bool turned = options->from_targets;
  for (uint64_t i = 0; i < matrix.counts[turned]; i++) {
    spate_vertex start = matrix.ends[turned][i];
    const double *distances =
        turned ? plain_towards(trial, start) : plain_from(trial, start).distances;
    for (uint64_t j = 0; j < matrix.counts[!turned]; j++) {
      double distance = distances[matrix.ends[!turned][j]];
      matrix.cells[turned ? j * columns + i : i * columns + j] = distance;
      matrix.connected += distance < INFINITY;
    }
  }
  return matrix;
}

static void check_cells(const struct plain_matrix *matrix, const double *cells) {
  for (uint64_t i = 0; i < matrix->counts[0] * matrix->counts[1]; i++)
    CHECK_THAT(cells[i] == matrix->cells[i], "%s: cell %d of %d x %d is %.17g, not %.17g",
               matrix->trial->name, (int)i, (int)matrix->counts[0], (int)matrix->counts[1],
               cells[i], matrix->cells[i]);
}

static spate_status check_hdf5(struct hdf5_file *file, void *user) {
  const struct plain_matrix *matrix = user;
  const spate_sssp_options *weighted = matrix->trial->weighted;
  struct hdf5_dataset dataset;
  for (int side = 0; side < 2; side++) {
    spate_vertex *ids = test_array(matrix->counts[side], sizeof *ids);
    TRY(hdf5_open_dataset(file, side ? "target" : "source", &dataset));
    CHECK_EQUAL(dataset.rows, matrix->counts[side]);
    TRY(hdf5_read(&dataset, 0, dataset.rows, HDF5_I64, ids));
    CHECK(memcmp(ids, matrix->ends[side], dataset.rows * sizeof *ids) == 0);
  }
  TRY(hdf5_open_dataset(file, "distance", &dataset));
  CHECK(dataset.holds == HDF5_REALS);
  CHECK(matrix->counts[1] ? dataset.dimensions == 2 && dataset.rows == matrix->counts[0] &&
                                dataset.columns == matrix->counts[1]
                          : dataset.rows * dataset.columns == 0);
  CHECK_EQUAL(dataset.item_bytes, weighted && weighted->precision ? 4 : 8);
  double *cells = test_array(dataset.rows * dataset.columns, sizeof *cells);
  TRY(hdf5_read(&dataset, 0, dataset.rows, HDF5_F64, cells));
  check_cells(matrix, cells);
  return SPATE_OK;
}

static void check_tsv(const struct plain_matrix *matrix, const char *path) {
  const char *line = read_file(path);
  CHECK(strstr(line, "source\ttarget\tdistance\n") == line);
  for (uint64_t i = 0; i < matrix->counts[0] * matrix->counts[1]; i++) {
    if (isinf(matrix->cells[i]))
      continue;
    spate_vertex source = matrix->ends[0][i / matrix->counts[1]];
    line = strchr(line, '\n') + 1;
    CHECK_THAT(*line && tab_number(line, 0) == (double)source &&
                   tab_number(line, 1) == (double)matrix->ends[1][i % matrix->counts[1]] &&
                   tab_number(line, 2) == matrix->cells[i],
               "%s: cell %d is %.17g, but its line is %.40s", matrix->trial->name, (int)i,
               matrix->cells[i], line);
  }
  CHECK_TEXT(strchr(line, '\n'), "\n");
}

static void check_matrix(struct trial *trial) {
  struct dice *dice = &trial->dice;
  struct team *team = trial->searcher->team;
  spate_route_matrix_options options = {sizeof options, .weighted = trial->weighted};
  options.from_targets = roll(dice, 3) == 0;
  options.source_count = roll(dice, 12) ? 1 + roll(dice, trial->most_sources) : 0;
  options.sources = roll_vertices(trial, (uint32_t)options.source_count, true);
  if (roll(dice, 4)) {
    options.target_count = roll(dice, roll(dice, 3) ? trial->most_sources : 3);
    options.targets = roll_vertices(trial, (uint32_t)options.target_count, true);
  }
  struct plain_matrix matrix = plain_matrix(trial, &options);
  uint64_t cells = matrix.counts[0] * matrix.counts[1];
  hooks.matrix_cells = roll(dice, 3) ? 1 + roll(dice, (uint32_t)cells + 1) : NO_HOOK;
  bool is_hdf5 = roll(dice, 2);
  const char *path = is_hdf5 ? "matrix.h5" : "matrix.tsv";
  if (roll(dice, 2))
    options.path = path;
  else
    options.distances = test_array(cells, sizeof *options.distances);
  const spate_route_matrix_result *result;
  CHECK_OK(spate_route_matrix(trial->searcher, &trial->query, &options, &result));
  if (options.distances) {
    check_cells(&matrix, options.distances);
    CHECK_OK(spate_searcher_write(trial->searcher, path, NULL));
  }
  if (is_hdf5)
    CHECK_OK(hdf5_read_file(team, path, check_hdf5, &matrix));
  else if (team->rank == 0)
    check_tsv(&matrix, path);
  CHECK(result->sources == matrix.counts[0] && result->targets == matrix.counts[1]);
  CHECK_EQUAL(result->connected, matrix.connected);
}

RANK_TEST(many_matrices, match_the_oracle) {
  run_trials(context, check_matrix);
}

/* TNTP's zones: every end is a stop vertex. */
RANK_TEST(many_matrices, between_zones_are_the_same_from_either_side) {
  enum { VERTICES = 300, ZONES = 40, TARGETS = 9 };
  struct dice dice = {4};
  struct plain_graph graph = uniform_graph(&dice, VERTICES, 4 * VERTICES);
  add_weights(&graph, &dice, WHOLE);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER forward = load_copies(loaded.graph, SPATE_DIRECTION_FORWARD, 1);
  SCOPED_SEARCHER reverse = load_copies(loaded.graph, SPATE_DIRECTION_REVERSE, 1);
  spate_vertex zones[ZONES];
  double cells[2][ZONES * TARGETS];
  for (int i = 0; i < ZONES; i++)
    zones[i] = i;
  for (int leaves = 0; leaves < 2; leaves++) {
    spate_query query = {sizeof query, .stop_at = zones, .stop_count = ZONES,
                         .leaves_stops = leaves};
    const spate_route_matrix_result *result;
    for (int side = 0; side < 2; side++) {
      spate_route_matrix_options options = {sizeof options,
                                            zones,
                                            ZONES,
                                            zones,
                                            TARGETS,
                                            &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT,
                                            .distances = cells[side],
                                            .from_targets = side};
      CHECK_OK(spate_route_matrix(side ? reverse : forward, &query, &options, &result));
      CHECK(leaves ? result->connected > ZONES * TARGETS / 2 : result->connected == TARGETS);
    }
    for (int i = 0; i < ZONES * TARGETS; i++)
      CHECK(cells[0][i] == cells[1][i]);
  }
}

/* The first row's search is validated alone, and leaves the stop vertex 1. The second's must not.
 */
RANK_TEST(many_matrices, pass_no_stop_that_an_earlier_search_left) {
  struct plain_graph graph = weighted_line(3, 1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_vertex ends[] = {1, 0, 2};
  spate_query query = {sizeof query, .stop_at = ends, .stop_count = 1, .validates = true,
                       .leaves_stops = true};
  double cells[2];
  spate_route_matrix_options options = {
      sizeof options,    ends, 2, ends + 2, 1, &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT,
      .distances = cells};
  force_way(1);
  hooks.matrix_cells = 1;
  CHECK_OK(spate_route_matrix(loaded.searcher, &query, &options,
                              &(const spate_route_matrix_result *){0}));
  CHECK(cells[0] == 1 && isinf(cells[1]));
}

/* Each vertex of a line is its own target, and that of the vertex after it. */
RANK_TEST(many_matrices, too_large_to_turn_are_written_in_order_of_target) {
  enum { SIDE = 2100 };
  struct plain_graph graph = line_graph(SIDE);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  spate_vertex *falling = test_array(SIDE, sizeof *falling);
  for (uint32_t i = 0; i < SIDE; i++)
    falling[i] = SIDE - 1 - i;
  spate_query query = {sizeof query, .max_depth = 1};
  spate_route_matrix_options options = {sizeof options,      falling,  SIDE,
                                        graph.sources,       SIDE - 1, .path = "turned.tsv",
                                        .from_targets = true};
  hooks.matrix_cells = 100 * SIDE;
  CHECK_OK(spate_route_matrix(copies, &query, &options, &(const spate_route_matrix_result *){0}));
  const char *line = read_file("turned.tsv");
  for (uint32_t row = 0; row < 2 * (SIDE - 1); row++) {
    line = strchr(line, '\n') + 1;
    CHECK_EQUAL(tab_number(line, 1), row / 2);
    CHECK_EQUAL(tab_number(line, 0), row / 2 + 1 - row % 2);
    CHECK_EQUAL(tab_number(line, 2), 1 - row % 2);
  }
  CHECK_TEXT(strchr(line, '\n'), "\n");
}
