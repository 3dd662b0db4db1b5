/* The square matrix of distances. The collection is compared with itself as queries, a tile of
 * whole rows at a time, so that each row is written as it is counted and no pair is kept. Tiles go
 * to the groups in turn and a tile's rows to its shards, which is the order of the ranks. */
#include <inttypes.h>
#include <math.h>

#include "base/same_options.h"
#include "io/genome/phylip.h"
#include "io/output_file.h"
#include "io/tsv.h"
#include "src/algorithms/sketch/pairs.h"
#include "src/algorithms/sketch/sketches.h"
#include "src/graph/graph.h"

enum { MOST_MATRIX_GENOMES = 100000, MATRIX_TILE_CELLS = 1 << 20 };

struct matrix {
  struct pool pool;
  spate_sketches *sketches;
  spate_matrix_options options;
  spate_pairs_info info;
  struct comparison comparison;
  uint32_t genomes;
  struct string_table names; /* as they are written */

  /* For one tile. */
  uint32_t tile_rows;
  uint64_t *device_counts;
  uint64_t *counts;
  double *distances;
  uint64_t *row_starts;
  char *text;
};

/* Gives the number of later genomes with which it has enough matches. */
static uint64_t measure_row(const struct matrix *matrix, uint32_t genome, const uint64_t *counts,
                            double *distances) {
  const spate_sketches *sketches = matrix->sketches;
  uint64_t measured = 0;
  for (uint32_t other = 0; other < matrix->genomes; other++) {
    bool has_enough = equal_of(counts[other]) >= max_u32(matrix->info.min_matches, 1);
    uint32_t completeness = pair_completeness(sketches->quality.shares, genome, other);
    distances[other] =
        has_enough ? 1 - ani_of(identity_of(counts[other], completeness), sketches->info.k) / 100
                   : matrix->info.unrelated_distance;
    measured += has_enough && other > genome;
  }
  distances[genome] = 0;
  return measured;
}

static spate_status write_tile(struct matrix *matrix, uint64_t first, struct output_file *output) {
  struct comparison *comparison = &matrix->comparison;
  struct bucket_grid *grid = &comparison->grid;
  struct device *device = &comparison->context->device;
  uint32_t genomes = matrix->genomes;
  uint32_t rows = first < genomes ? min_u32(matrix->tile_rows, genomes - (uint32_t)first) : 0;
  struct tile tile = {(uint32_t)first, rows, genomes, genomes, genomes};
  device->genome->count->count_tile(device, &comparison->store, &tile, matrix->device_counts);
  TRY(bucket_grid_sum(grid, matrix->device_counts, rows * tile.pitch));
  uint64_t top = share_start(rows, grid->shard, grid->shards);
  uint64_t own = share_start(rows, grid->shard + 1, grid->shards) - top;
  TRY(device_download(device, matrix->counts, matrix->device_counts + top * genomes,
                      own * genomes * sizeof *matrix->counts));
  first += top;
  for (uint64_t row = 0; output && row < own; row++)
    matrix->row_starts[row + 1] =
        matrix->row_starts[row] +
        phylip_row_bytes(string_table_get(&matrix->names, first + row), genomes);
  double *whole = matrix->options.distances;
  uint64_t measured = 0;
#pragma omp parallel for reduction(+ : measured)
  for (uint64_t row = 0; row < own; row++) {
    double *distances = whole ? whole + (first + row) * genomes : matrix->distances + row * genomes;
    measured +=
        measure_row(matrix, (uint32_t)(first + row), matrix->counts + row * genomes, distances);
    if (output)
      phylip_put_row(matrix->text + matrix->row_starts[row],
                     string_table_get(&matrix->names, first + row), distances, genomes);
  }
  matrix->info.kept += measured;
  return output ? output_append(output, matrix->text, matrix->row_starts[own]) : SPATE_OK;
}

/* Without an output, only fills the caller's array. */
static spate_status write_rows(struct output_file *output, void *user) {
  struct matrix *matrix = user;
  const struct bucket_grid *grid = &matrix->comparison.grid;
  struct team *team = grid->everyone;
  char heading[TSV_INTEGER_BYTES + 1];
  char *end = tsv_put_count(heading, matrix->genomes);
  *end++ = '\n';
  if (output)
    TRY(output_append(output, heading, team->rank == 0 ? (uint64_t)(end - heading) : 0));
  uint64_t step = (uint64_t)matrix->tile_rows * grid->groups;
  for (uint64_t first = 0; first < matrix->genomes; first += step) {
    TRY(write_tile(matrix, first + (uint64_t)matrix->tile_rows * grid->group, output));
    TRY(team_agree(team, SPATE_OK));
    team_progress(team, "measured %" PRIu64 " of %" PRIu32 " rows",
                  min_u64(first + step, matrix->genomes), matrix->genomes);
  }
  return team_sum(team, &matrix->info.kept);
}

