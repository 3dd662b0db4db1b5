/* Datasets of one or two dimensions, and tables of strings. See file.h for the rules. */
#pragma once

#include "io/hdf5/file.h"

enum hdf5_class { HDF5_INTEGERS, HDF5_REALS, HDF5_STRINGS, HDF5_COMPOUND, HDF5_OTHER };

/* The file closes its datasets. */
struct hdf5_dataset {
  struct hdf5_file *file;
  const char *name;
  int64_t id;
  int dimensions;
  uint64_t rows;
  uint64_t columns; /* 1 for a dataset of one dimension */
  enum hdf5_class holds;
  size_t item_bytes;
  bool is_signed;
  bool is_filtered; /* compressed, as a rule */
  struct checksum_table *checksums;
};

struct hdf5_block {
  uint64_t first_row;
  uint64_t rows;
  uint64_t first_column;
  uint64_t columns;
};

/* Local. Refuses a dataset that claims more than its file could hold, so that its size can be
 * trusted for an allocation. */
spate_status hdf5_open_dataset(struct hdf5_file *file, const char *name,
                               struct hdf5_dataset *dataset);

/* Local. The same for a list of integers, which must have one column. */
spate_status open_integer_list(struct hdf5_file *file, const char *name,
                               struct hdf5_dataset *dataset);

/* Collective. Contiguous, with the groups on its path. No columns means one dimension. */
spate_status hdf5_create_dataset(struct hdf5_file *file, const char *name, enum hdf5_type type,
                                 uint64_t rows, uint64_t columns, struct hdf5_dataset *dataset);

/* Local. `values` holds just the block, row by row. A value that the type cannot hold, and a block
 * that the dataset does not have, are bad input. */
spate_status hdf5_read_block(const struct hdf5_dataset *dataset, struct hdf5_block block,
                             enum hdf5_type type, void *values);

/* Local. Whole rows. */
static inline spate_status hdf5_read(const struct hdf5_dataset *dataset, uint64_t first,
                                     uint64_t count, enum hdf5_type type, void *values) {
  return hdf5_read_block(dataset, (struct hdf5_block){first, count, 0, dataset->columns}, type,
                         values);
}

/* Local. The reverse of both. */
spate_status hdf5_write_block(const struct hdf5_dataset *dataset, struct hdf5_block block,
                              enum hdf5_type type, const void *values);

static inline spate_status hdf5_write(const struct hdf5_dataset *dataset, uint64_t first,
                                      uint64_t count, enum hdf5_type type, const void *values) {
  return hdf5_write_block(dataset, (struct hdf5_block){first, count, 0, dataset->columns}, type,
                          values);
}

/* Local. Reads rows into a new array of the pool. `pointer` is the address of the one to set. */
spate_status hdf5_read_new(const struct hdf5_dataset *dataset, struct share rows,
                           enum hdf5_type type, struct pool *pool, void *pointer);

/* Local. As lower_bound_u64. Even in a list that is out of order, the index never falls as the key
 * rises. So runs that the ranks find by it cover the list, and every value gets checked. */
spate_status hdf5_lower_bound(const struct hdf5_dataset *list, uint64_t key, uint64_t *index);

/* Local. Rows of a compound dataset that has two real members, such as a complex number's. */
spate_status hdf5_read_pairs(const struct hdf5_dataset *dataset, uint64_t first, uint64_t count,
                             double *pairs);

/* Collective. A new dataset of one dimension: every rank's values, in rank order. */
spate_status hdf5_write_array(struct hdf5_file *file, const char *name, enum hdf5_type type,
                              const void *values, uint64_t count);

/* Local. As hdf5_read_new, for the whole of a dataset that must have `count` values. */
spate_status hdf5_read_array(struct hdf5_file *file, const char *name, enum hdf5_type type,
                             uint64_t count, struct pool *pool, void *pointer);

/* Collective. A new group of `offsets` and `bytes`: strings [first, first + count) of every rank's
 * table, in rank order. */
spate_status hdf5_write_strings(struct hdf5_file *file, const char *group,
                                const struct string_table *table, uint64_t first, uint64_t count);

/* Collective. A few terminated strings, the same on all ranks, as a dataset of fixed length. */
spate_status hdf5_write_labels(struct hdf5_file *file, const char *name, const char *const *labels,
                               uint64_t count);

/* Local. Fills an empty table from such a group, from a dataset of strings of fixed or variable
 * length, or from the first member of a compound dataset. */
spate_status hdf5_read_strings(struct hdf5_file *file, const char *name, struct pool *pool,
                               struct string_table *table);

/* Local. How many strings that would give, and a run of them. */
spate_status hdf5_count_strings(struct hdf5_file *file, const char *name, uint64_t *count);
spate_status hdf5_read_some_strings(struct hdf5_file *file, const char *name, struct share run,
                                    struct pool *pool, struct string_table *table);
