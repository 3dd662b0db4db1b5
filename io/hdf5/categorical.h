/* AnnData's categorical columns, whose rows hold the places of their strings in a second list. */
#pragma once

#include "io/hdf5/dataset.h"

struct categorical {
  char codes[PATH_MAX];
  char categories[PATH_MAX];
};

/* Local. Whether `name` is such a column. */
bool categorical_find(const struct hdf5_file *file, const char *name, struct categorical *column);

/* Local. Fills an empty table with a run of its rows, in memory that grows only with the run. */
spate_status categorical_read(struct hdf5_file *file, const struct categorical *column,
                              struct share run, struct pool *pool, struct string_table *table);
