/* What the parts of a search by weight share. */
#pragma once

#include "kernels/sssp/parents.h"
#include "kernels/sssp/push.h"
#include "kernels/sssp/slab.h"
#include "kernels/sssp/totals.h"
#include "spate/sssp.h"
#include "src/searcher/path.h"

enum { FLOOR_SAMPLES = 1024, FIRST_TIER_ARCS = 32, SECOND_TIER_ARCS = 1024 };

/* A searcher's workspace for one precision, and its latest search. */
struct sssp {
  spate_searcher *searcher;
  struct device *device;
  struct weighted_search search;
  struct weighted_tree tree;
  struct push_pace pace;
  uint64_t budget; /* before the shelf is used, in tasks carried through a round */
  bit_id *touched;
  bit_id *long_rows[2];
  struct own_list lists[2];
  struct task *slots; /* one for each rank */
  uint32_t slot_capacity;
  distance_key *samples;
  uint64_t *totals;
  struct search_counters *counters; /* a copy, in staging memory */

  struct weighted_sources sources;
  bool is_listed; /* `touched` has all the ids that have a distance */
  uint32_t touched_count;
  uint64_t shared_places; /* of all slots so far, which is the same on all ranks */
  uint64_t exchanged_bytes;
  double exchange_seconds;
  bool exported;
  struct distance_slab slab;
};

/* workspace.c */

/* Collective, after query_take. Checks the options, and loads the weights and the workspace. */
spate_status sssp_prepare(spate_searcher *searcher, const spate_sssp_options *options,
                          struct sssp **sssp);

/* search.c */

/* Local. Resets the latest search, or all memory unless `is_listed`. */
void sssp_forget(struct sssp *sssp);

/* Collective. Finds the distances and then the tree, between the searcher's marks. With a target,
 * it leaves out the vertices that are farther. */
spate_status sssp_run(struct sssp *sssp, const struct vertex_set *sources, bit_id target);

/* Local. Waits, and fills `sssp->counters`. */
spate_status read_counters(struct sssp *sssp);

/* Local. The ids that may have a distance: all of them, or this rank's. */
struct some_ids touched_ids(const struct sssp *sssp, bool own, uint64_t *count);

/* distances.c. Collective, once the sources are piled. */
spate_status sssp_find_distances(struct sssp *sssp);

/* tiers.c. Local. A loop from first_tier by next_tier, while there are `items`, launches one
 * operation of kernels/sssp/sweep.h for each tier. */
struct tiers {
  struct sweep sweep;
  uint64_t items;
  uint32_t tier;
};
struct tiers first_tier(const struct sssp *sssp, struct some_ids ids, uint64_t count);
void next_tier(const struct sssp *sssp, struct tiers *tiers);

enum need { NEEDS_NOTHING, NEEDS_STEP, NEEDS_REFILL };

/* Is given all ranks' slots, with that many places in all. */
typedef void (*update_receiver)(struct sssp *sssp, uint64_t places, const void *user);

/* share.c. Collective, after read_counters. Empties list `which` on every rank, and brings its ids
 * to all, in bounded pieces, with their distances or else their `labels`. `*need` then is the
 * greatest of any rank, and at least NEEDS_STEP if any had an id. */
spate_status share_list(struct sssp *sssp, int which, const uint32_t *labels,
                        update_receiver receive, const void *user, enum need *need);

/* parents.c. Collective. */
spate_status sssp_grow_tree(struct sssp *sssp, uint32_t source_count);

static inline struct parent_table sssp_parents(const struct sssp *sssp) {
  const struct numbering *numbering = &sssp->searcher->sharded.numbering;
  return (struct parent_table){numbering->by_id, words_of(sssp->tree.parents, 2, 0),
                               numbering->stored_of};
}

/* sssp.c. Local. */
spate_status sssp_adopt_options(const spate_searcher *searcher, const spate_sssp_options *given,
                                spate_sssp_options *options);

/* Collective. */
spate_status sssp_take_query(spate_searcher *searcher, const char *call, const spate_query *query,
                             const spate_sssp_options *given, struct sssp **sssp);

/* Local. The search of the latest result, which is that of spate_sssp. */
struct sssp *latest_sssp(spate_searcher *searcher);

/* totals.c. Collective. Both refuse sums that overflow in single precision. */
spate_status sssp_count_reached(struct sssp *sssp, uint64_t *reached);
spate_status sssp_total(struct sssp *sssp, spate_sssp_result *totals);

/* export.c. Collective. Fills the slab, once for each search. */
spate_status sssp_export(struct sssp *sssp);

/* Collective. Checks a slab against the input's edges, as far as this distance. */
spate_status sssp_validate(spate_searcher *searcher, const struct distance_slab *slab,
                           double limit);

/* The same for the latest search, as far as its limit, or this distance if that is less. */
spate_status sssp_validate_search(struct sssp *sssp, double within);
