/* A level of a search in the product of a graph and an automaton.
 *
 * A *node* is a vertex in a state, in one of a batch of searches. Each state of each search has a
 * *layer*: a bitset of the vertices that it has reached. A rank lists its own nodes, level after
 * level, and that list is both its frontiers and its result. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/pattern/automaton.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/row_operation.h"

/* Marks the node by which its vertex first reached an accepting state. */
#define IS_MATCH (1U << 31)

struct __attribute__((aligned(16))) node {
  bit_id id;    /* NO_VERTEX for padding */
  uint32_t tag; /* its search above its state, and IS_MATCH */
  uint32_t depth;
  union {
    bit_id parent;
    stored_index vertex; /* its own, after name_nodes */
  };
};

PORTABLE uint32_t state_of(struct node node) {
  return node.tag % MOST_STATES;
}

PORTABLE uint32_t search_of(struct node node) {
  return (node.tag & ~IS_MATCH) >> STATE_BITS;
}

/* Of the nodes that a level found. */
struct node_tally {
  uint64_t nodes;
  uint64_t matches;
  uint64_t targets;
  uint64_t arcs[2]; /* no more leave them, along and against */
  uint64_t sent;    /* other ranks' nodes, in the outbox */
  uint64_t states;  /* a bit for each */
};

/* How a vertex first matched. */
struct __attribute__((aligned(8))) match {
  uint32_t depth;
  uint32_t parent;
};

struct product {
  struct shard_view shard;
  struct filter filter;
  const struct automaton *automaton;
  const uint32_t *classes;    /* of each kind, if kinds are numbered */
  const bit_id *open_sources; /* optional, per search: the stop vertex that it may leave */

  /* If several states accept, each search has one more layer, for the vertices that match. */
  uint32_t *layers;
  uint32_t layers_per_search;

  const uint64_t *targets; /* ascending, each a search above an id */
  uint32_t target_count;
  uint32_t *lengths; /* of each target */

  uint32_t depth;        /* of the nodes that are being found */
  struct node *found;    /* where they go */
  struct node *outbox;   /* the same for those of other ranks */
  struct match *lowered; /* if set, no node is kept, and these get their lowest parents instead */
  struct node_tally *tally;
  struct piece_queue queue; /* empty if no row is long */
};

/* A warp or a thread gathers nodes, and takes their places in the list at once. */
enum { GATHERED_NODES = 128 };

struct gathered_nodes {
  struct node nodes[GATHERED_NODES];
  uint32_t count; /* with those that found no room */
};

struct finder {
  struct gathered_nodes *gathered;
  struct node_tally tally; /* a thread's own */
};

PORTABLE uint32_t *layer_of(const struct product *product, uint32_t search, uint32_t state) {
  return product->layers +
         ((uint64_t)search * product->layers_per_search + state) * product->shard.layout.words;
}

PORTABLE bool claim_bit(uint32_t *bits, bit_id id) {
  return !(atomic_or_u32(&bits[id >> 5], bit_of(id)) & bit_of(id));
}

PORTABLE bool is_own_id(const struct product *product, bit_id id) {
  const struct layout *layout = &product->shard.layout;
  return layout->ranks == 1 || owner_of(layout, id) == layout->rank;
}

PORTABLE bool is_accepted(const struct product *product, struct node node) {
  return product->automaton->accepting >> state_of(node) & 1;
}

/* A GPU's thread would wait for each load in turn, so it reads some arcs at once. */
#ifdef __CUDA_ARCH__
enum { ARCS_AT_ONCE = 4 };
#else
enum { ARCS_AT_ONCE = 1 };
#endif

struct some_arcs {
  uint32_t classes[ARCS_AT_ONCE]; /* none past the row's end */
  bit_id ids[ARCS_AT_ONCE];       /* of those that have some */
  uint32_t any_classes;
};

/* Every `step`th of a row from `first` on, with just the wanted classes. */
PORTABLE struct some_arcs read_arcs(const struct product *product, const struct rows *rows,
                                    struct arc_range row, uint32_t first, uint32_t step,
                                    uint32_t wanted) {
  const uint32_t *words = product->classes ? rows->kind_numbers : rows->kinds;
  struct some_arcs arcs = {{0}, {0}, 0};
  for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
    if (k * step < row.length - first)
      arcs.classes[k] = words ? row_word(words, row.begin + first + k * step) : DEFAULT_KIND;
  for (uint32_t k = 0; product->classes && k < ARCS_AT_ONCE; k++)
    if (k * step < row.length - first)
      arcs.classes[k] = word_classes(rows, arcs.classes[k], product->classes);
  for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
    arcs.any_classes |= arcs.classes[k] &= wanted;
    if (arcs.classes[k])
      arcs.ids[k] = row_word(rows->ids, row.begin + first + k * step);
  }
  return arcs;
}

