/* Weak components by a lock-free union-find over ids, in which a link always points lower.
 *
 * Linking each vertex to its first neighbour already joins most of a large component. In an
 * undirected graph its rows can then be skipped, as every arc that leaves it is also in a row
 * outside it (Sutton, Ben-Nun and Barak's Afforest). */
#ifndef KERNELS_TRAVERSE_COMPONENTS_H
#define KERNELS_TRAVERSE_COMPONENTS_H

#include "kernels/build/shard_view.h"
#include "kernels/device/operations.h"

struct forest {
  uint32_t *links;
  const uint32_t *avoided; /* optional */
};

PORTABLE bool forest_has(const struct forest *forest, bit_id id) {
  return !forest->avoided || !bitset_has(forest->avoided, id);
}

/* Halves the path as it climbs. Links only ever fall, so a stale read still leads to the root. */
PORTABLE uint32_t find_root(const struct forest *forest, bit_id id) {
  for (;;) {
    uint32_t above = atomic_read_u32(&forest->links[id]);
    if (above == id)
      return id;
    uint32_t higher = forest->links[above];
    if (higher != above)
      atomic_lower_u32(&forest->links[id], higher);
    id = higher;
  }
}

/* The same without fresh reads, which would all queue for the root of a giant component. The
 * result is a root unless a link has been added since the kernel began. */
PORTABLE uint32_t find_cached_root(const struct forest *forest, bit_id id) {
  for (uint32_t above = forest->links[id]; above != id; above = forest->links[id]) {
    uint32_t higher = forest->links[above];
    if (higher != above)
      atomic_lower_u32(&forest->links[id], higher);
    id = higher;
  }
  return id;
}

PORTABLE void unite(const struct forest *forest, uint32_t a, uint32_t b) {
  a = find_cached_root(forest, a);
  b = find_cached_root(forest, b);
  while (a != b) {
    uint32_t high = max_u32(a, b);
    uint32_t low = min_u32(a, b);
    if (atomic_swap_if_u32(&forest->links[high], high, low) == high)
      return;
    a = find_root(forest, high);
    b = low;
  }
}

/* Per id. */
struct plant_forest_args {
  struct forest forest;
  struct shard_view shard;
  uint32_t allow_mask;
  bool has_arcs; /* that the mask allows */
};

PORTABLE void plant_forest_at(const struct plant_forest_args *args, uint64_t item) {
  const struct layout *layout = &args->shard.layout;
  bit_id id = (uint32_t)item;
  uint32_t first = NO_VERTEX;
  if (args->has_arcs && owner_of(layout, id) == layout->rank) {
    const struct rows *rows = &args->shard.by_destination;
    struct arc_range row = rows_at(rows, own_local(layout, id));
    if (row.length && arc_allowed(rows, row.begin, args->allow_mask))
      first = rows->ids[row.begin];
  }
  bool links = first < id && forest_has(&args->forest, id) && forest_has(&args->forest, first);
  args->forest.links[id] = links ? first : id;
}

/* Per id: afterwards every link is a root. */
struct flatten_forest_args {
  struct forest forest;
};

PORTABLE void flatten_forest_at(const struct flatten_forest_args *args, uint64_t id) {
  uint32_t root = find_cached_root(&args->forest, (uint32_t)id);
  atomic_lower_u32(&args->forest.links[id], root);
}

struct sample_roots_args {
  struct forest forest;
  struct layout layout;
  uint32_t *roots;
};

PORTABLE void sample_roots_at(const struct sample_roots_args *args, uint64_t i) {
  args->roots[i] = args->forest.links[random_u64(0, i) % ((uint64_t)args->layout.words * 32)];
}

/* Per run of arcs. */
struct link_arcs_args {
  struct forest forest;
  struct shard_view shard;
  uint32_t allow_mask;
  uint32_t skipped_root; /* or NO_VERTEX */
};

PORTABLE void link_arcs_at(const struct link_arcs_args *args, uint64_t run) {
  const struct shard_view *shard = &args->shard;
  const struct forest *forest = &args->forest;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) {
    bit_id id = own_id(&shard->layout, at.local);
    if (forest->links[id] == args->skipped_root || !forest_has(forest, id))
      continue;
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      uint32_t other = shard->by_destination.ids[arc];
      if (arc_allowed(&shard->by_destination, arc, args->allow_mask) && forest_has(forest, other))
        unite(forest, id, other);
    }
  }
}

