/* Brings an edge source to the device in bounded rounds. */
#ifndef PARTITION_GRAPH_EDGE_READER_H
#define PARTITION_GRAPH_EDGE_READER_H

#include "base/team.h"
#include "kernels/device/device.h"
#include "partition/graph/edge_source.h"

enum {
  READ_WEIGHTS = 1,
  READ_OFTEN = 2, /* keep this rank's entries on the device, if they are dear and fit with ease */
};

struct edge_reader {
  struct team *team;
  struct device *device;
  const struct edge_source *source;
  uint64_t rounds; /* per sweep, the same on all ranks */
  uint64_t round_entries;
  uint64_t total_entries; /* over all ranks */
  struct edge_batch staged;
  struct edge_batch loaded;
  bool keeps;
  uint64_t kept_rounds;
};

/* Collective. The reader's memory belongs to the pool. */
spate_status edge_reader_open(struct edge_reader *reader, struct pool *pool, struct team *team,
                              struct device *device, const struct edge_source *source,
                              unsigned flags);

/* Collective. A sweep takes the rounds in order. The batch lasts until the next call. */
spate_status edge_reader_read(struct edge_reader *reader, uint64_t round, struct edge_batch *batch);

#endif