/* Without an index that varies, which would take the arcs out of a GPU's registers. */
PORTABLE bit_id id_among(const struct some_arcs *arcs, uint32_t place) {
  bit_id id = arcs->ids[0];
  for (uint32_t k = 1; k < ARCS_AT_ONCE; k++)
    id = k == place ? arcs->ids[k] : id;
  return id;
}

PORTABLE uint32_t classes_of(const struct product *product, const struct rows *rows, uint64_t arc) {
  struct arc_range row = {arc, 1};
  return read_arcs(product, rows, row, 0, 1, UINT32_MAX).any_classes;
}

PORTABLE bool may_leave(const struct product *product, struct node node) {
  return node.id != NO_VERTEX &&
         (!is_stopped(&product->filter, node.id) ||
          (product->open_sources && product->open_sources[search_of(node)] == node.id));
}

PORTABLE const struct rows *pushed_rows(const struct product *product, bool against) {
  return against ? &product->shard.by_destination : &product->shard.by_source;
}

/* Any node has a part of its row along the arcs on each rank, and the other row on its owner. */
PORTABLE struct arc_range row_of_node(const struct product *product, struct node node,
                                      bool against) {
  struct arc_range none = {0, 0};
  if (!may_leave(product, node) || !product->automaton->runs[state_of(node)][against].classes)
    return none;
  return rows_at(pushed_rows(product, against),
                 against ? own_local(&product->shard.layout, node.id) : node.id);
}

PORTABLE void note_match(const struct product *product, struct node_tally *tally,
                         struct node node) {
  uint64_t key = (uint64_t)search_of(node) << 32 | node.id;
  uint64_t place = lower_bound_u64(product->targets, product->target_count, key);
  tally->matches++;
  if (place < product->target_count && product->targets[place] == key) {
    product->lengths[place] = node.depth;
    tally->targets++;
  }
}

PORTABLE void list_node(const struct product *product, struct node_tally *tally, uint64_t place,
                        struct node node) {
  const struct automaton *automaton = product->automaton;
  if (is_accepted(product, node) &&
      (product->layers_per_search == automaton->states ||
       claim_bit(layer_of(product, search_of(node), automaton->states), node.id))) {
    note_match(product, tally, node);
    node.tag |= IS_MATCH;
  }
  product->found[place] = node;
  tally->states |= 1ULL << state_of(node);
  if (automaton->runs[state_of(node)][false].classes)
    tally->arcs[false] += degree_bound(&product->shard, node.id);
  tally->arcs[true] += row_of_node(product, node, true).length;
}

/* All but the counts that are cursors. */
PORTABLE void publish_tally(struct node_tally *shared, const struct node_tally *own) {
  if (!own->states)
    return;
  atomic_or_u64(&shared->states, own->states);
  atomic_add_u64(&shared->matches, own->matches);
  atomic_add_u64(&shared->targets, own->targets);
  for (int against = 0; against < 2; against++)
    atomic_add_u64(&shared->arcs[against], own->arcs[against]);
}

/* A rank claims another's node too, so as to send it only once. */
PORTABLE void offer_node(const struct product *product, struct finder *finder, struct node node) {
  if (product->lowered
          ? !is_accepted(product, node)
          : is_avoided(&product->filter, node.id) ||
                !claim_bit(layer_of(product, search_of(node), state_of(node)), node.id))
    return;
  if (!is_own_id(product, node.id)) {
    product->outbox[atomic_add_u64(&product->tally->sent, 1)] = node;
  } else if (product->lowered) {
    struct match *match = &product->lowered[own_local(&product->shard.layout, node.id)];
    if (match->depth == node.depth)
      atomic_lower_u32(&match->parent, node.parent);
  } else {
    struct gathered_nodes *gathered = finder->gathered;
    uint32_t place = GPU_OR_CPU(atomicAdd(&gathered->count, 1), gathered->count++);
    if (place < GATHERED_NODES)
      gathered->nodes[place] = node;
    else
      list_node(product, &finder->tally, atomic_add_u64(&product->tally->nodes, 1), node);
  }
}

