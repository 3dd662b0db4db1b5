#include "src/algorithms/pattern/search.h"

#include "base/clock.h"
#include "base/hooks.h"
#include "src/algorithms/pattern/automaton.h"

/* For a batch's layers, and again for its nodes. A processor is quickest within its caches, and a
 * GPU needs many searches to fill its launches. */
enum { GPU_BATCH_BYTES = 1 << 30, THREAD_BATCH_BYTES = 4 << 20 };
enum { FIRST_BATCH = 16, BATCH_GROWTH = 4, MOST_BATCH = 1 << 15 };

spate_status reserve_array(struct pattern_search *search, struct buffer *buffer, void *pointer,
                           uint64_t bytes) {
  TRY(buffer_reserve(buffer, search->searcher->device, search->pool, bytes, false));
  memcpy(pointer, &buffer->memory, sizeof buffer->memory);
  return SPATE_OK;
}

static spate_status equip(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct pattern_search *search = workspace;
  struct device *device = searcher->device;
  uint64_t room;
  search->searcher = searcher;
  search->pool = pool;
  search->router = router_for(searcher->context, pool, searcher->sharded.arcs);
  TRY(DEVICE_ARRAY(device, pool, search->product.tally, 1));
  TRY(DEVICE_ARRAY(device, pool, search->product.queue.count, 1));
  TRY(HOST_ARRAY(pool, search->tallies, (uint64_t)searcher->team->size));
  TRY(STAGING_ARRAY(device, pool, search->samples, SAMPLED_ARCS));
  TRY(device_room(device, &room));
  search->most_batch_bytes =
      min_u64(room / 8,
              device->is_gpu ? GPU_BATCH_BYTES : (uint64_t)THREAD_BATCH_BYTES * device->processors);
  return team_reduce(searcher->team, &search->most_batch_bytes, 1, MPI_UINT64_T, MPI_MIN);
}

const struct workspace_type pattern_workspace = {sizeof(struct pattern_search), equip};

static spate_status upload_classes(struct pattern_search *search, const struct pattern *pattern,
                                   uint32_t count) {
  const spate_searcher *searcher = search->searcher;
  const uint32_t *allowed = searcher->query.entries.numbers;
  if (!search->classes_of_kinds)
    TRY(HOST_ARRAY(search->pool, search->classes_of_kinds, count));
  uint32_t *classes = search->classes_of_kinds;
  for (uint32_t kind = 0; kind < count; kind++)
    classes[kind] = 1U << pattern->kind_count;
  for (uint32_t i = 0; i < pattern->kind_count; i++)
    classes[pattern->kinds[i]] = 1U << i;
  for (uint32_t kind = 0; allowed && kind < count; kind++)
    classes[kind] *= bitset_has(allowed, kind);
  TRY(RESERVE(search, classes, search->product.classes, count));
  device_copy(searcher->device, search->classes.memory, classes, count * sizeof *classes);
  return SPATE_OK;
}

static uint64_t search_words(const struct pattern_search *search) {
  return (uint64_t)search->product.layers_per_search * search->product.shard.layout.words;
}

static uint64_t batch_bytes(const struct pattern_search *search) {
  return hook_or(hooks.pattern_batch_bytes, (uint32_t)search->most_batch_bytes);
}

static void set_batch_size(struct pattern_search *search, uint64_t wished) {
  uint64_t fitting = batch_bytes(search) / max_u64(search_words(search) * sizeof(uint32_t), 1);
  search->batch_size = (uint32_t)max_u64(min_u64(min_u64(wished, fitting), MOST_BATCH), 1);
}

