/* What the parts of a search by weight share. */
#pragma once

#include "kernels/sssp/parents.h"
#include "kernels/sssp/push.h"
#include "kernels/sssp/slab.h"
#include "kernels/sssp/totals.h"
#include "spate/sssp.h"
#include "src/searcher/path.h"

enum { FLOOR_SAMPLES = 1024, FIRST_TIER_ARCS = 32, SECOND_TIER_ARCS = 1024, TIMED_EXCHANGES = 32 };

/* A searcher's workspace for one precision, and its latest search. */
struct sssp {
  spate_searcher *searcher;
  struct device *device;
  struct weighted_search search;
  struct weighted_tree tree;
  struct push_pace pace;
  uint64_t budget; /* before the shelf is used, in tasks carried through a round */
  local_index *touched;
  local_index *long_rows[2];
  struct own_list lists[2];
  uint32_t *slots; /* one for each rank; or the parcels of bands, out and in */
  uint32_t slot_capacity;
  uint64_t parcel_bytes;   /* of which two for each rank fit there */
  struct slot_head *heads; /* each rank's latest, in staging memory */
  struct share *parcels;   /* for each rank: those sent, and then those taken */
  void *marks[TIMED_EXCHANGES][2];
  distance_key *samples;
  uint64_t *totals;
  struct search_counters *counters; /* a copy, in staging memory */

  struct weighted_sources sources;
  bool skips_tree; /* until the next sssp_prepare */
  bool is_listed;  /* `touched` has all the vertices that have a distance */
  uint32_t touched_count;
  uint32_t longest_list; /* of any rank, when they were last shared */
  uint32_t timed;        /* exchanges whose marks are yet to be read */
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

/* Local, and the same on all ranks, after a search with a target. Infinite if it is unreached. */
spate_status sssp_target_distance(const struct sssp *sssp, double *distance);

/* Waits for the device and its collectives, and fills `sssp->counters`. */
spate_status read_counters(struct sssp *sssp);

/* Local. The vertices that may have a distance: with the ghosts, or only this rank's. */
struct some_vertices touched_vertices(const struct sssp *sssp, bool own, uint64_t *count);

/* distances.c. Collective, once the sources are piled. */
spate_status sssp_find_distances(struct sssp *sssp);

/* tiers.c. Local. A loop from first_tier by next_tier, while there are `items`, launches one
 * operation of kernels/sssp/sweep.h for each tier. The distances that it lowers are not listed. */
struct tiers {
  struct sweep sweep;
  uint64_t items;
  uint32_t tier;
};
struct tiers first_tier(const struct sssp *sssp, struct some_vertices vertices, uint64_t count);
void next_tier(const struct sssp *sssp, struct tiers *tiers);

static inline struct some_vertices listed_vertices(const local_index *list) {
  return (struct some_vertices){plain_words(list), .end = NO_VERTEX};
}

/* share.c. These are collective and hold no vote. */

/* What all ranks' heads say together. */
struct standing {
  uint32_t needs; /* of any rank */
  uint64_t updates;
  uint32_t own_updates;
  distance_key front;
};

/* Is given the updates of all ranks, among that many places of the slots. */
typedef void (*update_receiver)(struct sssp *sssp, struct words slots, uint64_t places,
                                const void *user);

struct sharing {
  int list;
  const uint32_t *labels; /* sent in place of the distances */
  update_receiver receive;
  const void *user;
  struct need_rule rule;
};

/* Empties a list on every rank, brings its vertices to all, in bounded pieces, and reads the
 * counters. An interrupt on any rank fails all. */
spate_status share_list(struct sssp *sssp, struct sharing sharing, struct standing *standing);

/* Local. The end of the bands from `first` on whose distances can travel at once. */
uint32_t end_of_bands(const struct sssp *sssp, uint32_t first);

/* Brings those to the ranks where they are ghosts'. */
spate_status share_bands(struct sssp *sssp, uint32_t first, uint32_t end);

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
