#include "io/hdf5/dataset.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/fault.h"
#include "io/hdf5/checksums.h"
#include "io/hdf5/other_files.h"

enum { THREAD_PIECE_BYTES = 1 << 18 };

static void close_dataset(void *owner, void *memory, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  hdf5_release_id(memory);
}

/* Gives the dataset a name and an identifier that its file will release. */
static spate_status add_to_file(struct hdf5_file *file, const char *name,
                                struct hdf5_dataset *dataset, hid_t **id) {
  *dataset = (struct hdf5_dataset){.file = file};
  TRY(text_copy(&file->pool, whole_text(name), &dataset->name));
  TRY(HOST_ARRAY(&file->pool, *id, 1));
  return pool_adopt(&file->pool, *id, 0, close_dataset, NULL);
}

static enum hdf5_class class_of(hid_t type) {
  switch (H5Tget_class(type)) {
  case H5T_INTEGER:
  case H5T_ENUM:
    return HDF5_INTEGERS;
  case H5T_FLOAT:
    return HDF5_REALS;
  case H5T_STRING:
    return HDF5_STRINGS;
  case H5T_COMPOUND:
    return HDF5_COMPOUND;
  default:
    return HDF5_OTHER;
  }
}

static spate_status describe(struct hdf5_dataset *dataset) {
  SCOPED_ID space = H5Dget_space(dataset->id);
  SCOPED_ID type = H5Dget_type(dataset->id);
  dataset->dimensions = H5Sget_simple_extent_ndims(space);
  if (dataset->dimensions < 0 || dataset->dimensions > 2)
    return FILE_FAIL(dataset->file, "%s has %d dimensions, not one or two", dataset->name,
                     dataset->dimensions);
  hsize_t extents[2] = {H5Sget_simple_extent_type(space) != H5S_NULL, 1};
  H5Sget_simple_extent_dims(space, extents, NULL);
  dataset->rows = extents[0];
  dataset->columns = extents[1];
  dataset->holds = class_of(type);
  dataset->item_bytes = H5Tget_size(type);
  dataset->is_signed = dataset->holds == HDF5_INTEGERS && H5Tget_sign(type) == H5T_SGN_2;
  SCOPED_ID creation = H5Dget_create_plist(dataset->id);
  dataset->is_filtered = H5Pget_nfilters(creation) > 0;
  return SPATE_OK;
}

/* A link can lead to another. */
static bool is_in_own_file(const struct hdf5_dataset *dataset) {
  char path[PATH_MAX];
  return H5Fget_name(dataset->id, path, PATH_MAX) > 0 && strcmp(path, dataset->file->path) == 0;
}

/* Storage that was never written reads as zeros, of which a tiny file can promise any number. */
static spate_status check_size(const struct hdf5_dataset *dataset) {
  static const double BEST_COMPRESSION = 1e5;
  double bytes = (double)dataset->rows * (double)dataset->columns * (double)dataset->item_bytes;
  SCOPED_ID creation = H5Dget_create_plist(dataset->id);
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0 ||
      !is_in_own_file(dataset))
    return SPATE_OK;
  double file_bytes = (double)dataset->file->own.identity.bytes;
  if (bytes > file_bytes * (dataset->is_filtered ? BEST_COMPRESSION : 1))
    return FILE_FAIL(dataset->file, "%s claims %.0f bytes, more than the file could hold",
                     dataset->name, bytes);
  return SPATE_OK;
}

spate_status hdf5_open_dataset(struct hdf5_file *file, const char *name,
                               struct hdf5_dataset *dataset) {
  TRY(hdf5_check_unchanged(file));
  if (!hdf5_has_dataset(file, name))
    return FAIL(SPATE_ERROR_INPUT, "%s has no dataset %s", file->path, name);
  hid_t *id;
  TRY(add_to_file(file, name, dataset, &id));
  TRY(other_files_open_dataset(file, name, id));
  dataset->id = *id;
  TRY(describe(dataset));
  TRY(check_size(dataset));
  return checksums_attach(dataset);
}

spate_status open_integer_list(struct hdf5_file *file, const char *name,
                               struct hdf5_dataset *dataset) {
  TRY(hdf5_open_dataset(file, name, dataset));
  if (dataset->columns != 1)
    return FILE_FAIL(file, "%s is %" PRIu64 " x %" PRIu64 ", not a list of integers", name,
                     dataset->rows, dataset->columns);
  return SPATE_OK;
}

/* HDF5 could do this, but would stamp them with the time. */
static spate_status create_groups(struct hdf5_file *file, const char *name) {
  SCOPED_ID creation = hdf5_group_list(H5P_GROUP_CREATE);
  for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%.*s", (int)(slash - name), name);
    SCOPED_ID group = hdf5_has_group(file, path)
                          ? 0
                          : H5Gcreate2(file->id, path, H5P_DEFAULT, creation, H5P_DEFAULT);
    TRY_HDF5(group, path);
  }
  return SPATE_OK;
}

