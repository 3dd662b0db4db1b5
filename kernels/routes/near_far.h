/* Searches that each run alone, in memory of their own: a block's on a GPU, a thread's on the
 * processor. So they need no barrier but the block's, and each multiprocessor runs one.
 *
 * The method is Davidson and others' near-far piles (IPDPS 2014). Offers below a horizon are
 * expanded in rounds, and the rest wait. When no near one is left, the horizon moves on by a step,
 * which follows the number of rounds that the last one took.
 *
 * A search that meets a hub or outgrows its piles is work for the whole device, and gives up. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/routes/pairs.h"
#include "kernels/shard/distance_key.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/weighted_view.h"

/* BY_WIDE is BY_DOUBLE over wide weights. */
enum measure { BY_HOPS, BY_SINGLE, BY_DOUBLE, BY_WIDE };

/* A distance for a vertex. The arc back to where it came from needs no look. */
struct __attribute__((aligned(16))) offer {
  bit_id id;
  bit_id from;
  distance_key key;
};

enum { NEAR_FAR_PILES = 4 };

/* The arrays of `slots` are end to end. */
struct near_far_slots {
  uint32_t ids;            /* of the graph, with padding */
  uint32_t capacity;       /* of a pile, and of the list of touched ids */
  void *distances;         /* all ones for the unreached */
  uint32_t *vertex_counts; /* of the route to each id, or 0; only for more than `plain_targets` */
  struct offer *piles;
  bit_id *touched;
  uint32_t *touched_counts; /* of each slot's last search; over the capacity at first */
};

/* Per slot: takes searches from the list until none is left. */
struct near_far_args {
  enum measure measure;
  struct rows rows; /* by source, for hops */
  struct filter filter;
  struct weighted_view weighted;
  distance_key limit;
  struct sorted_pairs pairs;
  const struct pair_run *runs;
  uint32_t run_count;
  uint32_t plain_targets; /* up to so many, each route by weight is traced to its source */
  uint32_t *taken;        /* starts at 0 */
  struct near_far_slots slots;
};

DECLARE_OPERATION(near_far)

PORTABLE uint32_t key_bytes(enum measure measure) {
  return measure >= BY_DOUBLE ? sizeof(uint64_t) : sizeof(uint32_t);
}
