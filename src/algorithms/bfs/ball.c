#include "src/algorithms/bfs/ball.h"

#include "base/clock.h"
#include "base/hooks.h"

/* In arcs, each of which takes the host some 15 ns. */
enum {
  GPU_LEVEL_COST = 1024,
  EXCHANGE_COST = 256,
  USUAL_BUDGET = 1 << 15,
  MOST_BUDGET = 1 << 20,
  FIRST_DOWNLOAD = 512,
};

/* A part of what the traversal pays however little it finds: a step's export, a tree's reset of a
 * bitset, or a path's sweep of the arcs. A GPU resets at once, and a lone rank seldom sweeps. */
static uint64_t usual_budget(const spate_searcher *searcher, enum ball_use use) {
  uint64_t vertices = searcher->info.vertices;
  uint64_t slab = vertices / (uint64_t)searcher->team->size;
  uint64_t arcs = searcher->sharded.largest_shard_arcs;
  bool is_gpu = searcher->device->is_gpu;
  bool may_sweep = searcher->team->size > 1 || (is_gpu && searcher->sharded.numbering.skewed);
  if (use == BALL_FOR_STEP)
    return slab / 16;
  if (use == BALL_FOR_PATH && may_sweep)
    return min_u64((slab + arcs) / 32, is_gpu ? max_u64(arcs >> 10, USUAL_BUDGET) : MOST_BUDGET);
  return is_gpu ? 0 : min_u64(slab / 16, max_u64(vertices >> 10, USUAL_BUDGET));
}

static uint32_t budget_for(const spate_searcher *searcher, enum ball_use use) {
  if (sets_strategy(&searcher->query) || searcher->sharded.simulated)
    return 0;
  return hook_or(hooks.ball_arcs, (uint32_t)min_u64(usual_budget(searcher, use), MOST_BUDGET));
}

static uint32_t *slot_of(const struct ball *ball, stored_index vertex) {
  uint32_t mask = ball->table_size - 1;
  uint32_t slot = (uint32_t)mix_u64(vertex) & mask;
  while (ball->table[slot] && ball->vertices[ball->table[slot] - 1].vertex != vertex)
    slot = (slot + 1) & mask;
  return &ball->table[slot];
}

const struct ball_vertex *ball_find(const struct ball *ball, stored_index vertex) {
  uint32_t place = ball->table_size ? *slot_of(ball, vertex) : 0;
  return place ? &ball->vertices[place - 1] : NULL;
}

static spate_status make_room(struct ball *ball, struct pool *pool, uint32_t more) {
  if (2 * (ball->count + more) < ball->table_size)
    return SPATE_OK;
  ball->table_size = 1U << bit_width(max_u32(3 * (ball->count + more), 255));
  pool_free(pool, ball->table);
  TRY(HOST_ARRAY(pool, ball->table, ball->table_size));
  TRY(HOST_RESIZE(pool, ball->vertices, ball->table_size / 2));
  for (uint32_t place = 0; place < ball->count; place++)
    *slot_of(ball, ball->vertices[place].vertex) = place + 1;
  return SPATE_OK;
}

static void take_vertex(struct ball *ball, struct ball_vertex found) {
  uint32_t *slot = slot_of(ball, found.vertex);
  if (*slot == 0) {
    ball->vertices[ball->count++] = found;
    *slot = ball->count;
    return;
  }
  struct ball_vertex *known = &ball->vertices[*slot - 1];
  bool by_origin = ball->follows_origin && found.origin != known->origin;
  if (known->depth == found.depth &&
      (by_origin ? found.origin < known->origin : found.parent < known->parent))
    *known = found;
}

struct growth {
  struct traversal *traversal;
  struct ball *ball;
  uint32_t budget;  /* what is left of it */
  uint32_t width;   /* of the frontier */
  bit_id *frontier; /* in staging memory */
  struct level_entry level;
};

static spate_status reserve_frontier(struct growth *growth, uint32_t width) {
  struct traversal *traversal = growth->traversal;
  TRY(buffer_reserve(&traversal->ball_frontier, traversal->device, traversal->pool,
                     max_u64(1ULL << bit_width(width), USUAL_BUDGET) * sizeof(bit_id), true));
  growth->frontier = traversal->ball_frontier.memory;
  growth->width = width;
  return SPATE_OK;
}

static spate_status add_sources(struct growth *growth, const struct vertex_set *sources) {
  spate_searcher *searcher = growth->traversal->searcher;
  TRY(reserve_frontier(growth, sources->count));
  TRY(sources->ids ? device_download(searcher->device, growth->frontier, sources->ids,
                                     sources->count * sizeof(bit_id))
                   : find_id(searcher, sources->items[0], growth->frontier));
  if (growth->ball->use == BALL_FOR_STEP)
    return SPATE_OK;
  TRY(make_room(growth->ball, &searcher->result.pool, sources->count));
  for (uint32_t i = 0; i < sources->count; i++) {
    stored_index source = sources->items[i];
    take_vertex(growth->ball, (struct ball_vertex){growth->frontier[i], source, 0, source, source});
  }
  return SPATE_OK;
}

/* This rank's arcs of the frontier. Their count goes first, so that one download mostly has all. */
struct arc_list {
  uint32_t count;
  struct ball_arc arcs[FIRST_DOWNLOAD];
};

