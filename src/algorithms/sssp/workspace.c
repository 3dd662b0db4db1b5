/* The memory of a search by weight, and how fast it goes. */
#include <float.h>

#include "base/tuning.h"
#include "src/algorithms/sssp/sssp.h"

enum { FLOOR_SAMPLES_ROOM = 1024, MOST_SLOT_TASKS = 1 << 21 };

struct sizes {
  uint64_t ids;
  uint64_t own;
  uint32_t pile;
  uint32_t touched;
  uint32_t slot;
  uint64_t long_rows;
};

static struct sizes sizes_for(const struct layout *layout, uint64_t arcs, bool on_gpu) {
  uint64_t ids = layout->words * 32ULL;
  uint64_t own = layout->slice_words * 32ULL;
  return (struct sizes){ids,
                        own,
                        (uint32_t)max_u64(own / 4, on_gpu ? 1 << 18 : 1 << 14),
                        (uint32_t)(own / 4),
                        (uint32_t)min_u64(own, max_u32(MOST_SLOT_TASKS / layout->ranks, 1)),
                        on_gpu ? min_u64(ids, arcs / 8) : 0};
}

uint64_t sssp_workspace_bytes(const struct layout *layout, uint64_t arcs, bool single,
                              bool on_gpu) {
  struct sizes sizes = sizes_for(layout, arcs, on_gpu);
  return sizes.ids * (single ? sizeof(float) : sizeof(double)) + sizes.ids / 4 +
         sizes.own * sizeof(parent_arc) +
         (2ULL * sizes.pile + (uint64_t)sizes.slot * layout->ranks) * sizeof(struct task) +
         (2 * sizes.own + sizes.touched + 2 * sizes.long_rows) * sizeof(bit_id);
}

static spate_status equip(spate_searcher *searcher, struct pool *pool, struct sssp *sssp,
                          bool single) {
  struct device *device = searcher->device;
  struct weighted_search *search = &sssp->search;
  const struct layout *layout = &searcher->sharded.shards->layout;
  struct sizes sizes = sizes_for(layout, searcher->weights.graph.view.arcs, device->is_gpu);
  sizes.pile = (uint32_t)max_u64(sizes.pile, sizes.own * 2); // TUNE
  *sssp = (struct sssp){searcher,
                        device,
                        {.single = single, .touched_capacity = sizes.touched},
                        .slot_capacity = sizes.slot};
  TRY(device_allocate(device, pool, (void *)&search->distances, sizes.ids,
                      single ? sizeof(float) : sizeof(double), false, "distances"));
  TRY(DEVICE_ARRAY(device, pool, search->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->counters, 1));
  TRY(STAGING_ARRAY(device, pool, sssp->samples, FLOOR_SAMPLES_ROOM));
  TRY(DEVICE_ARRAY(device, pool, sssp->totals, (uint64_t)TOTALS * TOTAL_SLOTS));
  TRY(DEVICE_ARRAY(device, pool, sssp->touched, sizes.touched));
  TRY(DEVICE_ARRAY(device, pool, sssp->slots, (uint64_t)sizes.slot * layout->ranks));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.parents, sizes.own));
  TRY(DEVICE_ARRAY(device, pool, sssp->tree.orphans, layout->words));
  TRY(DEVICE_ARRAY(device, pool, sssp->lists->listed, layout->words));
  for (int i = 0; i < 2; i++) {
    TRY(DEVICE_ARRAY(device, pool, search->piles[i], sizes.pile));
    TRY(DEVICE_ARRAY(device, pool, sssp->long_rows[i], sizes.long_rows));
    TRY(DEVICE_ARRAY(device, pool, sssp->lists[i].ids, sizes.own));
    sssp->lists[i].count = &search->counters->listed[i];
    sssp->lists[i].listed = sssp->lists->listed;
  }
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

static const struct workspace_type workspaces[] = {
    [SPATE_PRECISION_DOUBLE] = {sizeof(struct sssp), equip_double},
    [SPATE_PRECISION_SINGLE] = {sizeof(struct sssp), equip_single}};
static const struct workspace_type nearest_workspace = {sizeof(stored_index *), equip_nearest};

