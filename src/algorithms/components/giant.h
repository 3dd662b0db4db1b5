/* The giant: a connected set with a large share of the vertices. A search by hops grows it as a
 * bitset, with one all-gather a level. It uses the trees' set for its frontier, and their scratch.
 */
#pragma once

#include "kernels/components/giant.h"
#include "src/algorithms/components/forest.h"
#include "src/algorithms/components/trees.h"

/* Its counts are the same on all ranks. */
struct giant_search {
  const struct trees *trees;
  struct piece_queue queue;
  struct giant_level level;
  struct level_header *headers; /* staging memory, per rank */
  uint64_t left;                /* ids outside the giant, padding too */
  uint64_t size;
  uint64_t frontier;
  uint64_t frontier_arcs; /* roughly */
};

/* These three are local. `slots` has level_slot_words for each rank, and is only borrowed. A push
 * needs a frontier of at most slice_room. */
spate_status giant_equip(const struct trees *trees, struct piece_queue queue, uint32_t *slots,
                         struct pool *pool, struct giant_search *search);
void giant_sow(struct giant_search *search, bit_id seed);
void giant_push(const struct giant_search *search);

/* Collective, without a vote. Ends a level: what each rank has found becomes the frontier. */
spate_status giant_admit(struct giant_search *search);

/* Collective, after a vote. Grows one that need not be a whole component, if that is quick. Gives
 * one of its vertices, or else NO_VERTEX. */
spate_status giant_seek(struct giant_search *search, bit_id *root);
