/* One group's list of searches, each from one source, of which a job keeps a reading.
 *
 *   struct reading reading = {READ_TOTALS, .totals = zeros};
 *   struct searches searches = {copy, pool, &metric, sources, count, reading};
 *   TRY(finish_in_group(searcher, searches_start(&searches)));
 *   TRY(jobs_run(searcher, total, "sources", searches_work, &searches, &seconds));
 *
 * The list goes through stages, and each takes what the last has left: a few searches that show how
 * large they are; neighbours that share a search; a search for each slot
 * (kernels/near_far/near_far.h); and one search at a time by all of the group's devices. A sharded
 * graph has only the last. All calls are collective on the group. */
#pragma once

#include "kernels/near_far/near_far.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/near_far/metric.h"
#include "src/searcher/arena.h"
#include "src/searcher/jobs.h"

enum list_stage { UNSTARTED, PROBING, IN_LANES, IN_SLOTS, ONE_BY_ONE };

struct searches {
  /* Set by the caller. */
  spate_searcher *copy;
  struct pool *pool;
  const struct metric *metric;
  const stored_index *sources; /* NO_VERTEX for none. Nothing is read of an isolated one. */
  uint32_t count;
  struct reading reading;      /* but for its layout and sources */
  const struct pair_run *runs; /* the reading's, on the host */

  uint32_t done;
  bit_id *ids;
  bool *is_done;
  enum list_stage stage;
  uint32_t *queue; /* the places of this stage's searches */
  uint32_t queued;
  uint32_t next;
  uint32_t given_up;
  double touched; /* by a search, on average */

  /* slots.c */
  struct slot_work *slots;
  /* alone.c: after a search for one target proved large, the next ones go without. */
  uint32_t misses;
  uint32_t skips;
  uint64_t *drawn;
  struct lone_flows *flows;
};

spate_status searches_start(struct searches *searches);

/* Does some of them, and adds to `done`. */
spate_status searches_next(struct searches *searches);

/* A job_worker, for a list that is all of the group's jobs. */
spate_status searches_work(spate_searcher *copy, struct jobs *jobs, void *searches);

/* The ids of a list on the host, in a new device array. */
spate_status upload_ids(spate_searcher *copy, const stored_index *vertices, uint64_t count,
                        struct pool *pool, const bit_id **ids);

/* Local. Has the query's searches run against the paths that they are for, into `reading`. Their
 * sources are then the paths' ends, which may be stop vertices, and their other ends may not. */
void search_backwards_into(spate_searcher *copy, struct reading *reading);

/* Local. */
enum measure measure_of(const struct searches *searches);
struct flow_graph flow_graph_of(const spate_searcher *copy);
bool is_small(const struct searches *searches);

/* slots.c, for a lone rank. It is not ready if so few searches would not pay, or have no room. */
spate_status slots_equip(struct searches *searches, uint32_t lanes, uint32_t count, bool *is_ready);
/* Launches the next of the queue, and leaves how many vertices each touched. */
spate_status slots_search(struct searches *searches, const uint32_t **touched, uint32_t *count);
void slots_release(struct searches *searches);

/* neighbours.c, for a lone rank. Queues the sources that lie close together, `lanes` at a time. */
spate_status queue_neighbours(struct searches *searches, uint32_t lanes);
double neighbours_seconds(const spate_searcher *copy); /* about */

/* alone.c. Searches from a source, as far as the reading's targets, and reads it. */
spate_status search_and_read(struct searches *searches, uint32_t place);

/* The same to the end, with a check of the tree against the input, which all groups must make
 * together. One that has no search of its own to read gives the place NO_ITEM. */
spate_status search_to_validate(struct searches *searches, stored_index source, uint32_t place);

/* lone_flows.c */
spate_status read_lone_flows(struct searches *searches, const struct found *found);
uint64_t lone_flows_bytes(uint64_t known_vertices);
