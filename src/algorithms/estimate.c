/* spate_estimate: the most that any of some jobs needs. A device's figure comes from the job's dry
 * run, and the host's from the sizes below. */
#include "spate/estimate.h"

#include <inttypes.h>

#include "base/same_options.h"
#include "src/algorithms/centrality/betweenness.h"
#include "src/algorithms/diameter/diameter.h"
#include "src/algorithms/matrix/matrix.h"
#include "src/algorithms/near_far/dry.h"
#include "src/algorithms/strong/strong.h"
#include "src/searcher/fit.h"

/* A listed vertex is read, kept, copied and sorted by every rank, and looked up on its device. */
enum { LISTED_HOST_BYTES = 40, LISTED_DEVICE_BYTES = 8 };

enum job_traits {
  READS_WEIGHTS = 1,
  MAY_SKIP_ROWS = 2,
  HAS_NO_SOURCES = 4,
  RUNS_WAVES = 8,
  HOLDS_SLAB = 16
};

struct job {
  dry_job dry;
  uint32_t named_columns; /* of its table, that show ids */
  uint32_t traits;
  uint32_t device_per_source;
  /* Bytes on the host. */
  uint32_t per_source;     /* on every rank, beside the list */
  uint32_t per_own_source; /* on one of them; such a job's sources are by default all vertices */
  uint32_t per_own_vertex;
  uint32_t names_per_source;
  uint32_t per_own_arc;
};

static spate_status dry_either_components(struct dry_run *run) {
  TRY(dry_components(run));
  return run->shape->undirected ? SPATE_OK : dry_strong(run);
}

#define PER_PAIR .per_source = 120, .names_per_source = 2, .device_per_source = 40

/* In the order of spate_job's bits. */
static const struct job JOBS[] = {
    {dry_bfs, 2, MAY_SKIP_ROWS},
    {dry_nearest, 3, MAY_SKIP_ROWS},
    {dry_path, 0, READS_WEIGHTS},
    {dry_sssp, 2, READS_WEIGHTS | MAY_SKIP_ROWS},
    {dry_sssp_nearest, 3, READS_WEIGHTS | MAY_SKIP_ROWS},
    {dry_sssp, 0, READS_WEIGHTS},
    {dry_components, 2, HAS_NO_SOURCES},
    {dry_either_components, 2, HAS_NO_SOURCES | RUNS_WAVES},
    {dry_multi_source, 1, .per_source = 88, .names_per_source = 2},
    {dry_multi_source, 1, .per_own_source = 184},
    {dry_betweenness, 1, .per_own_source = 160, .per_own_vertex = 88},
    {dry_bfs, 2, PER_PAIR},
    {dry_weighted_routes, 2, READS_WEIGHTS, PER_PAIR},
    {dry_multi_source, 2, HOLDS_SLAB, PER_PAIR},
    {dry_weighted_searches, 2, READS_WEIGHTS | HOLDS_SLAB, PER_PAIR},
    {dry_weighted_searches, 1, READS_WEIGHTS, .per_own_source = 200, .per_own_vertex = 120},
    {dry_flows, 2, READS_WEIGHTS, PER_PAIR, .per_own_vertex = 288, .per_own_arc = 80},
    {dry_diameter, 0, HAS_NO_SOURCES, .per_own_source = 56},
    {dry_weighted_diameter, 0, READS_WEIGHTS | HAS_NO_SOURCES, .per_own_source = 72}};
_Static_assert(SPATE_JOB_ALL + 1 == 1 << COUNT_OF(JOBS), "each job has a row");

struct estimator {
  spate_context *context;
  spate_estimate_options options;
  struct graph_shape shape;
  uint64_t opened_bytes; /* on all ranks' hosts, without the ids */
  struct id_sizes ids;
};

