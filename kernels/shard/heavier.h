/* What merging parallel edges into one arc would lose: the kinds that weigh more than the arc. */
#pragma once

#include "kernels/shard/rows.h"

/* The lightest edge of each of these kinds has this weight. */
struct heavier_kinds {
  uint64_t arc;
  uint32_t kinds;
  double weight;
};

/* Per sorted arc of a pass, before merging. It finds no more than the pass has repeats. */
struct find_heavier_args {
  struct pass_keys sorted;
  struct heavier_kinds *found;
  uint64_t *count;
};

OPERATION(find_heavier, first) {
  const struct pass_keys *sorted = &args->sorted;
  const uint64_t *payloads = sorted->payloads;
  if (first > 0 && sorted->keys[first] == sorted->keys[first - 1])
    return;
  uint32_t left = 0;
  uint64_t end = first;
  for (; end < sorted->pass.arcs && sorted->keys[end] == sorted->keys[first]; end++)
    left |= (uint32_t)payloads[end];
  for (bool is_least = true; left; is_least = false) {
    uint64_t rank = UINT64_MAX;
    struct heavier_kinds next = {sorted->kept_before + sorted->places[first], 0, 0};
    for (uint64_t i = first; i < end; i++) {
      uint32_t kinds = (uint32_t)payloads[i] & left;
      uint64_t own_rank = rank_in(sorted, payloads[i]);
      if ((!kinds && !is_least) || own_rank > rank)
        continue;
      next.kinds = kinds | (own_rank == rank ? next.kinds : 0);
      next.weight = weight_of_rank(own_rank, sorted->wide);
      rank = own_rank;
    }
    left &= ~next.kinds;
    if (!is_least)
      args->found[atomic_add_u64(args->count, 1)] = next;
  }
}
