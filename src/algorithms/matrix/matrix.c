/* Distances from many sources to many targets: the call, and the caller's array. */
#include "src/algorithms/matrix/matrix.h"

#include <inttypes.h>

#include "base/same_options.h"

static spate_status take_ends(struct matrix *matrix, int side, const spate_vertex *given,
                              uint64_t count) {
  spate_searcher *searcher = matrix->searcher;
  const char *role = side == ROWS ? "source" : "target";
  spate_vertex *ends;
  if (count >= UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " %ss are past the limit of 2^32 - 2", count, role);
  if (count && !given)
    return FAIL(SPATE_ERROR_INPUT, "the options count %" PRIu64 " %ss but lack a list", count,
                role);
  TRY(HOST_ARRAY(&searcher->result.pool, ends, count));
  for (uint64_t i = 0; i < count; i++)
    TRY(check_vertex(searcher, role, ends[i] = given[i]));
  team_expect_same(searcher->team, "sources and targets", XXH3_64bits(ends, count * sizeof *ends));
  matrix->ends[side] = ends;
  matrix->counts[side] = count;
  return SPATE_OK;
}

/* The lists may lie in the old result, so that is kept until they are copied. */
static spate_status take_call(spate_searcher *searcher, const spate_query *query,
                              const spate_route_matrix_options *options) {
  SCOPED_POOL(old_result);
  pool_move(&old_result, &searcher->result.pool);
  EXPECT_SAME_OPTIONS(searcher->team, "query", *options, NOT_COMPARED(options->sources),
                      BY_PRESENCE(options->targets), BY_PRESENCE(options->weighted),
                      BY_PRESENCE(options->path), BY_PRESENCE(options->distances));
  TRY(query_take_for_jobs(searcher, "matrix", query));
  TRY(RESULT_START(searcher, struct matrix));
  struct matrix *matrix = searcher->result.state;
  *matrix = (struct matrix){.searcher = searcher,
                            .from_targets = options->from_targets,
                            .may_be_sparse =
                                options->path ? is_text_table(options->path) : !options->distances,
                            .distances = options->distances};
  if (searcher->query.sources.count)
    return FAIL(SPATE_ERROR_INPUT,
                "a matrix has its sources in its options, so the query takes none");
  if (options->path && options->distances)
    return FAIL(SPATE_ERROR_INPUT, "a matrix goes to a file or to an array, not to both");
  TRY(take_ends(matrix, ROWS, options->sources, options->source_count));
  TRY(options->targets || options->target_count
          ? take_ends(matrix, COLUMNS, options->targets, options->target_count)
          : take_ends(matrix, COLUMNS, options->sources, options->source_count));
  matrix->result = (spate_route_matrix_result){matrix->counts[ROWS], matrix->counts[COLUMNS]};
  return metric_adopt(searcher, options->weighted, &matrix->metric);
}

static void place_cells(const struct matrix *matrix, struct cells cells) {
  const struct hdf5_block *block = &cells.block;
  for (uint64_t row = 0; row < block->rows; row++) {
    double *to = matrix->distances + (block->first_row + row) * matrix->counts[COLUMNS] +
                 block->first_column;
    if (to != cells.values + row * block->columns)
      memcpy(to, cells.values + row * block->columns, block->columns * sizeof *to);
  }
}

/* Whole rows arrive where they belong. */
static spate_status fill_array(struct matrix *matrix, struct cells own, void *user) {
  (void)user;
  struct team *team = matrix->searcher->team;
  if (!matrix->distances)
    return SPATE_OK;
  place_cells(matrix, own);
  for (int rank = 0; rank < team->size && team->size > 1; rank++) {
    SCOPED_POOL(scratch);
    struct cells cells = own;
    TRY(team_broadcast(team, &cells.block, sizeof cells.block, rank));
    uint64_t count = cells.block.rows * cells.block.columns;
    if (cells.block.columns == matrix->counts[COLUMNS])
      cells.values = matrix->distances + cells.block.first_row * cells.block.columns;
    else if (rank != team->rank)
      TRY(HOST_ARRAY(&scratch, cells.values, count));
    TRY(team_broadcast(team, cells.values, count * sizeof *cells.values, rank));
    place_cells(matrix, cells);
  }
  return SPATE_OK;
}

static spate_status find_matrix(spate_searcher *searcher, const spate_query *query,
                                const spate_route_matrix_options *given) {
  spate_route_matrix_options options;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(take_call(searcher, query, &options));
  struct matrix *matrix = searcher->result.state;
  if (options.path)
    TRY(graph_check_output(searcher->team, options.path, SPATE_OUTPUT_TABLE));
  TRY(metric_load(searcher, &matrix->metric));
  return options.path ? matrix_write(matrix, search_slabs, options.path)
                      : search_slabs(matrix, fill_array, NULL);
}

static spate_status show_array(struct matrix *matrix, slab_taker take, void *user) {
  struct share own = team_share(matrix->searcher->team, matrix->counts[ROWS]);
  uint64_t columns = matrix->counts[COLUMNS];
  return take(
      matrix,
      (struct cells){{own.first, own.count, 0, columns}, matrix->distances + own.first * columns},
      user);
}

static spate_status write_array(spate_searcher *searcher, const char *path) {
  struct matrix *matrix = searcher->result.state;
  if (!matrix->distances)
    return FAIL(SPATE_ERROR_INPUT, "the latest matrix was not kept, so it cannot be written to %s",
                path);
  return matrix_write(matrix, show_array, path);
}

static const struct result_type matrix_result = {.write = write_array};

spate_status spate_route_matrix(spate_searcher *searcher, const spate_query *query,
                                const spate_route_matrix_options *options,
                                const spate_route_matrix_result **result) {
  ENTER_CONTEXT(searcher->context);
  TRACK_INPUTS(&searcher->graph->inputs);
  return result_finish(searcher, find_matrix(searcher, query, options), &matrix_result, result);
}
