/* One traversal for a goal, by whichever loop the workspace has. */
#include "src/algorithms/bfs/engine/traversal.h"

/* Heads are made for pulls, so they serve a push only where both read the same rows. */
static bit_id heads_from(const struct numbering *numbering, const struct shard_view *shard) {
  if (shard->by_source.ids != shard->by_destination.ids || !shard->arcs)
    return NO_VERTEX;
  return shard->arcs <= 4ULL * shard->layout.owned && !numbering->skewed
             ? 0
             : numbering->longer_ends[2];
}

static struct hub_set hubs_of(const struct traversal *traversal) {
  return traversal->sharded->numbering.hubs[traversal->settings.hub_percent];
}

spate_status traversal_prepare(spate_searcher *searcher, uint64_t searches,
                               struct traversal **traversal) {
  TRY(searcher_workspace(searcher, &traversal_workspace, (void *)traversal));
  (*traversal)->goal = (struct goal){.max_depth = searcher->query.max_depth, .target = NO_VERTEX};
  TRY(prepare_mask_tables(*traversal, searches));
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    struct search *search = &(*traversal)->parts[index].search;
    search->filter = searcher->query.filter;
    search->heads_from = heads_from(&searcher->sharded.numbering, &search->shard);
    search->hub_ids = hubs_of(*traversal).ids;
    search->longest_pulled_row = (*traversal)->settings.longest_pulled_row;
  }
  return SPATE_OK;
}

static struct policy traversal_policy(const struct traversal *traversal) {
  const struct search_settings *settings = &traversal->settings;
  const struct query *query = &traversal->searcher->query;
  const struct goal *goal = &traversal->goal;
  const struct mask_tables *mask = traversal->tables;
  uint64_t allowed_arcs = traversal->searcher->mask.allowed_arcs;
  const struct numbering *numbering = &traversal->sharded->numbering;
  spate_strategy strategy = query->given.strategy;
  return (struct policy){
      .graph = numbering->facts,
      .strategy = (enum strategy)strategy,
      .dense_threshold_pct = query->given.dense_threshold_pct,
      .max_depth = allowed_arcs ? goal->max_depth : 0,
      .one_hop = goal->one_hop,
      .only_counts = goal->only_counts,
      .has_matrix = mask->has_matrix,
      .has_table = mask->has_table && strategy != SPATE_STRATEGY_DENSE &&
                   (mask->has_matrix || strategy == SPATE_STRATEGY_FOUR_RUSSIANS),
      .allowed_share = (float)allowed_arcs / (float)max_u64(traversal->sharded->arcs, 1),
      .hub_share = hubs_of(traversal).share,
      .spilled_share = (float)traversal->searcher->spilled_percent / 100,
      .hub_ids = hubs_of(traversal).ids,
      .hub_degree = settings->hub_degree,
      .queue_capacity = settings->queue_capacity,
      .most_listed_edges = settings->most_listed_edges,
      .longest_pulled_row = settings->longest_pulled_row,
  };
}

struct plan_subject part_subject(const struct traversal *traversal, const struct part *part) {
  const struct search *search = &part->search;
  return (struct plan_subject){
      .node_count = traversal->sharded->numbering.vertices,
      .edge_count = search->shard.arcs,
      .words = search->shard.layout.words,
      .slice_words = search->shard.layout.slice_words,
      .queue_capacity = search->queue_capacity,
      .hub_capacity = search->hub_capacity,
      .hub_degree = search->hub_degree,
      .allow_mask = search->filter.allow_mask,
      .dense_threshold_pct = traversal->searcher->query.given.dense_threshold_pct,
      .wide_offsets = search->shard.by_destination.wide_offsets,
      .has_kinds = traversal->searcher->graph->edges.has_kinds,
      .device_features = traversal->device->features,
  };
}

spate_status part_plan(struct traversal *traversal, const struct part *part, enum program program,
                       const struct plan **plan) {
  struct plan_subject subject = part_subject(traversal, part);
  return plan_cache_get(traversal->searcher->context->plan_cache, program, &subject, plan);
}

