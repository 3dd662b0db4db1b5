/* Searches that each run in a slot of their own: a block's on a GPU, a thread's on the processor.
 * So they need no barrier but the block's.
 *
 * The method is Davidson and others' near-far piles (IPDPS 2014). Offers below a horizon are
 * expanded in rounds, and the rest wait. When no near one is left, the horizon moves on by a step,
 * which follows the number of rounds that the last one took.
 *
 * Sources that are neighbours can share a search, with a *lane* each in a cache line of keys for
 * every vertex. A vertex is then due by the least of its keys, and offers them all at once, as in
 * Hilger and others' centralised search. Their shortest paths soon merge, so few are expanded
 * twice.
 *
 * A search that meets a hub, outgrows its piles, or gains nothing by its lanes gives up. */
#pragma once

#include "kernels/near_far/reading.h"

enum { LINE_BYTES = 128, MOST_LANES = LINE_BYTES / sizeof(uint32_t) };

PORTABLE uint32_t lanes_of(enum measure measure) {
  return LINE_BYTES / key_bytes(measure);
}

/* A distance for a vertex. The arc back to where it came from needs no look. */
struct __attribute__((aligned(16))) offer {
  bit_id id;
  bit_id from;
  distance_key key;
};

enum { NEAR_FAR_PILES = 4 };

/* What a slot's last search has left to clear. All zeros say that it is everything. */
struct slot_history {
  uint32_t touched_count;
  uint32_t epoch; /* of the next */
};

/* The arrays of `slots` are end to end. */
struct near_far_slots {
  uint32_t count;
  uint32_t threads;        /* of a block */
  uint32_t lanes;          /* 1, or lanes_of the measure */
  uint32_t ids;            /* of the graph, with padding */
  uint32_t capacity;       /* of a pile, and of the list of touched ids */
  void *distances;         /* all ones for the unreached */
  uint32_t *vertex_counts; /* of the route to each id, or 0; only for more than `plain_targets` */
  struct offer *piles;
  bit_id *touched;
  struct slot_history *histories;
  /* For flows, by id. */
  struct flow *flows;
  local_index *orders;
  uint32_t *level_ends;
  double *scores;  /* on a processor, whose threads would contend for the job's */
  void *lane_keys; /* with lanes; all ones between searches */
};

/* An item is a search. Each slot takes them from the list until none is left, or until about a
 * second has passed, so that the host can tell of progress and be interrupted. */
struct near_far_args {
  enum measure measure;
  struct rows rows; /* by source, for hops */
  struct flow_graph graph;
  bool leaves_stops;
  distance_key limit;
  uint32_t longest_row;
  uint32_t usual_touched; /* by a search */
  struct reading reading;
  const uint32_t *places; /* for each lane of each search; NO_ITEM for a spare one */
  uint32_t *touched;      /* by search: how many vertices, or 0 if it gave up */
  uint32_t *taken;        /* starts at 0; all below it are done */
  struct near_far_slots slots;
};

DECLARE_OPERATION(near_far)
