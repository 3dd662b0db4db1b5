/* Giving vertices their ids. Each rank works on its slab of the stored indices. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/shard_view.h"

struct degrees {
  const uint64_t *in;
  const uint64_t *out; /* the same array in an undirected graph */
  uint64_t vertices;
};

/* What vertices are ordered by. Zero means isolated. */
PORTABLE uint32_t degree_weight(const struct degrees *degrees, uint64_t i) {
  uint64_t sum = degrees->in[i] + (degrees->out == degrees->in ? 0 : degrees->out[i]);
  return (uint32_t)min_u64(sum, UINT32_MAX);
}

struct sum_degrees_args {
  struct degrees degrees;
  uint64_t *connected; /* sums */
  uint64_t *total_weight;
  uint32_t *heaviest;
};

OPERATION(sum_degrees, run) {
  uint64_t connected = 0;
  uint64_t total = 0;
  uint32_t heaviest = 0;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->degrees.vertices);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    uint32_t weight = degree_weight(&args->degrees, i);
    connected += weight > 0;
    total += weight;
    heaviest = max_u32(heaviest, weight);
  }
  sum_add(args->connected, run, connected);
  sum_add(args->total_weight, run, total);
  atomic_raise_u32(args->heaviest, heaviest);
}

enum { WEIGHT_BITS = 12, CLASS_BITS = 16, CLASS_MASK = (1 << CLASS_BITS) - 1 };

/* Weights are told apart by their leading bits alone. That leaves so few classes that the ranks can
 * order all vertices by adding up a count for each. */
PORTABLE uint32_t weight_class(uint32_t weight) {
  uint32_t dropped = max_u32(bit_width(weight), WEIGHT_BITS) - WEIGHT_BITS;
  return (weight >> dropped) + (dropped << (WEIGHT_BITS - 1));
}

/* A key is a place in the slab, above a class that counts down from `top`, so that the isolated
 * come last. With a top of 1, a stable sort only moves those. */
struct make_order_keys_args {
  struct degrees degrees;
  uint32_t top;
  uint64_t *keys;
};

OPERATION(make_order_keys, i) {
  args->keys[i] = i << CLASS_BITS |
                  (args->top - min_u32(weight_class(degree_weight(&args->degrees, i)), args->top));
}

/* Per class: where it starts among the sorted keys. */
struct find_classes_args {
  const uint64_t *keys;
  uint64_t count;
  uint32_t *starts;
};

OPERATION(find_classes, wanted) {
  uint64_t low = 0;
  for (uint64_t high = args->count; low < high;) {
    uint64_t middle = low + (high - low) / 2;
    if ((args->keys[middle] & CLASS_MASK) < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  args->starts[wanted] = (uint32_t)low;
}

/* The slab's connected vertices, and their positions in the order of all. */
struct vertex_order {
  const uint64_t *keys;
  uint64_t count;
  const uint32_t *shifts; /* per class, from an index of `keys` to a position, modulo 2^32 */
  uint64_t connected;     /* over all slabs */
};

PORTABLE uint32_t position_at(const struct vertex_order *order, uint64_t i) {
  return order->shifts[order->keys[i] & CLASS_MASK] + (uint32_t)i;
}

/* The inverse of share_start. */
PORTABLE uint32_t run_of(const struct vertex_order *order, uint32_t position, uint32_t ranks) {
  return (uint32_t)(((position + 1ULL) * ranks - 1) / order->connected);
}

/* Per run of keys: the arcs that each rank would hold if the order were cut into equal runs. */
struct weigh_runs_args {
  struct vertex_order order;
  const uint64_t *in_degrees;
  uint32_t ranks;
  uint64_t *arcs;
};

OPERATION(weigh_runs, run) {
  const struct vertex_order *order = &args->order;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, order->count);
  uint64_t arcs = 0;
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++)
    arcs += args->in_degrees[order->keys[i] >> CLASS_BITS];
  atomic_add_u64(&args->arcs[run_of(order, position_at(order, end - 1), args->ranks)], arcs);
}

struct assign_ids_args {
  struct vertex_order order;
  struct layout layout;
  bit_id *id_of;
};

OPERATION(assign_ids, i) {
  const struct layout *layout = &args->layout;
  uint32_t position = position_at(&args->order, i);
  uint32_t rank = position % layout->ranks;
  local_index local = position / layout->ranks;
  if (layout->word_step == 1) {
    rank = run_of(&args->order, position, layout->ranks);
    local = position - (uint32_t)share_start(args->order.connected, rank, layout->ranks);
  } else if (local < args->order.connected / layout->ranks) {
    /* Each full round starts at another rank, as sources and sinks may alternate in the order. */
    rank = (rank + (uint32_t)mix_u64(local) % layout->ranks) % layout->ranks;
  }
  args->id_of[args->order.keys[i] >> CLASS_BITS] =
      word_of_rank(layout, rank, local >> 5) << 5 | (local & 31);
}

/* What the planner learns of each group of ids. */
struct group_summaries {
  uint32_t group_bits;
  uint32_t *vertices;
  uint64_t *in_arcs;
  uint32_t *longest_in;
  uint32_t *degree_bounds; /* as in a shard_view */
};

/* Per word of the places from `first` on, of which the degrees are given. */
struct summarise_words_args {
  struct degrees degrees;
  const stored_index *stored_of;
  struct layout layout;
  place_index first;
  struct group_summaries groups;
};

OPERATION(summarise_words, item) {
  const struct group_summaries *groups = &args->groups;
  uint32_t place_word = (args->first >> 5) + (uint32_t)item;
  bit_id first = word_of_rank(&args->layout, place_word / args->layout.slice_words,
                              place_word % args->layout.slice_words)
                 << 5;
  uint32_t vertices = 0;
  uint32_t longest_in = 0;
  uint32_t longest_out = 0;
  uint64_t in_arcs = 0;
  for (uint32_t bit = 0; bit < 32 && args->stored_of[item * 32 + bit] != NO_VERTEX; bit++) {
    uint32_t in = (uint32_t)min_u64(args->degrees.in[item * 32 + bit], args->degrees.vertices);
    uint32_t out = (uint32_t)min_u64(args->degrees.out[item * 32 + bit], args->degrees.vertices);
    vertices++;
    in_arcs += in;
    longest_in = max_u32(longest_in, in);
    longest_out = max_u32(longest_out, out);
    if (first < EXACT_DEGREE_IDS)
      groups->degree_bounds[first + bit] = out;
  }
  uint32_t group = first >> groups->group_bits;
  atomic_add_u32(&groups->vertices[group], vertices);
  atomic_add_u64(&groups->in_arcs[group], in_arcs);
  atomic_raise_u32(&groups->longest_in[group], longest_in);
  atomic_raise_u32(&groups->degree_bounds[EXACT_DEGREE_IDS + group], longest_out);
}
