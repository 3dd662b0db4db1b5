/* Sketches resident on the devices, and the run that chooses their representatives. */
#pragma once

#include "io/genome/sketch_table.h"
#include "kernels/sketch/panel.h"
#include "partition/ranks/context.h"

/* Starts as all zeros. Release its pool after a failure too. */
struct clustering {
  struct pool pool;
  spate_context *context;
  struct exchange *exchange; /* NULL on one rank */
  uint32_t genomes;
  struct panel_row *rows; /* of every genome, on the host; only this rank's have scores */
  uint32_t batch;         /* the most genomes that are decided by all their pairs */
  uint32_t most_members;
  uint32_t most_queries;
  struct panel panel;

  /* Each in staging memory, and on the device. */
  struct panel_row *staged_members, *members;
  struct panel_row *staged_queries, *queries;
  struct nearest_member *staged_nearest, *nearest;
  uint64_t *staged_links, *links;
  uint64_t *gathered; /* the members' scores, on several ranks */
};

/* Collective. The table must outlive the clustering. `shares` are as pair_completeness takes them.
 */
spate_status clustering_open(spate_context *context, const struct sketch_table *table,
                             const uint32_t *shares, struct clustering *clustering);

/* Collective. Makes the panel of these genomes. */
spate_status clustering_set_panel(struct clustering *clustering, const uint32_t *genomes,
                                  uint32_t count);

/* Local. Sweeps the first staged queries, and stages their nearest members. With `link_words`, it
 * also adds to the links. */
spate_status clustering_sweep(struct clustering *clustering, const struct thresholds *least,
                              uint32_t count, uint32_t link_words);

/* Collective. Sums device memory over the ranks. */
spate_status clustering_sum(struct clustering *clustering, uint64_t *values, uint64_t count);
