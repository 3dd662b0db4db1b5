/* From final distances to nearest sources and parents, by kernels/shard/parent_rule.h. */
#pragma once

#include "kernels/shard/parent_rule.h"
#include "kernels/sssp/sweep.h"

/* A parent's id, below the place of its arc in the row, so that the least is the row's first. A
 * source has its own id. */
typedef uint64_t parent_arc;
#define NO_PARENT UINT64_MAX

struct weighted_tree {
  parent_arc *parents;   /* by local index */
  stored_index *nearest; /* optional, by id */
  uint32_t *orphans;     /* a bitset by id of the vertices that still wait for a parent */
};

struct forget_nearest_args {
  struct weighted_search search;
  struct some_ids ids;
  stored_index *nearest;
};

OPERATION(forget_nearest, i) {
  args->nearest[id_at(&args->search, &args->ids, i)] = NO_VERTEX;
}

/* Per source. With a list, offers the lowest and a random one in 2^`thinning` to themselves as
 * nearest sources. Without, makes each its own parent. */
struct root_sources_args {
  struct layout layout;
  struct weighted_sources sources;
  struct weighted_tree tree;
  struct own_list changed;
  uint32_t thinning;
};

OPERATION(root_sources, i) {
  bit_id id = nth_source_id(&args->sources, i);
  if (id == NO_VERTEX || owner_of(&args->layout, id) != args->layout.rank)
    return;
  stored_index source = nth_source(&args->sources, i);
  if (!args->changed.ids)
    args->tree.parents[own_local(&args->layout, id)] = id;
  else if ((i == 0 || random_u64(0, i) % (1ULL << args->thinning) == 0) &&
           source < lower_item(args->tree.nearest, id, source, true))
    list_once(&args->changed, id);
}

enum tie_update { NEW_SOURCES, NEW_ORPHANS, NEW_PARENTS };

/* Per place of all slots. */
struct take_ties_args {
  struct weighted_tree tree;
  enum tie_update update;
  const struct task *slots;
};

OPERATION(take_ties, i) {
  struct task item = args->slots[i];
  if (item.id == NO_VERTEX)
    return;
  if (args->update == NEW_SOURCES)
    args->tree.nearest[item.id] = (stored_index)item.key;
  else if (args->update == NEW_ORPHANS)
    atomic_or_u32(&args->tree.orphans[item.id >> 5], bit_of(item.id));
  else
    unlist(args->tree.orphans, item.id);
}

/* Over the vertices that were updated. Hands their sources on along tight arcs, or else looks for
 * orphans along flat ones, and lists those ends. */
struct follow_ties_args {
  struct sweep sweep;
  struct weighted_tree tree;
  enum tie_update update;
  struct own_list woken;
};

SPECIALISED bool follow_ties_row(const void *given, bit_id id, uint32_t lane, bool single) {
  const struct follow_ties_args *args = (const struct follow_ties_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  if (is_stopped(&search->filter, id))
    return false;
  distance_key distance = distance_of(search, id, single);
  distance_key bound = args->update == NEW_SOURCES ? distance_bound(search, single) : distance;
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_source, id, lane);
  for (struct arc_offer offer; next_offer(&row, distance, bound, single, &offer);) {
    /* Updates come in pieces, so the bit of one that was just adopted may still be set. */
    if (args->update == NEW_PARENTS &&
        (!bitset_has(args->tree.orphans, offer.id) ||
         args->tree.parents[own_local(&search->graph.layout, offer.id)] != NO_PARENT))
      continue;
    if (offer.distance != distance_of(search, offer.id, single))
      continue;
    stored_index *nearest = args->tree.nearest;
    if (args->update == NEW_PARENTS
            ? !nearest || nearest[id] == nearest[offer.id]
            : nearest[id] < lower_item(nearest, offer.id, nearest[id], true))
      list_once(&args->woken, offer.id);
  }
  return row.goes_on;
}

OPERATION(follow_ties, item) {
  sweep_rows(&args->sweep, item, follow_ties_row, args);
}

