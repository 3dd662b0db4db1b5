/* Joining the ranks' trees along the arcs between them. A vertex's root is an id, or NO_VERTEX for
 * the giant. The trees that a rank is about to join are the numbered *nodes* of a union-find. */
#pragma once

#include "kernels/components/forest.h"
#include "kernels/device/spread.h"
#include "kernels/shard/numbered_set.h"

/* Per own vertex. Without a giant, `roots` holds the links of the rank's forest at first. */
struct start_roots_args {
  struct layout layout;
  const uint32_t *giant;
  bit_id *roots;
};

OPERATION(start_roots, local) {
  bit_id id = own_id(&args->layout, args->giant ? (local_index)local : args->roots[local]);
  args->roots[local] = optional_has(args->giant, id) ? NO_VERTEX : id;
}

/* Per item of bit_items, for the rank's slice. */
struct mark_roots_args {
  struct layout layout;
  const bit_id *roots;
  struct row_index *slice;
};

OPERATION(mark_roots, item) {
  uint32_t word = word_of_item(item);
  bit_id first = own_word(&args->layout, word) << 5;
  uint32_t bits = bits_of_item(&args->layout, item);
  const bit_id *roots = args->roots + (word << 5);
  uint32_t found = 0;
  for (uint32_t bit = bit_width(bits); bit-- > 0 && bits >> bit & 1;)
    found |= (uint32_t)(roots[bit] == first + bit) << bit;
  args->slice[word].present = join_bits(found);
}

/* Per own id of a list, which becomes its root. */
struct read_own_roots_args {
  struct layout layout;
  const bit_id *roots;
  bit_id *ids;
};

OPERATION(read_own_roots, i) {
  args->ids[i] = args->roots[own_local(&args->layout, args->ids[i])];
}

struct tying {
  struct shard_view shard;
  struct filter filter;
  const uint32_t *own_nodes; /* per own vertex */
  uint32_t *links;           /* per node */
  uint64_t nodes;
};

struct node_pair {
  uint32_t one;
  uint32_t other;
};

/* Per listed source: joins its node to those that its arcs lead to. */
struct tie_rows_args {
  struct tying tying;
  const bit_id *sources;
  const uint32_t *nodes;
  struct piece_queue queue;
  struct node_pair *pairs; /* scratch for the CPU */
  uint64_t pair_room;      /* may be zero */
};

PORTABLE struct arc_range tie_rows_row(const struct tie_rows_args *args, uint32_t i) {
  return expanded_row(&args->tying.shard.by_source, &args->tying.filter, args->sources[i]);
}

ROW_OPERATION(tie_rows, item, row) {
  const struct tying *tying = &args->tying;
  for (uint32_t i = first; i < row.length; i += step) {
    bit_id id = entered_id(&tying->shard.by_source, row.begin + i, &tying->filter);
    if (id != NO_VERTEX)
      unite(tying->links, args->nodes[item], tying->own_nodes[own_local(&tying->shard.layout, id)]);
  }
}

/* Per own vertex, for the arcs that leave the giant and have no reverse. */
struct tie_to_giant_args {
  struct tying tying;
  const uint32_t *giant;
  struct piece_queue queue;
};

PORTABLE struct arc_range tie_to_giant_row(const struct tie_to_giant_args *args, uint32_t local) {
  const struct tying *tying = &args->tying;
  struct arc_range none = {0, 0};
  return !tying->own_nodes[local] || is_avoided(&tying->filter, own_id(&tying->shard.layout, local))
             ? none
             : rows_at(&tying->shard.by_destination, local);
}

ROW_OPERATION(tie_to_giant, local, row) {
  const struct tying *tying = &args->tying;
  for (uint32_t i = first; i < row.length; i += step) {
    bit_id id = entered_id(&tying->shard.by_destination, row.begin + i, &tying->filter);
    if (id != NO_VERTEX && bitset_has(args->giant, id))
      unite(tying->links, 0, tying->own_nodes[local]);
  }
}

