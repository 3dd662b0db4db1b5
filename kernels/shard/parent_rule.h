/* The rule for a vertex's parent in a search by weight. Every search must keep it to the bit, as
 * paths and their lengths may not depend on which one ran.
 *
 * An arc is *tight* if its start's distance plus its weight, rounded, is its end's distance. It is
 * *flat* if the two distances are also equal, by a weight of zero or one too small to count. Only
 * arcs that the query lets a search follow take part. A source is its own parent, and otherwise:
 *
 *   1. The parent is at a tight arc that is not flat, if there is one.
 *   2. Else it is at a flat arc that ends a shortest run of them from such a vertex, or from a
 *      source. So parents form no cycle.
 *   3. Of several such arcs, the first in the vertex's row by destination wins.
 *
 * A search that has the final distances asks is_parent_arc along the row. One that keeps parents as
 * it goes compares arrivals. */
#pragma once

#include "kernels/shard/distance_key.h"
#include "kernels/shard/edges.h"

PORTABLE bool is_tight(distance_key start, double weight, distance_key end, bool single) {
  return key_plus(start, weight, single) == end;
}

/* Whether an arc may give a parent by part 1 of the rule, or if `flat` by part 2. Has no branch. */
PORTABLE bool is_parent_arc(distance_key start, double weight, distance_key end, bool flat,
                            bool single) {
  return (uint32_t)is_tight(start, weight, end, single) & (uint32_t)((start == end) == flat);
}

/* One way to reach a vertex. */
struct arrival {
  distance_key key;
  uint32_t flat_arcs; /* with which it ends */
  uint32_t vertex;
};

PORTABLE struct arrival arrive_by(struct arrival from, double weight, uint32_t end, bool single) {
  distance_key key = key_plus(from.key, weight, single);
  struct arrival arrival = {key, key == from.key ? from.flat_arcs + 1 : 0, end};
  return arrival;
}

/* By distance, and then by parts 1 and 2. If neither comes before the other, part 3 decides. */
PORTABLE bool comes_before(struct arrival a, struct arrival b) {
  return a.key < b.key + (a.flat_arcs < b.flat_arcs);
}
