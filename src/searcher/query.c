/* Checking a query, and bringing its vertex sets to the device. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/same_options.h"
#include "kernels/shard/query.h"
#include "partition/ranks/device_arrays.h"
#include "src/searcher/searcher.h"

spate_status check_vertex(const spate_searcher *searcher, const char *role, spate_vertex vertex) {
  if ((uint64_t)vertex >= searcher->info.vertices)
    return FAIL(SPATE_ERROR_INPUT, "%s %" PRId64 " is not among the %" PRIu64 " vertices of %s",
                role, vertex, searcher->info.vertices, searcher->graph->edges.name);
  return SPATE_OK;
}

spate_status check_has_sources(const spate_searcher *searcher) {
  return searcher->query.sources.count ? SPATE_OK
                                       : FAIL(SPATE_ERROR_INPUT, "a search needs a source");
}

static int compare_u32(const void *a, const void *b) {
  uint32_t left = *(const uint32_t *)a;
  uint32_t right = *(const uint32_t *)b;
  return (left > right) - (left < right);
}

bool vertex_set_has(const struct vertex_set *set, stored_index vertex) {
  return set->count && bsearch(&vertex, set->items, set->count, sizeof vertex, compare_u32);
}

static spate_status make_set(spate_searcher *searcher, const char *role, const spate_vertex *list,
                             uint64_t count, struct vertex_set *set) {
  if (count == 0)
    return SPATE_OK;
  if (!list)
    return FAIL(SPATE_ERROR_INPUT, "the query counts %" PRIu64 " of %s but has no list", count,
                role);
  TRY(HOST_ARRAY(&searcher->query.pool, set->items, count));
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

spate_status find_id(spate_searcher *searcher, stored_index vertex, bit_id *id) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  return spread_share(searcher->context, &numbering->by_stored, numbering->id_of, vertex, id);
}

spate_status find_ids(spate_searcher *searcher, const stored_index *vertices, uint64_t count,
                      bit_id *ids) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct router router = router_for(searcher->context, &scratch, count);
  return spread_look_up(&router, &numbering->by_stored, numbering->id_of, vertices, count, ids);
}

static spate_status upload_set(spate_searcher *searcher, struct vertex_set *set) {
  TRY(DEVICE_ARRAY(searcher->device, &searcher->query.pool, set->on_device, 2ULL * set->count));
  set->ids = set->on_device + set->count;
  device_copy(searcher->device, set->on_device, set->items, set->count * sizeof *set->items);
  return find_ids(searcher, set->on_device, set->count, set->ids);
}

static spate_status check_sources_are_kept(spate_searcher *searcher) {
  const struct vertex_set *sources = &searcher->query.sources;
  const struct vertex_set *avoided = &searcher->query.avoided;
  for (uint32_t i = 0; avoided->count && i < sources->count; i++) {
    if (!vertex_set_has(avoided, sources->items[i]))
      continue;
    char id[MOST_QUOTED + 1];
    TRY(graph_describe_vertex(searcher->graph, sources->items[i], id, sizeof id));
    return FAIL(SPATE_ERROR_INPUT, "the source '%s' is also an avoided vertex", id);
  }
  return SPATE_OK;
}

/* Adds the set to one of the searcher's bitsets by id, which it makes if need be. */
static spate_status mark_ids(spate_searcher *searcher, const struct vertex_set *set, int which,
                             const uint32_t **bits) {
  uint32_t **kept = &searcher->id_sets[which];
  if (set->count == 0)
    return SPATE_OK;
  if (!*kept)
    TRY(DEVICE_ZEROS(searcher->device, &searcher->pool, *kept,
                     searcher->sharded.numbering.layout.words));
  *bits = *kept;
  FOR_EACH(searcher->device, mark_vertices, set->count, .items = set->ids, .first = 0,
           .count = NO_VERTEX, .bits = *kept);
  return SPATE_OK;
}

/* By the lists, so that a small query need not pay for a whole bitset. */
static void unmark_sets(const spate_searcher *searcher) {
  const struct query *query = &searcher->query;
  if (query->filter.avoided)
    FOR_EACH(searcher->device, unmark_ids, query->avoided.count, .ids = query->avoided.ids,
             .bits = searcher->id_sets[0]);
  if (query->filter.stopped && query->stops.count) {
    FOR_EACH(searcher->device, unmark_ids, query->avoided.count, .ids = query->avoided.ids,
             .bits = searcher->id_sets[1]);
    FOR_EACH(searcher->device, unmark_ids, query->stops.count, .ids = query->stops.ids,
             .bits = searcher->id_sets[1]);
  }
}

