/* The state of a search by weight, on one rank. The method is in src/algorithms/sssp/distances.c.
 */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/distance_key.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/weighted_view.h"
#include "kernels/sssp/pace.h"

/* Arcs of a vertex that are still to be relaxed, from the `cursor`th on. The key is the vertex's
 * distance, plus that arc's weight unless it is the first. */
struct __attribute__((aligned(16))) task {
  bit_id id;
  uint32_t cursor;
  distance_key key;
};

/* See shelf.h. */
struct shelf {
  uint32_t *marks;     /* a bitset by id */
  distance_key *least; /* by word */
};

PORTABLE void shelve(struct shelf shelf, struct task task) {
  atomic_or_u32(&shelf.marks[task.id >> 5], bit_of(task.id));
  atomic_lower_u64(&shelf.least[task.id >> 5], task.key);
}

/* Own vertices, each at most once. */
struct own_list {
  bit_id *ids;
  uint32_t *count;
  uint32_t *listed; /* a bitset by id */
};

PORTABLE void list_once(const struct own_list *list, bit_id id) {
  if (!(atomic_or_u32(&list->listed[id >> 5], bit_of(id)) & bit_of(id)))
    list->ids[atomic_add_u32(list->count, 1)] = id;
}

/* No two threads may have the same id. */
PORTABLE void unlist(uint32_t *listed, bit_id id) {
  if (atomic_read_u32(&listed[id >> 5]) & bit_of(id))
    atomic_add_u32(&listed[id >> 5], -bit_of(id));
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
  bool single;
  void *distances; /* of all ids, as floats or doubles */
  distance_key limit;
  bit_id target;
  struct filter filter;
  struct search_counters *counters;
  struct task *piles[2];
  uint32_t pile_capacity;
  uint32_t touched_capacity;
  bit_id *touched;          /* optional: the ids that have a distance */
  struct own_list unshared; /* on several ranks: the vertices whose distances the others lack */
  struct shelf shelf;
  distance_key ceiling; /* farther tasks go to the shelf; NO_KEY while that is not in use */
};

/* May be older than another thread's write in the same operation. */
PORTABLE distance_key distance_of(const struct weighted_search *search, bit_id id, bool single) {
  return single ? ((const uint32_t *)search->distances)[id]
                : ((const uint64_t *)search->distances)[id];
}

PORTABLE distance_key latest_distance(const struct weighted_search *search, bit_id id,
                                      bool single) {
  return single ? atomic_read_u32((const uint32_t *)search->distances + id)
                : atomic_read_u64((const uint64_t *)search->distances + id);
}

PORTABLE void set_distance(const struct weighted_search *search, bit_id id, distance_key key,
                           bool single) {
  if (single)
    ((uint32_t *)search->distances)[id] = (uint32_t)key;
  else
    ((uint64_t *)search->distances)[id] = key;
}

/* Lowers an item of an array of 32 or 64 bits, and gives what it was. */
PORTABLE uint64_t lower_item(void *array, bit_id id, uint64_t value, bool narrow) {
#ifdef __CUDA_ARCH__
  return narrow ? atomicMin((uint32_t *)array + id, (uint32_t)value)
                : atomicMin((unsigned long long *)array + id, value);
#else
  for (;;) {
    uint64_t seen =
        narrow ? atomic_read_u32((uint32_t *)array + id) : atomic_read_u64((uint64_t *)array + id);
    if (value >= seen ||
        (narrow
             ? __sync_bool_compare_and_swap((uint32_t *)array + id, (uint32_t)seen, (uint32_t)value)
             : __sync_bool_compare_and_swap((uint64_t *)array + id, seen, value)))
      return seen;
  }
#endif
}

/* No greater distance matters. Once the search is over, a vertex with one counts as unreached. */
PORTABLE distance_key distance_bound(const struct weighted_search *search, bool single) {
  return search->target == NO_VERTEX
             ? search->limit
             : min_u64(search->limit, latest_distance(search, search->target, single));
}

