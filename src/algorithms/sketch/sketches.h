/* The inside of a spate_sketches. */
#pragma once

#include "io/genome/sketch_table.h"
#include "io/input_list.h"
#include "partition/ranks/context.h"
#include "spate/sketch.h"

/* For each sketch, on every rank. All are NULL until it is given. */
struct genome_quality {
  double *completeness; /* in percent */
  double *contamination;
  uint32_t *shares; /* the completeness as pairs.h of the kernels takes it */
};

struct spate_sketches {
  struct sketch_table table; /* its pool holds the collection itself, and all that it owns */
  spate_context *context;
  const char *source;     /* for messages: the file that it came from, say */
  const char *checkpoint; /* to remove once the sketches are saved */
  struct input_list inputs;
  spate_sketches_info info;
  struct genome_quality quality;
  spate_pairs_info matrix_info; /* of its latest distance matrix */
  spate_sketch lent;
  char *lent_texts; /* room for those of any sketch */
};

/* Local. An empty collection. */
spate_status sketches_start(spate_context *context, const char *source, spate_sketches **sketches);

/* Local. Sums up the finished table, and makes its names unique. */
spate_status sketches_complete(spate_sketches *sketches);

/* Collective. Ends a public call that makes sketches, and frees them if it failed. */
spate_status sketches_finish(spate_context *context, spate_status status,
                             spate_sketches **sketches);

/* Collective. Reads a file of either format; see sketch_file_read. */
spate_status sketches_read(struct team *team, const char *path, bool header_only,
                           struct sketch_header *header, struct sketch_table *table);

/* Local. Their arrays belong to the table's pool. A failure leaves the old ones. */
spate_status sketches_set_labels(spate_sketches *sketches, struct string_table labels);

/* Collective. Sketches the options' inputs onto the end of a collection that is not yet complete,
 * as its header says. */
spate_status sketches_add_genomes(spate_sketches *sketches, const spate_sketch_options *options);

/* Local. A copy of the header, in the pool. */
spate_status sketch_header_copy(const struct sketch_header *header, struct pool *pool,
                                struct sketch_header *copy);

/* Local. Refuses sketches that were made in different ways, and says how. */
spate_status check_comparable(const struct sketch_header *one, const char *one_source,
                              const struct sketch_header *other, const char *other_source);
