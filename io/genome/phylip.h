/* The rows of a square distance matrix, in PHYLIP's format with long names. */
#pragma once

#include "io/string_table.h"

/* quicktree cuts longer names short. A distance is a blank and 0.000000. */
enum { PHYLIP_NAME_BYTES = 100, PHYLIP_DISTANCE_BYTES = 9 };

/* Local. Names that survive in a matrix and its Newick tree, and are as distinct as they were. */
spate_status phylip_names(struct team *team, const struct string_table *names, struct pool *pool,
                          struct string_table *written);

static inline uint64_t phylip_row_bytes(struct text name, uint64_t distances) {
  enum { PADDED_NAME_BYTES = 10 };
  return max_u64(name.length, PADDED_NAME_BYTES) + distances * PHYLIP_DISTANCE_BYTES + 1;
}

/* Writes just so many bytes. Distances are from 0 to 1. */
void phylip_put_row(char *to, struct text name, const double *distances, uint64_t count);
