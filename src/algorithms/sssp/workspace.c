/* The memory of a search by weight, and how fast it goes. */
#include <float.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "src/algorithms/sssp/sssp.h"
#include "src/searcher/dry_run.h"

enum { MOST_SLOT_TASKS = 1 << 21 };

static uint32_t pile_capacity(const struct layout *layout, bool on_gpu) {
  return max_u32(layout->slice_words * 32 / 4, on_gpu ? 1 << 18 : 1 << 14);
}

static spate_status allocate(spate_searcher *searcher, struct pool *pool, struct sssp *sssp,
                             uint64_t arcs, bool on_gpu, bool single) {
  struct device *device = searcher->device;
  struct weighted_search *search = &sssp->search;
  const struct layout *layout = &searcher->sharded.shards->layout;
  uint64_t ids = layout->words * 32ULL;
  uint32_t own = layout->slice_words * 32;
  *sssp = (struct sssp){searcher,
                        device,
                        {.single = single, .touched_capacity = own / 4},
                        .slot_capacity = min_u32(own, max_u32(MOST_SLOT_TASKS / layout->ranks, 1))};
  TRY(device_allocate(device, pool, (void *)&search->distances, ids,
                      single ? sizeof(float) : sizeof(double), false, "distances"));
  TRY(DEVICE_ARRAY(device, pool, search->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->samples, FLOOR_SAMPLES));
  TRY(DEVICE_ARRAY(device, pool, sssp->totals, (uint64_t)TOTALS * TOTAL_SLOTS));
  TRY(DEVICE_ARRAY(device, pool, sssp->touched, search->touched_capacity));
  TRY(DEVICE_ARRAY(device, pool, sssp->slots, (uint64_t)sssp->slot_capacity * layout->ranks));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.parents, own));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.orphans, layout->words));
  TRY(DEVICE_ARRAY(device, pool, sssp->lists->listed, layout->words));
  TRY(DEVICE_ARRAY(device, pool, search->shelf.marks, layout->words));
  TRY(DEVICE_ARRAY(device, pool, search->shelf.least, layout->words));
  for (int i = 0; i < 2; i++) {
    TRY(DEVICE_ARRAY(device, pool, search->piles[i], pile_capacity(layout, on_gpu)));
    TRY(DEVICE_ARRAY(device, pool, sssp->long_rows[i],
                     on_gpu ? min_u64(ids, arcs / FIRST_TIER_ARCS) : 0));
    TRY(DEVICE_ARRAY(device, pool, sssp->lists[i].ids, own));
    sssp->lists[i].count = &search->counters->listed[i];
    sssp->lists[i].listed = sssp->lists->listed;
  }
  search->graph.layout = *layout;
  return SPATE_OK;
}

/* Like the weights, this is loading, and no cost of a first query that may be small. */
static spate_status equip(spate_searcher *searcher, struct pool *pool, struct sssp *sssp,
                          bool single) {
  double start = clock_seconds();
  TRY(allocate(searcher, pool, sssp, searcher->weights.view.arcs, searcher->device->is_gpu,
               single));
  sssp_forget(sssp);
  sssp->is_listed = true;
  TRY(device_wait(searcher->device));
  searcher->info.weights_seconds += clock_seconds() - start;
  return SPATE_OK;
}

static spate_status equip_double(spate_searcher *searcher, struct pool *pool, void *workspace) {
  return equip(searcher, pool, workspace, false);
}

static spate_status equip_single(spate_searcher *searcher, struct pool *pool, void *workspace) {
  return equip(searcher, pool, workspace, true);
}

static spate_status equip_nearest(spate_searcher *searcher, struct pool *pool, void *workspace) {
  return device_allocate(searcher->device, pool, workspace,
                         numbering_ids(&searcher->sharded.numbering), sizeof(stored_index), false,
                         "nearest sources");
}

/* Loading and validating take no more than for a search by hops, on top of all that is kept. */
spate_status dry_sssp(struct dry_run *run) {
  SCOPED_POOL(pool);
  const struct layout *layout = &run->footprint.layout;
  uint64_t arcs = run->footprint.arcs;
  uint64_t slab = run->footprint.slab;
  uint64_t source_rows =
      run->shape->undirected && layout->ranks == 1 ? 0 : min_u64(layout->words * 32ULL, arcs);
  TRY(allocate(&run->searcher, &pool, &(struct sssp){0}, arcs, true, false));
  TRY(equip_nearest(&run->searcher, &pool, &(stored_index *){0}));
  TRY(dry_take(run, &pool,
               weighted_graph_bytes(arcs, slab, source_rows, run->shape->has_wide_weights) +
                   slab * (sizeof(double) + 2 * sizeof(stored_index))));
  run->footprint.peak_bytes += run->context.device.bytes_in_use;
  return dry_bfs(run);
}

