/* Parallel HDF5 cannot write strings of variable length, so ours are offsets plus bytes. Those of
 * other tools are read in any form. */
#include <inttypes.h>
#include <stdio.h>

#include "io/hdf5/call.h"

enum { STRINGS_PER_READ = 4096 };

static const char *member_path(char path[PATH_MAX], const char *group, const char *member) {
  (void)snprintf(path, PATH_MAX, "%s/%s", group, member);
  return path;
}

spate_status hdf5_write_strings(struct hdf5_file *file, const char *group,
                                const struct string_table *table, uint64_t first, uint64_t count) {
  SCOPED_POOL(scratch);
  uint64_t start = count ? table->offsets[first] : 0;
  uint64_t bytes = count ? table->offsets[first + count] - start : 0;
  uint64_t before;
  uint64_t total;
  TRY(team_prefix(file->team, bytes, &before, &total));
  uint64_t *offsets;
  TRY(HOST_ARRAY(&scratch, offsets, count + 1));
  for (uint64_t i = 0; i < count; i++)
    offsets[i] = before + table->offsets[first + i] - start;
  offsets[count] = total;
  bool is_last = file->team->rank == file->team->size - 1;
  char path[PATH_MAX];
  TRY(hdf5_write_array(file, member_path(path, group, "offsets"), HDF5_U64, offsets,
                       count + is_last));
  return hdf5_write_array(file, member_path(path, group, "bytes"), HDF5_U8,
                          count ? table->bytes + start : "", bytes);
}

spate_status hdf5_write_labels(struct hdf5_file *file, const char *name, const char *const *labels,
                               uint64_t count) {
  SCOPED_POOL(scratch);
  size_t width = 1;
  for (uint64_t i = 0; i < count; i++)
    width = max_u64(width, strlen(labels[i]));
  char *cells;
  TRY(HOST_ARRAY(&scratch, cells, count * width));
  for (uint64_t i = 0; i < count; i++)
    memcpy(cells + i * width, labels[i], strlen(labels[i]));
  SCOPED_ID type = hdf5_string_type(width);
  struct hdf5_dataset dataset;
  TRY(hdf5_create_typed(file, name, type, count, 0, &dataset));
  struct hdf5_block mine = {0, file->team->rank == 0 ? count : 0, 0, 1};
  return hdf5_transfer(&dataset, mine, type, cells);
}

static spate_status read_offsets_and_bytes(struct hdf5_file *file, const char *group,
                                           struct pool *pool, struct string_table *table) {
  char path[PATH_MAX];
  struct hdf5_dataset offsets;
  TRY(hdf5_open_dataset(file, member_path(path, group, "offsets"), &offsets));
  TRY(hdf5_read_array(file, path, HDF5_U64, max_u64(offsets.rows, 1), pool, &table->offsets));
  uint64_t count = offsets.rows - 1;
  for (uint64_t i = 0; i <= count; i++)
    if (i ? table->offsets[i] < table->offsets[i - 1] : table->offsets[0] != 0)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s: %s must start at 0 and never fall, as entry %" PRIu64 " does not",
                  file->path, path, i);
  TRY(hdf5_read_array(file, member_path(path, group, "bytes"), HDF5_U8, table->offsets[count], pool,
                      &table->bytes));
  table->count = count;
  return SPATE_OK;
}

static spate_status add_variable(char *const *strings, uint64_t count, struct pool *pool,
                                 struct string_table *table) {
  spate_status status = SPATE_OK;
  for (uint64_t i = 0; i < count; i++) {
    if (status == SPATE_OK)
      status = string_table_add(table, pool, whole_text(strings[i] ? strings[i] : ""));
    H5free_memory(strings[i]);
  }
  return status;
}

/* `type` is `string`, or a compound of that alone. */
static spate_status read_cells(const struct hdf5_dataset *dataset, hid_t type, hid_t string,
                               struct pool *pool, struct string_table *table) {
  SCOPED_POOL(scratch);
  size_t width = H5Tget_size(type);
  void *cells;
  TRY(pool_allocate(&scratch, (void *)&cells, min_u64(STRINGS_PER_READ, dataset->rows), width,
                    dataset->name));
  for (uint64_t first = 0; first < dataset->rows; first += STRINGS_PER_READ) {
    uint64_t count = min_u64(STRINGS_PER_READ, dataset->rows - first);
    TRY(hdf5_transfer(dataset, (struct hdf5_block){first, count, 0, 1}, type, cells));
    if (H5Tis_variable_str(string) > 0) {
      TRY(add_variable(cells, count, pool, table));
      continue;
    }
    for (const char *cell = cells; cell < (char *)cells + count * width; cell += width)
      TRY(string_table_add(table, pool, (struct text){cell, strnlen(cell, width)}));
  }
  return SPATE_OK;
}

spate_status hdf5_read_strings(struct hdf5_file *file, const char *name, struct pool *pool,
                               struct string_table *table) {
  if (hdf5_has_group(file, name))
    return read_offsets_and_bytes(file, name, pool, table);
  struct hdf5_dataset dataset;
  TRY(hdf5_open_dataset(file, name, &dataset));
  SCOPED_ID stored = H5Dget_type(dataset.id);
  bool is_compound = dataset.holds == HDF5_COMPOUND;
  SCOPED_ID string = is_compound ? H5Tget_member_type(stored, 0) : H5Tcopy(stored);
  if (H5Tget_class(string) != H5T_STRING || dataset.columns != 1)
    return FAIL(SPATE_ERROR_INPUT, "%s: %s is not a list of strings", file->path, name);
  if (!is_compound)
    return read_cells(&dataset, string, string, pool, table);
  SCOPED_ID wrapper = H5Tcreate(H5T_COMPOUND, H5Tget_size(string));
  char *member = H5Tget_member_name(stored, 0);
  H5Tinsert(wrapper, member, 0, string);
  H5free_memory(member);
  return read_cells(&dataset, wrapper, string, pool, table);
}