static spate_status make_sets(spate_searcher *searcher) {
  struct query *query = &searcher->query;
  const spate_query *given = &query->given;
  TRY(make_set(searcher, "source", given->sources, given->source_count, &query->sources));
  TRY(make_set(searcher, "avoided vertex", given->avoid, given->avoid_count, &query->avoided));
  TRY(make_set(searcher, "stop vertex", given->stop_at, given->stop_count, &query->stops));
  if (given->source_count) { /* spate_bfs_each returns them as a column */
    spate_vertex *copy;
    TRY(HOST_ARRAY(&query->pool, copy, given->source_count));
    query->given.sources = memcpy(copy, given->sources, given->source_count * sizeof *copy);
  }
  return SPATE_OK;
}

static spate_status upload_sets(spate_searcher *searcher) {
  struct query *query = &searcher->query;
  if (query->sources.count > 1)
    TRY(upload_set(searcher, &query->sources));
  if (query->avoided.count)
    TRY(upload_set(searcher, &query->avoided));
  if (query->stops.count)
    TRY(upload_set(searcher, &query->stops));
  TRY(mark_ids(searcher, &query->avoided, 0, &query->filter.avoided));
  if (query->stops.count == 0)
    query->filter.stopped = query->filter.avoided;
  else
    TRY(mark_ids(searcher, &query->avoided, 1, &query->filter.stopped));
  return mark_ids(searcher, &query->stops, 1, &query->filter.stopped);
}

static spate_status count_allowed_arcs(spate_searcher *searcher, uint32_t allow_mask,
                                       uint64_t *allowed) {
  SCOPED_POOL(scratch);
  const struct sharded_graph *sharded = &searcher->sharded;
  *allowed = allow_mask & DEFAULT_KIND ? sharded->arcs : 0;
  const struct edge_source *edges = &searcher->graph->edges;
  if (!edges->has_kinds || (edges->numbers_kinds && !searcher->query.entries.numbers))
    return SPATE_OK;
  uint64_t *tally;
  TRY(DEVICE_ZEROS(searcher->device, &scratch, tally, SUM_SLOTS));
  for (const struct shard_view *shard = sharded->shards; shard < sharded->shards + sharded->count;
       shard++)
    FOR_EACH(searcher->device, count_allowed, divide_up(shard->arcs, ENTRIES_PER_RUN),
             .kinds = shard->by_destination.kinds, .arcs = shard->arcs, .allow_mask = allow_mask,
             .allowed = tally);
  TRY(device_read_sum(searcher->device, tally, allowed));
  return team_sum(searcher->team, allowed);
}

static spate_status count_mask(spate_searcher *searcher) {
  struct mask_count *mask = &searcher->mask;
  uint32_t allow_mask = searcher->query.filter.allow_mask;
  for (uint64_t i = 0; i < min_u64(searcher->counted, COUNT_OF(searcher->counted_masks)); i++)
    if (searcher->counted_masks[i].allow_mask == allow_mask) {
      *mask = searcher->counted_masks[i];
      return SPATE_OK;
    }
  uint64_t allowed_arcs;
  TRY(count_allowed_arcs(searcher, allow_mask, &allowed_arcs));
  *mask = (struct mask_count){allow_mask, allowed_arcs};
  searcher->counted_masks[searcher->counted++ % COUNT_OF(searcher->counted_masks)] = *mask;
  return SPATE_OK;
}

static uint64_t set_hash(const struct vertex_set *set) {
  return XXH3_64bits(set->items, set->count * sizeof *set->items);
}

/* Lists are sets, so their order and their repeats may differ. */
static void expect_same_query(spate_searcher *searcher, const char *call) {
  const struct query *query = &searcher->query;
  const spate_query *given = &query->given;
  team_expect_same(searcher->team, "query", hash_of_text(call));
  EXPECT_SAME_OPTIONS(
      searcher->team, "query", *given, BY_HASH(given->sources, set_hash(&query->sources)),
      BY_HASH(given->avoid, set_hash(&query->avoided)),
      BY_HASH(given->stop_at, set_hash(&query->stops)), NOT_COMPARED(given->source_count),
      NOT_COMPARED(given->avoid_count), NOT_COMPARED(given->stop_count),
      BY_HASH(given->allow, query_kinds_hash(searcher)), NOT_COMPARED(given->allow_kinds),
      NOT_COMPARED(given->allow_count), BY_TEXT(given->pattern));
}

/* Under `leaves_stops`, lets searches go on from the sources, and from no other stop vertex. */
static spate_status open_sources(spate_searcher *searcher) {
  struct query *query = &searcher->query;
  const struct vertex_set *sources = &query->sources;
  if (!leaves_stops(query) || !sources->count)
    return SPATE_OK;
  bit_id only = NO_VERTEX;
  if (!sources->ids)
    TRY(find_id(searcher, sources->items[0], &only));
  FOR_EACH(searcher->device, open_ids, sources->count, .ids = sources->ids, .only = only,
           .stopped = searcher->id_sets[1]);
  return SPATE_OK;
}

