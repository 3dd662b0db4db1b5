/* What is read from the nodes of a finished search. */
#pragma once

#include "kernels/device/numbers.h"
#include "kernels/pattern/product.h"
#include "kernels/shard/path.h"

/* Per node, into matches by local index that start as all ones. */
struct place_matches_args {
  struct layout layout;
  const struct node *nodes;
  struct match *matches;
  bool has_parents;
};

OPERATION(place_matches, i) {
  struct node node = args->nodes[i];
  struct match match = {node.depth, args->has_parents ? node.parent : NO_VERTEX};
  if (node.tag & IS_MATCH)
    args->matches[own_local(&args->layout, node.id)] = match;
}

/* Per node. It loses its parent. */
struct name_nodes_args {
  struct layout layout;
  struct node *nodes;
  const stored_index *stored_of;
};

OPERATION(name_nodes, i) {
  args->nodes[i].vertex = args->stored_of[own_local(&args->layout, args->nodes[i].id)];
}

/* Per node of a lone rank: its vertex, depth and parent, if it is a match. */
struct pick_matches_args {
  const struct node *nodes;
  const stored_index *stored_of;
  struct picked_row *picked;
  uint64_t *count;
};

OPERATION(pick_matches, i) {
  struct node node = args->nodes[i];
  if (!(node.tag & IS_MATCH))
    return;
  struct picked_row row = {args->stored_of[node.id], {node.depth, args->stored_of[node.parent]}};
  args->picked[atomic_add_u64(args->count, 1)] = row;
}

/* Per node, into the totals of its search. */
struct total_matches_args {
  const struct node *nodes;
  uint64_t *counts;
  uint64_t *depth_sums;
  uint64_t *max_depths;
};

OPERATION(total_matches, i) {
  struct node node = args->nodes[i];
  if (!(node.tag & IS_MATCH))
    return;
  atomic_add_u64(&args->counts[search_of(node)], 1);
  atomic_add_u64(&args->depth_sums[search_of(node)], node.depth);
  if (node.depth > args->max_depths[search_of(node)])
    atomic_max_u64(&args->max_depths[search_of(node)], node.depth);
}

/* A step of a walk, as one number that is lower for a lower vertex. `against` goes by the input. */
PORTABLE uint64_t step_key(stored_index from, bool against, uint32_t state) {
  return (uint64_t)from << 32 | (uint32_t)against << STATE_BITS | state;
}

/* Per named node of a level: offers its step to a vertex of the next, in one of some states. */
struct find_step_args {
  struct product product;
  const struct node *nodes;
  bool against;
  bool is_reversed; /* the shard's arcs are */
  bit_id to;
  uint64_t to_states;
  uint64_t *lowest;
};

OPERATION(find_step, i) {
  const struct product *product = &args->product;
  const struct rows *rows = pushed_rows(product, args->against);
  struct node node = args->nodes[i];
  uint64_t key = step_key(node.vertex, args->against != args->is_reversed, state_of(node));
  if (node.id == NO_VERTEX)
    return;
  uint32_t classes =
      classes_into(product->automaton, state_of(node), args->against, args->to_states);
  if (!classes || key >= *args->lowest)
    return;
  struct arc_range row = row_of_node(product, node, args->against);
  uint64_t arc = arc_to(rows, row, args->to);
  if (row.length && rows->ids[arc] == args->to && classes_of(product, rows, arc) & classes)
    atomic_min_u64(args->lowest, key);
}
