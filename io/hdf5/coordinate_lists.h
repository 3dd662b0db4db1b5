/* The sources, targets and kinds of a matrix in coordinate form. All is local. */
#pragma once

#include "io/hdf5/sparse_matrix.h"

struct coordinate_lists {
  const struct sparse_matrix *matrix;
  struct hdf5_dataset ends[2]; /* the same one twice, if it holds both */
  bool ends_are_rows;          /* of a dataset of 2 x m */
  struct hdf5_dataset kinds;
  uint64_t entries;
};

/* The matrix must outlive the lists. */
spate_status coordinate_lists_open(struct hdf5_file *file, const struct sparse_matrix *matrix,
                                   struct coordinate_lists *from);

/* Sources if `end` is 0, and targets if it is 1; checked, if the matrix has a shape. Between two
 * populations, node i of the first is given as 2 i and of the second as 2 i + 1. */
spate_status coordinate_lists_read_end(const struct coordinate_lists *from, uint64_t end,
                                       uint64_t first, uint64_t count, int64_t *ids);
spate_status coordinate_lists_read_kinds(const struct coordinate_lists *from, uint64_t first,
                                         uint64_t count, int64_t *kinds);