spate_status pattern_prepare(spate_searcher *searcher, struct pattern_search **prepared) {
  spate_searcher *copy = searcher->copy;
  struct pattern pattern;
  TRY(pattern_parse(searcher->graph, copy->query.given.pattern, &pattern));
  if (copy->query.given.strategy == SPATE_STRATEGY_FOUR_RUSSIANS)
    return FAIL(SPATE_ERROR_INPUT, "the four-russians strategy cannot follow a pattern");
  if (copy->sharded.simulated)
    return FAIL(SPATE_ERROR_INPUT, "simulated shards cannot follow a pattern");
  TRY(searcher_workspace(copy, &pattern_workspace, (void *)prepared));
  struct pattern_search *search = *prepared;
  struct product *product = &search->product;
  const struct automaton *automaton = &search->automaton;
  automaton_build(copy, &pattern, &search->automaton);
  TRY(RESERVE(search, on_device, product->automaton, 1));
  device_copy(copy->device, search->on_device.memory, automaton,
              offsetof(struct automaton, moves) + automaton->move_count * sizeof(struct move));
  product->shard = *copy->sharded.shards;
  product->filter = copy->query.filter;
  product->layers_per_search =
      automaton->states + ((automaton->accepting & (automaton->accepting - 1)) != 0);
  search->has_samples = false;
  search->level_count = 0;
  set_batch_size(search, FIRST_BATCH);
  return copy->graph->edges.numbers_kinds
             ? upload_classes(search, &pattern, searcher->graph->info.kind_count)
             : SPATE_OK;
}

static spate_status reserve_layers(struct pattern_search *search) {
  uint64_t bytes_before = search->layers.bytes;
  bool had_set_bits = search->has_set_bits;
  search->has_set_bits = true;
  TRY(RESERVE(search, layers, search->product.layers, search->searches * search_words(search)));
  if (had_set_bits || search->layers.bytes != bytes_before)
    device_fill(search->searcher->device, search->layers.memory, 0, search->layers.bytes);
  return SPATE_OK;
}

/* A rank's list lacks the nodes that it sent to others. */
static void clear_layers(struct pattern_search *search, bool has_sent) {
  enum { WORDS_PER_NODE = 16 };
  struct device *device = search->searcher->device;
  uint64_t words = search->searches * search_words(search);
  if (has_sent || own_node_count(search) > words / WORDS_PER_NODE)
    device_fill(device, search->layers.memory, 0, words * sizeof(uint32_t));
  else
    FOR_EACH(device, clear_nodes, own_node_count(search), .product = search->product,
             .nodes = nodes_of(search));
  search->has_set_bits = false;
}

/* Makes room for that many nodes after those so far, which stay. */
static spate_status start_level(struct pattern_search *search, uint64_t nodes) {
  struct device *device = search->searcher->device;
  struct product *product = &search->product;
  uint64_t used = search->level_count ? own_node_count(search) : 0;
  uint64_t all =
      (uint64_t)search->searches * search->automaton.states * product->shard.layout.owned;
  if (!search->nodes.memory ||
      min_u64(used + nodes, all) * sizeof(struct node) > search->nodes.bytes) {
    struct buffer larger = {0};
    TRY(buffer_reserve(&larger, device, search->pool,
                       min_u64(2 * (used + nodes), all) * sizeof(struct node), false));
    if (used)
      device_copy(device, larger.memory, search->nodes.memory, used * sizeof(struct node));
    pool_free(search->pool, search->nodes.memory);
    search->nodes = larger;
  }
  if (search->level_count == search->level_capacity) {
    TRY(HOST_RESIZE(search->pool, search->levels, 2 * search->level_capacity + 16));
    search->level_capacity = 2 * search->level_capacity + 16;
  }
  search->levels[search->level_count] = (struct product_level){{used}};
  product->depth = (uint32_t)search->level_count;
  product->found = nodes_of(search) + used;
  device_fill(device, product->tally, 0, sizeof *product->tally);
  return SPATE_OK;
}

/* Its vote also lets an interrupt end the search. */
static spate_status end_level(struct pattern_search *search) {
  struct team *team = search->searcher->team;
  struct product_level *level = &search->levels[search->level_count++];
  struct node_tally *all = &level->all;
  TRY(device_download(search->searcher->device, &search->tallies[team->rank], search->product.tally,
                      sizeof *all));
  TRY(team_gather(team, search->tallies, sizeof *all));
  for (const struct node_tally *each = search->tallies; each < search->tallies + team->size;
       each++) {
    all->nodes += each->nodes;
    all->matches += each->matches;
    all->targets += each->targets;
    all->arcs[false] += each->arcs[false];
    all->arcs[true] += each->arcs[true];
    all->sent += each->sent;
    all->states |= each->states;
    level->most = max_u64(level->most, each->nodes);
  }
  level->own.count = search->tallies[team->rank].nodes;
  level->shown.frontier = all->nodes;
  return SPATE_OK;
}

