/* A group's jobs of a multi_source as lists of near_far/searches.h, a part at a time, so that no
 * rank of a sharded graph holds much for every vertex. All is collective on a group. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"
#include "src/algorithms/near_far/searches.h"

struct parts {
  /* Set by the caller, who also releases the pool. Totals are made for each part. */
  const struct multi_source *multi;
  const struct metric *metric;
  struct pool *pool;
  struct reading reading;

  uint64_t first; /* the job of the part's first place */
  struct searches part;
};

/* A job_worker, for a struct parts. */
spate_status parts_work(spate_searcher *copy, struct jobs *jobs, void *user);

/* A job_checker. Reads a validated search as a part of its own, which is empty if the group idles.
 */
spate_status parts_validate(spate_searcher *copy, uint64_t place, void *user);
