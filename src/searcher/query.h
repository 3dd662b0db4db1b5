/* The latest query, checked, with its vertex sets on the device. */
#pragma once

#include "base/pool.h"
#include "kernels/shard/filter.h"
#include "spate/searcher.h"

/* Distinct and ascending; the same on all ranks. */
struct vertex_set {
  uint32_t count;
  stored_index *items;
  stored_index *on_device; /* both NULL for a lone source */
  bit_id *ids;             /* on the device too; NO_VERTEX for the isolated */
};

struct query {
  struct pool pool;
  spate_query given;    /* its list of sources is a copy; its other lists are not to be read */
  struct filter filter; /* with numbered kinds, its mask is of a class (classes.h) */
  struct entry_filter entries; /* it has `numbers` if the kinds are numbered and not all allowed */
  uint32_t max_depth;
  struct vertex_set sources;
  struct vertex_set avoided;
  struct vertex_set stops;
  bool has_unit_weights; /* a search by weight then counts hops */
};

/* For a graph that has kinds. */
static inline bool query_allows_kind(const struct query *query, uint32_t kind) {
  if (query->entries.numbers)
    return bitset_has(query->entries.numbers, kind);
  return query->filter.allow_mask >> kind % MASK_KINDS & 1;
}

struct mask_count {
  uint32_t allow_mask;
  uint64_t allowed_arcs; /* over all shards */
};

/* Collective. Forgets the latest result, checks the query and counts the arcs that it allows.
 * One with a pattern counts none and gets no class, so it must not use query_shard or a workspace
 * `per_mask`. It fails unless all ranks name the same call and query, and agree on what they passed
 * to team_expect_same before. */
spate_status query_take(spate_searcher *searcher, const char *call, const spate_query *given);

/* Collective. The same for a job of many searches (jobs.h): the copy gets the query too. */
spate_status query_take_for_jobs(spate_searcher *searcher, const char *call,
                                 const spate_query *theirs);

/* Collective. Makes a vertex the query's only source for as long as the search lasts, as part of a
 * job. Under `leaves_stops` it alone may be left. */
typedef spate_status (*source_search)(spate_searcher *searcher, void *user);
spate_status query_from_source(spate_searcher *searcher, stored_index source, source_search search,
                               void *user);

/* Local. Fails if the query has a pattern and that was asked for too, as "steps" say. */
spate_status refuse_with_pattern(const spate_searcher *searcher, bool is_asked, const char *what);

/* Local. A shard of this rank, without its kinds if the query allows every arc. */
struct shard_view query_shard(const spate_searcher *searcher, uint32_t index);

/* Local. */
spate_status check_vertex(const spate_searcher *searcher, const char *role, spate_vertex vertex);
spate_status check_has_sources(const spate_searcher *searcher);

/* Collective. The id of a vertex that all ranks name, or NO_VERTEX if it is isolated. */
spate_status find_id(spate_searcher *searcher, stored_index vertex, bit_id *id);

/* Collective. The same for a list in device memory, into `ids` there, which may be that list. */
spate_status find_ids(spate_searcher *searcher, const stored_index *vertices, uint64_t count,
                      bit_id *ids);

static inline bool leaves_stops(const struct query *query) {
  return query->given.leaves_stops && query->stops.count;
}

/* Whether it leaves the engine no choice of its own. */
static inline bool sets_strategy(const struct query *query) {
  return query->given.strategy != SPATE_STRATEGY_AUTO || query->given.dense_threshold_pct;
}

/* Local. */
bool vertex_set_has(const struct vertex_set *set, stored_index vertex);

/* Local. The vertex that has this many before it which are not avoided. */
stored_index kept_vertex(const struct vertex_set *avoided, uint64_t before);

/* Local. A device bitset over this rank's slab of the stored indices; NULL for an empty set. */
spate_status vertex_set_bits(spate_searcher *searcher, const struct vertex_set *set,
                             struct pool *pool, uint32_t **bits);
