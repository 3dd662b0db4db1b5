/* The state of a search by weight, on one rank. The method is in src/algorithms/sssp/distances.c.
 * Vertices are named by local index here, ghosts too (kernels/shard/ghosts.h). */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/distance_key.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/ghosts.h"
#include "kernels/shard/some_vertices.h"
#include "kernels/shard/weighted_view.h"
#include "kernels/sssp/pace.h"

/* Arcs of a vertex that are still to be relaxed, from the `cursor`th on. The key is the vertex's
 * distance, plus that arc's weight unless it is the first. */
struct __attribute__((aligned(16))) task {
  local_index vertex;
  uint32_t cursor;
  distance_key key;
};

/* See shelf.h. */
struct shelf {
  uint32_t *marks;     /* a bitset */
  distance_key *least; /* by word */
};

PORTABLE void shelve(struct shelf shelf, struct task task) {
  atomic_or_u32(&shelf.marks[task.vertex >> 5], bit_of(task.vertex));
  atomic_lower_u64(&shelf.least[task.vertex >> 5], task.key);
}

/* Own vertices, each at most once. */
struct own_list {
  local_index *vertices;
  uint32_t *count;
  uint32_t *listed; /* a bitset */
};

PORTABLE void list_once(const struct own_list *list, local_index vertex) {
  if (!(atomic_or_u32(&list->listed[vertex >> 5], bit_of(vertex)) & bit_of(vertex)))
    list->vertices[atomic_add_u32(list->count, 1)] = vertex;
}

/* No two threads may have the same vertex. */
PORTABLE void unlist(uint32_t *listed, local_index vertex) {
  if (atomic_read_u32(&listed[vertex >> 5]) & bit_of(vertex))
    atomic_add_u32(&listed[vertex >> 5], -bit_of(vertex));
}

/* On the device; all zeros at the start. */
struct search_counters {
  /* The present pile's is [round_number % 3]: the next is being filled, and the third is cleared
   * meanwhile. A count over the capacity means that tasks were lost. */
  uint32_t piled[3];
  uint32_t round_number;
  struct yield yields[3]; /* likewise, of the round that made each pile */
  uint32_t touched;       /* may also be over the capacity */
  uint32_t listed[2];
  uint32_t isolated_sources;
  uint32_t long_rows[2];
  struct throttle throttle;
  distance_key floor;         /* of the running pull: no nearer vertex has an arc left to relax */
  distance_key least_changed; /* the next pull's floor */
  distance_key least_shelved;
  distance_key farthest;
};

struct weighted_search {
  struct weighted_view graph;
  struct ghosts ghosts;
  bool single;
  void *distances; /* floats or doubles, with a spare one after the ghosts' */
  distance_key limit;
  local_index target; /* the spare, if it is another rank's */
  struct filter filter;
  struct search_counters *counters;
  struct task *piles[2];
  uint32_t pile_capacity;
  uint32_t touched_capacity;
  local_index *touched;     /* optional: the vertices that have a distance */
  struct own_list unshared; /* optional: the border vertices whose distances the others lack */
  struct shelf shelf;
  distance_key ceiling; /* farther tasks go to the shelf; NO_KEY while that is not in use */
};

PORTABLE uint32_t known_vertices(const struct weighted_search *search) {
  return first_ghost(&search->ghosts) + search->ghosts.count;
}

PORTABLE bool is_avoided_here(const struct weighted_search *search, local_index own) {
  return search->filter.avoided && is_avoided(&search->filter, own_id(&search->ghosts.layout, own));
}

PORTABLE bool is_stopped_here(const struct weighted_search *search, local_index vertex) {
  return search->filter.stopped &&
         is_stopped(&search->filter, id_of_local(&search->ghosts, vertex));
}

/* These three are for an array of 32 or 64 bits. */
PORTABLE uint64_t item_of(const void *array, uint32_t i, bool narrow) {
  return narrow ? ((const uint32_t *)array)[i] : ((const uint64_t *)array)[i];
}

PORTABLE void set_item(void *array, uint32_t i, uint64_t value, bool narrow) {
  if (narrow)
    ((uint32_t *)array)[i] = (uint32_t)value;
  else
    ((uint64_t *)array)[i] = value;
}

/* Gives what it was. */
PORTABLE uint64_t lower_item(void *array, uint32_t i, uint64_t value, bool narrow) {
#ifdef __CUDA_ARCH__
  return narrow ? atomicMin((uint32_t *)array + i, (uint32_t)value)
                : atomicMin((unsigned long long *)array + i, value);
#else
  for (;;) {
    uint64_t seen =
        narrow ? atomic_read_u32((uint32_t *)array + i) : atomic_read_u64((uint64_t *)array + i);
    if (value >= seen ||
        (narrow
             ? __sync_bool_compare_and_swap((uint32_t *)array + i, (uint32_t)seen, (uint32_t)value)
             : __sync_bool_compare_and_swap((uint64_t *)array + i, seen, value)))
      return seen;
  }
#endif
}