static spate_status check_options(const spate_estimate_options *options, const spate_graph *graph) {
  if (options->ranks > MOST_RANKS)
    return FAIL(SPATE_ERROR_INPUT, "%u ranks are more than the limit of %d", options->ranks,
                MOST_RANKS);
  if (options->jobs > SPATE_JOB_ALL)
    return FAIL(SPATE_ERROR_INPUT, "unknown jobs %u", options->jobs);
  if (options->sources > UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " sources are more than the limit of 2^32 - 1",
                options->sources);
  if ((unsigned)options->direction > SPATE_DIRECTION_UNDIRECTED)
    return FAIL(SPATE_ERROR_INPUT, "unknown direction %d", (int)options->direction);
  if (graph && (options->vertices || options->arcs || options->name_bytes))
    return FAIL(SPATE_ERROR_INPUT, "give a graph, or its vertices and arcs, not both");
  if (!graph && (options->vertices == 0 || options->vertices > MOST_VERTICES))
    return FAIL(SPATE_ERROR_INPUT, "the count of vertices is %" PRIu64 ", not 1 to %u",
                options->vertices, MOST_VERTICES);
  if (options->arcs >> 56)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " arcs are more than the limit of 2^56",
                options->arcs);
  if (options->name_bytes > 1 << 20)
    return FAIL(SPATE_ERROR_INPUT, "names of %u bytes are longer than the limit of 2^20",
                options->name_bytes);
  return SPATE_OK;
}

static spate_status learn_shape(struct estimator *work, spate_graph *graph, struct pool *pool) {
  const spate_estimate_options *options = &work->options;
  if (graph) {
    uint64_t held = pool_bytes(&graph->pool);
    work->opened_bytes = held - min_u64(held, vertex_ids_bytes(&graph->ids));
    TRY(team_sum(&work->context->team, &work->opened_bytes));
    return measure_shape(graph, options->direction, pool, &work->shape);
  }
  work->opened_bytes = options->vertices * sizeof(uint64_t); /* the offsets of our own file */
  work->shape = shape_of_counts(options->vertices, options->arcs,
                                options->undirected ? EDGES_SYMMETRIC : EDGES_DIRECTED,
                                form_of_direction(options->direction), options->has_kinds);
  work->shape.has_wide_weights = true;
  return SPATE_OK;
}

static uint64_t list_device_bytes(const struct estimator *work, const struct job *job) {
  return work->options.sources * (LISTED_DEVICE_BYTES + job->device_per_source);
}

/* What a rank has for a job, beside its list. */
static struct rank_bytes room_for(const struct estimator *work, const struct job *job,
                                  bool with_host) {
  uint64_t device = work->options.device_bytes;
  uint64_t host = work->context->spill.most_bytes;
  host = host == UINT64_MAX ? SPATE_DEFAULT_HOST_ROW_BYTES : host;
  return (struct rank_bytes){device - min_u64(device, list_device_bytes(work, job)),
                             with_host ? host : 0};
}

/* Leaves 0 if no rank count would do. */
static spate_status raise_fewest(const struct estimator *work, const struct job *job,
                                 bool with_host, uint32_t *fewest) {
  uint32_t ranks;
  TRY(fewest_ranks(&work->context->team, &work->shape, job->dry, room_for(work, job, with_host),
                   &ranks));
  *fewest = *fewest && ranks ? max_u32(*fewest, ranks) : 0;
  return SPATE_OK;
}

/* Strong components are validated on the host. Rank 0 may also finish that, or the job, alone in
 * the memory of a round. */
static uint64_t wave_bytes(const struct estimator *work, uint32_t ranks) {
  enum { VERTEX_BYTES = 40, ENTRY_BYTES = 24 };
  uint64_t all = work->shape.vertices * VERTEX_BYTES + work->shape.entries * ENTRY_BYTES;
  return all / ranks + (ranks > 1 ? min_u64(all, work->context->team.round_bytes) : 0);
}

