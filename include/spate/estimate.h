/* What a graph will take, before a job is queued. */
#ifndef SPATE_ESTIMATE_H
#define SPATE_ESTIMATE_H

#include "spate/searcher.h"

/* An 80 GiB card, less what CUDA and NCCL take of it. */
#define SPATE_DEFAULT_DEVICE_BYTES UINT64_C(80000000000)

typedef struct spate_estimate_options {
  size_t size;
  uint64_t vertices; /* with the next three, in place of a graph */
  uint64_t arcs;     /* an undirected edge is two */
  bool undirected;
  bool has_kinds;
  uint8_t unused[6];
  uint64_t device_bytes; /* that a rank may use */
  uint32_t ranks;        /* default the fewest that would do */
  spate_direction direction;
} spate_estimate_options;

#define SPATE_ESTIMATE_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_estimate_options) }

/* The fullest rank's peaks, from opening the graph to writing a validated search or components. On
 * the CPU back end, both lie in the host's memory. */
typedef struct spate_estimate_result {
  uint64_t device_bytes;
  uint64_t host_bytes;   /* beyond what the process takes to start */
  uint32_t ranks;        /* that these are for */
  uint32_t fewest_ranks; /* whose devices would hold it; 0 if none would */
  uint64_t vertices;
  uint64_t arcs; /* with repeats */
} spate_estimate_result;

/* Collective. Needs no GPU. Reads the edges once, in bounded memory, unless `graph` is NULL. The
 * result lasts until this thread's next estimate. */
SPATE_API spate_status spate_estimate(spate_context *context, spate_graph *graph,
                                      const spate_estimate_options *options,
                                      const spate_estimate_result **result);

#endif