spate_status hdf5_create_typed(struct hdf5_file *file, const char *name, hid_t type, uint64_t rows,
                               uint64_t columns, struct hdf5_dataset *dataset) {
  hid_t *id;
  TRY(add_to_file(file, name, dataset, &id));
  TRY(hdf5_prepare_object(file, rows * max_u64(columns, 1) * H5Tget_size(type)));
  hsize_t extents[2] = {rows, columns};
  SCOPED_ID space = H5Screate_simple(columns ? 2 : 1, extents, NULL);

  SCOPED_ID creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY); /* as it must be on several ranks */
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(creation, false);
  TEAM_WATCH(file->team, "HDF5");
  TRY(create_groups(file, name));
  dataset->id = *id = H5Dcreate2(file->id, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  TRY_HDF5(*id, name);
  TRY(describe(dataset));
  return checksums_attach(dataset);
}

spate_status hdf5_create_dataset(struct hdf5_file *file, const char *name, enum hdf5_type type,
                                 uint64_t rows, uint64_t columns, struct hdf5_dataset *dataset) {
  return hdf5_create_typed(file, name, hdf5_native(type), rows, columns, dataset);
}

/* Left alone, HDF5 would turn an index of -1 into 0, and a huge long double into infinity. */
static H5T_conv_ret_t refuse_clipping(H5T_conv_except_t exception, hid_t from, hid_t to,
                                      void *source, void *target, void *user) {
  (void)target;
  long double real = INFINITY;
  if (H5Tequal(from, H5T_NATIVE_LDOUBLE) > 0)
    memcpy(&real, source, sizeof real);
  if ((H5Tget_class(to) != H5T_INTEGER && !isfinite(real)) ||
      exception == H5T_CONV_EXCEPT_PRECISION)
    return H5T_CONV_UNHANDLED;
  *(bool *)user = true;
  return H5T_CONV_ABORT;
}

static spate_status transfer_piece(const struct hdf5_dataset *dataset, struct hdf5_block piece,
                                   hid_t type, void *values) {
  const struct hdf5_file *file = dataset->file;
  hsize_t start[2] = {piece.first_row, piece.first_column};
  hsize_t count[2] = {piece.rows, piece.columns};
  SCOPED_ID in_memory = H5Screate_simple(dataset->dimensions, count, NULL);
  SCOPED_ID in_file = H5Dget_space(dataset->id);
  if (dataset->dimensions > 0)
    TRY_HDF5(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL), dataset->name);
  if (file->output) {
    TRY(output_may_write(file->output));
    TRY_HDF5(H5Dwrite(dataset->id, type, in_memory, in_file, H5P_DEFAULT, values), dataset->name);
    return SPATE_OK;
  }
  bool clipped = false;
  SCOPED_ID transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_type_conv_cb(transfer, refuse_clipping, &clipped);
  TRY(hdf5_check_unchanged(file)); /* HDF5 might trip over another file's bytes */
  herr_t outcome = H5Dread(dataset->id, type, in_memory, in_file, transfer, values);
  TRY(hdf5_check_unchanged(file));
  if (outcome >= 0)
    return SPATE_OK;
  if (clipped)
    return FILE_FAIL(file,
                     "%s holds a value that is out of range (negative, too large or not whole)",
                     dataset->name);
  return hdf5_fail(file, dataset->name);
}

spate_status hdf5_transfer(const struct hdf5_dataset *dataset, struct hdf5_block block, hid_t type,
                           void *values) {
  uint64_t item_bytes = H5Tget_size(type);
  uint64_t items = max_u64(dataset->file->team->round_bytes / item_bytes, 1);
  uint64_t width = min_u64(block.columns, items);
  uint64_t height = width ? items / width : block.rows;
  for (uint64_t row = 0; row < block.rows; row += height)
    for (uint64_t column = 0; column < block.columns; column += width) {
      struct hdf5_block piece = {block.first_row + row, min_u64(height, block.rows - row),
                                 block.first_column + column,
                                 min_u64(width, block.columns - column)};
      TRY(transfer_piece(dataset, piece, type,
                         (char *)values + (row * block.columns + column) * item_bytes));
    }
  struct share run = {block.first_row, block.rows};
  if (!dataset->file->output)
    return checksums_verify(dataset, run, type, values);
  checksums_add(dataset, run, values);
  return SPATE_OK;
}

/* HDF5 reads with one thread, at a fraction of what the page cache or a striped file can give. */
static spate_status read_with_threads(const struct hdf5_dataset *dataset, uint64_t offset,
                                      uint64_t bytes, char *values) {
  int cause = 0;
#pragma omp parallel for schedule(static)
  for (uint64_t done = 0; done < bytes; done += THREAD_PIECE_BYTES) {
    int failure = input_file_read(&dataset->file->own, values + done,
                                  min_u64(THREAD_PIECE_BYTES, bytes - done), offset + done);
    if (failure) {
#pragma omp atomic write
      cause = failure;
    }
  }
  TRY(input_file_check(&dataset->file->own));
  if (cause < 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is truncated, within %s", dataset->file->path,
                dataset->name);
  return cause ? fail_to_read(dataset->file->path, cause) : SPATE_OK;
}

