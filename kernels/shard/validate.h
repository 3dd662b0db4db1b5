/* Graph500's rules for a tree of shortest paths, checked against the input's own edges and indices.
 * A search by hops is the case in which every edge weighs 1. Nothing here touches a shard or shares
 * code with a search, so a wrongly built shard is caught too.
 *
 * An edge *offers* its end the distance of its start plus its weight. No edge offers a vertex less
 * than its distance, so none is too long. Each vertex's distance is what an edge from its parent
 * offers, and parents lead to a source, so none is too short. A vertex that has its parent's source
 * has a nearest one, and it is the lowest if no equal offer brings a lower. Sums round as the
 * search's must, so no comparison needs a tolerance. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

enum broken_rule {
  NO_RULE_BROKEN,
  SOURCE_IS_NO_ROOT,
  UNREACHED_HAS_PARENT,
  UNREACHED_HAS_SOURCE,
  OUT_OF_BOUNDS_REACHED,
  EDGE_IS_SHORTER,
  EDGE_HAS_LOWER_SOURCE,
  PARENT_OFFERS_OTHER,
  PARENTS_MISS_SOURCES,
};

struct violation {
  uint32_t rule;
  stored_index vertex;
  stored_index other;
};

/* Distances are compared by their bits, which order as the numbers do, as none is negative. */
enum distance_type { IN_HOPS, IN_FLOATS, IN_DOUBLES };

PORTABLE uint32_t words_per_distance(enum distance_type type) {
  return type == IN_DOUBLES ? 2 : 1;
}

