/* Where a graph lies in an HDF5 file, ours or another tool's. Every layout comes down to one of
 * two: compressed (pointers and indices) or coordinates (sources and targets). All is local. */
#pragma once

#include "base/weights.h"
#include "io/hdf5/dataset.h"

/* Paths of datasets are NULL where there are none. The texts live as long as the file is open. */
struct sparse_matrix {
  const char *format;
  const char *group;
  bool is_ours;
  bool has_shape; /* without one, the indices are ids */
  uint64_t rows;
  uint64_t columns;
  bool has_count;
  uint64_t count;
  bool is_triangle; /* each entry stands for its mirror image too */

  const char *pointers;
  const char *majors; /* the row of each pointer, if empty rows are left out */
  const char *indices;
  bool by_column;

  const char *sources; /* without `targets`, both of them: 2 x m or m x 2 */
  const char *targets;
  const char *kinds;
  const char *populations[2]; /* set if sources and targets are numbered apart */

  const char *values;
  bool values_are_shared;
  bool values_are_interleaved; /* real and imaginary parts */
  const char *names;
};

/* `group` and `datasets` are the user's options, or NULL. Refuses a rectangular matrix. */
spate_status sparse_matrix_find(struct hdf5_file *file, const char *group, const char *datasets,
                                struct sparse_matrix *matrix);

/* For sparse_matrix_find. Leaves `format` NULL if the group holds no matrix. */
spate_status sparse_matrix_describe(struct hdf5_file *file, const char *group,
                                    struct sparse_matrix *matrix);
spate_status sparse_matrix_member(struct hdf5_file *file, const char *group, struct text name,
                                  const char **path);
spate_status sparse_matrix_note_populations(struct hdf5_file *file, struct sparse_matrix *matrix);

/* A matrix's values, read as weights; those of a complex one are its moduli. */
struct matrix_values {
  bool present; /* false too if all share the value 1 */
  bool shared;
  bool interleaved;
  bool are_floats; /* in the file */
  double shared_weight;
  struct hdf5_dataset dataset;
};

spate_status matrix_values_open(struct hdf5_file *file, const struct sparse_matrix *matrix,
                                uint64_t count, struct matrix_values *values);
spate_status matrix_values_read(const struct matrix_values *values, uint64_t first, uint64_t count,
                                double *weights);

/* The same, in words. They must be wide if any value needs that. */
spate_status matrix_values_read_words(const struct matrix_values *values, uint64_t first,
                                      uint64_t count, struct weights weights);
