/* A lock-free union-find in which a link always points lower, so that a root is its tree's least
 * node, and the operations that grow one from the arcs between a rank's own vertices.
 *
 * Only a root is hooked, by compare-and-swap. Any other link only ever falls to an ancestor, so a
 * stale read still leads towards the root. */
#pragma once

#include "kernels/shard/filter.h"
#include "kernels/shard/row_operation.h"

/* Halves the path as it climbs. The reads are cached on purpose, as fresh ones would all queue for
 * a giant component's root. So the result may have been hooked by now. */
PORTABLE uint32_t find_root(uint32_t *links, uint32_t node) {
  for (uint32_t above = links[node]; above != node; above = links[node]) {
    uint32_t higher = links[above];
    if (higher == above)
      return above;
    atomic_lower_u32(&links[node], higher);
    node = higher;
  }
  return node;
}

PORTABLE void unite(uint32_t *links, uint32_t a, uint32_t b) {
  a = links[a];
  b = links[b];
  if (a == b)
    return;
  a = find_root(links, a);
  b = find_root(links, b);
  while (a != b) {
    uint32_t high = max_u32(a, b);
    b = min_u32(a, b);
    a = atomic_swap_if_u32(&links[high], high, b);
    a = a == high ? b : find_root(links, a);
  }
}

/* Per node: afterwards every link is a root. Each step is stored, so that nodes on one long path
 * jump over each other's steps. */
struct flatten_forest_args {
  uint32_t *links;
};

OPERATION(flatten_forest, node) {
  uint32_t *links = args->links;
  /* A processor goes in ascending order, so two steps reach the root, with no branch to miss. */
  uint32_t above = GPU_OR_CPU(links[node], links[links[node]]);
  for (uint32_t higher; (higher = links[above]) != above; above = higher)
    links[node] = higher;
#ifndef __CUDA_ARCH__
  links[node] = above;
#endif
}

/* The nodes are a rank's local indices. */
struct own_forest {
  uint32_t *links;
  struct layout layout;
  struct rows rows;
  struct filter filter;
};

/* An avoided vertex has no arcs. */
PORTABLE struct arc_range forest_row(const struct own_forest *forest, local_index local) {
  struct arc_range none = {0, 0};
  bit_id id = own_id(&forest->layout, local);
  return is_avoided(&forest->filter, id) ? none
                                         : rows_at(&forest->rows, forest->rows.index ? id : local);
}

/* The arc's far end, or NO_VERTEX if the query bars it or another rank owns it. A row by source,
 * which has an index on several ranks, leads only to own vertices. */
PORTABLE local_index own_neighbour(const struct own_forest *forest, uint64_t arc) {
  bit_id id = entered_id(&forest->rows, arc, &forest->filter);
  return forest->rows.index && id != NO_VERTEX ? own_local(&forest->layout, id)
                                               : local_if_own(&forest->layout, id);
}

/* A search for one neighbour gives up after this many arcs. */
enum { PROBED_ARCS = 16 };

/* Per vertex: links it to its first neighbour, which is its lowest. That needs no atomic. */
struct plant_forest_args {
  struct own_forest forest;
};

DECLARE_OPERATION(plant_forest)

ITEM_FUNCTION(plant_forest, item) {
  local_index local = (local_index)item;
  struct arc_range row = forest_row(&args->forest, local);
  local_index first = NO_VERTEX;
  for (uint32_t i = 0; first == NO_VERTEX && i < min_u32(row.length, PROBED_ARCS); i++)
    first = own_neighbour(&args->forest, row.begin + i);
  args->forest.links[local] = min_u32(first, local);
}

/* Per vertex: joins it to its second neighbour. */
struct link_seconds_args {
  struct own_forest forest;
};

OPERATION(link_seconds, item) {
  local_index local = (local_index)item;
  struct arc_range row = forest_row(&args->forest, local);
  for (uint32_t i = 0, seen = 0; i < min_u32(row.length, 2 * PROBED_ARCS); i++) {
    local_index other = own_neighbour(&args->forest, row.begin + i);
    if (other != NO_VERTEX && ++seen == 2) {
      unite(args->forest.links, local, other);
      return;
    }
  }
}

/* Per vertex: joins it to all its neighbours. */
struct link_rows_args {
  struct own_forest forest;
  uint32_t skipped_root; /* vertices that link to it are left out; or NO_VERTEX */
  bool only_lower;       /* the higher neighbours do the same, and the first arc is planted */
  struct piece_queue queue;
};

PORTABLE struct arc_range link_rows_row(const struct link_rows_args *args, local_index local) {
  struct arc_range row = {0, 0};
  if (args->skipped_root == NO_VERTEX || args->forest.links[local] != args->skipped_root)
    row = forest_row(&args->forest, local);
  return rest_of_row(row, args->only_lower);
}

ROW_OPERATION(link_rows, local, row) {
  for (uint32_t i = first; i < row.length; i += step) {
    local_index other = own_neighbour(&args->forest, row.begin + i);
    if (other == NO_VERTEX)
      continue;
    if (args->only_lower && other >= local)
      return;
    unite(args->forest.links, local, other);
  }
}

/* Per sample: the root at an end of a random arc, as a tree's worth is the arcs that it spares. An
 * arc from another rank has none. */
struct sample_roots_args {
  struct shard_view shard;
  const uint32_t *links; /* flat */
  uint32_t *roots;
};

OPERATION(sample_roots, i) {
  const struct shard_view *shard = &args->shard;
  local_index end =
      local_if_own(&shard->layout, shard->by_destination.ids[random_u64(0, i) % shard->arcs]);
  args->roots[i] = end == NO_VERTEX ? NO_VERTEX : args->links[end];
}
