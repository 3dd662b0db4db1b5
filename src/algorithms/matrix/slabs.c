/* A matrix is searched a *slab* at a time: a run of its *lines*, which are its rows, or from the
 * targets its columns. Each group takes a run of the slab, and the ranks then share out its rows.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "src/algorithms/matrix/matrix.h"

/* A sparse slab pays for so many columns. It takes no more room than a dense one, unless a line
 * does. */
enum { LEAST_SPARSE_COLUMNS = 1024, SPARSE_CELLS = 1 << 22, SPARSE_GROWTH = 16 };

static spate_status list_ends(struct slab *slab, struct pool *pool) {
  const struct matrix *matrix = slab->matrix;
  spate_searcher *copy = matrix->searcher->copy;
  for (int side = ROWS; side <= COLUMNS; side++) {
    TRY(HOST_ARRAY(pool, slab->ends[side], matrix->counts[side]));
    for (uint64_t i = 0; i < matrix->counts[side]; i++) {
      stored_index end = (stored_index)matrix->ends[side][i];
      slab->ends[side][i] = vertex_set_has(&copy->query.avoided, end) ? NO_VERTEX : end;
    }
    TRY(DEVICE_COPY(copy->device, pool, slab->on_device[side], slab->ends[side],
                    matrix->counts[side]));
  }
  slab->reading = (struct reading){READ_CELLS, .target_count = (uint32_t)line_cells(slab)};
  if (matrix->from_targets)
    search_backwards_into(copy, &slab->reading);
  return upload_ids(copy, slab->ends[!slab->side], line_cells(slab), pool, &slab->reading.targets);
}

/* Each group has as many as it has jobs. */
static uint64_t lines_in_group(const struct slab *slab, uint32_t group) {
  struct jobs jobs = jobs_of_group(slab->matrix->searcher, slab->lines.count);
  jobs.group = group;
  uint64_t each = slab->lines.count / jobs.groups;
  return each + (job_place(&jobs, each) < slab->lines.count);
}

static struct share own_lines(const struct slab *slab) {
  uint32_t own = slab->matrix->searcher->groups.own;
  struct share lines = {slab->lines.first, lines_in_group(slab, own)};
  for (uint32_t group = 0; group < own; group++)
    lines.first += lines_in_group(slab, group);
  return lines;
}

/* The cells lie as in the matrix. `place` is optional. */
static spate_status start_lines(const struct slab *slab, double *place, struct pool *pool,
                                struct searches *searches) {
  spate_searcher *copy = slab->matrix->searcher->copy;
  struct share own = slab->own;
  bool are_rows = slab->side == ROWS;
  *searches = (struct searches){copy,
                                pool,
                                &slab->matrix->metric,
                                slab->ends[slab->side] + own.first,
                                (uint32_t)own.count,
                                slab->reading};
  struct reading *reading = &searches->reading;
  if (reading->kind == READ_FINITE_CELLS)
    return searches_start(searches);
  reading->source_step = are_rows ? line_cells(slab) : 1;
  reading->target_step = are_rows ? 1 : own.count;
  reading->cells = place;
  if (!place || copy->device->is_gpu)
    TRY(DEVICE_ARRAY(copy->device, pool, reading->cells, own.count * line_cells(slab)));
  FOR_EACH(copy->device, blank_cells, own.count * line_cells(slab),
           .rows = slab->on_device[ROWS] + (are_rows ? own.first : 0),
           .columns = slab->on_device[COLUMNS] + (are_rows ? 0 : own.first),
           .width = (uint32_t)(are_rows ? line_cells(slab) : own.count), .cells = reading->cells);
  return searches_start(searches);
}

/* Each rank of a group has found the cells of its own vertices. `place` is optional. */
static spate_status fetch_cells(const struct slab *slab, struct searches *searches, double *place) {
  spate_searcher *copy = searches->copy;
  double **cells = &searches->reading.cells;
  uint64_t count = slab->own.count * line_cells(slab);
  if (place && place != *cells)
    TRY(device_download(copy->device, place, *cells, count * sizeof *place));
  else
    TRY(BRING_TO_HOST(copy->device, searches->pool, *cells, count));
  *cells = place ? place : *cells;
  return team_reduce(copy->team, *cells, count, MPI_DOUBLE, MPI_MIN);
}

struct check {
  const struct slab *slab;
  struct searches searches;
};

