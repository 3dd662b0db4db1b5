/* The values of a matrix that stays in its file, and the filters on them. */
#pragma once

#include "src/import/open.h"

/* Starts as all zeros, but for `values`. */
struct matrix_weights {
  struct matrix_values values;
  spate_import_options filter; /* all zeros, unless some entries are dropped */
};

/* Collective. Counts the zeros and the dropped among this rank's entries, turns the filter on if
 * need be, and notes whether the weights must be wide. */
spate_status matrix_weights_scan(struct matrix_weights *weights, const struct opening *opening,
                                 struct share entries);

/* Local. For a batch from `entry` on, with its sources filled: adds its weights and filters it. */
spate_status matrix_weights_apply(struct matrix_weights *weights, uint64_t entry,
                                  const struct edge_batch *batch);
