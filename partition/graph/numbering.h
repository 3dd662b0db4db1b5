/* Which id each vertex has and which rank owns it. It follows from the degrees alone. */
#pragma once

#include "kernels/bfs/policy.h"
#include "kernels/shard/numbering.h"
#include "partition/graph/census.h"

/* The lowest ids, and the share of all arcs that leave them. */
struct hub_set {
  uint32_t ids;
  float share;
};

struct numbering {
  struct layout layout; /* `rank` and `owned` are set by numbering_layout */
  uint32_t vertices;    /* the isolated too */
  bool skewed;          /* then ids are in order of falling degree, and not in stored order */
  struct graph_facts facts;
  struct hub_set hubs[100];   /* [p]: the most ids that hold p percent of the arcs or fewer */
  bit_id longer_ends[32];     /* [k]: no id from here on has more than 2^k out-arcs */
  uint32_t single_words_from; /* no vertex from this word on has two in-arcs */
  uint32_t group_bits;        /* as in a shard_view */
  uint32_t *degree_bounds;

  /* The two maps, spread over the ranks' devices. NO_VERTEX stands for an isolated vertex, and for
   * padding. A rank's run of `by_id` is the local indices of its shards, end to end. */
  struct spread by_stored;
  struct spread by_id;
  bit_id *id_of;
  stored_index *stored_of;
};

/* Collective. Numbers for `ranks`, which is the team's size unless a lone rank stands in for all.
 * Frees the census, whose rows are in-degrees. `*lengths` gets them, or with `of_sources` the
 * out-degrees, in the order of `stored_of`, as csr_allocate_lengths lays them out. All that is kept
 * belongs to the pool. */
spate_status numbering_make(spate_context *context, struct census *census, struct pool *census_pool,
                            uint32_t ranks, struct pool *pool, struct numbering *numbering,
                            bool of_sources, uint64_t **lengths);

/* The layout for that many connected vertices, dealt in turn or cut into runs. */
struct layout layout_for(uint64_t connected, uint32_t ranks, bool dealt);

/* How many low bits the ids of a group differ in. */
uint32_t group_bits_for(uint32_t ranks);

/* Whether degrees of this total, among this many vertices, make a skewed graph. */
bool is_skewed(uint64_t heaviest, uint64_t total, uint64_t connected);

/* Runs are kept if no rank gets more than this much over an even share of the arcs. */
enum { RUN_EXCESS_PERCENT = 4 };

static inline struct layout numbering_layout(const struct numbering *numbering, uint32_t rank) {
  struct layout layout = numbering->layout;
  uint64_t connected = numbering->facts.vertices;
  layout.rank = rank;
  layout.owned =
      (uint32_t)(layout.word_step > 1 ? connected / layout.ranks + (rank < connected % layout.ranks)
                                      : share_start(connected, rank + 1, layout.ranks) -
                                            share_start(connected, rank, layout.ranks));
  return layout;
}

static inline uint64_t numbering_ids(const struct numbering *numbering) {
  return (uint64_t)numbering->layout.words * 32;
}

/* degree_facts.c. Collective. Fills the facts and bounds, from the degrees of `stored_of`. */
spate_status learn_degree_facts(spate_context *context, struct degrees degrees, struct pool *pool,
                                struct numbering *numbering);