spate_status add_level(struct traversal *traversal, struct level_entry entry) {
  if (traversal->course.level_count == traversal->level_capacity) {
    uint64_t capacity = max_u64(2 * traversal->level_capacity, 64);
    TRY(HOST_RESIZE(traversal->pool, traversal->levels, capacity));
    traversal->level_capacity = capacity;
  }
  traversal->levels[traversal->course.level_count++] = entry;
  return SPATE_OK;
}

spate_status take_records(struct traversal *traversal, uint32_t first_record, bool over,
                          uint32_t end_nanoseconds) {
  SCOPED_POOL(scratch);
  const struct progress *progress = &traversal->course.progress;
  const struct level_record *records = traversal->report->records;
  uint32_t written = progress->reached ? progress->depth - first_record + 1 : 0;
  if (written > COUNT_OF(traversal->report->records)) {
    struct level_record *all;
    TRY(HOST_ARRAY(&scratch, all, written));
    TRY(device_download(traversal->device, all, traversal->records, written * sizeof *all));
    records = all;
  }
  /* A search that must be resumed has not expanded its last frontier. */
  for (uint32_t i = 0; i + !over < written; i++) {
    uint32_t end = i + 1 < written ? records[i + 1].nanoseconds : end_nanoseconds;
    TRY(add_level(traversal,
                  (struct level_entry){records[i].vertices, records[i].stages,
                                       records[i].slot_bytes * exchanged_slots(traversal),
                                       1e-9 * (end - records[i].nanoseconds)}));
  }
  return SPATE_OK;
}

spate_level traversal_level(const struct traversal *traversal, uint64_t depth) {
  const struct level_entry *entry = &traversal->levels[depth];
  spate_level level = {.frontier = entry->frontier,
                       .exchanged_bytes = entry->exchanged_bytes,
                       .seconds = entry->seconds};
  for (uint32_t stages = entry->stages; stages; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    level.programs |= 1U << program_of(stage);
    level.pulled |= stage >= STAGE_FOUR_RUSSIANS && stage <= STAGE_PULL_HUBS;
    level.pushed |= stage >= STAGE_PUSH_BITS && stage != STAGE_POPCOUNT;
  }
  return level;
}

/* A lone rank has the whole map, and leaves a lone source to the kernel, which saves a wait. */
static spate_status list_sources(const struct traversal *traversal, const struct vertex_set *set,
                                 struct source_list *list) {
  *list = (struct source_list){set->count, set->items[0], set->ids};
  if (set->count > 1)
    return SPATE_OK;
  if (traversal->searcher->team->size > 1)
    return find_id(traversal->searcher, set->items[0], &list->only);
  list->id_of = traversal->sharded->numbering.id_of;
  return SPATE_OK;
}

spate_status traversal_run(struct traversal *traversal, const struct vertex_set *sources) {
  struct course *course = &traversal->course;
  *course = (struct course){0};
  TRY(list_sources(traversal, sources, &traversal->goal.sources));
  for (uint32_t index = 0; index < traversal->sharded->count; index++)
    traversal->parts[index].search.target = traversal->goal.target;
  struct policy policy = traversal_policy(traversal);
  if (traversal->resident_state && !policy.one_hop)
    TRY(run_resident(traversal, &policy));
  else if (traversal->searcher->between_peers)
    TRY(run_peer_search(traversal, &policy));
  else
    TRY(run_level_loop(traversal, &policy));

  /* Isolated sources have no id, so the loops never saw them. */
  if (course->level_count == 0)
    TRY(add_level(traversal, (struct level_entry){0}));
  uint32_t isolated = sources->count - traversal->levels[0].frontier;
  traversal->levels[0].frontier += isolated;
  course->totals.reached = (uint64_t)course->progress.reached + isolated;
  course->totals.max_depth = course->progress.depth;
  course->totals.depth_sum = course->progress.depth_sum;
  return SPATE_OK;
}