spate_status hdf5_read_block(const struct hdf5_dataset *dataset, struct hdf5_block block,
                             enum hdf5_type type, void *values) {
  if (dataset->holds != HDF5_INTEGERS && dataset->holds != HDF5_REALS)
    return FILE_FAIL(dataset->file, "%s does not hold numbers", dataset->name);
  if (block.first_row + block.rows > dataset->rows ||
      block.first_column + block.columns > dataset->columns)
    return FILE_FAIL(dataset->file, "%s is too small, at %" PRIu64 " x %" PRIu64, dataset->name,
                     dataset->rows, dataset->columns);
  if (fault_strikes("read"))
    return fail_to_read(dataset->file->path, EIO);
  uint64_t row_bytes = dataset->columns * dataset->item_bytes;
  if (block.columns == dataset->columns && block.rows * row_bytes > THREAD_PIECE_BYTES) {
    SCOPED_ID stored = H5Dget_type(dataset->id);
    haddr_t offset = H5Dget_offset(dataset->id);
    if (offset != HADDR_UNDEF && H5Tequal(stored, hdf5_native(type)) > 0 &&
        is_in_own_file(dataset)) {
      TRY(read_with_threads(dataset, offset + block.first_row * row_bytes, block.rows * row_bytes,
                            values));
      return checksums_verify(dataset, (struct share){block.first_row, block.rows}, stored, values);
    }
  }
  return hdf5_transfer(dataset, block, hdf5_native(type), values);
}

spate_status hdf5_write_block(const struct hdf5_dataset *dataset, struct hdf5_block block,
                              enum hdf5_type type, const void *values) {
  return hdf5_transfer(dataset, block, hdf5_native(type), (void *)values);
}

spate_status hdf5_read_new(const struct hdf5_dataset *dataset, struct share rows,
                           enum hdf5_type type, struct pool *pool, void *pointer) {
  void *values;
  TRY(pool_allocate(pool, (void *)&values, rows.count * dataset->columns,
                    H5Tget_size(hdf5_native(type)), dataset->name));
  memcpy(pointer, (void *)&values, sizeof values);
  return hdf5_read(dataset, rows.first, rows.count, type, values);
}

spate_status hdf5_lower_bound(const struct hdf5_dataset *list, uint64_t key, uint64_t *index) {
  *index = 0;
  for (uint64_t high = list->rows; *index < high;) {
    uint64_t middle = *index + (high - *index) / 2;
    uint64_t value = 0;
    TRY(hdf5_read(list, middle, 1, HDF5_U64, &value));
    if (value < key)
      *index = middle + 1;
    else
      high = middle;
  }
  return SPATE_OK;
}

spate_status hdf5_read_pairs(const struct hdf5_dataset *dataset, uint64_t first, uint64_t count,
                             double *pairs) {
  SCOPED_ID stored = H5Dget_type(dataset->id);
  if (H5Tget_nmembers(stored) != 2)
    return FILE_FAIL(dataset->file, "%s holds neither real nor complex numbers", dataset->name);
  SCOPED_ID pair = H5Tcreate(H5T_COMPOUND, 2 * sizeof *pairs);
  for (unsigned member = 0; member < 2; member++) {
    char *name = H5Tget_member_name(stored, member);
    H5Tinsert(pair, name, member * sizeof *pairs, H5T_NATIVE_DOUBLE);
    H5free_memory(name);
  }
  return hdf5_transfer(dataset, (struct hdf5_block){first, count, 0, 1}, pair, pairs);
}

spate_status hdf5_write_array(struct hdf5_file *file, const char *name, enum hdf5_type type,
                              const void *values, uint64_t count) {
  uint64_t first;
  uint64_t total;
  struct hdf5_dataset dataset;
  TRY(team_prefix(file->team, count, &first, &total));
  TRY(hdf5_create_dataset(file, name, type, total, 0, &dataset));
  return hdf5_write(&dataset, first, count, type, values);
}

spate_status hdf5_read_array(struct hdf5_file *file, const char *name, enum hdf5_type type,
                             uint64_t count, struct pool *pool, void *pointer) {
  struct hdf5_dataset dataset;
  TRY(hdf5_open_dataset(file, name, &dataset));
  if (dataset.rows * dataset.columns != count)
    return FILE_FAIL(file, "%s has %" PRIu64 " values, not %" PRIu64, name,
                     dataset.rows * dataset.columns, count);
  return hdf5_read_new(&dataset, (struct share){0, dataset.rows}, type, pool, pointer);
}
