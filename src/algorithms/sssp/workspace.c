/* The memory of a search by weight, and how fast it goes. */
#include <float.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "partition/graph/csr.h"
#include "src/algorithms/sssp/sssp.h"
#include "src/searcher/route.h"

enum { MOST_SLOT_UPDATES = 1 << 21, LEAST_SLOT_UPDATES = 256 };

/* Ghosts have short rows, so they count for less. */
static uint32_t weighed_vertices(const struct ghosts *ghosts) {
  return ghosts->layout.owned + ghosts->count / 4;
}

/* In a mesh, one rank may have all of the search's rim. */
static uint32_t pile_capacity(const struct ghosts *ghosts, bool on_gpu) {
  uint32_t slices = min_u32(ghosts->layout.ranks, 2) * first_ghost(ghosts);
  return max_u32(max_u32(weighed_vertices(ghosts), slices) / 4, on_gpu ? 1 << 18 : 1 << 14);
}

/* Parcels have room for a slice of doubles each way, and at least for the widest band. */
static spate_status allocate_slots(struct sssp *sssp, struct pool *pool) {
  const struct layout *layout = &sssp->search.graph.layout;
  uint32_t ranks = layout->ranks;
  uint32_t own = layout->slice_words * 32;
  uint64_t keys = ranks == 1 ? 0 : own / ranks;
  for (uint32_t band = 0; band < BANDS; band++)
    keys = max_u64(keys, round_up(sssp->searcher->weights.plan.widest[band], 32));
  sssp->parcel_bytes = keys * sizeof(double);
  sssp->slot_capacity =
      max_u32(min_u32(own, MOST_SLOT_UPDATES) / ranks / 2 * 2, LEAST_SLOT_UPDATES);
  uint64_t slot_words = max_u64(3ULL * (HEAD_UPDATES + sssp->slot_capacity),
                                2 * sssp->parcel_bytes / sizeof *sssp->slots);
  TRY(DEVICE_ARRAY(sssp->device, pool, sssp->slots, ranks * slot_words));
  TRY(STAGING_ARRAY(sssp->device, pool, sssp->heads, ranks));
  return HOST_ARRAY(pool, sssp->parcels, 2ULL * ranks);
}

static spate_status allocate(spate_searcher *searcher, struct pool *pool, struct sssp *sssp,
                             bool on_gpu, bool single) {
  struct device *device = searcher->device;
  struct weighted_search *search = &sssp->search;
  *sssp = (struct sssp){
      searcher,
      device,
      {searcher->weights.view, searcher->weights.plan.ghosts, single, .target = NO_VERTEX}};
  uint64_t known = known_vertices(search);
  uint32_t own = first_ghost(&search->ghosts);
  search->touched_capacity = max_u32(own, weighed_vertices(&search->ghosts)) / 4;
  TRY(device_allocate(device, pool, (void *)&search->distances, known + 1,
                      single ? sizeof(float) : sizeof(double), false, "distances"));
  TRY(DEVICE_ARRAY(device, pool, search->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->samples, FLOOR_SAMPLES));
  TRY(DEVICE_ARRAY(device, pool, sssp->totals, (uint64_t)TOTALS * TOTAL_SLOTS));
  TRY(DEVICE_ARRAY(device, pool, sssp->touched, search->touched_capacity));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.parents, own));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.orphans, bitset_words(known)));
  TRY(DEVICE_ARRAY(device, pool, sssp->lists->listed, bitset_words(own)));
  TRY(DEVICE_ARRAY(device, pool, search->shelf.marks, bitset_words(known)));
  TRY(DEVICE_ARRAY(device, pool, search->shelf.least, bitset_words(known)));
  for (int i = 0; i < 2; i++) {
    TRY(DEVICE_ARRAY(device, pool, search->piles[i], pile_capacity(&search->ghosts, on_gpu)));
    TRY(DEVICE_ARRAY(device, pool, sssp->long_rows[i],
                     on_gpu ? min_u64(known, search->graph.arcs / FIRST_TIER_ARCS) : 0));
    TRY(DEVICE_ARRAY(device, pool, sssp->lists[i].vertices, own));
    sssp->lists[i].count = &search->counters->listed[i];
    sssp->lists[i].listed = sssp->lists->listed;
  }
  return allocate_slots(sssp, pool);
}

/* Like the weights, this is loading, and no cost of a first query that may be small. */
static spate_status equip(spate_searcher *searcher, struct pool *pool, struct sssp *sssp,
                          bool single) {
  double start = clock_seconds();
  TRY(allocate(searcher, pool, sssp, searcher->device->is_gpu, single));
  for (int i = 0; has_exchange(searcher) && i < 2 * TIMED_EXCHANGES; i++)
    TRY(device_create_mark(searcher->device, pool, &sssp->marks[i / 2][i % 2]));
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
  const struct ghosts *ghosts = &searcher->weights.plan.ghosts;
  return device_allocate(searcher->device, pool, workspace,
                         first_ghost(ghosts) + (uint64_t)ghosts->count, sizeof(stored_index), false,
                         "nearest sources");
}

/* Their rows are filled, and then sorted, while their offsets are still wide. */
static spate_status dry_load_weights(struct dry_run *run, uint64_t rows) {
  SCOPED_POOL(pool);
  const struct footprint *footprint = &run->footprint;
  uint64_t longest = max_u64(run->shape->longest_in, run->shape->longest_out);
  uint64_t filling = footprint->batch_bytes + footprint->entry_keys * 3 * sizeof(uint32_t) +
                     routing_bytes(footprint, footprint->entry_keys, 3, 1);
  uint64_t sorting = csr_sort_bytes(run->context.team.round_bytes, footprint->arcs, longest, true);
  return dry_take(run, &pool, rows * sizeof(uint64_t) + max_u64(filling, sorting));
}