/* Over own ids: the first tight arc from a vertex with the same source. It must not be flat, or if
 * `adopts` it must be flat and start at no orphan. */
struct choose_parents_args {
  struct sweep sweep;
  struct weighted_tree tree;
  bool adopts;
  struct own_list doubtful; /* optional: gets the reached vertices whose first tier found none */
};

/* A processor gains more by a branch that it can predict than it loses by loads that it does not
 * need. */
#ifdef __CUDA_ARCH__
enum { AT_ONCE = 2 };
#else
enum { AT_ONCE = 4 };
#endif

SPECIALISED bool may_be_parent(const struct choose_parents_args *args, bit_id start, bit_id id,
                               distance_key distance, bool single) {
  const struct weighted_search *search = &args->sweep.search;
  const struct weighted_tree *tree = &args->tree;
  bool is_flat = distance_of(search, start, single) == distance;
  return (args->adopts ? is_flat && !bitset_has(tree->orphans, start) : !is_flat) &&
         !is_stopped(&search->filter, start) &&
         (!tree->nearest || tree->nearest[start] == tree->nearest[id]);
}

SPECIALISED bool choose_parents_row(const void *given, bit_id id, uint32_t lane, bool single) {
  const struct choose_parents_args *args = (const struct choose_parents_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  const struct weighted_tree *tree = &args->tree;
  local_index local = own_local(&search->graph.layout, id);
  distance_key distance = distance_of(search, id, single);
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_destination, local, lane);
  if (row.step > 1 && tree->parents[local] >> 32 < args->sweep.from)
    return false;
  parent_arc found = NO_PARENT;
  bool may_find = distance <= distance_bound(search, single);
  bool is_reached = may_find;
  for (; may_find && row.at < row.end; row.at += (uint64_t)AT_ONCE * row.step) {
    struct arc arcs[AT_ONCE];
    load_arcs(&row, AT_ONCE, single, arcs);
    uint32_t tight = 0;
    for (uint32_t k = 0; k < AT_ONCE; k++) {
      distance_key start = distance_of(search, arcs[k].id, single);
      tight |= (uint32_t)is_tight(start, arcs[k].weight, distance, single) << k;
    }
    for (; tight && found == NO_PARENT; tight &= tight - 1) {
      uint64_t place = nth_arc(&row, lowest_bit(tight));
      bit_id start = arc_in(&row, place, single).id;
      if (may_be_parent(args, start, id, distance, single))
        found = place << 32 | start;
    }
    may_find =
        found == NO_PARENT &&
        key_plus(args->adopts ? distance : 0, arcs[AT_ONCE - 1].weight, single) <= distance &&
        (row.step == 1 || atomic_read_u64(&tree->parents[local]) >> 32 > row.at);
  }
  if (row.step == 1)
    tree->parents[local] = found;
  else if (found != NO_PARENT)
    atomic_lower_u64(&tree->parents[local], found);
  if (found == NO_PARENT && is_reached && row.step == 1 && args->doubtful.ids)
    args->doubtful.ids[atomic_add_u32(args->doubtful.count, 1)] = id;
  return may_find && row.goes_on;
}

PORTABLE void choose_parents_at(const struct choose_parents_args *args, uint64_t item) {
  sweep_rows(&args->sweep, item, choose_parents_row, args);
}

/* Per own id: lists those that have no parent, or if `adopted` those that have. */
struct list_by_parent_args {
  struct weighted_search search;
  struct some_ids ids;
  const parent_arc *parents;
  bool adopted;
  struct own_list list;
};

OPERATION(list_by_parent, i) {
  const struct weighted_search *search = &args->search;
  bit_id id = id_at(search, &args->ids, i);
  if (id == NO_VERTEX)
    return;
  if (args->adopted)
    unlist(args->list.listed, id);
  if ((args->parents[own_local(&search->graph.layout, id)] != NO_PARENT) == args->adopted)
    args->list.ids[atomic_add_u32(args->list.count, 1)] = id;
}

DECLARE_OPERATION(choose_parents)
