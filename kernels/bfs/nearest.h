/* Handing each source's stored index down a finished search's levels. */
#pragma once

#include "kernels/bfs/level.h"
#include "kernels/device/operations.h"

/* A shard's vertices in order of depth, and their arcs in that order. */
struct descent {
  struct search search;
  uint64_t *order;       /* a local index above its depth */
  uint64_t *arcs_before; /* for each place of `order`, and for its end */
  uint64_t *origins;     /* per local index: its source above its parent, as stored indices */
};

/* Per local index. The unreached come after the `levels`. */
struct start_descent_args {
  struct descent descent;
  const stored_index *stored_of;
  uint32_t levels;
};

OPERATION(start_descent, local) {
  const struct descent *descent = &args->descent;
  uint32_t depth = descent->search.visits[local].depth;
  uint64_t vertex = args->stored_of[local];
  descent->order[local] = local << 32 | min_u32(depth, args->levels);
  descent->origins[local] = depth ? UINT64_MAX : vertex << 32 | vertex;
}

/* Per place of the order. A scan makes sums of these. */
struct measure_descent_args {
  struct descent descent;
};

OPERATION(measure_descent, place) {
  const struct descent *descent = &args->descent;
  local_index local = (local_index)(descent->order[place] >> 32);
  descent->arcs_before[place] = rows_at(&descent->search.shard.by_destination, local).length;
}

/* Per depth: the arcs that end above it. */
struct find_level_arcs_args {
  struct descent descent;
  uint64_t *starts;
};

OPERATION(find_level_arcs, depth) {
  uint32_t low = 0;
  for (uint32_t high = args->descent.search.shard.layout.owned; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if ((uint32_t)args->descent.order[middle] < depth)
      low = middle + 1;
    else
      high = middle;
  }
  args->starts[depth] = args->descent.arcs_before[low];
}

/* An arc, and what the owner of its start says of that. */
struct inbound_arc {
  bit_id start; /* NO_VERTEX if the search did not follow it */
  local_index end;
  uint32_t depth;
  stored_index vertex;
  stored_index source;
};

/* Per run of ENTRIES_PER_RUN among `count` arcs of the order from `first`. */
struct list_inbound_args {
  struct descent descent;
  uint64_t first;
  uint64_t count;
  struct inbound_arc *arcs;
};

OPERATION(list_inbound, run) {
  const struct descent *descent = &args->descent;
  const struct search *search = &descent->search;
  const struct rows *rows = &search->shard.by_destination;
  uint64_t i = run * ENTRIES_PER_RUN;
  uint64_t place =
      lower_bound_u64(descent->arcs_before, search->shard.layout.owned, args->first + i + 1) - 1;
  for (; i < min_u64((run + 1) * ENTRIES_PER_RUN, args->count); i++) {
    while (descent->arcs_before[place + 1] <= args->first + i)
      place++;
    local_index end = (local_index)(descent->order[place] >> 32);
    uint64_t arc = rows_offset(rows, end) + args->first + i - descent->arcs_before[place];
    args->arcs[i].start = expanding_id(rows, arc, &search->filter);
    args->arcs[i].end = end;
  }
}

/* Per arc that ends at this depth. */
struct inherit_origin_args {
  const struct inbound_arc *arcs;
  uint32_t depth;
  uint64_t *origins;
};

OPERATION(inherit_origin, i) {
  struct inbound_arc arc = args->arcs[i];
  if (arc.depth == args->depth - 1)
    atomic_lower_u64(&args->origins[arc.end], (uint64_t)arc.source << 32 | arc.vertex);
}
