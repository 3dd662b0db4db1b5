/* Sketches the files of a job, each rank taking a run of about equal bytes. */
#pragma once

#include "io/genome/sketch_table.h"
#include "partition/ranks/context.h"
#include "spate/sketch.h"

/* This rank's share, in the order of the inputs. A pooled sketch is on rank 0. Starts as all zeros.
 */
struct harvest {
  struct sketch_rows rows;
  uint64_t *winners; /* if asked for, beside the scores: the complement of each word, or 0 */
  struct string_table skipped; /* the paths, of all ranks */
  uint64_t resumed;            /* by all ranks */
  struct string_table paths;   /* of all inputs */
  uint32_t *row_counts;        /* for each of those, its rows here */
};

/* Collective. How the options say to sketch, with the blacklist read into the table. */
spate_status choose_parameters(spate_context *context, const spate_sketch_options *options,
                               struct sketch_table *table);

/* Collective. The harvest belongs to the table's pool. Winners go with no blacklist. `output` may
 * name a file that is to be written, and so must not be an input. */
spate_status sketch_files(spate_context *context, const spate_sketch_options *options,
                          const char *output, bool with_winners, struct sketch_table *table,
                          struct harvest *harvest);