/* After a search: the unreached key for NO_VERTEX, and for an id that is beyond the bound. */
PORTABLE distance_key final_distance(const struct weighted_search *search, bit_id id) {
  distance_key key = id == NO_VERTEX ? UINT64_MAX : distance_of(search, id, search->single);
  return key <= distance_bound(search, search->single) ? key : unreached_key(search->single);
}

PORTABLE void note_touched(const struct weighted_search *search, bit_id id, distance_key before,
                           bool single) {
  uint32_t *count = &search->counters->touched;
  if (!search->touched || before != unreached_key(single) || *count > search->touched_capacity)
    return;
  uint32_t place = atomic_add_u32(count, 1);
  if (place < search->touched_capacity)
    search->touched[place] = id;
}

/* After an own vertex's distance has fallen. */
PORTABLE void note_nearer(const struct weighted_search *search, bit_id id, distance_key before,
                          bool single) {
  note_touched(search, id, before, single);
  if (search->unshared.ids)
    list_once(&search->unshared, id);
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
PORTABLE void note_pending(const struct weighted_search *search, bit_id id, distance_key key) {
  struct task task = {id, 0, key};
  if (key > search->ceiling)
    shelve(search->shelf, task);
  else
    add_to_pile(search, search->counters->round_number, task);
  atomic_lower_u64(&search->counters->least_changed, key);
}

/* Some ids, which may include NO_VERTEX. Without a list they are all ids, or all own ones. */
struct some_ids {
  struct words list;
  bool own; /* leave out those of other ranks */
};

PORTABLE bit_id id_at(const struct weighted_search *search, const struct some_ids *ids,
                      uint64_t i) {
  const struct layout *layout = &search->graph.layout;
  if (!ids->list.first)
    return ids->own ? own_id(layout, (local_index)i) : (bit_id)i;
  bit_id id = *word_at(ids->list, i);
  return ids->own && layout->ranks > 1 && owner_of(layout, id) != layout->rank ? NO_VERTEX : id;
}

struct forget_distances_args {
  struct weighted_search search;
  struct some_ids ids;
};

OPERATION(forget_distances, i) {
  const struct weighted_search *search = &args->search;
  set_distance(search, id_at(search, &args->ids, i), unreached_key(search->single), search->single);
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

/* For a distance that all ranks learn together. */
PORTABLE void learn_distance(const struct weighted_search *search, bit_id id, distance_key key) {
  note_touched(search, id, distance_of(search, id, search->single), search->single);
  set_distance(search, id, key, search->single);
  if (rows_at(&search->graph.by_source.bounds, id).length)
    note_pending(search, id, key);
}

/* Per source. */
struct start_at_sources_args {
  struct weighted_search search;
  struct weighted_sources sources;
};

OPERATION(start_at_sources, i) {
  bit_id id = nth_source_id(&args->sources, i);
  if (id == NO_VERTEX)
    atomic_add_u32(&args->search.counters->isolated_sources, 1);
  else
    learn_distance(&args->search, id, 0);
}

/* Per place of a rank's slot. Takes `count` ids off a list, with their distances or else their
 * `labels`, and pads with NO_VERTEX. */
struct pack_updates_args {
  struct weighted_search search;
  struct own_list list;
  uint64_t count;
  const uint32_t *labels;
  struct task *slot;
};

OPERATION(pack_updates, i) {
  struct task item = {i < args->count ? args->list.ids[i] : NO_VERTEX, 0, 0};
  if (item.id != NO_VERTEX) {
    unlist(args->list.listed, item.id);
    item.key = args->labels ? args->labels[item.id]
                            : distance_of(&args->search, item.id, args->search.single);
  }
  args->slot[i] = item;
}

/* Per place of all slots. */
struct take_updates_args {
  struct weighted_search search;
  const struct task *slots;
};

OPERATION(take_updates, i) {
  const struct layout *layout = &args->search.graph.layout;
  struct task item = args->slots[i];
  if (item.id != NO_VERTEX && owner_of(layout, item.id) != layout->rank)
    learn_distance(&args->search, item.id, item.key);
}
