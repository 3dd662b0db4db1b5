/* The inside of a spate_dereplication. */
#pragma once

#include "io/genome/genome_table.h"
#include "spate/dereplicate.h"
#include "src/algorithms/sketch/dereplicate/clustering.h"
#include "src/algorithms/sketch/sketches.h"

struct spate_dereplication {
  struct pool pool; /* holds the dereplication itself, and all that it owns */
  spate_context *context;
  struct string_table names;
  double threshold;
  spate_dereplication_info info;
  struct input_list inputs;
};

/* Collective. All that follows clustering_open, with options that have been checked. Starts
 * `dereplication->info`, whose arrays belong to its pool. */
spate_status dereplicate_resident(const spate_sketches *sketches,
                                  const spate_dereplicate_options *options,
                                  struct clustering *clustering,
                                  spate_dereplication *dereplication);

/* Collective. Fills `order` with the genomes as they are taken, of which `*kept` are kept. */
spate_status order_genomes(const spate_sketches *sketches, const spate_dereplicate_options *options,
                           uint32_t *order, uint32_t *kept);

/* Collective. The distinct representatives of a saved dereplication and all that it judged, or the
 * names of a list. */
spate_status read_representatives(struct team *team, const char *path, struct pool *pool,
                                  struct genome_table *table);
