/* Which id each vertex has and which rank owns it. It follows from the degrees alone, so every
 * rank works it out for itself. */
#ifndef PARTITION_GRAPH_NUMBERING_H
#define PARTITION_GRAPH_NUMBERING_H

#include "kernels/traverse/policy.h"
#include "partition/graph/census.h"

/* The lowest ids, and the share of all arcs that leave them. */
struct hub_set {
  uint32_t ids;
  float share;
};

struct numbering {
  struct layout layout; /* `rank` and `owned` are set by numbering_layout */
  uint32_t *owned;      /* per rank, on the host */
  uint32_t vertices;    /* the isolated too */
  bool skewed;          /* then ids are in order of falling degree, and not in stored order */
  struct graph_facts facts;
  struct hub_set hubs[100];   /* [p]: the most ids that hold p percent of the arcs or fewer */
  uint32_t longer_ends[32];   /* [k]: no id from here on has more than 2^k out-arcs */
  uint32_t single_words_from; /* no vertex from this word on has two in-arcs */

  /* On the device. NO_VERTEX stands for an isolated vertex, and for padding. */
  uint32_t *id_of;
  uint32_t *stored_of;
  uint32_t *degree_bounds;
};

/* What only building the shards needs: all ranks' rows, end to end. */
struct row_places {
  uint32_t *place_of;    /* per stored vertex */
  uint64_t *arcs_before; /* per place, and past the last */
};

/* Local. The census has in-degrees as its rows. `places` comes from the scratch pool. */
spate_status numbering_make(struct device *device, const struct census *census, uint32_t vertices,
                            uint32_t ranks, struct pool *pool, struct numbering *numbering,
                            struct pool *scratch, struct row_places *places);

static inline struct layout numbering_layout(const struct numbering *numbering, uint32_t rank) {
  struct layout layout = numbering->layout;
  layout.rank = rank;
  layout.owned = numbering->owned[rank];
  return layout;
}

static inline uint64_t numbering_ids(const struct numbering *numbering) {
  return (uint64_t)numbering->layout.words * 32;
}

#endif
