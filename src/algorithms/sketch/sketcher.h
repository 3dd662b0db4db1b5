/* Sketches the files of a job, each rank taking a run of about equal bytes. */
#pragma once

#include "src/algorithms/sketch/sketches.h"

/* This rank's share, in the order of the inputs. A pooled sketch is on rank 0. */
struct own_sketches {
  struct sketch_rows rows;
  struct string_table paths; /* of all inputs */
  uint32_t *row_counts;      /* for each of those, its rows here */
};

/* Collective. Sets the collection's header as the options say, and reads its blacklist. */
spate_status choose_parameters(spate_sketches *sketches, const spate_sketch_options *options);

/* Collective. Sketches as the collection's header says, into its pool, and adds the skipped and
 * resumed files to its info. `own` starts as all zeros, or with `has_winners` if there is no
 * blacklist. `output` may name a file that is to be written, and so must not be an input. */
spate_status sketch_files(spate_sketches *sketches, const spate_sketch_options *options,
                          const char *output, struct own_sketches *own);
