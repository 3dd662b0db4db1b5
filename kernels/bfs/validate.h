/* Graph500's rules for a search tree, checked against the input's own edges and indices. Nothing
 * here touches a shard or shares code with the search, so a wrongly built shard is caught too.
 *
 * Depths that fall by one towards the parent rule out cycles. Edges that never skip a level, and
 * never leave the tree, make those depths the shortest. A vertex that has its parent's source has a
 * nearest one, and it is the lowest if no edge from one level up brings a lower. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

enum broken_rule {
  NO_RULE_BROKEN,
  SOURCE_IS_NO_ROOT,
  ROOT_IS_NO_SOURCE,
  UNREACHED_HAS_PARENT,
  OUT_OF_BOUNDS_REACHED,
  PARENT_NOT_ONE_LEVEL_UP,
  EDGE_LEAVES_TREE,
  EDGE_SKIPS_LEVEL,
  PARENT_WITHOUT_EDGE,
  ORIGIN_NOT_PARENTS,
  EDGE_LOWERS_ORIGIN,
};

struct violation {
  uint32_t rule;
  stored_index vertex;
  stored_index other;
};

/* One rank's slab of it. The bitsets are by place in the slab. */
struct claimed_tree {
  struct spread vertices;
  const uint32_t *depths; /* both UINT32_MAX if unreached */
  const stored_index *parents;
  uint32_t max_depth;
  const uint32_t *sources;
  const uint32_t *avoided;     /* optional */
  const stored_index *origins; /* optional: the nearest sources */
  uint32_t *witnessed;         /* an input edge joins the vertex to its parent */
  struct violation *violation;
};

PORTABLE void report_violation(const struct claimed_tree *tree, enum broken_rule rule,
                               stored_index vertex, stored_index other) {
  if (atomic_read_u32(&tree->violation->rule) != NO_RULE_BROKEN ||
      atomic_swap_if_u32(&tree->violation->rule, NO_RULE_BROKEN, rule) != NO_RULE_BROKEN)
    return;
  tree->violation->vertex = vertex;
  tree->violation->other = other;
}

/* Per vertex of the slab: its depth as the start of an arc, which a stop vertex is not. */
struct hide_stops_args {
  const uint32_t *depths;
  const uint32_t *stops;
  uint32_t *start_depths;
};

PORTABLE void hide_stops_at(const struct hide_stops_args *args, uint64_t i) {
  args->start_depths[i] = bitset_has(args->stops, i) ? UINT32_MAX : args->depths[i];
}

/* Per entry: its end if the search had to follow it, and otherwise no vertex. */
struct choose_arcs_args {
  const uint32_t *start_depths;
  const stored_index *ends;
  const uint32_t *kinds;
  uint32_t allow_mask;
  uint32_t max_depth;
  stored_index *chosen;
};

PORTABLE void choose_arcs_at(const struct choose_arcs_args *args, uint64_t i) {
  bool allowed = (args->kinds ? args->kinds[i] : DEFAULT_KIND) & args->allow_mask;
  args->chosen[i] = allowed && args->start_depths[i] < args->max_depth ? args->ends[i] : NO_VERTEX;
}

/* Per arc, at the owner of its end. Its values are its start, and that one's depth and any origin.
 */
struct check_arcs_args {
  struct claimed_tree tree;
  struct message arcs;
};

PORTABLE void check_arcs_at(const struct check_arcs_args *args, uint64_t i) {
  const struct claimed_tree *tree = &args->tree;
  stored_index to = *word_at(args->arcs.keys, i);
  uint32_t index = to - (uint32_t)tree->vertices.first;
  if (to == NO_VERTEX || optional_has(tree->avoided, index))
    return;
  stored_index from = *word_at(args->arcs.values[0], i);
  uint32_t start_depth = *word_at(args->arcs.values[1], i);
  uint32_t depth = tree->depths[index];
  if (depth == UINT32_MAX)
    report_violation(tree, EDGE_LEAVES_TREE, to, from);
  else if (depth > start_depth + 1)
    report_violation(tree, EDGE_SKIPS_LEVEL, to, from);
  else if (depth > start_depth && tree->origins &&
           *word_at(args->arcs.values[2], i) < tree->origins[index])
    report_violation(tree, EDGE_LOWERS_ORIGIN, to, from);
  else if (depth > start_depth && tree->parents[index] == from)
    atomic_or_u32(&tree->witnessed[index >> 5], bit_of(index));
}

PORTABLE enum broken_rule rule_broken_by(const struct claimed_tree *tree, uint32_t index,
                                         uint32_t parent_depth) {
  uint32_t depth = tree->depths[index];
  stored_index parent = tree->parents[index];
  if (optional_has(tree->sources, index))
    return depth == 0 && parent == tree->vertices.first + index ? NO_RULE_BROKEN
                                                                : SOURCE_IS_NO_ROOT;
  if (depth == UINT32_MAX)
    return parent == UINT32_MAX ? NO_RULE_BROKEN : UNREACHED_HAS_PARENT;
  if (depth == 0)
    return ROOT_IS_NO_SOURCE;
  if (depth > tree->max_depth || optional_has(tree->avoided, index))
    return OUT_OF_BOUNDS_REACHED;
  if (parent_depth != depth - 1)
    return PARENT_NOT_ONE_LEVEL_UP;
  return bitset_has(tree->witnessed, index) ? NO_RULE_BROKEN : PARENT_WITHOUT_EDGE;
}

/* After all edges, per vertex of the slab from `first` on. */
struct check_vertices_args {
  struct claimed_tree tree;
  uint64_t first;
  const uint32_t *parent_depths;
  const stored_index *parent_origins;
};

PORTABLE void check_vertices_at(const struct check_vertices_args *args, uint64_t i) {
  const struct claimed_tree *tree = &args->tree;
  uint32_t index = (uint32_t)(args->first + i);
  enum broken_rule rule = rule_broken_by(tree, index, args->parent_depths[i]);
  if (rule == NO_RULE_BROKEN && tree->origins &&
      tree->origins[index] !=
          (tree->depths[index] ? args->parent_origins[i] : tree->parents[index]))
    rule = ORIGIN_NOT_PARENTS;
  if (rule != NO_RULE_BROKEN)
    report_violation(tree, rule, (stored_index)tree->vertices.first + index, tree->parents[index]);
}

#define VALIDATE_OPERATIONS(X)                                                                     \
  X(hide_stops)                                                                                    \
  X(choose_arcs)                                                                                   \
  X(check_arcs)                                                                                    \
  X(check_vertices)
VALIDATE_OPERATIONS(DECLARE_OPERATION)