static spate_status list_arcs(const struct growth *growth, struct arc_list *first) {
  struct traversal *traversal = growth->traversal;
  const spate_searcher *searcher = traversal->searcher;
  const struct query *query = &searcher->query;
  struct device *device = traversal->device;
  TRY(buffer_reserve(&traversal->ball_arcs, device, traversal->pool,
                     sizeof *first + growth->budget * sizeof *first->arcs, false));
  struct arc_list *list = traversal->ball_arcs.memory;
  uint32_t lanes = device->is_gpu ? min_u32((1 << 15) / growth->width + 4, 256) : 1;
  device_fill(device, &list->count, 0, sizeof list->count);
  FOR_EACH(device, list_ball_arcs, (uint64_t)growth->width * lanes,
           .shard = query_shard(searcher, 0), .filter = query->filter,
           .stored_of = searcher->sharded.numbering.stored_of, .frontier = growth->frontier,
           .lanes = lanes, .capacity = growth->budget, .count = &list->count, .arcs = list->arcs);
  return device_download(device, first, list, sizeof *first);
}

/* Gives all ranks' arcs, padded with ones that are not followed; or none, past the budget. */
static spate_status gather_arcs(struct growth *growth, struct pool *pool, struct ball_arc **arcs,
                                uint64_t *count) {
  struct traversal *traversal = growth->traversal;
  struct team *team = traversal->searcher->team;
  struct arc_list first;
  TRY(list_arcs(growth, &first));
  uint64_t most = first.count;
  TRY(team_max(team, &most));
  *count = most * (uint64_t)team->size;
  if (*count > growth->budget)
    return SPATE_OK;
  TRY(HOST_RESIZE(pool, *arcs, *count + 1));
  struct ball_arc *own = memset(*arcs + most * (uint64_t)team->rank, 0xff, most * sizeof *own);
  if (first.count <= FIRST_DOWNLOAD)
    memcpy(own, first.arcs, first.count * sizeof *own);
  else
    TRY(device_download(traversal->device, own,
                        ((struct arc_list *)traversal->ball_arcs.memory)->arcs,
                        first.count * sizeof *own));
  growth->level.exchanged_bytes = team->size > 1 ? *count * sizeof *own : 0;
  return team_gather(team, *arcs, most * sizeof *own);
}

/* Leaves no budget if it gives up. */
static spate_status grow_level(struct growth *growth, uint32_t depth) {
  SCOPED_POOL(scratch);
  struct ball *ball = growth->ball;
  spate_searcher *searcher = growth->traversal->searcher;
  struct ball_arc *arcs = NULL;
  uint64_t count;
  TRY(gather_arcs(growth, &scratch, &arcs, &count));
  uint64_t cost = count + 1 + (searcher->device->is_gpu ? GPU_LEVEL_COST : 0) +
                  (searcher->team->size > 1 ? EXCHANGE_COST : 0);
  growth->budget -= (uint32_t)min_u64(cost, growth->budget);
  if (!arcs || !growth->budget)
    return SPATE_OK;
  ball->arcs += count;
  uint32_t end = ball->count;
  TRY(make_room(ball, &searcher->result.pool, (uint32_t)count));
  for (const struct ball_arc *arc = arcs; arc < arcs + count; arc++) {
    if (arc->id == NO_VERTEX)
      continue;
    struct ball_vertex start = {0};
    if (ball->use != BALL_FOR_STEP)
      start = ball->vertices[end - growth->width + arc->start];
    take_vertex(ball,
                (struct ball_vertex){arc->id, arc->vertex, depth, start.vertex, start.origin});
  }
  TRY(reserve_frontier(growth, ball->count - end));
  for (uint32_t i = 0; i < growth->width; i++)
    growth->frontier[i] = ball->vertices[end + i].id;
  return SPATE_OK;
}

spate_status ball_grow(struct traversal *traversal, const struct vertex_set *sources,
                       struct ball *ball) {
  spate_searcher *searcher = traversal->searcher;
  struct growth growth = {traversal, ball};
  growth.budget = budget_for(searcher, ball->use);
  if (sources->count + (searcher->device->is_gpu ? GPU_LEVEL_COST : 0) >= growth.budget)
    return SPATE_OK;
  double start = clock_seconds();
  traversal->course = (struct course){0};
  spate_bfs_result *totals = &traversal->course.totals;
  uint32_t max_depth = searcher->mask.allowed_arcs ? traversal->goal.max_depth : 0;
  TRY(add_sources(&growth, sources));
  for (uint32_t depth = 0; growth.width && growth.budget; depth++) {
    double level_start = clock_seconds();
    growth.level = (struct level_entry){.frontier = growth.width};
    totals->max_depth = depth;
    totals->depth_sum += (uint64_t)depth * growth.width;
    if (depth == max_depth || (ball->use == BALL_FOR_PATH && ball_find(ball, ball->target)))
      growth.width = 0;
    else
      TRY(grow_level(&growth, depth + 1));
    growth.level.seconds = clock_seconds() - level_start;
    totals->exchanged_bytes += growth.level.exchanged_bytes;
    TRY(add_level(traversal, growth.level));
  }
  ball->is_whole = growth.budget > 0;
  totals->reached = ball->count;
  totals->seconds = clock_seconds() - start;
  return SPATE_OK;
}

spate_status ball_export(const struct ball *ball, struct device *device, struct tree_slab slab) {
  SCOPED_POOL(scratch);
  struct ball_vertex *vertices;
  uint64_t bytes = slab.vertices.count * sizeof(uint32_t);
  TRY(DEVICE_ARRAY(device, &scratch, vertices, ball->count));
  device_copy(device, vertices, ball->vertices, ball->count * sizeof *vertices);
  device_fill(device, slab.depths, 0xff, bytes);
  device_fill(device, slab.parents, 0xff, bytes);
  if (slab.origins)
    device_fill(device, slab.origins, 0xff, bytes);
  FOR_EACH(device, export_ball, ball->count, .vertices = vertices, .slab = slab);
  return device_wait(device);
}