/* Validation reads the edges, and then follows the parents in two arrays. */
static spate_status dry_validate(struct dry_run *run, uint32_t has_nearest) {
  SCOPED_POOL(pool);
  const struct footprint *footprint = &run->footprint;
  uint64_t reading =
      footprint->batch_bytes + footprint->entry_keys * (5 + has_nearest) * sizeof(uint32_t) +
      routing_bytes(footprint, footprint->entry_keys, 3 + has_nearest, 2 + has_nearest);
  uint64_t following = footprint->slab * 2 * sizeof(stored_index) +
                       routing_bytes(footprint, footprint->vertex_keys, 0, 1);
  return dry_take(run, &pool, footprint->slab / 4 + max_u64(reading, following));
}

static spate_status dry_search(struct dry_run *run, uint32_t has_nearest) {
  SCOPED_POOL(pool);
  const struct footprint *footprint = &run->footprint;
  const struct layout *layout = &run->searcher.sharded.shards->layout;
  uint64_t own = layout->slice_words * 32ULL;
  uint64_t ghosts = footprint->source_rows * (layout->ranks - 1) / layout->ranks;
  uint64_t source_rows = run->shape->undirected && layout->ranks == 1 ? 0 : own + ghosts;
  uint64_t weights = weighted_graph_bytes(run->shape, footprint->arcs, own, source_rows) +
                     ghost_plan_bytes(layout, ghosts);
  TRY(dry_take(run, &pool, weights));
  TRY(dry_load_weights(run, own + ghosts));
  run->searcher.weights = (struct weighted_graph){.view = {*layout, footprint->arcs},
                                                  .plan.ghosts = {*layout, (uint32_t)ghosts}};
  run->searcher.weights.plan.widest[0] =
      (uint32_t)min_u64(own / BANDS, ghosts / layout->ranks / (run->shape->skewed ? 1 : BANDS / 2));
  TRY(allocate(&run->searcher, &pool, &(struct sssp){0}, true, false));
  if (has_nearest)
    TRY(equip_nearest(&run->searcher, &pool, &(stored_index *){0}));
  TRY(dry_take(run, &pool, footprint->slab * (sizeof(double) + 2 * sizeof(stored_index))));
  TRY(dry_route(run, &pool, true));
  return dry_validate(run, has_nearest);
}

spate_status dry_sssp(struct dry_run *run) {
  return dry_search(run, false);
}

spate_status dry_sssp_nearest(struct dry_run *run) {
  return dry_search(run, true);
}

static const struct workspace_type workspaces[] = {
    [SPATE_PRECISION_DOUBLE] = {sizeof(struct sssp), equip_double, .per_mask = true},
    [SPATE_PRECISION_SINGLE] = {sizeof(struct sssp), equip_single, .per_mask = true}};
static const struct workspace_type nearest_workspace = {sizeof(stored_index *), equip_nearest};

static void set_pace(struct sssp *sssp) {
  enum {
    ROUNDS_PER_CALL = 4096,
    ROUNDS_PER_STEP = 8,
    TASKS_PER_BLOCK = 120,
    TASKS_PER_THREAD = 192
  };
  enum { BUDGET_PER_VERTEX = 32, SHALLOW_STEPS = 8 };
  struct weighted_search *search = &sssp->search;
  const struct layout *layout = &search->graph.layout;
  bool is_skewed = sssp->searcher->sharded.numbering.skewed;
  bool on_gpu = sssp->device->is_gpu;
  /* Otherwise most ways lead through other ranks, and a rank cannot get far by itself. */
  bool is_apart = search->ghosts.count < layout->owned / 8 || layout->ranks == 1;
  search->pile_capacity = min_u32(hooks.pile_tasks, pile_capacity(&search->ghosts, on_gpu));
  /* Pulls settle the hubs of a skewed graph cheaply, so they start early there. */
  sssp->pace = (struct push_pace){
      .rounds = layout->ranks == 1 ? ROUNDS_PER_CALL
                : is_apart         ? ROUNDS_PER_STEP
                                   : 1,
      .shallow_steps = is_apart ? SHALLOW_STEPS : 1,
      .leash = NO_KEY,
      .most_tasks = min_u32(search->pile_capacity,
                            is_skewed ? weighed_vertices(&search->ghosts) / 16 : UINT32_MAX),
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
  if (query->max_depth != UINT32_MAX && !query->has_unit_weights)
    return FAIL(SPATE_ERROR_INPUT, "a search by weight takes a greatest distance, not a depth");
  if (sets_strategy(query) && !query->has_unit_weights)
    return FAIL(SPATE_ERROR_INPUT,
                "a search by weight has no strategy or dense threshold to choose");
  TRY(query_weights(searcher, options->precision == SPATE_PRECISION_SINGLE));
  TRY(searcher_workspace(searcher, &workspaces[options->precision], (void *)sssp));
  stored_index **nearest = NULL;
  if (options->nearest)
    TRY(searcher_workspace(searcher, &nearest_workspace, (void *)&nearest));
  (*sssp)->skips_tree = false;
  (*sssp)->tree.nearest = nearest ? *nearest : NULL;
  struct weighted_search *search = &(*sssp)->search;
  search->graph = searcher->weights.view;
  search->ghosts = searcher->weights.plan.ghosts;
  search->limit = limit_key(options, search->single);
  search->filter = query->filter;
  set_pace(*sssp);
  return SPATE_OK;
}
