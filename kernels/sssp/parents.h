/* From final distances to nearest sources and parents, by kernels/shard/parent_rule.h. */
#pragma once

#include "kernels/shard/parent_rule.h"
#include "kernels/sssp/share.h"
#include "kernels/sssp/sweep.h"

/* A parent, below the place of its arc in the row, so that the least is the row's first. A source
 * is its own. They are local indices while the tree grows, and then ids. */
typedef uint64_t parent_arc;
#define NO_PARENT UINT64_MAX

struct weighted_tree {
  parent_arc *parents;   /* of the own vertices */
  stored_index *nearest; /* optional */
  uint32_t *orphans;     /* a bitset of the vertices that still wait for a parent */
  uint32_t *flat_arcs;   /* optional, and zeros at first: with which each vertex's path ends */
};

struct forget_nearest_args {
  struct some_vertices vertices;
  stored_index *nearest;
};

OPERATION(forget_nearest, i) {
  args->nearest[vertex_at(&args->vertices, i)] = NO_VERTEX;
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
  local_index vertex = local_if_own(&args->layout, nth_source_id(&args->sources, i));
  if (vertex == NO_VERTEX)
    return;
  stored_index source = nth_source(&args->sources, i);
  if (!args->changed.vertices)
    args->tree.parents[vertex] = vertex;
  else if ((i == 0 || random_u64(0, i) % (1ULL << args->thinning) == 0) &&
           source < lower_item(args->tree.nearest, vertex, source, true))
    list_once(&args->changed, vertex);
}

enum tie_update { NEW_SOURCES, NEW_ORPHANS, NEW_PARENTS };

/* Per place of all slots. */
struct take_ties_args {
  struct weighted_tree tree;
  enum tie_update update;
  struct words slots;
  uint32_t flat_arcs; /* of those with new parents */
};

OPERATION(take_ties, i) {
  local_index vertex = *word_at(args->slots, i);
  if (vertex == NO_VERTEX)
    return;
  if (args->update == NEW_SOURCES)
    args->tree.nearest[vertex] = (stored_index)key_of_update(args->slots, i);
  else if (args->update == NEW_ORPHANS)
    atomic_or_u32(&args->tree.orphans[vertex >> 5], bit_of(vertex));
  else
    unlist(args->tree.orphans, vertex);
  if (args->update == NEW_PARENTS && args->tree.flat_arcs)
    args->tree.flat_arcs[vertex] = args->flat_arcs;
}

/* Over the vertices that were updated. Hands their sources on along tight arcs, or else looks for
 * orphans along flat ones, and lists those ends. */
struct follow_ties_args {
  struct sweep sweep;
  struct weighted_tree tree;
  enum tie_update update;
  struct own_list woken;
};

SPECIALISED bool follow_ties_row(const void *given, local_index vertex, uint32_t lane,
                                 bool single) {
  const struct follow_ties_args *args = (const struct follow_ties_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  if (is_stopped_here(search, vertex))
    return false;
  distance_key distance = distance_of(search, vertex, single);
  distance_key bound = args->update == NEW_SOURCES ? distance_bound(search, single) : distance;
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_source, vertex, lane);
  for (struct arc_offer offer; next_offer(&row, distance, bound, single, &offer);) {
    /* Updates come in pieces, so the bit of one that was just adopted may still be set. */
    if (args->update == NEW_PARENTS && (!bitset_has(args->tree.orphans, offer.vertex) ||
                                        args->tree.parents[offer.vertex] != NO_PARENT))
      continue;
    if (offer.distance != distance_of(search, offer.vertex, single))
      continue;
    stored_index *nearest = args->tree.nearest;
    if (args->update == NEW_PARENTS
            ? !nearest || nearest[vertex] == nearest[offer.vertex]
            : nearest[vertex] < lower_item(nearest, offer.vertex, nearest[vertex], true))
      list_once(&args->woken, offer.vertex);
  }
  return row.goes_on;
}

OPERATION(follow_ties, item) {
  sweep_rows(&args->sweep, item, follow_ties_row, args);
}

/* Over own vertices: the first tight arc from a vertex with the same source. It must not be flat,
 * or if `adopts` it must be flat and start at no orphan. */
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

SPECIALISED bool may_be_parent(const struct choose_parents_args *args, local_index start,
                               local_index vertex, distance_key distance, bool single) {
  const struct weighted_search *search = &args->sweep.search;
  const struct weighted_tree *tree = &args->tree;
  bool is_flat = distance_of(search, start, single) == distance;
  return (args->adopts ? is_flat && !bitset_has(tree->orphans, start) : !is_flat) &&
         !is_stopped_here(search, start) &&
         (!tree->nearest || tree->nearest[start] == tree->nearest[vertex]);
}

SPECIALISED bool choose_parents_row(const void *given, local_index vertex, uint32_t lane,
                                    bool single) {
  const struct choose_parents_args *args = (const struct choose_parents_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  const struct weighted_tree *tree = &args->tree;
  distance_key distance = distance_of(search, vertex, single);
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_destination, vertex, lane);
  if (row.step > 1 && tree->parents[vertex] >> 32 < args->sweep.from)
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
      local_index start = arc_in(&row, place, single).id;
      if (may_be_parent(args, start, vertex, distance, single))
        found = place << 32 | start;
    }
    may_find =
        found == NO_PARENT &&
        key_plus(args->adopts ? distance : 0, arcs[AT_ONCE - 1].weight, single) <= distance &&
        (row.step == 1 || atomic_read_u64(&tree->parents[vertex]) >> 32 > row.at);
  }
  if (row.step == 1)
    tree->parents[vertex] = found;
  else if (found != NO_PARENT)
    atomic_lower_u64(&tree->parents[vertex], found);
  if (found == NO_PARENT && is_reached && row.step == 1 && args->doubtful.vertices)
    args->doubtful.vertices[atomic_add_u32(args->doubtful.count, 1)] = vertex;
  return may_find && row.goes_on;
}

PORTABLE void choose_parents_at(const struct choose_parents_args *args, uint64_t item) {
  sweep_rows(&args->sweep, item, choose_parents_row, args);
}

/* Per own vertex: lists those that have no parent, or if `adopted` those that have. */
struct list_by_parent_args {
  struct some_vertices vertices;
  const parent_arc *parents;
  bool adopted;
  struct own_list list;
};

OPERATION(list_by_parent, i) {
  local_index vertex = vertex_at(&args->vertices, i);
  if (vertex == NO_VERTEX)
    return;
  if (args->adopted)
    unlist(args->list.listed, vertex);
  if ((args->parents[vertex] != NO_PARENT) == args->adopted)
    args->list.vertices[atomic_add_u32(args->list.count, 1)] = vertex;
}

/* Per own vertex. */
struct name_parents_args {
  struct ghosts ghosts;
  struct some_vertices vertices;
  parent_arc *parents;
};

OPERATION(name_parents, i) {
  local_index vertex = vertex_at(&args->vertices, i);
  parent_arc found = vertex == NO_VERTEX ? NO_PARENT : args->parents[vertex];
  if (found != NO_PARENT)
    args->parents[vertex] = found >> 32 << 32 | id_of_local(&args->ghosts, (local_index)found);
}

DECLARE_OPERATION(choose_parents)
