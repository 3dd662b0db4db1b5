/* Sketches resident on the devices, and the run that finds the pairs to keep. */
#pragma once

#include "io/genome/sketch_table.h"
#include "kernels/sketch/genome.h"
#include "partition/genome/bucket_grid.h"

/* Every method keeps the same pairs. */
enum pair_method { METHOD_CHEAPEST, METHOD_EXHAUSTIVE, METHOD_INDEXED };

/* Queries are numbered first, and then references. Without queries, the references are both. */
struct comparison_request {
  const struct sketch_table *queries; /* optional */
  const struct sketch_table *references;
  struct thresholds least;
  uint32_t top;
  uint32_t shards;
  const uint32_t *shares; /* optional: for pair_completeness; it must outlive the comparison */
};

/* Starts as all zeros. */
struct comparison {
  struct pool pool;
  spate_context *context;
  struct bucket_grid grid;
  struct score_store store;
  struct thresholds least;
  const uint32_t *shares; /* the request's */
  uint32_t *device_shares;
  uint32_t places;          /* the best pairs that a sketch keeps; 0 for no limit */
  uint32_t choosers;        /* sketches that keep theirs: the queries, or all */
  uint32_t queries;         /* sketches that come first in some pair */
  uint32_t first_reference; /* 0 for all pairs */
  uint64_t pairs;
  uint64_t tile_cells;
  uint64_t spare_bytes;  /* for an index, on the rank that has least */
  uint32_t widest_shard; /* in buckets */
};

/* Pair ids and their packed counts, on the host. Starts as all zeros. */
struct kept_pairs {
  uint64_t *ids;
  uint64_t *counts;
  uint64_t count;
  uint64_t capacity;
};

struct comparison_outcome {
  struct kept_pairs kept; /* ascending, and on from one rank to the next */
  uint64_t counted;       /* by all ranks */
};

static inline struct identity kept_identity(const struct kept_pairs *kept, uint64_t index,
                                            const uint32_t *shares) {
  uint64_t id = kept->ids[index];
  return identity_of(kept->counts[index],
                     pair_completeness(shares, (uint32_t)(id >> 32), (uint32_t)id));
}

/* A tile's rows are padded to a multiple of this. */
enum { PITCH_UNIT = 16 };

/* Collective. It must stay at its address, and be closed after a failure too. */
spate_status comparison_open(spate_context *context, const struct comparison_request *request,
                             struct comparison *comparison);
void comparison_close(struct comparison *comparison);

/* Collective. The pairs belong to the pool. */
spate_status comparison_run(struct comparison *comparison, enum pair_method method,
                            struct pool *pool, struct comparison_outcome *outcome);

/* The fewest equal buckets with which a pair can pass. */
uint32_t least_matches(const struct thresholds *least);

/* Collective. From a sample of the pairs: refuses a result that would not fit in memory, and
 * replaces METHOD_CHEAPEST by a method. */
spate_status comparison_forecast(struct comparison *comparison, enum pair_method *method);

/* Local. */
uint64_t index_bytes(const struct comparison *comparison);
spate_status index_build(const struct comparison *comparison, struct pool *pool,
                         struct score_index *index);
