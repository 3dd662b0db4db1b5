/* By hops, a shallow or sharded graph is scored in batches, level by level, and any other by
 * walkers. Weights and the scores of edges need the flows of kernels/near_far/flows.h. */
#include "src/algorithms/centrality/betweenness.h"

#include "base/clock.h"
#include "base/hooks.h"
#include "kernels/multi_source/path_batch.h"
#include "src/algorithms/multi_source/costs.h"
#include "src/algorithms/multi_source/parts.h"
#include "src/algorithms/near_far/edge_table.h"
#include "src/searcher/route.h"

static const char NOUN[] = "sources for betweenness";

struct scoring {
  const struct multi_source *multi;
  double *scores; /* on the device, by local index */
  bool has_overflowed;
};

static spate_status choose_walkers(spate_searcher *copy, const struct scoring *scoring,
                                   uint64_t left, uint32_t *walkers) {
  const struct search_totals *so_far = &scoring->multi->so_far;
  uint32_t way = hook_or(hooks.multi_source_way, WAY_CHEAPEST);
  *walkers = 0;
  uint64_t sources = (uint64_t)so_far->searches;
  if (way == WAY_CHEAPEST && SCORING_WALKS * walk_seconds(copy, so_far, sources) <
                                 path_batch_seconds(copy, so_far, sources))
    way = WAY_WALKS;
  if (copy->team->size == 1 && (way == WAY_WALKS || scoring->has_overflowed))
    TRY(walks_prepare(copy, so_far, left, true, walkers));
  if (*walkers || !scoring->has_overflowed)
    return SPATE_OK;
  return FAIL(
      copy->team->size > 1 ? SPATE_ERROR_INPUT : SPATE_ERROR_MEMORY,
      "some vertices of %s are joined by over 10^577 shortest paths; counting so many needs "
      "the whole graph on each rank (--graph-shards 1), and 56 free bytes for each vertex",
      copy->graph->edges.name);
}

static spate_status score_chunk(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct scoring *scoring = user;
  const struct multi_source *multi = scoring->multi;
  uint64_t left = jobs->count - jobs->done;
  uint32_t at_once;
  struct chunk chunk;
  TRY(choose_walkers(copy, scoring, left, &at_once));
  if (at_once) {
    double each = SCORING_WALKS * walk_seconds(copy, &multi->so_far, left);
    TRY(multi_source_next_chunk(multi, jobs, walks_per_chunk(each, at_once), &chunk));
    return walks_score(copy, &chunk, scoring->scores);
  }
  TRY(path_batch_prepare(copy, left, &at_once));
  TRY(multi_source_next_chunk(multi, jobs, at_once, &chunk));
  TRY(path_batch_score(copy, &chunk, scoring->scores, &scoring->has_overflowed));
  if (scoring->has_overflowed)
    jobs->done -= chunk.count;
  return SPATE_OK;
}

struct adding {
  struct device *device;
  struct add_scores_args args;
};

static spate_status add_message(void *user, const struct message *message) {
  struct adding *adding = user;
  adding->args.message = *message;
  TWIN(adding->device, add_scores)(adding->device, &adding->args, message->count);
  return SPATE_OK;
}

/* Each group has scored its own sources, and numbered the vertices for its own ranks. */
spate_status add_up_in_slabs(spate_searcher *searcher, const double *scores, uint32_t stride,
                             struct pool *pool, double **sums) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &searcher->copy->sharded.numbering;
  const struct spread *slab = &searcher->sharded.numbering.by_stored;
  struct message own = {numbering->by_id.count,
                        plain_words(numbering->stored_of),
                        {words_of(scores, 2 * stride, 0), words_of(scores, 2 * stride, 1)}};
  TRY(team_agree(searcher->team, DEVICE_ZEROS(searcher->copy->device, pool, *sums, slab->count)));
  TRY(device_wait(searcher->copy->device));
  if (searcher->copy == searcher) {
    TRY(route_to_slabs(searcher, ROUTED({own.values[0], words_of(*sums, 2, 0)},
                                        {own.values[1], words_of(*sums, 2, 1)})));
  } else {
    struct router router = router_for(searcher->context, &scratch, slab->total);
    struct adding adding = {searcher->device, {*slab, .scores = *sums}};
    TRY(spread_send(&router, slab, own, add_message, &adding));
  }
  return device_wait(searcher->device);
}

static spate_status score_by_flows(const struct multi_source *multi, struct pool *pool,
                                   bool of_edges, struct flow_sums *sums, double *seconds) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = multi->searcher;
  struct metric metric;
  TRY(metric_with_weights(searcher, multi->metric, &metric));
  if (of_edges)
    TRY(arc_scores_start(searcher, pool, &sums->arc_scores));
  struct parts parts = {multi, &metric, &scratch, {READ_FLOWS, .flows = *sums}};
  return jobs_run(searcher, multi->count, NOUN, parts_work, &parts, seconds);
}

spate_status betweenness_score(const struct multi_source *multi, double factor, bool of_edges,
                               double **scores, double *seconds) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = multi->searcher;
  const spate_searcher *copy = searcher->copy;
  uint64_t count = copy->sharded.numbering.by_id.count;
  struct flow_sums sums = {0};
  double scoring_seconds;
  TRY(DEVICE_ZEROS(copy->device, &scratch, sums.scores, count));
  TRY(of_edges || multi->metric->weighted || leaves_stops(&searcher->query)
          ? score_by_flows(multi, &scratch, of_edges, &sums, &scoring_seconds)
          : jobs_run(searcher, multi->count, NOUN, score_chunk,
                     &(struct scoring){multi, sums.scores}, &scoring_seconds));

  double start = clock_seconds();
  factor /= copy->sharded.undirected ? 2 : 1;
  FOR_EACH(copy->device, scale_scores, count, .scores = sums.scores, .factor = factor);
  TRY(add_up_in_slabs(searcher, sums.scores, 1, &searcher->result.pool, scores));
  searcher->result.sides->name = of_edges ? "edges" : NULL;
  if (of_edges)
    TRY(edge_table_make(searcher, sums.arc_scores, factor, "betweenness", searcher->result.sides));
  *seconds += scoring_seconds + clock_seconds() - start;
  return SPATE_OK;
}

spate_status dry_betweenness(struct dry_run *run) {
  SCOPED_POOL(pool);
  const struct footprint *footprint = &run->footprint;
  uint64_t scores = run->searcher.sharded.numbering.by_id.count + footprint->slab;
  TRY(dry_take(run, &pool, scores * sizeof(double) + path_batch_least_bytes(&run->searcher)));
  TRY(dry_route(run, &pool, false));
  return dry_multi_source(run);
}