static uint64_t host_bytes(const struct estimator *work, const struct job *job, uint32_t ranks) {
  enum { FILE_BUFFER_BYTES = 13 << 20, GROUP_BYTES = 20, ROUTED_BYTES = 32 };
  const struct id_sizes *ids = &work->ids;
  struct footprint footprint = footprint_of(&work->shape, ranks, work->context->team.round_bytes);
  uint64_t sources = work->options.sources;
  uint64_t groups = 32ULL * footprint.layout.words >> group_bits_for(ranks);
  uint64_t weights = job->traits & READS_WEIGHTS ? footprint.entry_keys * sizeof(double) : 0;
  uint64_t reading =
      2 * (footprint.batch_bytes + weights) + (ranks > 1 ? footprint.entry_keys * ROUTED_BYTES : 0);
  reading += job->traits & RUNS_WAVES && !work->shape.undirected ? wave_bytes(work, ranks) : 0;
  uint64_t writing = table_write_bytes(work->context, ids, max_u64(footprint.slab, sources),
                                       job->named_columns, job->traits & MAY_SKIP_ROWS);
  uint64_t per_source =
      LISTED_HOST_BYTES + job->per_source + job->names_per_source * ids->mean_name;
  uint64_t own_sources = sources ? divide_up(sources, ranks) : footprint.slab;
  uint64_t kept = divide_up(work->opened_bytes, ranks) + ids->slab_bytes +
                  (job->traits & HAS_NO_SOURCES ? 0 : ids->index_bytes) + sources * per_source +
                  own_sources * job->per_own_source + footprint.slab * job->per_own_vertex +
                  footprint.arcs * job->per_own_arc;
  if (job->traits & HOLDS_SLAB) /* and its check, or its rows from other ranks */
    kept += 2 * min_u64(sources * sources, LARGE_SLAB_CELLS) * sizeof(double);
  return kept + FILE_BUFFER_BYTES + max_u64(groups * GROUP_BYTES, max_u64(reading, writing));
}

static spate_status estimate(spate_context *context, spate_graph *graph,
                             const spate_estimate_options *given, spate_estimate_result *result) {
  SCOPED_POOL(scratch);
  struct estimator work = {context};
  spate_estimate_options *options = &work.options;
  TRY(options_adopt(options, sizeof *options, given));
  EXPECT_SAME_OPTIONS(&context->team, "options to estimate with", *options);
  TRY(check_options(options, graph));
  TRY(learn_shape(&work, graph, &scratch));
  options->device_bytes =
      options->device_bytes ? options->device_bytes : SPATE_DEFAULT_DEVICE_BYTES;
  uint32_t on_host = options->jobs ? options->jobs : SPATE_JOB_BFS | SPATE_JOB_COMPONENTS;
  /* Loading refuses a graph that has no room for a search by hops. */
  uint32_t jobs = on_host | SPATE_JOB_BFS | (options->jobs ? 0 : SPATE_JOB_STRONG);
  *result = (spate_estimate_result){.fewest_ranks = 1,
                                    .vertices = work.shape.vertices,
                                    .arcs = work.shape.arcs,
                                    .fewest_ranks_with_host = 1,
                                    .fits_with_host = true};
  for (uint32_t left = jobs; left; left &= left - 1) {
    TRY(raise_fewest(&work, &JOBS[lowest_bit(left)], false, &result->fewest_ranks));
    TRY(raise_fewest(&work, &JOBS[lowest_bit(left)], true, &result->fewest_ranks_with_host));
  }
  result->ranks = options->ranks ? options->ranks : max_u32(result->fewest_ranks, 1);
  if (graph)
    TRY(measure_ids(graph, result->ranks, options->sources, &work.ids));
  else if (options->name_bytes)
    work.ids = sizes_of_names(divide_up(options->vertices, result->ranks), options->name_bytes);
  for (uint32_t left = jobs; left; left &= left - 1) {
    const struct job *job = &JOBS[lowest_bit(left)];
    uint64_t bytes;
    TRY(job_bytes(&context->team, &work.shape, result->ranks, job->dry, &bytes));
    result->device_bytes = max_u64(result->device_bytes, bytes + list_device_bytes(&work, job));
    struct rank_bytes room = room_for(&work, job, true);
    struct rank_bytes taken;
    TRY(job_in_room(&context->team, &work.shape, result->ranks, job->dry, room, &taken));
    result->fits_with_host &= is_within(taken, room);
    result->host_row_bytes = max_u64(result->host_row_bytes, taken.host);
    if (on_host >> lowest_bit(left) & 1)
      result->host_bytes = max_u64(result->host_bytes, host_bytes(&work, job, result->ranks));
  }
  return SPATE_OK;
}

spate_status spate_estimate(spate_context *context, spate_graph *graph,
                            const spate_estimate_options *options,
                            const spate_estimate_result **result) {
  ENTER_CONTEXT(context);
  static _Thread_local spate_estimate_result latest;
  *result = &latest;
  return team_finish(&context->team, estimate(context, graph, options, &latest));
}
