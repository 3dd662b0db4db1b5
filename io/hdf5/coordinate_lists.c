#include "io/hdf5/coordinate_lists.h"

#include <inttypes.h>

static spate_status open_ends(struct hdf5_file *file, struct coordinate_lists *from) {
  const struct sparse_matrix *matrix = from->matrix;
  struct hdf5_dataset *ends = from->ends;
  if (matrix->targets) {
    TRY(open_integer_list(file, matrix->sources, &ends[0]));
    from->entries = ends[0].rows;
    return open_integer_list(file, matrix->targets, &ends[1]);
  }
  TRY(hdf5_open_dataset(file, matrix->sources, &ends[0]));
  ends[1] = ends[0];
  if (ends[0].dimensions != 2 || (ends[0].rows != 2 && ends[0].columns != 2))
    return FILE_FAIL(file,
                     "%s is %" PRIu64 " x %" PRIu64
                     ", not 2 x m or m x 2; name the targets too, as in --datasets SRC,DST",
                     matrix->sources, ends[0].rows, ends[0].columns);
  from->ends_are_rows = ends[0].rows == 2;
  from->entries = from->ends_are_rows ? ends[0].columns : ends[0].rows;
  return SPATE_OK;
}

static spate_status check_length(const struct coordinate_lists *from, const char *what,
                                 uint64_t count) {
  if (count == from->entries)
    return SPATE_OK;
  return FILE_FAIL(from->ends[0].file, "%s has %" PRIu64 " entries, and %s has %" PRIu64,
                   from->matrix->sources, from->entries, what, count);
}

spate_status coordinate_lists_open(struct hdf5_file *file, const struct sparse_matrix *matrix,
                                   struct coordinate_lists *from) {
  *from = (struct coordinate_lists){matrix};
  TRY(open_ends(file, from));
  if (matrix->targets)
    TRY(check_length(from, matrix->targets, from->ends[1].rows));
  if (matrix->has_count)
    TRY(check_length(from, "its description", matrix->count));
  if (matrix->kinds) {
    TRY(open_integer_list(file, matrix->kinds, &from->kinds));
    TRY(check_length(from, matrix->kinds, from->kinds.rows));
  }
  return SPATE_OK;
}

/* HDF5 is slow to convert values and to pick a column, so both are done here. */
static spate_status read_integers(const struct hdf5_dataset *dataset, struct hdf5_block block,
                                  uint64_t column, int64_t *integers) {
  SCOPED_POOL(scratch);
  uint64_t values = block.rows * block.columns;
  uint64_t stride = block.rows > 1 ? block.columns : 1;
  bool is_narrow = dataset->holds == HDF5_INTEGERS && dataset->item_bytes == sizeof(int32_t);
  if (!is_narrow && stride == 1)
    return hdf5_read_block(dataset, block, HDF5_I64, integers);
  int64_t *wide = NULL;
  TRY(HOST_RESIZE(&scratch, wide, values));
  enum hdf5_type narrow = dataset->is_signed ? HDF5_I32 : HDF5_U32;
  TRY(hdf5_read_block(dataset, block, is_narrow ? narrow : HDF5_I64, wide));
  for (uint64_t i = 0, at = column; at < values; i++, at += stride)
    if (!is_narrow)
      integers[i] = wide[at];
    else
      integers[i] = dataset->is_signed ? (int64_t)((int32_t *)wide)[at] : ((uint32_t *)wide)[at];
  return SPATE_OK;
}

spate_status coordinate_lists_read_end(const struct coordinate_lists *from, uint64_t end,
                                       uint64_t first, uint64_t count, int64_t *ids) {
  const struct sparse_matrix *matrix = from->matrix;
  const struct hdf5_dataset *dataset = &from->ends[end];
  uint64_t column = matrix->targets ? 0 : end;
  if (from->ends_are_rows)
    TRY(read_integers(dataset, (struct hdf5_block){end, 1, first, count}, 0, ids));
  else if (count == 1)
    TRY(read_integers(dataset, (struct hdf5_block){first, 1, column, 1}, 0, ids));
  else
    TRY(read_integers(dataset, (struct hdf5_block){first, count, 0, dataset->columns}, column,
                      ids));
  if (!matrix->has_shape && !matrix->populations[0])
    return SPATE_OK;
  uint64_t bound = matrix->has_shape ? matrix->rows : 1ULL << 62;
  for (uint64_t i = 0; i < count; i++) {
    if ((uint64_t)ids[i] >= bound)
      return FILE_FAIL(dataset->file,
                       "entry %" PRIu64 " of %s is %" PRId64 ", which is out of range for %" PRIu64
                       " vertices",
                       first + i, dataset->name, ids[i], bound);
    if (matrix->populations[0])
      ids[i] = 2 * ids[i] + (int64_t)end;
  }
  return SPATE_OK;
}

spate_status coordinate_lists_read_kinds(const struct coordinate_lists *from, uint64_t first,
                                         uint64_t count, int64_t *kinds) {
  return read_integers(&from->kinds, (struct hdf5_block){first, count, 0, 1}, 0, kinds);
}