PORTABLE void offer(const struct product *product, struct finder *finder, bit_id id, uint32_t tag,
                    uint32_t parent) {
  struct node node = {id, tag, product->depth, {parent}};
  offer_node(product, finder, node);
}

/* The operations that find nodes are like a ROW_OPERATION, but are handed the thread's finder. The
 * body gives the states for which the rest of the row is still of use. */
#define FINDING_ROW(name, item)                                                                    \
  DECLARE_OPERATION(name)                                                                          \
  PORTABLE struct arc_range name##_row(const struct name##_args *args, struct finder *finder,      \
                                       uint64_t item)

#define FINDING_ARCS(name, item)                                                                   \
  PORTABLE uint64_t name##_arcs(const struct name##_args *args, struct finder *finder,             \
                                uint64_t item, struct arc_range row, uint32_t first,               \
                                uint32_t step)

/* Per entry of a message: a node that has no row to read yet. Its keys are ids, and its values
 * tags and parents. Without those it is a source, of the only search or of the ith. */
struct admit_nodes_args {
  struct product product;
  struct message message;
  bool are_apart;
};

FINDING_ROW(admit_nodes, i) {
  const struct message *message = &args->message;
  struct arc_range none = {0, 0};
  bit_id id = *word_at(message->keys, i);
  if (id == NO_VERTEX || !is_own_id(&args->product, id))
    return none;
  if (message->values[0].first)
    offer(&args->product, finder, id, *word_at(message->values[0], i),
          *word_at(message->values[1], i));
  else
    offer(&args->product, finder, id, args->are_apart ? (uint32_t)i << STATE_BITS : 0, id);
  return none;
}

/* Per node of a frontier. */
struct push_nodes_args {
  struct product product;
  const struct node *frontier;
  bool against;
};

FINDING_ROW(push_nodes, i) {
  (void)finder;
  return row_of_node(&args->product, args->frontier[i], args->against);
}

FINDING_ARCS(push_nodes, i) {
  const struct product *product = &args->product;
  const struct rows *rows = pushed_rows(product, args->against);
  struct node node = args->frontier[i];
  struct move_run run = product->automaton->runs[state_of(node)][args->against];
  for (uint64_t at = first; at < row.length; at += ARCS_AT_ONCE * step) {
    struct some_arcs arcs = read_arcs(product, rows, row, (uint32_t)at, step, run.classes);
    for (uint32_t m = run.first; arcs.any_classes && m < run.end; m++) {
      struct move move = product->automaton->moves[m];
      const uint32_t *layer = layer_of(product, search_of(node), move.to);
      uint32_t fresh = 0;
      for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
        fresh |= (uint32_t)(arcs.classes[k] & move.classes && !bitset_has(layer, arcs.ids[k])) << k;
      for (; fresh; fresh &= fresh - 1)
        offer(product, finder, id_among(&arcs, lowest_bit(fresh)),
              search_of(node) << STATE_BITS | move.to, product->lowered ? node.vertex : node.id);
    }
  }
  return UINT64_MAX;
}

/* The frontier of a lone search as bitsets: each rank's slot has its slice for each of `states`. */
struct frontier_bits {
  uint32_t *slots;
  uint64_t states;
  uint64_t slot_words;
};

/* Where an id is in the first of those slices. */
PORTABLE uint64_t frontier_bit(const struct layout *layout, const struct frontier_bits *frontier,
                               bit_id id) {
  if (layout->ranks == 1)
    return id;
  uint32_t owner = owner_of(layout, id);
  return owner * frontier->slot_words * 32 + local_in_rank(layout, owner, id);
}

/* Per own node of the frontier. */
struct mark_frontier_args {
  struct product product;
  const struct node *nodes;
  struct frontier_bits frontier;
};

OPERATION(mark_frontier, i) {
  const struct layout *layout = &args->product.shard.layout;
  struct node node = args->nodes[i];
  if (!(args->frontier.states >> state_of(node) & 1) || !may_leave(&args->product, node))
    return;
  uint64_t word = frontier_bit(layout, &args->frontier, node.id) >> 5;
  for (uint64_t left = args->frontier.states; lowest_state(left) < state_of(node); left &= left - 1)
    word += layout->slice_words;
  atomic_or_u32(&args->frontier.slots[word], bit_of(node.id));
}

