/* Making a query's filter: its bitsets of vertices, and the count of the arcs that it allows. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/filter.h"

/* Sets the bits of a list's items that lie in a range, which starts at bit 0. */
struct mark_vertices_args {
  const uint32_t *items;
  uint32_t first;
  uint32_t count;
  uint32_t *bits;
};

OPERATION(mark_vertices, i) {
  uint32_t item = args->items[i] - args->first;
  if (item < args->count)
    atomic_or_u32(&args->bits[item >> 5], bit_of(item));
}

/* Per id of a list: clears its word of a bitset. */
struct unmark_ids_args {
  const bit_id *ids;
  uint32_t *bits;
};

OPERATION(unmark_ids, i) {
  if (args->ids[i] != NO_VERTEX)
    args->bits[args->ids[i] >> 5] = 0;
}

/* Per id of a list, or for the only one: clears just its bit. */
struct open_ids_args {
  const bit_id *ids;
  bit_id only;
  uint32_t *stopped;
};

OPERATION(open_ids, i) {
  bit_id id = args->ids ? args->ids[i] : args->only;
  if (id != NO_VERTEX && atomic_read_u32(&args->stopped[id >> 5]) & bit_of(id))
    atomic_add_u32(&args->stopped[id >> 5], -bit_of(id));
}

struct count_allowed_args {
  const uint32_t *kinds;
  uint64_t arcs;
  uint32_t allow_mask;
  uint64_t *allowed; /* tally */
};

OPERATION(count_allowed, run) {
  uint64_t allowed = 0;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->arcs);
  for (uint64_t arc = run * ENTRIES_PER_RUN; arc < end; arc++)
    allowed += (args->kinds[arc] & args->allow_mask) != 0;
  sum_add(args->allowed, run, allowed);
}

/* Per arc of numbered kinds. */
struct classify_arcs_args {
  struct rows rows;
  const uint32_t *classes;
  uint32_t *masks;
};

OPERATION(classify_arcs, arc) {
  args->masks[arc] = word_classes(&args->rows, args->rows.kind_numbers[arc], args->classes);
}