static spate_status start_batch(struct pattern_search *search, const struct batch *batch) {
  spate_searcher *searcher = search->searcher;
  struct device *device = searcher->device;
  struct product *product = &search->product;
  bit_id *ids;
  search->searches = batch->are_apart ? batch->source_count : 1;
  search->level_count = search->exchanged_bytes = 0;
  product->lowered = NULL;
  product->target_count = batch->target_count;
  if (batch->target_count) {
    uint64_t *targets;
    TRY(RESERVE(search, targets, targets, 2ULL * batch->target_count));
    product->targets = targets;
    product->lengths = (uint32_t *)(targets + batch->target_count);
    device_copy(device, targets, batch->targets, batch->target_count * sizeof *targets);
    device_fill(device, product->lengths, 0xff, batch->target_count * sizeof *product->lengths);
  }
  TRY(RESERVE(search, sources, ids, batch->source_count));
  device_copy(device, ids, batch->sources, batch->source_count * sizeof *ids);
  TRY(find_ids(searcher, ids, batch->source_count, ids));
  product->open_sources = batch->are_apart && leaves_stops(&searcher->query) ? ids : NULL;
  TRY(reserve_layers(search));
  TRY(start_level(search, batch->source_count));
  product->queue.pieces = NULL;
  FOR_EACH(device, admit_nodes, batch->source_count, .product = *product,
           .message = {batch->source_count, plain_words(ids)}, .are_apart = batch->are_apart);
  return end_level(search);
}

spate_status pattern_run(struct pattern_search *search, const struct batch *batch, bool *is_done) {
  spate_searcher *searcher = search->searcher;
  uint64_t budget = batch_bytes(search) / sizeof(struct node);
  uint64_t nodes = 0;
  uint64_t most_nodes = 0;
  uint64_t targets = 0;
  bool has_sent = false;
  TRY(start_batch(search, batch));
  for (double start = clock_seconds(); true;) {
    struct node_tally found = search->levels[search->level_count - 1].all;
    uint64_t offers = most_offers(search, &found);
    nodes += found.nodes;
    targets += found.targets;
    has_sent |= found.sent > 0;
    *is_done = !offers || search->level_count > searcher->query.max_depth ||
               (targets && targets == batch->target_count);
    most_nodes = max_u64(most_nodes, *is_done ? 0 : nodes + offers);
    if (*is_done || (search->searches > 1 && most_nodes > budget))
      break;
    TRY(start_level(search, offers));
    struct product_level *level = &search->levels[search->level_count - 1];
    TRY(expand_level(search, level));
    TRY(end_level(search));
    level->shown.seconds = clock_seconds() - start;
    start += level->shown.seconds;
  }
  clear_layers(search, has_sent);
  /* Aims at half of the budget. */
  set_batch_size(search, min_u64(search->searches * budget / (2 * most_nodes + 1),
                                 BATCH_GROWTH * (uint64_t)search->searches));
  if (!*is_done || !batch->target_count)
    return SPATE_OK;
  TRY(device_download(searcher->device, batch->lengths, search->product.lengths,
                      batch->target_count * sizeof *batch->lengths));
  return team_reduce(searcher->team, batch->lengths, batch->target_count, MPI_UINT32_T, MPI_MIN);
}

struct reach lone_reach(const struct pattern_search *search) {
  struct reach reach = {0};
  for (uint32_t depth = 0; depth < search->level_count; depth++)
    if (search->levels[depth].all.matches)
      reach_add_level(&reach, depth, (uint32_t)search->levels[depth].all.matches);
  return reach;
}
