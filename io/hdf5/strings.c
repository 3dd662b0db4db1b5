/* Parallel HDF5 cannot write strings of variable length, so ours are offsets plus bytes. Those of
 * other tools are read in any form. */
#include <inttypes.h>

#include "io/hdf5/call.h"

enum { STRINGS_PER_READ = 4096, OFFSETS_PER_WRITE = 1 << 16 };

static const char *member_path(char path[PATH_MAX], const char *group, const char *member) {
  path[0] = '\0';
  text_append(path, PATH_MAX, "%s/%s", group, member);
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
  uint64_t strings_before;
  uint64_t strings;
  TRY(team_prefix(file->team, count, &strings_before, &strings));
  char path[PATH_MAX];
  struct hdf5_dataset dataset;
  TRY(hdf5_create_dataset(file, member_path(path, group, "offsets"), HDF5_U64, strings + 1, 0,
                          &dataset));
  uint64_t *offsets;
  TRY(HOST_ARRAY(&scratch, offsets, min_u64(count, OFFSETS_PER_WRITE)));
  for (uint64_t done = 0; done < count; done += OFFSETS_PER_WRITE) {
    uint64_t piece = min_u64(count - done, OFFSETS_PER_WRITE);
    for (uint64_t i = 0; i < piece; i++)
      offsets[i] = before + table->offsets[first + done + i] - start;
    TRY(hdf5_write(&dataset, strings_before + done, piece, HDF5_U64, offsets));
  }
  TRY(hdf5_write(&dataset, strings, file->team->rank == file->team->size - 1, HDF5_U64, &total));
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
                                           struct share run, struct pool *pool,
                                           struct string_table *table) {
  char path[PATH_MAX];
  struct hdf5_dataset offsets;
  struct hdf5_dataset bytes;
  TRY(open_integer_list(file, member_path(path, group, "offsets"), &offsets));
  TRY(open_integer_list(file, member_path(path, group, "bytes"), &bytes));
  struct share bounds = {run.first, run.count + 1};
  TRY(hdf5_read_new(&offsets, bounds, HDF5_U64, pool, (void *)&table->offsets));
  uint64_t start = table->offsets[0];
  uint64_t end = table->offsets[run.count];
  for (uint64_t i = 0; i <= run.count; i++)
    if (i ? table->offsets[i] < table->offsets[i - 1] : run.first == 0 && start != 0)
      return FILE_FAIL(file, "%s must start at 0 and never fall, as entry %" PRIu64 " does not",
                       offsets.name, run.first + i);
  if (run.first + run.count + 1 == offsets.rows ? end != bytes.rows : end > bytes.rows)
    return FILE_FAIL(file, "%s has %" PRIu64 " values, not %" PRIu64, bytes.name, bytes.rows, end);
  for (uint64_t i = 0; i <= run.count; i++)
    table->offsets[i] -= start;
  table->count = run.count;
  struct share text = {start, end - start};
  return hdf5_read_new(&bytes, text, HDF5_U8, pool, (void *)&table->bytes);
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
                               struct share run, struct pool *pool, struct string_table *table) {
  SCOPED_POOL(scratch);
  size_t width = H5Tget_size(type);
  void *cells;
  TRY(pool_allocate(&scratch, (void *)&cells, min_u64(STRINGS_PER_READ, run.count), width,
                    dataset->name));
  for (uint64_t done = 0; done < run.count; done += STRINGS_PER_READ) {
    uint64_t count = min_u64(STRINGS_PER_READ, run.count - done);
    TRY(hdf5_transfer(dataset, (struct hdf5_block){run.first + done, count, 0, 1}, type, cells));
    if (H5Tis_variable_str(string) > 0) {
      TRY(add_variable(cells, count, pool, table));
      continue;
    }
    for (const char *cell = cells; cell < (char *)cells + count * width; cell += width)
      TRY(string_table_add(table, pool, (struct text){cell, strnlen(cell, width)}));
  }
  return SPATE_OK;
}

/* AnnData's categorical columns, whose rows hold the places of their strings in a second list. */
struct categorical {
  char codes[PATH_MAX];
  char categories[PATH_MAX];
};

static bool categorical_find(const struct hdf5_file *file, const char *name,
                             struct categorical *column) {
  const char *slash = strrchr(name, '/');
  *column = (struct categorical){0};
  if (slash && hdf5_has_dataset(file, name)) { /* as AnnData 0.7 wrote it */
    text_append(column->codes, PATH_MAX, "%s", name);
    text_append(column->categories, PATH_MAX, "%.*s/__categories%s", (int)(slash - name), name,
                slash);
    if (!hdf5_has_attribute(file, name, "categories"))
      return false;
  } else {
    text_append(column->codes, PATH_MAX, "%s/codes", name);
    text_append(column->categories, PATH_MAX, "%s/categories", name);
  }
  if (hdf5_has_group(file, column->categories)) /* a nullable array */
    text_append(column->categories, PATH_MAX, "/values");
  return hdf5_has_dataset(file, column->codes) && hdf5_has_dataset(file, column->categories);
}

