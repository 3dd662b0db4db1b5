#include "src/bench/bfs.h"

#include "base/clock.h"
#include "kernels/bfs/benchmark.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"
#include "src/bench/roots.h"

_Static_assert((int)MOST_CONCURRENT_SHARDS <= MOST_PEERS, "concurrent shards are peers");

static spate_status search_from(spate_searcher *searcher, const struct bfs_bench_options *options,
                                spate_vertex root, const spate_bfs_result **result) {
  spate_query query = options->query;
  query.sources = &root;
  query.source_count = 1;
  return spate_bfs(searcher, &query, result);
}

static spate_status take_slowest(spate_searcher *searcher, double *seconds, uint64_t count) {
  return team_reduce(searcher->team, seconds, count, MPI_DOUBLE, MPI_MAX);
}

/* Plans, tables and the result's memory are made on first use, which is timed apart. */
static spate_status warm_up(spate_searcher *searcher, const struct bfs_bench_options *options,
                            struct bfs_bench *bench) {
  const spate_bfs_result *result;
  spate_vertex root = bench->timings[bench->count - 1].root;
  TRY(search_from(searcher, options, root, &result));
  double start = clock_seconds();
  TRY(tree_export(latest_tree(searcher)));
  bench->first_export_seconds = clock_seconds() - start;
  TRY(take_slowest(searcher, &bench->first_export_seconds, 1));
  return search_from(searcher, options, root, &result);
}

static spate_status count_edges(spate_searcher *searcher, uint64_t *edges) {
  SCOPED_POOL(scratch);
  const struct sharded_graph *sharded = &searcher->sharded;
  const struct traversal *traversal = latest_tree(searcher)->traversal;
  uint64_t *sum;
  TRY(DEVICE_ZEROS(searcher->device, &scratch, sum, SUM_SLOTS));
  for (const struct part *part = traversal->parts; part < traversal->parts + sharded->count; part++)
    FOR_EACH(searcher->device, count_traversed, divide_up(part->search.shard.arcs, ARCS_PER_RUN),
             .search = part->search, .visited = part->visited[traversal->course.final_visited],
             .undirected = sharded->undirected, .arcs = sum);
  TRY(device_read_sum(searcher->device, sum, edges));
  TRY(team_sum(searcher->team, edges));
  *edges /= sharded->undirected ? 2 : 1;
  return SPATE_OK;
}

/* Timing the parts of a level slows it, so this is a run of its own. */
static spate_status split_time(spate_searcher *searcher, const struct bfs_bench_options *options,
                               struct root_timing *timing) {
  const spate_bfs_result *result;
  struct traversal *traversal = latest_tree(searcher)->traversal;
  traversal->profiles = true;
  spate_status status = search_from(searcher, options, timing->root, &result);
  traversal->profiles = false;
  TRY(status);
  timing->compute_seconds = timing->seconds;
  if (traversal->resident_state)
    return SPATE_OK;

  /* The rank that waited least for its peers had the most to do. */
  const struct course *course = &traversal->course;
  double seconds[] = {result->seconds, result->seconds - course->waiting_seconds};
  TRY(take_slowest(searcher, seconds, COUNT_OF(seconds)));
  TRY(take_slowest(searcher, (double *)traversal->launch_times, 2 * course->timed_launches));
  timing->compute_seconds = traversal->searcher->between_peers ? seconds[1] : 0;
  for (uint64_t launch = 0; launch < course->timed_launches; launch++) {
    timing->compute_seconds += traversal->launch_times[launch].seconds;
    timing->busy_seconds += traversal->launch_times[launch].busy_seconds;
  }
  if ((!options->shards || options->between_peers) && seconds[0] > timing->compute_seconds)
    timing->exchange_seconds = seconds[0] - timing->compute_seconds;
  return SPATE_OK;
}

static spate_status time_root(spate_searcher *searcher, const struct bfs_bench_options *options,
                              struct root_timing *timing) {
  const spate_bfs_result *result;
  double start = clock_seconds();
  TRY(search_from(searcher, options, timing->root, &result));
  double searched = clock_seconds();
  TRY(tree_export(latest_tree(searcher)));
  double seconds[] = {result->seconds, searched - start, clock_seconds() - searched};
  TRY(take_slowest(searcher, seconds, COUNT_OF(seconds)));
  timing->seconds = seconds[0];
  timing->call_seconds = seconds[1];
  timing->export_seconds = seconds[2];
  timing->reached = result->reached;
  timing->exchanges = latest_tree(searcher)->traversal->course.exchanges;
  timing->exchanged_bytes = result->exchanged_bytes;
  TRY(tree_validate(latest_tree(searcher), searcher->query.max_depth));
  TRY(count_edges(searcher, &timing->edges));
  /* This also lets the next timed search follow another search, as in a stream of queries. */
  return split_time(searcher, options, timing);
}

static spate_status time_roots(spate_searcher *searcher, const struct bfs_bench_options *options,
                               struct bfs_bench *bench) {
  SCOPED_POOL(scratch);
  spate_vertex *roots;
  TRY(HOST_ARRAY(&scratch, roots, options->roots));
  bench->count = options->roots;
  TRY(bench_choose_roots(searcher, &options->query, options->seed, roots, &bench->count));
  for (uint32_t i = 0; i < bench->count; i++)
    bench->timings[i] = (struct root_timing){.root = roots[i]};
  TRY(warm_up(searcher, options, bench));
  for (uint32_t i = 0; i < bench->count; i++) {
    TRY(time_root(searcher, options, &bench->timings[i]));
    team_progress(searcher->team, "timed %u of %u roots", i + 1, bench->count);
  }
  return SPATE_OK;
}

struct export_job {
  const struct bfs_bench_options *options;
  struct bfs_bench *bench;
};

static spate_status time_export(spate_searcher *searcher, const struct bfs_bench_options *options,
                                spate_vertex root, struct effort *effort) {
  const spate_bfs_result *result;
  TRY(search_from(searcher, options, root, &result));
  struct effort start = effort_now();
  TRY(tree_export(latest_tree(searcher)));
  struct effort end = effort_now();
  return effort_between(searcher, &start, &end, effort);
}

/* On each simulated rank. */
static spate_status time_exports(spate_searcher *searcher, void *user) {
  const struct export_job *job = user;
  struct bfs_bench *bench = job->bench;
  TRY(time_export(searcher, job->options, bench->timings->root, &bench->first_routed_export));
  for (uint32_t i = 0; i < bench->routed_count; i++) {
    TRY(time_export(searcher, job->options, bench->timings[i].root, &bench->routed_exports[i]));
    TRY(tree_validate(latest_tree(searcher), searcher->query.max_depth));
  }
  return SPATE_OK;
}

spate_status bench_bfs(spate_graph *graph, const struct bfs_bench_options *options,
                       struct bfs_bench *bench) {
  ENTER_CONTEXT(graph->context);
  spate_searcher *searcher;
  spate_searcher_options loading = {sizeof loading, options->direction};
  TRY(searcher_create(graph, &loading, options->shards, &searcher));
  searcher->between_peers = options->between_peers;
  bench->count = 0;
  spate_status status =
      team_finish(&graph->context->team,
                  (options->query.pattern ? time_pattern : time_roots)(searcher, options, bench));
  bench->info = searcher->info;
  spate_searcher_free(searcher);
  if (status != SPATE_OK || options->shards <= 1 || options->between_peers)
    return status;
  bench->routed_count = min_u32(bench->count, ROUTED_ROOTS);
  return simulate_ranks(graph, &loading, options->shards, time_exports,
                        &(struct export_job){options, bench});
}
