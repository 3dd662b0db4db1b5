/* The checks of an order of the components, on the input's own edges. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/edges.h"

/* Per vertex of the slab. The fault is counted down from NO_VERTEX, so that zero is none. */
struct check_places_args {
  const stored_index *labels;
  const uint32_t *orders;
  const uint32_t *orders_of_labels;
  const stored_index *labels_of_orders;
  uint64_t first;
  uint32_t *fault;
};

OPERATION(check_places, i) {
  if (args->orders[i] != args->orders_of_labels[i] || args->labels[i] != args->labels_of_orders[i])
    atomic_raise_u32(args->fault, NO_VERTEX - (stored_index)(args->first + i));
}

/* Per entry, with the orders of its ends. */
struct check_rises_args {
  struct edge_batch batch;
  const uint32_t *of_sources;
  const uint32_t *of_targets;
  bool forwards;
  bool backwards;
  uint32_t *fault;
};

OPERATION(check_rises, i) {
  uint32_t source = args->of_sources[i];
  uint32_t target = args->of_targets[i];
  if (source == NO_VERTEX || target == NO_VERTEX)
    return;
  if (args->forwards && source > target)
    atomic_raise_u32(args->fault, NO_VERTEX - args->batch.sources[i]);
  if (args->backwards && target > source)
    atomic_raise_u32(args->fault, NO_VERTEX - args->batch.targets[i]);
}