/* An avoided end has no search. Then, as when it is idle, a group validates any other. */
static spate_status check_line(spate_searcher *copy, uint64_t place, void *user) {
  struct check *check = user;
  uint64_t line = place / jobs_of_group(check->slab->matrix->searcher, 0).groups;
  bool is_own = line < check->searches.count && check->searches.sources[line] != NO_VERTEX;
  if (copy->query.avoided.count == copy->info.vertices)
    return SPATE_OK;
  return search_to_validate(&check->searches,
                            is_own ? check->searches.sources[line]
                                   : kept_vertex(&copy->query.avoided, 0),
                            is_own ? (uint32_t)line : NO_ITEM);
}

static spate_status validate_slab(const struct slab *slab) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = slab->matrix->searcher;
  struct check check = {slab};
  TRY(finish_in_group(searcher, start_lines(slab, NULL, &scratch, &check.searches)));
  TRY(jobs_run_in_step(searcher, slab->lines.count, "lines", check_line, &check));
  TRY(finish_in_group(searcher, fetch_cells(slab, &check.searches, NULL)));
  const double *claimed = slab->searches.reading.cells;
  const double *found = check.searches.reading.cells;
  uint64_t width = slab->side == ROWS ? line_cells(slab) : slab->own.count;
  for (uint64_t i = 0; i < slab->own.count * line_cells(slab); i++)
    if (claimed[i] != found[i])
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the matrix of %s is wrong: row %" PRIu64 " has %.17g in column %" PRIu64
                  ", but a validated search gives %.17g",
                  searcher->graph->edges.name,
                  i / width + 1 + (slab->side == ROWS ? slab->own.first : 0), claimed[i],
                  i % width + 1 + (slab->side == ROWS ? 0 : slab->own.first), found[i]);
  return SPATE_OK;
}

/* The first rank of each group sends every rank its rows of the group's columns. */
static spate_status join_columns(const struct slab *slab, struct pool *pool, struct cells *cells) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = slab->matrix->searcher;
  struct team *team = searcher->team;
  uint64_t ranks = (uint64_t)team->size;
  uint64_t *counts;
  const double *part;
  TRY(HOST_ARRAY(&scratch, counts, ranks));
  for (uint64_t rank = 0; searcher->copy->team->rank == 0 && rank < ranks; rank++)
    counts[rank] = slab->own.count * (share_start(line_cells(slab), rank + 1, ranks) -
                                      share_start(line_cells(slab), rank, ranks));
  TRY(team_route(team, slab->searches.reading.cells, sizeof *part, counts, &scratch, (void *)&part,
                 &(uint64_t){0}));
  TRY(HOST_ARRAY(pool, cells->values, cells->block.rows * cells->block.columns));
  struct share lines = {0};
  for (uint32_t group = 0; group < searcher->groups.count; group++) {
    lines = (struct share){lines.first + lines.count, lines_in_group(slab, group)};
    for (uint64_t row = 0; row < cells->block.rows; row++, part += lines.count)
      memcpy(cells->values + row * slab->lines.count + lines.first, part,
             lines.count * sizeof *part);
  }
  return SPATE_OK;
}

static spate_status share_rows(const struct slab *slab, struct pool *pool, struct cells *cells) {
  const spate_searcher *searcher = slab->matrix->searcher;
  struct share rows = slab->side == ROWS ? team_share(searcher->copy->team, slab->own.count)
                                         : team_share(searcher->team, line_cells(slab));
  cells->block =
      slab->side == ROWS
          ? (struct hdf5_block){slab->own.first + rows.first, rows.count, 0, line_cells(slab)}
          : (struct hdf5_block){rows.first, rows.count, slab->lines.first, slab->lines.count};
  if (slab->side == COLUMNS && searcher->copy != searcher)
    return join_columns(slab, pool, cells);
  cells->values = slab->searches.reading.cells + rows.first * cells->block.columns;
  return SPATE_OK;
}

static uint64_t count_connected(struct cells cells) {
  uint64_t count = cells.block.rows * cells.block.columns;
  uint64_t connected = 0;
#pragma omp parallel for reduction(+ : connected) if (count > 1 << 16)
  for (uint64_t i = 0; i < count; i++)
    connected += cells.values[i] < INFINITY;
  return connected;
}

/* Sets the lines of the next slab so that it should be half full, and those of this one to none if
 * it has overflowed. */
static spate_status fetch_sparse(struct slab *slab, struct pool *pool, struct cells *cells) {
  spate_searcher *searcher = slab->matrix->searcher;
  uint64_t capacity = slab->reading.finite.capacity;
  uint64_t groups = jobs_of_group(searcher, 0).groups;
  uint64_t found;
  TRY(finish_in_group(searcher, sparse_fetch(slab, pool, cells, &found)));
  TRY(team_max(searcher->team, &found));
  uint64_t each = divide_up(slab->lines.count, groups);
  each = min_u64(each * capacity / (2 * found + 1), min_u64(SPARSE_GROWTH * each, capacity));
  slab->most_lines = max_u64(each, 1) * groups;
  slab->lines.count = found > capacity ? 0 : slab->lines.count;
  return SPATE_OK;
}

