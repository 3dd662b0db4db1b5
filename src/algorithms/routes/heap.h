/* A binary heap on the host, for Dijkstra's search. */
#pragma once

#include "base/pool.h"
#include "kernels/shard/parent_rule.h"

struct heap {
  struct arrival *items;
  uint64_t count, capacity;
};

static inline spate_status heap_add(struct pool *pool, struct heap *heap, struct arrival item) {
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

static inline struct arrival heap_take(struct heap *heap) {
  struct arrival *items = heap->items;
  struct arrival least = items[0];
  struct arrival last = items[--heap->count];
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
