#include "src/algorithms/bfs/engine/plan_cache.h"

#include "base/clock.h"
#include "kernels/device/gpu.h"
#include "src/searcher/searcher.h"

enum { MOST_PLANS = 128 };

struct cached_plan {
  struct plan_key key;
  struct plan plan;
  double making_seconds;
  struct cached_plan *older;
};

struct cached_graph {
  struct graph_key key;
  void *graph;
  struct pool *holder; /* the exchange's, which must be able to end the graph first */
  double making_seconds;
  struct cached_graph *older;
};

static double count_miss(struct plan_cache *cache, double start) {
  double seconds = clock_seconds() - start;
  cache->counts.entries++;
  cache->counts.misses++;
  cache->counts.making_seconds += seconds;
  return seconds;
}

static void count_hit(struct plan_cache *cache, double making_seconds) {
  cache->counts.hits++;
  cache->counts.saved_seconds += making_seconds;
}

spate_status plan_cache_create(struct pool *pool, struct device *device,
                               struct plan_cache **cache) {
  TRY(HOST_ARRAY(pool, *cache, 1));
  **cache = (struct plan_cache){.pool = pool, .device = device, .capacity = MOST_PLANS};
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
  struct plan_shape shape = {key->kind, key->words, subject->slice_words, key->edge_count,
                             subject->sharing_parts};
  double start = clock_seconds();
  struct plan plan;
  struct cached_plan *entry;
  TRY(programs_of(cache->device)->make_plan(cache->device, &shape, &plan));
  TRY(HOST_ARRAY(cache->pool, entry, 1));
  *entry = (struct cached_plan){*key, plan, count_miss(cache, start), cache->newest};
  cache->newest = entry;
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
    count_hit(cache, found->making_seconds);
  } else {
    TRY(add_plan(cache, &key, subject));
  }
  *plan = &cache->newest->plan;
  if (cache->counts.entries - cache->counts.graphs > cache->capacity)
    evict_beyond_capacity(cache);
  return SPATE_OK;
}

static void forget_graphs(void *owner, void *memory, uint64_t bytes) {
  struct plan_cache *cache = owner;
  (void)bytes;
  for (struct cached_graph **link = &cache->graphs; *link;) {
    struct cached_graph *entry = *link;
    if (entry->key.memory != memory) {
      link = &entry->older;
      continue;
    }
    *link = entry->older;
    pool_free(entry->holder, entry->graph);
    pool_free(cache->pool, entry);
    cache->counts.entries--;
    cache->counts.graphs--;
  }
}

spate_status plan_cache_admit(struct plan_cache *cache, struct pool *memory) {
  return pool_adopt(memory, memory, 0, forget_graphs, cache);
}

static spate_status add_graph(struct plan_cache *cache, struct exchange *exchange,
                              struct graph_key key, spate_status (*queue)(void *user), void *user) {
  struct device *device = cache->device;
  struct cached_graph *entry;
  void *graph;
  double start = clock_seconds();
  TRY(device->gpu->begin_graph(device));
  spate_status queued = queue(user);
  spate_status ended = device->gpu->end_graph(device, &exchange->graphs, &graph);
  TRY(queued);
  TRY(ended);
  TRY(HOST_ARRAY(cache->pool, entry, 1));
  *entry =
      (struct cached_graph){key, graph, &exchange->graphs, count_miss(cache, start), cache->graphs};
  cache->graphs = entry;
  cache->counts.graphs++;
  return device->gpu->run_graph(device, graph);
}

spate_status plan_cache_run_graph(struct plan_cache *cache, struct exchange *exchange,
                                  struct graph_key key, spate_status (*queue)(void *user),
                                  void *user) {
  const struct cached_graph *found = cache->graphs;
  while (found &&
         (found->key.memory != key.memory || found->key.segment_capacity != key.segment_capacity))
    found = found->older;
  if (found)
    count_hit(cache, found->making_seconds);
  spate_status status = found ? cache->device->gpu->run_graph(cache->device, found->graph)
                              : add_graph(cache, exchange, key, queue, user);
  /* The peers are in the graph's collectives by now, and would never come to a vote. */
  return status == SPATE_OK ? SPATE_OK : team_break(exchange->team);
}

const spate_plan_cache_info *spate_searcher_get_plan_cache(const spate_searcher *searcher) {
  static const spate_plan_cache_info unused;
  spate_context *context = searcher->copy->context;
  if (!context->plan_cache)
    (void)plan_cache_create(&context->pool, &context->device, &context->plan_cache);
  return context->plan_cache ? &context->plan_cache->counts : &unused;
}