static uint32_t tune(const char *name, uint32_t value) {
  (void)tuning_read_u32(name, 0, UINT32_MAX, &value);
  return value;
}

static spate_status set_pace(struct sssp *sssp) {
  const struct numbering *numbering = &sssp->searcher->sharded.numbering;
  const struct layout *layout = &sssp->search.graph.layout;
  bool gpu = sssp->device->is_gpu;
  uint32_t workers = sssp->device->processors;
  uint64_t mean = divide_up(sssp->search.graph.arcs, max_u32(layout->owned, 1));
  uint32_t row =
      numbering->skewed ? SEGMENT_ARCS : (uint32_t)min_u64(max_u64(mean, 4), SEGMENT_ARCS);
  bool deep = row <= WHOLE_ROW_ARCS;
  sssp->pace = (struct push_pace){
      .rounds = layout->ranks > 1 ? 1 : tune("W_ROUNDS", 4096),
      .least_tasks = tune("W_LEAST", deep  ? workers * (gpu ? 96 : 128)
                                     : gpu ? 256
                                           : 32),
      .share = tune("W_SHARE", deep                ? 16
                               : numbering->skewed ? 32
                                                   : 64),
      .steps = tune("W_STEPS", deep ? 32 : 4),
      .kept_tasks = tune("W_KEPT", deep ? 256 : 32),
      .most_growth = tune("W_GROWTH", 512),
      .lane_bits = tune("W_LANES", deep ? 2 : 3),
      .purge_rounds = tune("W_PURGE", 4),
      .batch_tasks = tune("W_BATCH", !gpu   ? 128
                                     : deep ? 1024
                                            : 256),
      .far_tasks = tune("W_FAR", deep ? 2048 : 6144),
      .cycles = tune("W_CYCLES", 50000),
      .blocks = tune("W_BLOCKS", workers),
      .look_first = tune("W_LOOK", !deep),
      .threads = tune("W_THREADS", 1024),
  };
  sssp->search.pile_capacity = sizes_for(layout, 0, gpu).pile;
  if (tune("W_CAP", 0))
    sssp->search.pile_capacity = (uint32_t)(layout->slice_words * 32ULL * tune("W_CAP", 0) / 100);
  TRY(tuning_read_u32("SPATE_PILE_TASKS", 1, sssp->search.pile_capacity,
                      &sssp->search.pile_capacity));
  sssp->pace.most_tasks = (uint32_t)min_u64(
      sssp->search.pile_capacity,
      layout->owned * (uint64_t)tune("W_PILE", numbering->skewed ? 20 : 10000) / 1000);
  sssp->pull_again_tasks = (uint32_t)((uint64_t)layout->owned * tune("W_AGAIN", 30) / 1000);
  sssp->tier_ends[0] = gpu ? tune("W_TIER0", 32) : UINT32_MAX;
  sssp->tier_ends[1] = sssp->tier_ends[0] + tune("W_TIER1", 1024);
  return SPATE_OK;
}

/* The greatest finite distance of this precision that is not over the limit. */
static distance_key limit_key(const spate_sssp_options *options, bool single) {
  double limit = options->max_distance > 0 ? options->max_distance : INFINITY;
  limit = options->zero_distance_only ? 0 : fmin(limit, single ? FLT_MAX : DBL_MAX);
  return single ? bits_of_float((float)limit) - ((float)limit > limit) : bits_of_double(limit);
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
  if (query->given.strategy != SPATE_STRATEGY_AUTO || query->given.dense_threshold_pct)
    return FAIL(SPATE_ERROR_INPUT,
                "a search by weight has no strategy or dense threshold to choose");
  const struct weighted_view *graph;
  TRY(query_weights(searcher, &graph));
  TRY(searcher_workspace(searcher, &workspaces[options->precision], (void *)sssp));
  stored_index **nearest = NULL;
  if (options->nearest)
    TRY(searcher_workspace(searcher, &nearest_workspace, (void *)&nearest));
  (*sssp)->tree.nearest = nearest ? *nearest : NULL;
  struct weighted_search *search = &(*sssp)->search;
  search->graph = *graph;
  search->limit = limit_key(options, search->single);
  search->avoided = query->avoided_ids;
  search->muted = query->muted_ids;
  return set_pace(*sssp);
}
