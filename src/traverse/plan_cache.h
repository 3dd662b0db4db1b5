/* One rank's plans, with the least recently used evicted first. Everything here is local. */
#ifndef SRC_TRAVERSE_PLAN_CACHE_H
#define SRC_TRAVERSE_PLAN_CACHE_H

#include "kernels/traverse/plan.h"
#include "spate/search.h"
#include "src/traverse/plan_key.h"

struct plan_cache {
  struct pool *pool;
  struct device *device;
  uint32_t capacity; /* SPATE_PLAN_CACHE; ranks need not agree */
  struct cached_plan *newest;
  spate_plan_cache_info counts;
};

/* The cache and its plans belong to the pool. */
spate_status plan_cache_create(struct pool *pool, struct device *device, struct plan_cache **cache);

/* Makes the plan on a miss. It lasts until the next look-up. */
spate_status plan_cache_get(struct plan_cache *cache, enum program kind,
                            const struct plan_subject *subject, const struct plan **plan);

#endif
