/* What a graph will take, before a job is queued. */
#ifndef SPATE_ESTIMATE_H
#define SPATE_ESTIMATE_H

#include "spate/searcher.h"

/* An 80 GiB card, less what CUDA and NCCL take of it. */
#define SPATE_DEFAULT_DEVICE_BYTES UINT64_C(80000000000)

/* A rank's share of a node of 1,024 GiB with eight GPUs, less what else the host holds. */
#define SPATE_DEFAULT_HOST_ROW_BYTES UINT64_C(120000000000)

/* Each is validated, and its result written. */
typedef enum spate_job {
  SPATE_JOB_BFS = 1 << 0,
  SPATE_JOB_NEAREST = 1 << 1, /* spate_bfs_nearest */
  SPATE_JOB_PATH = 1 << 2,
  SPATE_JOB_SSSP = 1 << 3,
  SPATE_JOB_SSSP_NEAREST = 1 << 4,
  SPATE_JOB_WEIGHTED_PATH = 1 << 5,
  SPATE_JOB_COMPONENTS = 1 << 6,
  SPATE_JOB_STRONG = 1 << 7,
  /* These run many searches. Their figures are enough with a shard on each rank, and they take more
   * where there is room. */
  SPATE_JOB_EACH = 1 << 8,
  SPATE_JOB_CENTRALITY = 1 << 9, /* without betweenness */
  SPATE_JOB_BETWEENNESS = 1 << 10,
  SPATE_JOB_PAIRS = 1 << 11,
  SPATE_JOB_WEIGHTED_PAIRS = 1 << 12,
  SPATE_JOB_MATRIX = 1 << 13,
  SPATE_JOB_WEIGHTED_MATRIX = 1 << 14,
  SPATE_JOB_WEIGHTED_CENTRALITY =
      1 << 15,               /* also `each` by weight, and any with values or estimates */
  SPATE_JOB_FLOWS = 1 << 16, /* betweenness by weight or of edges, steps and loads */
  SPATE_JOB_DIAMETER = 1 << 17,
  SPATE_JOB_WEIGHTED_DIAMETER = 1 << 18,
  SPATE_JOB_ALL = (1 << 19) - 1,
} spate_job;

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
  uint32_t jobs;       /* a set of spate_job; default BFS, COMPONENTS and STRONG's device */
  uint32_t name_bytes; /* in place of a graph: the length of a vertex's name, if it has one */
  uint64_t sources;    /* or pairs; default a few, and for a centrality every vertex */
} spate_estimate_options;

#define SPATE_ESTIMATE_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_estimate_options) }

/* The fullest rank's peaks in any of the jobs, from opening the graph to writing the result. On the
 * CPU back end, both lie in the host's memory. */
typedef struct spate_estimate_result {
  uint64_t device_bytes;
  uint64_t host_bytes;   /* beyond what the process takes to start */
  uint32_t ranks;        /* that these are for */
  uint32_t fewest_ranks; /* whose devices would hold it; 0 if none would */
  uint64_t vertices;
  uint64_t arcs; /* with repeats */
  /* With rows in host memory, up to the context's `host_row_bytes` or else the default above. */
  uint32_t fewest_ranks_with_host;
  bool fits_with_host;     /* on `ranks` */
  uint64_t host_row_bytes; /* of `device_bytes`, what would then lie there, beside `host_bytes` */
} spate_estimate_result;

/* Collective. Needs no GPU. Reads the edges once, in bounded memory, unless `graph` is NULL. The
 * result lasts until this thread's next estimate. */
SPATE_API spate_status spate_estimate(spate_context *context, spate_graph *graph,
                                      const spate_estimate_options *options,
                                      const spate_estimate_result **result);

#endif
