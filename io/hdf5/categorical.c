#include "io/hdf5/categorical.h"

#include <inttypes.h>

enum { LEAST_PIECE = 4096 };

bool categorical_find(const struct hdf5_file *file, const char *name, struct categorical *column) {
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
    return FAIL(SPATE_ERROR_INPUT, "%s: %s is not a list of integers", file->path, column->codes);
  TRY(hdf5_read(&dataset, run.first, run.count, HDF5_I64, codes));
  for (uint64_t row = 0; row < run.count; row++)
    if ((uint64_t)codes[row] >= categories)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s: entry %" PRIu64 " of %s is %" PRId64 ", which names none of its %" PRIu64
                  " categories",
                  file->path, run.first + row, column->codes, codes[row], categories);
  return SPATE_OK;
}

spate_status categorical_read(struct hdf5_file *file, const struct categorical *column,
                              struct share run, struct pool *pool, struct string_table *table) {
  SCOPED_POOL(scratch);
  uint64_t categories;
  int64_t *codes;
  uint64_t *places; /* of each row's string in `found` */
  struct string_table found = {0};
  TRY(HOST_ARRAY(&scratch, codes, run.count));
  TRY(HOST_ARRAY(&scratch, places, run.count));
  TRY(hdf5_count_strings(file, column->categories, &categories));
  TRY(read_codes(file, column, run, categories, codes));
  uint64_t most = max_u64(run.count, LEAST_PIECE);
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