static spate_status search_slab(struct slab *slab, struct job_progress *progress, slab_taker take,
                                void *user) {
  SCOPED_POOL(scratch);
  struct matrix *matrix = slab->matrix;
  spate_searcher *searcher = matrix->searcher;
  spate_route_matrix_result *result = &matrix->result;
  struct cells cells = {0};
  double start = clock_seconds();
  slab->own = own_lines(slab);
  double *place = matrix->distances && slab->side == ROWS
                      ? matrix->distances + slab->own.first * line_cells(slab)
                      : NULL;
  TRY(finish_in_group(searcher, start_lines(slab, place, &scratch, &slab->searches)));
  TRY(jobs_run_part(searcher, slab->lines.count, progress, searches_work, &slab->searches,
                    &(double){0}));
  if (slab->columns) {
    TRY(fetch_sparse(slab, &scratch, &cells));
    cells.listed_count = slab->lines.count ? cells.listed_count : 0;
  } else {
    TRY(team_agree(searcher->team,
                   finish_in_group(searcher, fetch_cells(slab, &slab->searches, place))));
    TRY(share_rows(slab, &scratch, &cells));
  }
  result->connected += cells.listed_count + count_connected(cells);
  double searched = clock_seconds();
  TRY(team_agree(searcher->team, SPATE_OK));
  if (searcher->query.given.validates)
    TRY(team_agree(searcher->team, validate_slab(slab)));
  double validated = clock_seconds();
  TRY(take(matrix, cells, user));
  result->seconds += searched - start;
  result->validation_seconds += validated - searched;
  *(matrix->distances ? &result->seconds : &result->write_seconds) += clock_seconds() - validated;
  return team_agree(searcher->team, SPATE_OK);
}

/* A processor writes rows straight into the caller's array, so they take no room. */
static spate_status count_slab_lines(const struct slab *slab, uint64_t *lines) {
  const struct matrix *matrix = slab->matrix;
  spate_searcher *searcher = matrix->searcher;
  bool is_large = searcher->device->is_gpu || slab->side == COLUMNS;
  uint64_t cells = is_large ? LARGE_SLAB_CELLS : SLAB_CELLS;
  uint64_t room;
  TRY(device_room(searcher->copy->device, &room));
  cells = min_u64(cells, room / 4 / sizeof(double));
  if (matrix->distances && !is_large && !searcher->query.given.validates)
    cells = UINT64_MAX;
  cells = ~(hooks.matrix_cells == NO_HOOK ? cells : hooks.matrix_cells);
  TRY(team_max(searcher->team, &cells));
  *lines = matrix->is_one_slab ? UINT32_MAX : ~cells / max_u64(line_cells(slab), 1);
  *lines = max_u64(min_u64(*lines, UINT32_MAX), 1) * jobs_of_group(searcher, 0).groups;
  return SPATE_OK;
}

spate_status search_slabs(struct matrix *matrix, slab_taker take, void *user) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = matrix->searcher;
  struct slab slab = {matrix, matrix->from_targets && !matrix->is_transposed ? COLUMNS : ROWS};
  uint64_t total = line_cells(&slab) ? matrix->counts[slab.side] : 0;
  struct job_progress progress = {matrix->from_targets ? "targets" : "sources", total,
                                  .start = clock_seconds()};
  TRY(count_slab_lines(&slab, &slab.most_lines));
  TRY(team_agree(searcher->team, finish_in_group(searcher, list_ends(&slab, &scratch))));
  if (matrix->may_be_sparse && slab.side == ROWS && metric_has_limit(&matrix->metric) &&
      !searcher->query.given.validates &&
      (line_cells(&slab) >= LEAST_SPARSE_COLUMNS || hooks.matrix_cells != NO_HOOK)) {
    uint64_t cells =
        min_u64(slab.most_lines / jobs_of_group(searcher, 0).groups, total) * line_cells(&slab);
    uint64_t capacity = max_u64(min_u64(cells / 2, SPARSE_CELLS), line_cells(&slab));
    TRY(team_agree(searcher->team,
                   finish_in_group(searcher, sparse_start(&slab, capacity, &scratch))));
  }
  for (; progress.before < total; progress.before += slab.lines.count) {
    slab.lines = (struct share){progress.before, min_u64(slab.most_lines, total - progress.before)};
    TRY(search_slab(&slab, &progress, take, user));
  }
  return team_sum(searcher->team, &matrix->result.connected);
}
