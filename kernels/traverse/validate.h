/* Graph500's rules for a search tree, checked against the input's own edges and indices. Nothing
 * here touches a shard or shares code with the search, so a wrongly built shard is caught too.
 *
 * Depths that fall by one towards the parent rule out cycles. Edges that never skip a level, and
 * never leave the tree, make those depths the shortest. */
#ifndef KERNELS_TRAVERSE_VALIDATE_H
#define KERNELS_TRAVERSE_VALIDATE_H

#include "base/bitset.h"
#include "kernels/build/edges.h"
#include "kernels/device/operations.h"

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
};

struct violation {
  uint32_t rule;
  stored_index vertex;
  stored_index other;
};

struct __attribute__((aligned(8))) tree_entry {
  uint32_t depth; /* both UINT32_MAX if unreached */
  stored_index parent;
};

/* Bitsets are by stored index. */
struct claimed_tree {
  const struct tree_entry *entries;
  uint32_t vertices;
  uint32_t max_depth;
  uint32_t allow_mask;
  bool forwards;
  bool backwards;
  const uint32_t *sources;
  const uint32_t *avoided; /* optional */
  const uint32_t *stops;   /* optional */
  uint32_t *witnessed;     /* an input edge joins the vertex to its parent */
  struct violation *violation;
};

PORTABLE bool in_optional_set(const uint32_t *set, stored_index vertex) {
  return set && bitset_has(set, vertex);
}

PORTABLE void report_violation(const struct claimed_tree *tree, enum broken_rule rule,
                               stored_index vertex, stored_index other) {
  if (atomic_read_u32(&tree->violation->rule) != NO_RULE_BROKEN ||
      atomic_swap_if_u32(&tree->violation->rule, NO_RULE_BROKEN, rule) != NO_RULE_BROKEN)
    return;
  tree->violation->vertex = vertex;
  tree->violation->other = other;
}

PORTABLE void check_arc(const struct claimed_tree *tree, stored_index from, struct tree_entry start,
                        stored_index to, struct tree_entry end) {
  if (start.depth >= tree->max_depth || in_optional_set(tree->stops, from) ||
      in_optional_set(tree->avoided, to))
    return;
  if (end.depth == UINT32_MAX)
    report_violation(tree, EDGE_LEAVES_TREE, to, from);
  else if (end.depth > start.depth + 1)
    report_violation(tree, EDGE_SKIPS_LEVEL, to, from);
  else if (end.parent == from)
    atomic_or_u32(&tree->witnessed[to >> 5], bit_of(to));
}

struct check_edges_args {
  struct claimed_tree tree;
  struct edge_batch batch;
};

PORTABLE void check_edges_at(const struct check_edges_args *args, uint64_t i) {
  const struct claimed_tree *tree = &args->tree;
  stored_index source = args->batch.sources[i];
  stored_index target = args->batch.targets[i];
  uint32_t kind = args->batch.kinds ? args->batch.kinds[i] : DEFAULT_KIND;
  if (source == NO_VERTEX || !(kind & tree->allow_mask))
    return;
  struct tree_entry at_source = tree->entries[source];
  struct tree_entry at_target = tree->entries[target];
  if (tree->forwards)
    check_arc(tree, source, at_source, target, at_target);
  if (tree->backwards)
    check_arc(tree, target, at_target, source, at_source);
}

PORTABLE enum broken_rule rule_broken_by(const struct claimed_tree *tree, stored_index vertex) {
  struct tree_entry entry = tree->entries[vertex];
  if (bitset_has(tree->sources, vertex))
    return entry.depth == 0 && entry.parent == vertex ? NO_RULE_BROKEN : SOURCE_IS_NO_ROOT;
  if (entry.depth == UINT32_MAX)
    return entry.parent == UINT32_MAX ? NO_RULE_BROKEN : UNREACHED_HAS_PARENT;
  if (entry.depth == 0)
    return ROOT_IS_NO_SOURCE;
  if (entry.depth > tree->max_depth || in_optional_set(tree->avoided, vertex))
    return OUT_OF_BOUNDS_REACHED;
  if (entry.parent >= tree->vertices || tree->entries[entry.parent].depth != entry.depth - 1)
    return PARENT_NOT_ONE_LEVEL_UP;
  return bitset_has(tree->witnessed, vertex) ? NO_RULE_BROKEN : PARENT_WITHOUT_EDGE;
}

/* After all edges, with every rank's witnesses merged. */
struct check_vertices_args {
  struct claimed_tree tree;
  uint64_t first;
};

PORTABLE void check_vertices_at(const struct check_vertices_args *args, uint64_t i) {
  stored_index vertex = (uint32_t)(args->first + i);
  enum broken_rule rule = rule_broken_by(&args->tree, vertex);
  if (rule != NO_RULE_BROKEN)
    report_violation(&args->tree, rule, vertex, args->tree.entries[vertex].parent);
}

#define VALIDATE_OPERATIONS(X)                                                                     \
  X(check_edges)                                                                                   \
  X(check_vertices)
VALIDATE_OPERATIONS(DECLARE_OPERATION)

#endif