/* Per id: takes in the lowest root that any rank has for it. */
struct link_agreed_args {
  struct forest forest;
  const uint32_t *lowest;
  uint64_t *changed;
};

PORTABLE void link_agreed_at(const struct link_agreed_args *args, uint64_t id) {
  if (args->forest.links[id] == args->lowest[id])
    return;
  *args->changed = 1;
  unite(&args->forest, (uint32_t)id, args->lowest[id]);
}

/* Per root: its component's lowest stored index, and its size. */
struct component_books {
  struct forest forest;
  const stored_index *stored_of;
  uint32_t *names;
  uint32_t *sizes;
};

enum { IDS_PER_RUN = 32 };

/* Per run of ids. The largest component would draw every atomic, so its share goes to slots. */
struct measure_components_args {
  struct component_books books;
  uint32_t giant_root;
  uint32_t *giant_names; /* SUM_SLOTS of each */
  uint32_t *giant_sizes;
};

PORTABLE void measure_components_at(const struct measure_components_args *args, uint64_t run) {
  const struct component_books *books = &args->books;
  uint32_t giant_name = NO_VERTEX;
  uint32_t giant_size = 0;
  for (uint64_t id = run * IDS_PER_RUN; id < (run + 1) * IDS_PER_RUN; id++) {
    uint32_t vertex = books->stored_of[id];
    uint32_t root = books->forest.links[id];
    if (vertex == NO_VERTEX || !forest_has(&books->forest, (uint32_t)id))
      continue;
    if (root == args->giant_root) {
      giant_name = min_u32(giant_name, vertex);
      giant_size++;
    } else {
      atomic_lower_u32(&books->names[root], vertex);
      atomic_add_u32(&books->sizes[root], 1);
    }
  }
  if (giant_size) {
    atomic_lower_u32(&args->giant_names[run % SUM_SLOTS], giant_name);
    atomic_add_u32(&args->giant_sizes[run % SUM_SLOTS], giant_size);
  }
}

/* Per slot. */
struct settle_giant_args {
  struct measure_components_args measured;
};

PORTABLE void settle_giant_at(const struct settle_giant_args *args, uint64_t slot) {
  const struct measure_components_args *measured = &args->measured;
  atomic_lower_u32(&measured->books.names[measured->giant_root], measured->giant_names[slot]);
  atomic_add_u32(&measured->books.sizes[measured->giant_root], measured->giant_sizes[slot]);
}

/* Per stored vertex. */
struct label_components_args {
  struct component_books books;
  const bit_id *id_of;
  const uint32_t *avoided; /* optional, by stored index: isolated vertices have no id */
  uint32_t *labels;
  uint64_t *components; /* tally of those with an id */
  uint32_t *largest;
};

PORTABLE void label_components_at(const struct label_components_args *args, uint64_t vertex) {
  bit_id id = args->id_of[vertex];
  uint32_t label = (uint32_t)vertex;
  if (args->avoided && bitset_has(args->avoided, vertex)) {
    label = NO_VERTEX;
    if (id == NO_VERTEX) /* the host counts every isolated vertex, so take this one off */
      sum_add(args->components, vertex, UINT64_MAX);
  } else if (id != NO_VERTEX) {
    uint32_t root = args->books.forest.links[id];
    label = args->books.names[root];
    if (root == id) {
      sum_add(args->components, vertex, 1);
      atomic_raise_u32(args->largest, args->books.sizes[root]);
    }
  }
  args->labels[vertex] = label;
}

/* For validation: no edge may join two labels. */
struct check_labels_args {
  struct edge_batch batch;
  uint32_t allow_mask;
  const uint32_t *labels;
  uint32_t *crossed;
};

PORTABLE void check_labels_at(const struct check_labels_args *args, uint64_t i) {
  const struct edge_batch *batch = &args->batch;
  uint32_t kind = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
  if (batch->sources[i] != NO_VERTEX && (kind & args->allow_mask) &&
      args->labels[batch->sources[i]] != args->labels[batch->targets[i]])
    atomic_raise_u32(args->crossed, 1);
}

#define COMPONENT_OPERATIONS(X)                                                                    \
  X(plant_forest)                                                                                  \
  X(flatten_forest)                                                                                \
  X(sample_roots)                                                                                  \
  X(link_arcs)                                                                                     \
  X(link_agreed)                                                                                   \
  X(measure_components)                                                                            \
  X(settle_giant)                                                                                  \
  X(label_components)                                                                              \
  X(check_labels)
COMPONENT_OPERATIONS(DECLARE_OPERATION)

#endif