static const struct workspace_type workspaces[] = {
    [SPATE_PRECISION_DOUBLE] = {sizeof(struct sssp), equip_double, .per_mask = true},
    [SPATE_PRECISION_SINGLE] = {sizeof(struct sssp), equip_single, .per_mask = true}};
static const struct workspace_type nearest_workspace = {sizeof(stored_index *), equip_nearest};

static void set_pace(struct sssp *sssp) {
  enum { ROUNDS_PER_CALL = 4096, TASKS_PER_BLOCK = 120, TASKS_PER_THREAD = 192 };
  enum { BUDGET_PER_VERTEX = 32 };
  struct weighted_search *search = &sssp->search;
  const struct layout *layout = &search->graph.layout;
  bool is_skewed = sssp->searcher->sharded.numbering.skewed;
  bool on_gpu = sssp->device->is_gpu;
  search->pile_capacity = min_u32(hooks.pile_tasks, pile_capacity(layout, on_gpu));
  /* Pulls settle the hubs of a skewed graph cheaply, so they start early there. */
  sssp->pace = (struct push_pace){
      .rounds = layout->ranks > 1 ? 1 : ROUNDS_PER_CALL,
      .most_tasks = min_u32(search->pile_capacity, is_skewed ? layout->owned / 16 : UINT32_MAX),
      .least_tasks = sssp->device->processors * (on_gpu ? TASKS_PER_BLOCK : TASKS_PER_THREAD),
      .most_cuts = on_gpu ? 0 : 12,
      .most_share = on_gpu ? PILE_SAMPLES / 2 : PILE_SAMPLES * 3 / 4,
      .has_short_rows =
          !is_skewed && search->graph.arcs <= (uint64_t)layout->owned * WHOLE_ROW_ARCS,
      .growth = is_skewed ? 1 : 0.3F};
  /* A GPU carries a small pile at no cost. */
  sssp->pace.crowd = min_u32((on_gpu ? 8 : 1) * sssp->pace.least_tasks, search->pile_capacity / 2);
  sssp->budget = hook_or(hooks.pile_budget, BUDGET_PER_VERTEX) * (uint64_t)layout->owned;
}

/* It is finite, and rounded as a weight is, so that an edge of that weight lies within it. */
static distance_key limit_key(const spate_sssp_options *options, bool single) {
  double limit = options->max_distance > 0 ? options->max_distance : INFINITY;
  limit = options->zero_distance_only ? 0 : fmin(limit, single ? FLT_MAX : DBL_MAX);
  return single ? bits_of_float((float)limit) : bits_of_double(limit);
}

spate_status sssp_prepare(spate_searcher *searcher, const spate_sssp_options *options,
                          struct sssp **sssp) {
  const struct query *query = &searcher->query;
  if ((unsigned)options->precision >= COUNT_OF(workspaces))
    return FAIL(SPATE_ERROR_INPUT, "unknown precision %d", (int)options->precision);
  if (!(options->max_distance >= 0))
    return FAIL(SPATE_ERROR_INPUT, "the greatest distance is %g, not 0 or more",
                options->max_distance);
  if (query->max_depth != UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "a search by weight takes a greatest distance, not a depth");
  if (sets_strategy(query))
    return FAIL(SPATE_ERROR_INPUT,
                "a search by weight has no strategy or dense threshold to choose");
  TRY(query_weights(searcher, options->precision == SPATE_PRECISION_SINGLE));
  TRY(searcher_workspace(searcher, &workspaces[options->precision], (void *)sssp));
  stored_index **nearest = NULL;
  if (options->nearest)
    TRY(searcher_workspace(searcher, &nearest_workspace, (void *)&nearest));
  (*sssp)->tree.nearest = nearest ? *nearest : NULL;
  struct weighted_search *search = &(*sssp)->search;
  search->graph = searcher->weights.view;
  search->limit = limit_key(options, search->single);
  search->filter = query->filter;
  set_pace(*sssp);
  return SPATE_OK;
}
