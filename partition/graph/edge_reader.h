/* Brings an edge source to the device in bounded rounds. */
#pragma once

#include "partition/graph/edge_source.h"
#include "partition/ranks/spread.h"

enum { READ_WEIGHTS = 1, READ_SOURCES_ONLY = 2 };

struct edge_reader {
  struct router router;        /* its rounds are the reader's */
  struct edge_source source;   /* the bitset of its filter is on the device */
  uint64_t rounds;             /* per sweep, the same on all ranks */
  uint64_t total_entries;      /* over all ranks */
  struct edge_batch staged[2]; /* the host fills the first, while the device may read the second */
  struct edge_batch loaded;    /* its count is that of the largest round */
};

/* Collective. The reader's memory belongs to the pool. */
spate_status edge_reader_open(struct edge_reader *reader, struct pool *pool, spate_context *context,
                              const struct edge_source *source, unsigned flags);

/* Collective. A sweep takes the rounds in order. The batch is the caller's until the next call, and
 * an entry that is no edge has NO_VERTEX at both ends. */
spate_status edge_reader_read(struct edge_reader *reader, uint64_t round, struct edge_batch *batch);

/* Local. Tells the user how far a sweep is. */
void edge_reader_report(const struct edge_reader *reader, uint64_t round, const char *work);
