#include "src/traverse/plan_cache.h"

#include "base/tuning.h"

enum { DEFAULT_CAPACITY = 128, MOST_CAPACITY = 1 << 12 };

struct cached_plan {
  struct plan_key key;
  struct plan plan;
  struct cached_plan *older;
};

spate_status plan_cache_create(struct pool *pool, struct device *device,
                               struct plan_cache **cache) {
  uint32_t capacity = DEFAULT_CAPACITY;
  TRY(tuning_read_u32("SPATE_PLAN_CACHE", 1, MOST_CAPACITY, &capacity));
  TRY(HOST_ARRAY(pool, *cache, 1));
  **cache = (struct plan_cache){.pool = pool, .device = device, .capacity = capacity};
  return SPATE_OK;
}

static void evict_beyond_capacity(struct plan_cache *cache) {
  struct cached_plan **link = &cache->newest;
  for (uint32_t kept = 0; *link && kept < cache->capacity; kept++)
    link = &(*link)->older;
  while (*link) {
    struct cached_plan *evicted = *link;
    *link = evicted->older;
    pool_free(cache->pool, evicted);
    cache->counts.entries--;
    cache->counts.evictions++;
  }
}

static spate_status add_plan(struct plan_cache *cache, const struct plan_key *key,
                             const struct plan_subject *subject) {
  struct plan_shape shape = {key->kind, key->words, subject->slice_words, key->edge_count};
  struct plan plan;
  struct cached_plan *entry;
  TRY(programs_of(cache->device)->make_plan(cache->device, &shape, &plan));
  TRY(HOST_ARRAY(cache->pool, entry, 1));
  *entry = (struct cached_plan){*key, plan, cache->newest};
  cache->newest = entry;
  cache->counts.entries++;
  cache->counts.misses++;
  return SPATE_OK;
}

spate_status plan_cache_get(struct plan_cache *cache, enum program kind,
                            const struct plan_subject *subject, const struct plan **plan) {
  struct plan_key key = plan_key_for(kind, subject);
  struct cached_plan **link = &cache->newest;
  while (*link && !plan_keys_equal(&(*link)->key, &key))
    link = &(*link)->older;
  struct cached_plan *found = *link;
  if (found) {
    *link = found->older;
    found->older = cache->newest;
    cache->newest = found;
    cache->counts.hits++;
  } else {
    TRY(add_plan(cache, &key, subject));
  }
  *plan = &cache->newest->plan;
  if (cache->counts.entries > cache->capacity)
    evict_beyond_capacity(cache);
  return SPATE_OK;
}