/* Per own vertex: looks in the frontier for a parent, for each state that it has not reached. Only
 * a lone rank has the rows to pull against the arcs. */
struct pull_nodes_args {
  struct product product;
  struct frontier_bits frontier;
  uint64_t next_states; /* to which the frontier's moves lead */
  uint32_t classes;     /* that they take */
  bool against;
};

PORTABLE uint64_t open_states(const struct pull_nodes_args *args, bit_id id) {
  uint64_t open = 0;
  for (uint64_t left = args->next_states; left; left &= left - 1)
    if (!bitset_has(layer_of(&args->product, 0, lowest_state(left)), id))
      open |= left & -left;
  return open;
}

/* Gives the states that stay open. */
PORTABLE uint64_t pull_arcs(const struct pull_nodes_args *args, struct finder *finder, bit_id id,
                            uint64_t open, struct arc_range row, uint32_t first, uint32_t step) {
  const struct product *product = &args->product;
  const struct layout *layout = &product->shard.layout;
  const struct rows *rows = pushed_rows(product, !args->against);
  for (uint64_t at = first; open && at < row.length; at += ARCS_AT_ONCE * step) {
    struct some_arcs arcs = read_arcs(product, rows, row, (uint32_t)at, step, args->classes);
    const uint32_t *frontier = args->frontier.slots;
    for (uint64_t left = args->frontier.states; arcs.any_classes && left; left &= left - 1) {
      struct move_run run = product->automaton->runs[lowest_state(left)][args->against];
      uint32_t hits[ARCS_AT_ONCE];
      uint32_t any_hits = 0;
      for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
        hits[k] = arcs.classes[k] & run.classes;
        if (hits[k] && !bitset_has(frontier, frontier_bit(layout, &args->frontier, arcs.ids[k])))
          hits[k] = 0;
        any_hits |= hits[k];
      }
      for (uint32_t m = run.first; any_hits && m < run.end; m++) {
        struct move move = product->automaton->moves[m];
        if (!(any_hits & move.classes && open >> move.to & 1))
          continue;
        bit_id parent = NO_VERTEX;
        for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
          parent = hits[k] & move.classes ? arcs.ids[k] : parent;
        offer(product, finder, id, move.to, parent);
        open &= ~(1ULL << move.to);
      }
      frontier += layout->slice_words;
    }
  }
  return open;
}

/* Most vertices find their parents early in the row, so a thread tries that much by itself. */
enum { PULLED_ALONE = 64 };

FINDING_ROW(pull_nodes, local) {
  const struct product *product = &args->product;
  struct arc_range none = {0, 0};
  bit_id id = own_id(&product->shard.layout, (local_index)local);
  uint64_t open = is_avoided(&product->filter, id) ? 0 : open_states(args, id);
  if (!open)
    return none;
  struct arc_range row = rows_at(pushed_rows(product, !args->against), (local_index)local);
  struct arc_range start = {row.begin, min_u32(row.length, PULLED_ALONE)};
  return pull_arcs(args, finder, id, open, start, 0, 1) ? rest_of_row(row, PULLED_ALONE) : none;
}

FINDING_ARCS(pull_nodes, local) {
  bit_id id = own_id(&args->product.shard.layout, (local_index)local);
  return pull_arcs(args, finder, id, open_states(args, id), row, first, step);
}

/* Per sample: the classes of an arc, from which the host judges a pull. */
struct sample_classes_args {
  struct product product;
  uint32_t *samples;
};

OPERATION(sample_classes, i) {
  const struct shard_view *shard = &args->product.shard;
  args->samples[i] =
      shard->arcs ? classes_of(&args->product, &shard->by_destination, mix_u64(i + 1) % shard->arcs)
                  : 0;
}

/* Per node: clears its words, so that a small search need not pay for whole layers. */
struct clear_nodes_args {
  struct product product;
  const struct node *nodes;
};

OPERATION(clear_nodes, i) {
  const struct product *product = &args->product;
  struct node node = args->nodes[i];
  layer_of(product, search_of(node), state_of(node))[node.id >> 5] = 0;
  layer_of(product, search_of(node), product->layers_per_search - 1)[node.id >> 5] = 0;
}
