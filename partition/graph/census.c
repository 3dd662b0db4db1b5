#include "partition/graph/census.h"

#include "partition/ranks/device_arrays.h"

static spate_status check_symmetry(struct edge_reader *reader, const uint64_t *tally) {
  uint64_t asymmetry;
  TRY(device_read_sum(reader->device, tally, &asymmetry));
  /* In halves, as MPI does not promise that a sum wraps round. */
  uint64_t halves[] = {asymmetry & UINT32_MAX, asymmetry >> 32};
  TRY(team_reduce(reader->team, halves, 2, MPI_UINT64_T, MPI_SUM));
  if (halves[0] + (halves[1] << 32) != 0)
    return FAIL(SPATE_ERROR_INPUT,
                "%s: marked symmetric, but some arc has no reverse of the same kind",
                reader->source->name);
  return SPATE_OK;
}

spate_status census_take(struct edge_reader *reader, enum arc_form form, bool columns_too,
                         struct pool *pool, struct census *census) {
  SCOPED_POOL(scratch);
  struct device *device = reader->device;
  uint64_t vertices = reader->source->vertex_count;
  bool claims_symmetry = reader->source->symmetry == EDGES_SYMMETRIC;
  bool columns_differ = columns_too && form != ROW_IS_EITHER && !claims_symmetry;
  uint64_t *asymmetry = NULL;
  TRY(DEVICE_ZEROS(device, pool, census->row_degrees, vertices + 1));
  census->column_degrees = census->row_degrees;
  if (columns_differ)
    TRY(DEVICE_ZEROS(device, pool, census->column_degrees, vertices + 1));
  if (claims_symmetry)
    TRY(DEVICE_ZEROS(device, &scratch, asymmetry, SUM_SLOTS));

  for (uint64_t round = 0; round < reader->rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(reader, round, &batch));
    FOR_EACH(device, count_degrees, divide_up(batch.count, ENTRIES_PER_RUN), .batch = batch,
             .form = form, .row_degrees = census->row_degrees,
             .column_degrees =
                 columns_differ || form == ROW_IS_EITHER ? census->column_degrees : NULL,
             .asymmetry = asymmetry);
    team_progress(reader->team, "counting degrees: %d%%", (int)(100 * round / reader->rounds));
  }
  if (claims_symmetry)
    TRY(check_symmetry(reader, asymmetry));
  if (columns_differ)
    TRY(device_reduce(reader->team, device, census->column_degrees, vertices, MPI_UINT64_T,
                      MPI_SUM));
  return device_reduce(reader->team, device, census->row_degrees, vertices, MPI_UINT64_T, MPI_SUM);
}
