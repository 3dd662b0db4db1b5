/* One rank's plans: how each program is launched, and launch graphs of whole batches of levels.
 *
 * A program's plan is local, and the least recently used is evicted first. A graph holds
 * collectives, so all ranks must miss together: it stays as long as the memory that it works in. */
#pragma once

#include "kernels/bfs/plan.h"
#include "partition/ranks/exchange.h"
#include "spate/search.h"
#include "src/algorithms/bfs/engine/plan_key.h"

struct plan_cache {
  struct pool *pool;
  struct device *device;
  uint32_t capacity; /* in plans; ranks need not agree */
  struct cached_plan *newest;
  struct cached_graph *graphs;
  spate_plan_cache_info counts;
};

/* The cache and its plans belong to the pool. */
spate_status plan_cache_create(struct pool *pool, struct device *device, struct plan_cache **cache);

/* Makes the plan on a miss. It lasts until the next look-up. */
spate_status plan_cache_get(struct plan_cache *cache, enum program kind,
                            const struct plan_subject *subject, const struct plan **plan);

struct graph_key {
  const struct pool *memory; /* that the graph works in */
  uint32_t segment_capacity;
};

/* Lets keys name this pool. Their graphs go when it is released. */
spate_status plan_cache_admit(struct plan_cache *cache, struct pool *memory);

/* Collective. Queues the graph for the key. On a miss, it is made of what `queue` queues. */
spate_status plan_cache_run_graph(struct plan_cache *cache, struct exchange *exchange,
                                  struct graph_key key, spate_status (*queue)(void *user),
                                  void *user);
