/* One search against the arcs, on the host, for the routes of many sources to one target. */
#pragma once

#include "kernels/near_far/pairs.h"
#include "src/algorithms/routes/heap.h"
#include "src/algorithms/routes/host_rows.h"

struct label {
  double distance;   /* to the target */
  uint32_t vertices; /* on its route */
  uint32_t number;   /* in a depth-first order of the routes, from 0 at the target */
  bool is_seen;
  bool is_settled;
  bool is_wanted;
};

struct backward_search {
  struct pool *pool;
  struct host_rows host;
  bool weighted;
  bool single;
  double limit;
  double share_of_ties; /* of the settled, past which a source is better off with its own search */
  double deadline;      /* for the sums of rounded.c, in rough_seconds */

  struct label *labels; /* by id */
  bit_id *seen;         /* by hops, this is the queue */
  uint32_t seen_count;
  bit_id *settled; /* in that order */
  uint32_t count;
  struct heap heap;
  int finest_bit; /* every weight so far is a multiple of 2 to this power */
  double margin;  /* rounding cannot make a route win that is longer than the best by more */
};

/* Labels the sources that are marked as wanted, which are this many. All else in the labels must be
 * zeros. The target may be NO_VERTEX. */
spate_status search_backwards(struct backward_search *search, bit_id target, uint32_t wanted);

/* After that. The route stays unknown if only a search from the source can tell. */
struct route route_from(const struct backward_search *search, bit_id source);

/* rounded.c. Gives the wanted labels the distance and vertices that a search from each would find.
 * It leaves them no vertices if it has no room, once ties cost too much, or at the deadline. */
spate_status sum_from_sources(const struct backward_search *search);