/* All ranks' values for a window of the nodes. A slot may hold two arrays, one after the other. */
struct node_slots {
  struct layout layout;
  const uint32_t *words;
  uint64_t slot;
  uint32_t first; /* node */
  uint32_t *links;
};

/* Per node of the window, as is the next. */
struct unite_slots_args {
  struct node_slots slots;
};

OPERATION(unite_slots, i) {
  const struct node_slots *slots = &args->slots;
  uint32_t node = slots->first + (uint32_t)i;
  for (uint32_t rank = 0; rank < slots->layout.ranks; rank++) {
    uint32_t theirs = slots->words[rank * slots->slot + i];
    if ((theirs != node) & (theirs != slots->links[node]))
      unite(slots->links, node, theirs);
  }
}

struct add_slots_args {
  struct node_slots slots;
  uint32_t *sizes;
  stored_index *names;
};

OPERATION(add_slots, i) {
  const struct node_slots *slots = &args->slots;
  uint32_t node = slots->first + (uint32_t)i;
  if (slots->links[node] != node)
    return;
  uint32_t size = 0;
  stored_index name = NO_VERTEX;
  for (uint32_t rank = 0; rank < slots->layout.ranks; rank++) {
    size += slots->words[rank * slots->slot + i];
    name = min_u32(name, slots->words[rank * slots->slot + slots->slot / 2 + i]);
  }
  args->sizes[node] = size;
  args->names[node] = name;
}

/* The order is random, as hooks that follow the ids' own could form a path as long as the graph.
 * The giant comes first. */
PORTABLE uint64_t place_in_round(bit_id id, uint64_t round) {
  return id == NO_VERTEX ? 0 : random_u64(round << 32, id);
}

/* Leaves the id that comes first. */
PORTABLE void keep_first(bit_id *kept, bit_id id, uint64_t round) {
  uint64_t place = place_in_round(id, round);
  for (bit_id seen = atomic_read_u32(kept); place < place_in_round(seen, round);)
    seen = atomic_swap_if_u32(kept, seen, id);
}

/* The nodes that a flat union-find has joined are a group. */
struct node_groups {
  uint32_t *links;
  bit_id *roots;
  bit_id *leaders; /* a copy of the roots at first */
};

/* Per node. */
struct elect_leaders_args {
  struct node_groups groups;
  uint64_t round;
};

OPERATION(elect_leaders, i) {
  const struct node_groups *groups = &args->groups;
  if (groups->links[i] != i)
    keep_first(&groups->leaders[groups->links[i]], groups->roots[i], args->round);
}

/* Per node: puts its leader in place of its link. A leader has nothing to tell its owner. */
struct follow_leaders_args {
  struct node_groups groups;
};

OPERATION(follow_leaders, i) {
  const struct node_groups *groups = &args->groups;
  groups->links[i] = groups->leaders[groups->links[i]];
  if (groups->links[i] == groups->roots[i])
    groups->roots[i] = NO_VERTEX;
}

/* Per arriving root and its leader. */
struct hook_roots_args {
  struct layout layout;
  struct message message;
  bit_id *roots;
  uint64_t round;
};

OPERATION(hook_roots, i) {
  bit_id root = *word_at(args->message.keys, i);
  if (root != NO_VERTEX)
    keep_first(&args->roots[own_local(&args->layout, root)], *word_at(args->message.values[0], i),
               args->round);
}

/* Per own vertex: a step of pointer jumping. One that gets no further stops climbing. */
struct climb_args {
  struct numbered_set set;
  const bit_id *above; /* per member */
  bit_id *roots;
  bool *climbing;
};

OPERATION(climb, local) {
  if (!args->climbing[local])
    return;
  bit_id above = args->above[member_number(&args->set, args->roots[local])];
  args->climbing[local] = above != args->roots[local];
  args->roots[local] = above;
}