spate_status query_from_source(spate_searcher *searcher, stored_index source, source_search search,
                               void *user) {
  struct query *query = &searcher->query;
  struct vertex_set given = query->sources;
  query->sources = (struct vertex_set){1, &source};
  spate_status status = open_sources(searcher);
  if (status == SPATE_OK)
    status = search(searcher, user);
  if (leaves_stops(query))
    FOR_EACH(searcher->device, mark_vertices, query->stops.count, .items = query->stops.ids,
             .first = 0, .count = NO_VERTEX, .bits = searcher->id_sets[1]);
  query->sources = given;
  return status;
}

spate_status refuse_with_pattern(const spate_searcher *searcher, bool is_asked, const char *what) {
  if (is_asked && searcher->query.given.pattern)
    return FAIL(SPATE_ERROR_INPUT,
                "a pattern gives depths, paths and lengths by hops, and cannot go with %s", what);
  return SPATE_OK;
}

spate_status query_take(spate_searcher *searcher, const char *call, const spate_query *given) {
  if (searcher->copy != searcher)
    return FAIL(SPATE_ERROR_INPUT,
                "this searcher holds %u copies of the graph, which serve only jobs of many "
                "searches; load it with all ranks as graph shards",
                searcher->groups.count);
  TRY(query_take_for_jobs(searcher, call, given));
  return open_sources(searcher);
}

/* NOLINTNEXTLINE(misc-no-recursion): a copy has no copies */
spate_status query_take_for_jobs(spate_searcher *searcher, const char *call,
                                 const spate_query *theirs) {
  struct query *query = &searcher->query;
  const spate_query *given = &query->given;
  /* The new query may point into the old result, as when steps are chained. */
  SCOPED_POOL(old_query);
  SCOPED_POOL(old_result);
  unmark_sets(searcher);
  pool_move(&old_query, &query->pool);
  pool_move(&old_result, &searcher->result.pool);
  *query = (struct query){0};
  searcher->result = (struct result){0};
  searcher->queries++;
  TRY(options_adopt(&query->given, sizeof *given, theirs));
  if ((unsigned)given->strategy > SPATE_STRATEGY_FOUR_RUSSIANS)
    return FAIL(SPATE_ERROR_INPUT, "unknown strategy %d", (int)given->strategy);
  if (given->dense_threshold_pct > 100)
    return FAIL(SPATE_ERROR_INPUT, "the dense threshold is %u%%, not 1 to 100",
                given->dense_threshold_pct);
  TRY(graph_filter_kinds(searcher->graph, given, &query->pool, &query->entries));
  query->filter.allow_mask = query->entries.mask;
  query->max_depth = given->max_depth ? given->max_depth : UINT32_MAX;
  if (given->sources_only)
    query->max_depth = 0;
  TRY(refuse_with_pattern(searcher, !text_is_any(whole_text(call), "bfs|path|each|routes"), call));
  TRY(make_sets(searcher));
  expect_same_query(searcher, call);
  /* A rank whose query failed must not be left behind in what follows. */
  TRY(team_agree(searcher->team, SPATE_OK));
  if (query->entries.numbers && !given->pattern && searcher->copy == searcher)
    TRY(query_take_class(searcher));
  searcher_note_call(searcher, call);
  TRY(check_sources_are_kept(searcher));
  if (searcher->copy != searcher)
    return finish_in_group(searcher, query_take_for_jobs(searcher->copy, call, theirs));
  searcher->mask = (struct mask_count){query->filter.allow_mask, searcher->sharded.arcs};
  if (!given->pattern)
    TRY(count_mask(searcher));
  return upload_sets(searcher);
}

stored_index kept_vertex(const struct vertex_set *avoided, uint64_t before) {
  uint32_t passed = 0;
  for (uint32_t end = avoided->count; passed < end;) {
    uint32_t middle = passed + (end - passed) / 2;
    if (avoided->items[middle] - middle <= before)
      passed = middle + 1;
    else
      end = middle;
  }
  return (stored_index)(before + passed);
}

struct shard_view query_shard(const spate_searcher *searcher, uint32_t index) {
  struct shard_view shard = searcher->sharded.shards[index];
  if (searcher->mask.allowed_arcs == searcher->sharded.arcs)
    shard.by_destination.kinds = shard.by_source.kinds = NULL;
  return shard;
}

spate_status vertex_set_bits(spate_searcher *searcher, const struct vertex_set *set,
                             struct pool *pool, uint32_t **bits) {
  struct device *device = searcher->device;
  *bits = NULL;
  if (set->count == 0)
    return SPATE_OK;
  const struct spread *slab = &searcher->sharded.numbering.by_stored;
  TRY(DEVICE_ZEROS(device, pool, *bits, bitset_words(slab->count)));
  if (set->on_device) {
    FOR_EACH(device, mark_vertices, set->count, .items = set->on_device,
             .first = (uint32_t)slab->first, .count = (uint32_t)slab->count, .bits = *bits);
    return SPATE_OK;
  }
  uint32_t index = spread_index(slab, set->items[0]);
  uint32_t word = bit_of(index);
  if (index < slab->count)
    device_copy(device, *bits + (index >> 5), &word, sizeof word);
  return device_wait(device);
}
