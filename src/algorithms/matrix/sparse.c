/* Within a small radius, nearly all cells are infinite. Text has no rows for those, so there a slab
 * lists just the others, and takes time only for what its searches reach. */
#include <stdlib.h>

#include "src/algorithms/matrix/matrix.h"

spate_status sparse_start(struct slab *slab, uint64_t capacity, struct pool *pool) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = slab->matrix->searcher->copy;
  struct device *device = copy->device;
  uint64_t count = line_cells(slab);
  struct place_columns_args args = {copy->sharded.shards->layout};
  struct finite_cells *finite = &slab->reading.finite;
  stored_index *sorted;
  TRY(HOST_ARRAY(pool, slab->columns, count + 1));
  TRY(HOST_ARRAY(&scratch, sorted, count));
  for (uint64_t i = 0; i < count; i++)
    slab->columns[i] = (uint64_t)slab->ends[COLUMNS][i] << 32 | i;
  slab->columns[count] = UINT64_MAX;
  qsort(slab->columns, count, sizeof *slab->columns, compare_u64);
  for (uint64_t i = 0; i < count; i++)
    sorted[i] = (stored_index)(slab->columns[i] >> 32);
  TRY(upload_ids(copy, sorted, count, &scratch, &args.ids));
  TRY(DEVICE_ZEROS(device, pool, args.first_columns, args.layout.owned));
  TWIN(device, place_columns)(device, &args, count);
  slab->reading.kind = READ_FINITE_CELLS;
  slab->reading.targets = NULL;
  slab->reading.target_count = 0;
  *finite = (struct finite_cells){args.first_columns, .capacity = capacity};
  TRY(DEVICE_COPY(device, pool, finite->columns, slab->columns, count + 1));
  TRY(DEVICE_ARRAY(device, pool, finite->listed, capacity));
  TRY(DEVICE_ZEROS(device, pool, finite->count, 1));
  return device_wait(device);
}

/* No search sees an isolated source, which reaches itself. Counts them, or with `cells` lists them.
 */
static uint64_t list_isolated(const struct slab *slab, struct listed_cell *cells) {
  const struct searches *searches = &slab->searches;
  uint64_t count = 0;
  for (uint64_t place = 0; searches->copy->team->rank == 0 && place < searches->count; place++) {
    uint64_t source = searches->sources[place];
    if (searches->ids[place] != NO_VERTEX || source == NO_VERTEX)
      continue;
    for (uint64_t i = lower_bound_u64(slab->columns, line_cells(slab), source << 32);
         slab->columns[i] >> 32 == source; i++, count++)
      if (cells)
        cells[count] = (struct listed_cell){place << 32 | (uint32_t)slab->columns[i]};
  }
  return count;
}

spate_status sparse_fetch(const struct slab *slab, struct pool *pool, struct cells *cells,
                          uint64_t *found) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = slab->searches.copy;
  const struct finite_cells *finite = &slab->reading.finite;
  struct listed_cell *own;
  struct listed_cell *all;
  uint64_t count;
  TRY(device_read_u64(copy->device, finite->count, &count));
  device_fill(copy->device, finite->count, 0, sizeof count);
  *cells = (struct cells){{slab->own.first}};
  *found = cells->listed_count = count + list_isolated(slab, NULL);
  TRY(team_sum(copy->team, found));
  if (*found > finite->capacity)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, own, cells->listed_count));
  TRY(device_download(copy->device, own, finite->listed, count * sizeof *own));
  list_isolated(slab, own + count);
  TRY(team_collect(copy->team, own, sizeof *own, pool, (void *)&all, &cells->listed_count));
  qsort(all, cells->listed_count, sizeof *all, compare_u64);
  cells->listed = all;
  return SPATE_OK;
}
