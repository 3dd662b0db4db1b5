/* Checking a query, and bringing its vertex sets to the device. */
#include <inttypes.h>
#include <stdlib.h>

#include "src/traverse/searcher.h"

spate_status check_vertex(const spate_searcher *searcher, const char *role, spate_vertex vertex) {
  if ((uint64_t)vertex >= searcher->info.vertices)
    return FAIL(SPATE_ERROR_INPUT, "%s %" PRId64 " is not among the %" PRIu64 " vertices of %s",
                role, vertex, searcher->info.vertices, searcher->graph->edges.name);
  return SPATE_OK;
}

spate_status check_has_sources(const spate_searcher *searcher) {
  return searcher->question.sources.count ? SPATE_OK
                                          : FAIL(SPATE_ERROR_INPUT, "a search needs a source");
}

spate_status check_range(const spate_searcher *searcher, spate_vertex first, uint64_t count) {
  uint64_t vertices = searcher->info.vertices;
  if ((uint64_t)first > vertices || count > vertices - (uint64_t)first)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " vertices from index %" PRId64 " are not all among the %" PRIu64
                " of %s",
                count, first, vertices, searcher->graph->edges.name);
  return SPATE_OK;
}

static int compare_u32(const void *a, const void *b) {
  uint32_t left = *(const uint32_t *)a;
  uint32_t right = *(const uint32_t *)b;
  return (left > right) - (left < right);
}

static spate_status make_set(spate_searcher *searcher, const char *role, const spate_vertex *list,
                             uint64_t count, struct vertex_set *set) {
  if (count == 0)
    return SPATE_OK;
  if (!list)
    return FAIL(SPATE_ERROR_INPUT, "the query counts %" PRIu64 " of %s but has no list", count,
                role);
  TRY(HOST_ARRAY(&searcher->question.pool, set->items, count));
  for (uint64_t i = 0; i < count; i++) {
    TRY(check_vertex(searcher, role, list[i]));
    set->items[i] = (uint32_t)list[i];
  }
  qsort(set->items, count, sizeof *set->items, compare_u32);
  for (uint64_t i = 0; i < count; i++)
    if (set->count == 0 || set->items[i] != set->items[set->count - 1])
      set->items[set->count++] = set->items[i];
  return SPATE_OK;
}

static spate_status upload_set(spate_searcher *searcher, struct vertex_set *set) {
  TRY(DEVICE_ARRAY(searcher->device, &searcher->question.pool, set->on_device, set->count));
  device_copy(searcher->device, set->on_device, set->items, set->count * sizeof *set->items);
  return SPATE_OK;
}

static spate_status check_sources_are_kept(spate_searcher *searcher) {
  const struct vertex_set *sources = &searcher->question.sources;
  const struct vertex_set *avoided = &searcher->question.avoided;
  for (uint32_t i = 0; avoided->count && i < sources->count; i++) {
    if (!bsearch(&sources->items[i], avoided->items, avoided->count, sizeof(uint32_t), compare_u32))
      continue;
    const char *id;
    TRY(spate_graph_vertex_id(searcher->graph, sources->items[i], &id));
    return FAIL(SPATE_ERROR_INPUT, "the source '%s' is also an avoided vertex", id);
  }
  return SPATE_OK;
}

/* Adds the set to a bitset by id, which it makes if need be. */
static spate_status mark_ids(spate_searcher *searcher, const struct vertex_set *set,
                             uint32_t **bits) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  if (set->count == 0)
    return SPATE_OK;
  if (!*bits)
    TRY(DEVICE_ZEROS(searcher->device, &searcher->question.pool, *bits, numbering->layout.words));
  FOR_EACH(searcher->device, mark_vertices, set->count, set->on_device, numbering->id_of, *bits);
  return SPATE_OK;
}

static spate_status make_sets(spate_searcher *searcher) {
  struct question *question = &searcher->question;
  const spate_query *query = &question->query;
  TRY(make_set(searcher, "source", query->sources, query->source_count, &question->sources));
  TRY(make_set(searcher, "avoided vertex", query->avoid, query->avoid_count, &question->avoided));
  TRY(make_set(searcher, "stop vertex", query->stop_at, query->stop_count, &question->stops));
  TRY(check_sources_are_kept(searcher));
  if (query->source_count) { /* spate_bfs_each hands them out again */
    spate_vertex *copy;
    TRY(HOST_ARRAY(&question->pool, copy, query->source_count));
    question->query.sources = memcpy(copy, query->sources, query->source_count * sizeof *copy);
  }
  if (question->sources.count > 1)
    TRY(upload_set(searcher, &question->sources));
  if (question->avoided.count)
    TRY(upload_set(searcher, &question->avoided));
  if (question->stops.count)
    TRY(upload_set(searcher, &question->stops));
  TRY(mark_ids(searcher, &question->avoided, &question->avoided_ids));
  TRY(mark_ids(searcher, &question->avoided, &question->muted_ids));
  return mark_ids(searcher, &question->stops, &question->muted_ids);
}

spate_status question_ask(spate_searcher *searcher, const spate_query *given) {
  struct question *question = &searcher->question;
  /* The new query may point into the old answer, as when steps are chained. */
  SCOPED_POOL(previous);
  previous.newest = question->pool.newest;
  *question = (struct question){.target = NO_VERTEX};
  searcher->answer = (struct answer){0};
  spate_query *query = &question->query;
  TRY(options_adopt(query, sizeof *query, given));
  if ((unsigned)query->strategy > SPATE_STRATEGY_FOUR_RUSSIANS)
    return FAIL(SPATE_ERROR_INPUT, "unknown strategy %d", (int)query->strategy);
  if (query->dense_threshold_pct > 100)
    return FAIL(SPATE_ERROR_INPUT, "the dense threshold is %u%%, not 1 to 100",
                query->dense_threshold_pct);
  question->allow_mask = query->allow_mask ? query->allow_mask : UINT32_MAX;
  question->max_depth = query->max_depth ? query->max_depth : UINT32_MAX;
  if (query->allows_none)
    question->allow_mask = 0;
  if (query->sources_only)
    question->max_depth = 0;
  return make_sets(searcher);
}

struct source_list question_sources(const spate_searcher *searcher) {
  const struct vertex_set *sources = &searcher->question.sources;
  return (struct source_list){sources->count, sources->items[0], sources->on_device,
                              searcher->sharded.numbering.id_of};
}

spate_status vertex_set_bits(spate_searcher *searcher, const struct vertex_set *set,
                             struct pool *pool, uint32_t **bits) {
  struct device *device = searcher->device;
  *bits = NULL;
  if (set->count == 0)
    return SPATE_OK;
  TRY(DEVICE_ZEROS(device, pool, *bits, bitset_words(searcher->info.vertices)));
  if (set->on_device) {
    FOR_EACH(device, mark_vertices, set->count, .vertices = set->on_device, .bits = *bits);
    return SPATE_OK;
  }
  uint32_t word = bit_of(set->items[0]);
  device_copy(device, *bits + (set->items[0] >> 5), &word, sizeof word);
  return device_wait(device);
}