static spate_status read_codes(struct hdf5_file *file, const struct categorical *column,
                               struct share run, uint64_t categories, int64_t *codes) {
  struct hdf5_dataset dataset;
  TRY(hdf5_open_dataset(file, column->codes, &dataset));
  if (dataset.holds != HDF5_INTEGERS || dataset.columns != 1)
    return FILE_FAIL(file, "%s is not a list of integers", column->codes);
  TRY(hdf5_read(&dataset, run.first, run.count, HDF5_I64, codes));
  for (uint64_t row = 0; row < run.count; row++)
    if ((uint64_t)codes[row] >= categories)
      return FILE_FAIL(file,
                       "entry %" PRIu64 " of %s is %" PRId64 ", which names none of its %" PRIu64
                       " categories",
                       run.first + row, column->codes, codes[row], categories);
  return SPATE_OK;
}

/* It takes memory in proportion to the run, however many categories there are. */
static spate_status categorical_read(struct hdf5_file *file, const struct categorical *column,
                                     struct share run, struct pool *pool,
                                     struct string_table *table) {
  SCOPED_POOL(scratch);
  uint64_t categories;
  int64_t *codes;
  uint64_t *places; /* of each row's string in `found` */
  struct string_table found = {0};
  TRY(HOST_ARRAY(&scratch, codes, run.count));
  TRY(HOST_ARRAY(&scratch, places, run.count));
  TRY(hdf5_count_strings(file, column->categories, &categories));
  TRY(read_codes(file, column, run, categories, codes));
  uint64_t most = max_u64(run.count, STRINGS_PER_READ);
  for (uint64_t first = 0; first < categories; first += most) {
    SCOPED_POOL(piece_pool);
    struct string_table piece = {0};
    struct share part = {first, min_u64(most, categories - first)};
    TRY(hdf5_read_some_strings(file, column->categories, part, &piece_pool, &piece));
    for (uint64_t row = 0; row < run.count; row++) {
      uint64_t index = (uint64_t)codes[row] - first;
      if (index >= part.count)
        continue;
      places[row] = found.count;
      TRY(string_table_add(&found, &scratch, string_table_get(&piece, index)));
    }
  }
  for (uint64_t row = 0; row < found.count; row++)
    TRY(string_table_add(table, pool, string_table_get(&found, places[row])));
  return SPATE_OK;
}

spate_status hdf5_count_strings(struct hdf5_file *file, const char *name, uint64_t *count) {
  struct hdf5_dataset dataset;
  struct categorical column;
  if (categorical_find(file, name, &column))
    name = column.codes;
  char path[PATH_MAX];
  bool has_offsets = hdf5_has_group(file, name);
  TRY(has_offsets ? open_integer_list(file, member_path(path, name, "offsets"), &dataset)
                  : hdf5_open_dataset(file, name, &dataset));
  *count = dataset.rows - (has_offsets && dataset.rows > 0);
  return SPATE_OK;
}

spate_status hdf5_read_some_strings(struct hdf5_file *file, const char *name, struct share run,
                                    struct pool *pool, struct string_table *table) {
  struct categorical column;
  if (categorical_find(file, name, &column))
    return categorical_read(file, &column, run, pool, table);
  if (hdf5_has_group(file, name))
    return read_offsets_and_bytes(file, name, run, pool, table);
  struct hdf5_dataset dataset;
  TRY(hdf5_open_dataset(file, name, &dataset));
  SCOPED_ID stored = H5Dget_type(dataset.id);
  bool is_compound = dataset.holds == HDF5_COMPOUND;
  SCOPED_ID string = is_compound ? H5Tget_member_type(stored, 0) : H5Tcopy(stored);
  if (H5Tget_class(string) != H5T_STRING || dataset.columns != 1)
    return FILE_FAIL(file, "%s is not a list of strings", name);
  if (!is_compound)
    return read_cells(&dataset, string, string, run, pool, table);
  SCOPED_ID wrapper = H5Tcreate(H5T_COMPOUND, H5Tget_size(string));
  char *member = H5Tget_member_name(stored, 0);
  H5Tinsert(wrapper, member, 0, string);
  H5free_memory(member);
  return read_cells(&dataset, wrapper, string, run, pool, table);
}

spate_status hdf5_read_strings(struct hdf5_file *file, const char *name, struct pool *pool,
                               struct string_table *table) {
  struct share all = {0};
  TRY(hdf5_count_strings(file, name, &all.count));
  return hdf5_read_some_strings(file, name, all, pool, table);
}
