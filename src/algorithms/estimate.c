/* spate_estimate: the most that a search by hops or a job of components needs. */
#include "spate/estimate.h"

#include <inttypes.h>

#include "base/same_options.h"
#include "src/algorithms/strong/strong.h"
#include "src/searcher/fit.h"

static spate_status dry_any(struct dry_run *run) {
  TRY(dry_bfs(run));
  TRY(dry_components(run));
  return run->shape->undirected ? SPATE_OK : dry_strong(run);
}

static spate_status shape_for(spate_graph *graph, const spate_estimate_options *options,
                              struct pool *pool, struct graph_shape *shape,
                              uint64_t *opened_bytes) {
  if ((unsigned)options->direction > SPATE_DIRECTION_UNDIRECTED)
    return FAIL(SPATE_ERROR_INPUT, "unknown direction %d", (int)options->direction);
  if (graph && (options->vertices || options->arcs))
    return FAIL(SPATE_ERROR_INPUT, "give a graph, or its vertices and arcs, not both");
  if (graph) {
    *opened_bytes = pool_bytes(&graph->pool);
    TRY(team_sum(&graph->context->team, opened_bytes));
    return measure_shape(graph, options->direction, pool, shape);
  }
  if (options->vertices == 0 || options->vertices > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "the count of vertices is %" PRIu64 ", not 1 to %u",
                options->vertices, MOST_VERTICES);
  if (options->arcs >> 56)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " arcs are more than the limit of 2^56",
                options->arcs);
  *opened_bytes = options->vertices * sizeof(uint64_t); /* the offsets of our own file */
  *shape = shape_of_counts(options->vertices, options->arcs,
                           options->undirected ? EDGES_SYMMETRIC : EDGES_DIRECTED,
                           form_of_direction(options->direction), options->has_kinds);
  return SPATE_OK;
}

static spate_status estimate(spate_context *context, spate_graph *graph,
                             const spate_estimate_options *given, spate_estimate_result *result) {
  enum { FILE_BUFFER_BYTES = 13 << 20, GROUP_BYTES = 20, ROUTED_BYTES = 32 };
  SCOPED_POOL(scratch);
  const struct team *team = &context->team;
  spate_estimate_options options;
  struct graph_shape shape;
  uint64_t opened_bytes;
  TRY(options_adopt(&options, sizeof options, given));
  EXPECT_SAME_OPTIONS(&context->team, "options to estimate with", options);
  if (options.ranks > MOST_RANKS)
    return FAIL(SPATE_ERROR_INPUT, "%u ranks are more than the limit of %d", options.ranks,
                MOST_RANKS);
  TRY(shape_for(graph, &options, &scratch, &shape, &opened_bytes));
  *result = (spate_estimate_result){.vertices = shape.vertices, .arcs = shape.arcs};
  TRY(fewest_ranks(team, &shape, dry_any,
                   options.device_bytes ? options.device_bytes : SPATE_DEFAULT_DEVICE_BYTES,
                   &result->fewest_ranks));
  result->ranks = options.ranks ? options.ranks : max_u32(result->fewest_ranks, 1);
  struct footprint footprint = footprint_of(&shape, result->ranks, team->round_bytes);
  uint64_t groups = 32ULL * footprint.layout.words >> group_bits_for(result->ranks);
  uint64_t reading =
      2 * footprint.batch_bytes + (result->ranks > 1 ? footprint.entry_keys * ROUTED_BYTES : 0);
  result->host_bytes = divide_up(opened_bytes, result->ranks) + FILE_BUFFER_BYTES +
                       max_u64(groups * GROUP_BYTES, reading);
  return job_bytes(team, &shape, result->ranks, dry_any, &result->device_bytes);
}

spate_status spate_estimate(spate_context *context, spate_graph *graph,
                            const spate_estimate_options *options,
                            const spate_estimate_result **result) {
  ENTER_CONTEXT(context);
  static _Thread_local spate_estimate_result latest;
  *result = &latest;
  return team_finish(&context->team, estimate(context, graph, options, &latest));
}
