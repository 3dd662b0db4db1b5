/* One traversal for the question's sources, by whichever loop the searcher has. */
#include "src/traverse/searcher.h"

static struct hub_set hubs_of(const spate_searcher *searcher) {
  return searcher->sharded.numbering.hubs[searcher->settings.hub_percent];
}

spate_status traversal_prepare(spate_searcher *searcher, uint64_t searches) {
  const struct question *question = &searcher->question;
  TRY(mask_prepare_rows(searcher));
  TRY(mask_prepare_tables(searcher, searches));
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    struct search *search = &searcher->parts[index].search;
    search->avoided = question->avoided_ids;
    search->muted = question->muted_ids;
    search->target = question->target;
    search->hub_ids = hubs_of(searcher).ids;
    search->longest_pulled_row = searcher->settings.longest_pulled_row;
  }
  return SPATE_OK;
}

static struct policy traversal_policy(const spate_searcher *searcher) {
  const struct search_settings *settings = &searcher->settings;
  const struct question *question = &searcher->question;
  const struct mask_state *mask = &searcher->mask;
  const struct numbering *numbering = &searcher->sharded.numbering;
  spate_strategy strategy = question->query.strategy;
  return (struct policy){
      .graph = numbering->facts,
      .strategy = (enum strategy)strategy,
      .dense_threshold_pct = question->query.dense_threshold_pct,
      .max_depth = mask->allowed_arcs ? question->max_depth : 0,
      .one_hop = question->one_hop,
      .only_counts = question->only_counts,
      .has_matrix = mask->has_matrix,
      .has_table = mask->has_table && strategy != SPATE_STRATEGY_DENSE &&
                   (mask->has_matrix || strategy == SPATE_STRATEGY_FOUR_RUSSIANS),
      .allowed_share = (float)mask->allowed_arcs / (float)max_u64(searcher->sharded.arcs, 1),
      .push_cost = (float)settings->push_cost / 10,
      .word_cost = (float)settings->word_cost / 10,
      .hub_share = hubs_of(searcher).share,
      .hub_ids = hubs_of(searcher).ids,
      .hub_degree = settings->hub_degree,
      .queue_capacity = settings->queue_capacity,
      .most_listed_edges = settings->most_listed_edges,
      .longest_pulled_row = settings->longest_pulled_row,
  };
}

spate_status part_plan(spate_searcher *searcher, const struct part *part, enum program program,
                       const struct plan **plan) {
  const struct search *search = &part->search;
  struct plan_subject subject = {
      .node_count = searcher->sharded.numbering.vertices,
      .edge_count = search->shard.arcs,
      .words = search->shard.layout.words,
      .slice_words = search->shard.layout.slice_words,
      .queue_capacity = search->queue_capacity,
      .hub_capacity = search->hub_capacity,
      .hub_degree = search->hub_degree,
      .allow_mask = search->allow_mask,
      .dense_threshold_pct = searcher->question.query.dense_threshold_pct,
      .wide_offsets = search->shard.by_destination.wide_offsets,
      .has_kinds = searcher->graph->edges.has_kinds,
      .device_features = searcher->device->features,
  };
  return plan_cache_get(searcher->context->plan_cache, program, &subject, plan);
}

spate_status add_level(spate_searcher *searcher, struct level_entry entry) {
  if (searcher->answer.level_count == searcher->level_capacity) {
    uint64_t capacity = max_u64(2 * searcher->level_capacity, 64);
    TRY(HOST_RESIZE(&searcher->pool, searcher->levels, capacity));
    searcher->level_capacity = capacity;
  }
  searcher->levels[searcher->answer.level_count++] = entry;
  return SPATE_OK;
}

spate_status traversal_run(spate_searcher *searcher) {
  struct answer *answer = &searcher->answer;
  struct policy policy = traversal_policy(searcher);
  answer->level_count = answer->exchanges = 0;
  answer->exported = false;
  answer->seeding = (struct level_entry){0};
  answer->bfs = (spate_bfs_result){0};
  TRY(searcher->resident_state && !policy.one_hop ? run_resident(searcher, &policy)
                                                  : run_level_loop(searcher, &policy));

  /* Isolated sources have no id, so the loops never saw them. */
  if (answer->level_count == 0)
    TRY(add_level(searcher, (struct level_entry){0}));
  uint32_t isolated = searcher->question.sources.count - searcher->levels[0].frontier;
  searcher->levels[0].frontier += isolated;
  answer->bfs.reached = (uint64_t)answer->progress.reached + isolated;
  answer->bfs.max_depth = answer->progress.depth;
  answer->bfs.depth_sum = answer->progress.depth_sum;
  return SPATE_OK;
}