PORTABLE uint64_t read_distance(const uint32_t *words, uint32_t width) {
  return width == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

/* One rank's slab of what a search found. */
struct claimed_tree {
  struct spread vertices;
  enum distance_type type;
  const uint32_t *distances;
  const stored_index *parents;
  const stored_index *nearest; /* optional: the nearest sources */
  double limit;                /* the search went this far */
};

/* The bitsets are by place in the slab. */
struct tree_check {
  struct claimed_tree tree;
  uint64_t unreached;      /* the bits of UINT32_MAX hops, or of infinity */
  uint64_t limit;          /* those of the tree's, but below that */
  const uint32_t *sources; /* both optional */
  const uint32_t *avoided;
  uint32_t *witnessed; /* an edge from its parent offers the vertex its distance and source */
  struct violation *violation;
};

PORTABLE void report_violation(const struct tree_check *check, enum broken_rule rule,
                               uint64_t index, stored_index other) {
  if (atomic_read_u32(&check->violation->rule) != NO_RULE_BROKEN ||
      atomic_swap_if_u32(&check->violation->rule, NO_RULE_BROKEN, rule) != NO_RULE_BROKEN)
    return;
  check->violation->vertex = (stored_index)(check->tree.vertices.first + index);
  check->violation->other = other;
}

/* Per word of the distances: copies them for the starts of arcs. A stop vertex gets all ones, which
 * in any type make no offer. */
struct hide_stops_args {
  struct claimed_tree tree;
  const uint32_t *stops;
  const uint32_t *left; /* optional: those that a search leaves all the same */
  uint32_t *starts;
};

OPERATION(hide_stops, i) {
  uint32_t vertex = (uint32_t)(i / words_per_distance(args->tree.type));
  bool stops = bitset_has(args->stops, vertex) && !optional_has(args->left, vertex);
  args->starts[i] = stops ? UINT32_MAX : args->tree.distances[i];
}

/* Per entry: turns its start's distance into its offer, and keeps its end if the search had to
 * follow it. */
struct make_offers_args {
  struct edge_batch batch;
  const stored_index *ends;
  enum distance_type type;
  uint64_t limit;
  uint32_t *offers;
  stored_index *chosen;
};

OPERATION(make_offers, i) {
  uint64_t offer;
  if (args->type == IN_HOPS)
    offer = args->offers[i]++ + 1ULL;
  else if (args->type == IN_FLOATS)
    offer = bits_of_float(((float *)args->offers)[i] += (float)weight_at(args->batch.weights, i));
  else
    offer = bits_of_double(((double *)args->offers)[i] += weight_at(args->batch.weights, i));
  args->chosen[i] = offer <= args->limit ? args->ends[i] : NO_VERTEX;
}

/* An arc's values are the words of its offer, then any source of its start, and last the start. */
enum { START_VALUE = MOST_VALUES - 1 };

/* Per arc, at the owner of its end. */
struct check_offers_args {
  struct tree_check check;
  struct message arcs;
};

OPERATION(check_offers, i) {
  const struct tree_check *check = &args->check;
  const struct claimed_tree *tree = &check->tree;
  const struct words *values = args->arcs.values;
  stored_index end = *word_at(args->arcs.keys, i);
  uint32_t index = end - (uint32_t)tree->vertices.first;
  if (end == NO_VERTEX || optional_has(check->avoided, index))
    return;
#ifndef __CUDA_ARCH__
  __builtin_prefetch(&tree->parents[index]); /* or it waits for a branch that is hard to predict */
#endif
  uint32_t width = words_per_distance(tree->type);
  uint64_t offer = read_distance(word_at(values[0], i), width);
  uint64_t distance = read_distance(tree->distances + (uint64_t)index * width, width);
  if (offer > distance)
    return;
  stored_index start = *word_at(values[START_VALUE], i);
  if (offer < distance)
    report_violation(check, EDGE_IS_SHORTER, index, start);
  if (offer < distance || start == end)
    return;
  stored_index offered = tree->nearest ? *word_at(values[width], i) : 0;
  stored_index source = tree->nearest ? tree->nearest[index] : 0;
  if (offered < source)
    report_violation(check, EDGE_HAS_LOWER_SOURCE, index, start);
  else if (offered == source && (tree->parents[index] == start || tree->parents[index] == end))
    atomic_or_u32(&check->witnessed[index >> 5], bit_of(index));
}

PORTABLE enum broken_rule rule_broken_by(const struct tree_check *check, uint64_t index) {
  const struct claimed_tree *tree = &check->tree;
  stored_index vertex = (stored_index)(tree->vertices.first + index);
  uint32_t width = words_per_distance(tree->type);
  uint64_t distance = read_distance(tree->distances + index * width, width);
  stored_index parent = tree->parents[index];
  bool is_witnessed = bitset_has(check->witnessed, index);
  if (optional_has(check->sources, index)) {
    /* By weights of zero, a lower source may be no farther than it is itself. */
    stored_index source = tree->nearest ? tree->nearest[index] : vertex;
    bool has_source = source == vertex || (source < vertex && is_witnessed);
    return distance == 0 && parent == vertex && has_source ? NO_RULE_BROKEN : SOURCE_IS_NO_ROOT;
  }
  if (distance == check->unreached)
    return parent != NO_VERTEX                                  ? UNREACHED_HAS_PARENT
           : tree->nearest && tree->nearest[index] != NO_VERTEX ? UNREACHED_HAS_SOURCE
                                                                : NO_RULE_BROKEN;
  if (distance > check->limit || optional_has(check->avoided, index))
    return OUT_OF_BOUNDS_REACHED;
  return is_witnessed && parent != vertex ? NO_RULE_BROKEN : PARENT_OFFERS_OTHER;
}

/* After all edges, per vertex of the slab. */
struct check_vertices_args {
  struct tree_check check;
};

OPERATION(check_vertices, i) {
  const struct claimed_tree *tree = &args->check.tree;
  enum broken_rule rule = rule_broken_by(&args->check, i);
  if (rule != NO_RULE_BROKEN)
    report_violation(&args->check, rule, i,
                     rule == UNREACHED_HAS_SOURCE ? tree->nearest[i] : tree->parents[i]);
}

/* Per vertex of the slab: takes a source's ancestor away, and notes if another vertex still has
 * one, or if `is_last` reports that. */
struct check_ancestors_args {
  struct tree_check check;
  stored_index *ancestors;
  bool is_last;
  uint32_t *any;
};

OPERATION(check_ancestors, i) {
  if (optional_has(args->check.sources, i))
    args->ancestors[i] = NO_VERTEX;
  if (args->ancestors[i] == NO_VERTEX)
    return;
  atomic_raise_u32(args->any, 1);
  if (args->is_last)
    report_violation(&args->check, PARENTS_MISS_SOURCES, i, args->check.tree.parents[i]);
}