/* May be older than another thread's write in the same operation. */
PORTABLE distance_key distance_of(const struct weighted_search *search, local_index vertex,
                                  bool single) {
  return item_of(search->distances, vertex, single);
}

PORTABLE distance_key latest_distance(const struct weighted_search *search, local_index vertex,
                                      bool single) {
  return single ? atomic_read_u32((const uint32_t *)search->distances + vertex)
                : atomic_read_u64((const uint64_t *)search->distances + vertex);
}

/* No greater distance matters. Once the search is over, a vertex with one counts as unreached. */
PORTABLE distance_key distance_bound(const struct weighted_search *search, bool single) {
  return search->target == NO_VERTEX
             ? search->limit
             : min_u64(search->limit, latest_distance(search, search->target, single));
}

/* After a search: the unreached key for NO_VERTEX, and for a vertex that is beyond the bound. */
PORTABLE distance_key final_distance(const struct weighted_search *search, local_index vertex) {
  distance_key key = vertex == NO_VERTEX ? UINT64_MAX : distance_of(search, vertex, search->single);
  return key <= distance_bound(search, search->single) ? key : unreached_key(search->single);
}

PORTABLE void note_touched(const struct weighted_search *search, local_index vertex,
                           distance_key before, bool single) {
  uint32_t *count = &search->counters->touched;
  if (!search->touched || before != unreached_key(single) || *count > search->touched_capacity)
    return;
  uint32_t place = atomic_add_u32(count, 1);
  if (place < search->touched_capacity)
    search->touched[place] = vertex;
}

/* After an own vertex's distance has fallen. */
PORTABLE void note_nearer(const struct weighted_search *search, local_index vertex,
                          distance_key before, bool single) {
  note_touched(search, vertex, before, single);
  if (search->unshared.vertices && bitset_has(search->ghosts.border, vertex))
    list_once(&search->unshared, vertex);
}

PORTABLE void add_to_pile(const struct weighted_search *search, uint32_t round_number,
                          struct task task) {
  uint32_t *count = &search->counters->piled[round_number % 3];
  if (*count > search->pile_capacity)
    return;
  uint32_t place = atomic_add_u32(count, 1);
  if (place < search->pile_capacity)
    search->piles[round_number & 1][place] = task;
}

/* Outside a push: the vertex's arcs are to be relaxed again, by a push or a pull. */
PORTABLE void note_pending(const struct weighted_search *search, local_index vertex,
                           distance_key key) {
  struct task task = {vertex, 0, key};
  if (key > search->ceiling)
    shelve(search->shelf, task);
  else
    add_to_pile(search, search->counters->round_number, task);
  atomic_lower_u64(&search->counters->least_changed, key);
}

struct forget_distances_args {
  struct weighted_search search;
  struct some_vertices vertices;
};

OPERATION(forget_distances, i) {
  const struct weighted_search *search = &args->search;
  set_item(search->distances, vertex_at(&args->vertices, i), unreached_key(search->single),
           search->single);
}

/* The query's sources. Those that are isolated have no id. */
struct weighted_sources {
  const bit_id *ids; /* both NULL for a lone source */
  const stored_index *vertices;
  bit_id only_id;
  stored_index only_vertex;
};

PORTABLE bit_id nth_source_id(const struct weighted_sources *sources, uint64_t i) {
  return sources->ids ? sources->ids[i] : sources->only_id;
}

PORTABLE stored_index nth_source(const struct weighted_sources *sources, uint64_t i) {
  return sources->ids ? sources->vertices[i] : sources->only_vertex;
}

/* For a source, or a distance that its owner tells of. No two threads may have the same vertex. */
PORTABLE void learn_distance(const struct weighted_search *search, local_index vertex,
                             distance_key key) {
  distance_key before = distance_of(search, vertex, search->single);
  if (key >= before)
    return;
  note_touched(search, vertex, before, search->single);
  set_item(search->distances, vertex, key, search->single);
  note_pending(search, vertex, key);
}

/* Per source. */
struct start_at_sources_args {
  struct weighted_search search;
  struct weighted_sources sources;
};

OPERATION(start_at_sources, i) {
  bit_id id = nth_source_id(&args->sources, i);
  local_index vertex = local_of_id(&args->search.ghosts, id);
  if (id == NO_VERTEX)
    atomic_add_u32(&args->search.counters->isolated_sources, 1);
  else if (vertex != NO_VERTEX)
    learn_distance(&args->search, vertex, 0);
}