static spate_status prepare(struct matrix *matrix) {
  spate_context *context = matrix->sketches->context;
  const struct sketch_table *table = &matrix->sketches->table;
  struct comparison *comparison = &matrix->comparison;
  struct pool *pool = &matrix->pool;
  uint64_t genomes = matrix->genomes;
  if (matrix->options.path)
    TRY(phylip_names(&context->team, &table->all.names, pool, &matrix->names));
  struct comparison_request request = {table, table, .shards = matrix->options.bucket_shards};
  TRY(comparison_open(context, &request, comparison));
  matrix->info.bucket_shards = comparison->grid.shards;
  uint64_t rows = min_u64(comparison->tile_cells, MATRIX_TILE_CELLS) / max_u64(genomes, 1);
  matrix->tile_rows = min_u32((uint32_t)rows, comparison->store.most_queries);
  uint64_t own = divide_up(matrix->tile_rows, comparison->grid.shards);
  TRY(DEVICE_ZEROS(&context->device, pool, matrix->device_counts, matrix->tile_rows * genomes));
  TRY(HOST_ARRAY(pool, matrix->counts, own * genomes));
  TRY(HOST_ARRAY(pool, matrix->distances, own * genomes));
  TRY(HOST_ARRAY(pool, matrix->row_starts, own + 1));
  return HOST_ARRAY(pool, matrix->text,
                    own * phylip_row_bytes((struct text){NULL, PHYLIP_NAME_BYTES}, genomes));
}

static spate_status adopt_options(struct matrix *matrix, const spate_matrix_options *given) {
  const spate_sketches *sketches = matrix->sketches;
  spate_matrix_options *options = &matrix->options;
  uint64_t genomes = sketches->info.sketches;
  TRY(options_adopt(options, sizeof *options, given));
  if (!options->path && !options->distances)
    return FAIL(SPATE_ERROR_INPUT, "a distance matrix needs a path or an array");
  if (genomes > MOST_MATRIX_GENOMES)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has %" PRIu64 " genomes, and a distance matrix holds at most %d; dereplicate "
                "them first",
                sketches->source, genomes, MOST_MATRIX_GENOMES);
  matrix->genomes = (uint32_t)genomes;
  matrix->info = (spate_pairs_info){
      .compared = genomes * (genomes - 1) / 2,
      .counted = genomes * (genomes - 1) / 2,
      .references = genomes,
      .unrelated_distance = 1 - pow(sketches->info.buckets, -1.0 / sketches->info.k),
  };
  TRY(check_pair_limits(sketches, options->min_matches, 0));
  matrix->info.min_matches = matches_in_use(sketches, NULL, options->min_matches);
  EXPECT_SAME_OPTIONS(&sketches->context->team, "distance matrix", *options,
                      BY_PRESENCE(options->path), BY_PRESENCE(options->distances));
  team_expect_same(&sketches->context->team, "distance matrix",
                   HASH_OF(genomes, matrix->info.min_matches));
  TRY(team_agree(&sketches->context->team, SPATE_OK));
  return options->path
             ? graph_check_output(&sketches->context->team, options->path, SPATE_OUTPUT_TEXT)
             : SPATE_OK;
}

static spate_status measure(struct matrix *matrix, const spate_matrix_options *given) {
  struct team *team = &matrix->sketches->context->team;
  TRY(adopt_options(matrix, given));
  TRY(prepare(matrix));
  const char *path = matrix->options.path;
  double *whole = matrix->options.distances;
  uint64_t cells = (uint64_t)matrix->genomes * matrix->genomes;
  if (whole)
    memset(whole, 0, cells * sizeof *whole);
  TRY(path ? output_write(team, path, write_rows, matrix) : write_rows(NULL, matrix));
  return whole ? team_reduce(team, whole, cells, MPI_DOUBLE, MPI_MAX) : SPATE_OK;
}

spate_status spate_distance_matrix(spate_sketches *sketches, const spate_matrix_options *options,
                                   const spate_pairs_info **info) {
  ENTER_CONTEXT(sketches->context);
  TRACK_INPUTS(&sketches->inputs);
  struct matrix matrix = {.sketches = sketches};
  spate_status status = team_finish(&sketches->context->team, measure(&matrix, options));
  comparison_close(&matrix.comparison);
  pool_release(&matrix.pool);
  sketches->matrix_info = matrix.info;
  if (info)
    *info = status == SPATE_OK ? &sketches->matrix_info : NULL;
  return status;
}
