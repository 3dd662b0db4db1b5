/* What a search against the arcs shares with the sums that follow it. */
#pragma once

#include "kernels/routes/pairs.h"
#include "src/algorithms/routes/host_rows.h"

struct waiting {
  distance_key key;
  uint32_t wave; /* decides between equal keys */
  uint32_t vertex;
};

struct heap {
  struct waiting *items;
  uint64_t count, capacity;
};

static inline bool comes_before(struct waiting a, struct waiting b) {
  return a.key < b.key + (a.wave < b.wave);
}

static inline spate_status heap_add(struct pool *pool, struct heap *heap, struct waiting item) {
  if (heap->count == heap->capacity) {
    heap->capacity = 2 * heap->capacity + 1024;
    TRY(HOST_RESIZE(pool, heap->items, heap->capacity));
  }
  uint64_t place = heap->count++;
  for (; place && comes_before(item, heap->items[(place - 1) / 2]); place = (place - 1) / 2)
    heap->items[place] = heap->items[(place - 1) / 2];
  heap->items[place] = item;
  return SPATE_OK;
}

static inline struct waiting heap_take(struct heap *heap) {
  struct waiting *items = heap->items;
  struct waiting least = items[0];
  struct waiting last = items[--heap->count];
  uint64_t place = 0;
  for (uint64_t child; (child = 2 * place + 1) < heap->count; place = child) {
    child += comes_before(items[child + 1], items[child]);
    if (!comes_before(items[child], last))
      break;
    items[place] = items[child];
  }
  items[place] = last;
  return least;
}

struct label {
  double distance;   /* to the target */
  uint32_t vertices; /* on its route */
  uint32_t number;   /* in a depth-first order of the routes, from 0 at the target */
  bool is_seen;
  bool is_settled;
  bool is_wanted;
};

/* The vertices that a search has settled. */
struct basin {
  struct host_rows host;
  bool single;
  struct label *labels; /* by id */
  bit_id *settled;      /* in that order */
  uint32_t count;
  double margin; /* rounding cannot make a route win that is longer than the best by more */
};

/* rounded.c. Gives the wanted labels the distance and vertices that a search from each would find.
 * It leaves them without vertices if it has no room, once ties have cost a source more than
 * `most_work` vertices on average, or at the `deadline`, in rough_seconds. */
spate_status sum_from_sources(const struct basin *basin, uint64_t most_work, double deadline);
