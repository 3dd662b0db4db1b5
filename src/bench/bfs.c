#include "src/bench/bfs.h"

#include "base/clock.h"
#include "partition/device_arrays.h"
#include "src/traverse/searcher.h"

/* A mask may leave few vertices with an edge, and each try is a search. */
enum { TRIES_PER_ROOT = 1000 };

static spate_status search_from(spate_searcher *searcher, const struct bfs_bench_options *options,
                                spate_vertex root, const spate_bfs_result **result) {
  spate_query query = options->query;
  query.sources = &root;
  query.source_count = 1;
  return spate_bfs(searcher, &query, result);
}

/* Draws distinct vertices that have an edge to follow. The draw is by stored index, so the roots
 * are the same on any ranks. */
static spate_status choose_roots(spate_searcher *searcher, const struct bfs_bench_options *options,
                                 struct bfs_bench *bench) {
  SCOPED_POOL(scratch);
  uint32_t *candidates;
  uint64_t vertices = searcher->info.vertices;
  TRY(HOST_ARRAY(&scratch, candidates, vertices));
  TRY(device_download(searcher->device, candidates, searcher->sharded.numbering.id_of,
                      vertices * sizeof *candidates));
  uint64_t left = 0;
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    if (candidates[vertex] != NO_VERTEX)
      candidates[left++] = vertex;
  uint64_t tries = (uint64_t)options->roots * TRIES_PER_ROOT;
  for (uint64_t draw = 0; left > 0 && bench->count < options->roots && draw < tries; draw++) {
    uint32_t *drawn = &candidates[random_u64(options->seed, draw) % left];
    spate_vertex root = *drawn;
    *drawn = candidates[--left];
    const spate_bfs_result *result;
    TRY(search_from(searcher, options, root, &result));
    if (result->reached > 1)
      bench->timings[bench->count++] = (struct root_timing){.root = root};
  }
  if (bench->count == 0)
    return FAIL(SPATE_ERROR_INPUT, "found no vertex of %s with an edge to follow",
                searcher->graph->edges.name);
  return export_tree(searcher); /* so that its memory is there before it is timed */
}

static spate_status count_edges(spate_searcher *searcher, uint64_t *edges) {
  SCOPED_POOL(scratch);
  const struct sharded_graph *sharded = &searcher->sharded;
  uint64_t *tally;
  TRY(DEVICE_ZEROS(searcher->device, &scratch, tally, TALLY_SLOTS));
  for (const struct part *part = searcher->parts; part < searcher->parts + sharded->count; part++)
    FOR_EACH(searcher->device, count_traversed, divide_up(part->search.shard.arcs, ARCS_PER_RUN),
             part->search, part->visited[searcher->answer.final_visited], sharded->undirected,
             tally);
  TRY(device_read_tally(searcher->device, tally, edges));
  TRY(team_sum(searcher_team(searcher), edges));
  *edges /= sharded->undirected ? 2 : 1;
  return SPATE_OK;
}

static spate_status take_slowest(spate_searcher *searcher, double *seconds, uint64_t count) {
  return team_reduce(searcher_team(searcher), seconds, count, MPI_DOUBLE, MPI_MAX);
}

/* Timing the parts of a level slows it, so this is a run of its own. */
static spate_status split_time(spate_searcher *searcher, const struct bfs_bench_options *options,
                               struct root_timing *timing) {
  SCOPED_POOL(scratch);
  const spate_bfs_result *result;
  searcher->profiles = true;
  spate_status status = search_from(searcher, options, timing->root, &result);
  searcher->profiles = false;
  TRY(status);
  timing->compute_seconds = timing->seconds;
  if (searcher->resident_state)
    return SPATE_OK;

  uint64_t levels = searcher->answer.level_count;
  double *seconds;
  TRY(HOST_ARRAY(&scratch, seconds, levels + 2));
  for (uint64_t level = 0; level < levels; level++)
    seconds[level] = searcher->levels[level].compute_seconds;
  seconds[levels] = searcher->answer.seeding.compute_seconds;
  seconds[levels + 1] = result->seconds;
  TRY(take_slowest(searcher, seconds, levels + 2));
  timing->compute_seconds = 0;
  for (uint64_t level = 0; level <= levels; level++)
    timing->compute_seconds += seconds[level];
  if (!options->shards && seconds[levels + 1] > timing->compute_seconds)
    timing->exchange_seconds = seconds[levels + 1] - timing->compute_seconds;
  return SPATE_OK;
}

static spate_status time_root(spate_searcher *searcher, const struct bfs_bench_options *options,
                              struct root_timing *timing) {
  const spate_bfs_result *result;
  double start = clock_seconds();
  TRY(search_from(searcher, options, timing->root, &result));
  double searched = clock_seconds();
  TRY(export_tree(searcher));
  double seconds[] = {result->seconds, searched - start, clock_seconds() - searched};
  TRY(take_slowest(searcher, seconds, COUNT_OF(seconds)));
  timing->seconds = seconds[0];
  timing->call_seconds = seconds[1];
  timing->export_seconds = seconds[2];
  timing->reached = result->reached;
  timing->exchanges = searcher->answer.exchanges;
  timing->exchanged_bytes = result->exchanged_bytes;
  TRY(validate_tree(searcher));
  TRY(count_edges(searcher, &timing->edges));
  /* This also lets the next timed search follow another search, as in a stream of queries. */
  return split_time(searcher, options, timing);
}

static spate_status time_roots(spate_searcher *searcher, const struct bfs_bench_options *options,
                               struct bfs_bench *bench) {
  TRY(choose_roots(searcher, options, bench));
  for (uint32_t i = 0; i < bench->count; i++) {
    TRY(time_root(searcher, options, &bench->timings[i]));
    team_progress(searcher_team(searcher), "timed %u of %u roots", i + 1, bench->count);
  }
  return SPATE_OK;
}

spate_status bench_bfs(spate_graph *graph, const struct bfs_bench_options *options,
                       struct bfs_bench *bench) {
  spate_searcher *searcher;
  spate_searcher_options loading = {sizeof loading, options->direction};
  TRY(searcher_create(graph, &loading, options->shards, &searcher));
  bench->info = searcher->info;
  bench->count = 0;
  spate_status status = team_finish(&graph->context->team, time_roots(searcher, options, bench));
  spate_searcher_free(searcher);
  return status;
}
