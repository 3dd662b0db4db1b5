/* A shortest path: a search that ends at the target's level, and the chain of lowest parents. */
#include "src/algorithms/bfs/path.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/traverse/path.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"

static int compare_u64(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

/* Shards hold no weights and no directions, so one sweep of the input finds the path's edges.
 * `found` is three arrays: kinds, ways and keys of weights. */
static spate_status match_steps(spate_searcher *searcher, const stored_index *path, uint32_t length,
                                uint32_t *found) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = length + 1ULL;
  uint64_t *steps;
  TRY(HOST_ARRAY(&scratch, steps, length));
  for (uint64_t step = 1; step < count; step++)
    steps[step - 1] = (uint64_t)path[step] << 32 | step;
  qsort(steps, length, sizeof *steps, compare_u64);
  uint64_t *device_steps;
  uint32_t *arrays;
  TRY(DEVICE_ARRAY(device, &scratch, device_steps, length));
  TRY(DEVICE_ZEROS(device, &scratch, arrays, 4 * count));
  device_copy(device, device_steps, steps, length * sizeof *steps);
  device_fill(device, arrays + 2 * count, 0xff, count * sizeof *arrays);
  device_copy(device, arrays + 3 * count, path, count * sizeof *path);
  struct edge_reader reader;
  TRY(edge_reader_open(&reader, &scratch, searcher->context, &searcher->graph->edges,
                       READ_WEIGHTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    FOR_EACH(device, match_path, batch.count, batch, arrays + 3 * count, device_steps, length,
             searcher->query.allow_mask, follows_forwards(searcher), follows_backwards(searcher),
             arrays, arrays + count, arrays + 2 * count);
  }
  TRY(device_download(device, found, arrays, 3 * count * sizeof *found));
  TRY(team_reduce(searcher->team, found, 2 * count, MPI_UINT32_T, MPI_BOR));
  return team_reduce(searcher->team, found + 2 * count, count, MPI_UINT32_T, MPI_MIN);
}

static spate_status describe_steps(spate_searcher *searcher, const stored_index *path,
                                   uint32_t length) {
  const struct edge_source *source = &searcher->graph->edges;
  struct pool *pool = &searcher->result.pool;
  uint64_t count = length + 1ULL;
  bool has_ways = source->symmetry == EDGES_DIRECTED || source->was_directed;
  bool goes_both_ways = follows_forwards(searcher) && follows_backwards(searcher);
  spate_vertex *vertices;
  uint32_t *found;
  uint8_t *ways;
  float *weights;
  TRY(HOST_ARRAY(pool, vertices, count));
  TRY(HOST_ARRAY(pool, found, 3 * count));
  TRY(HOST_ARRAY(pool, ways, count));
  TRY(HOST_ARRAY(pool, weights, count));
  if (source->has_kinds || source->has_weights || (has_ways && goes_both_ways))
    TRY(match_steps(searcher, path, length, found));
  warn_of_lost_weights(searcher);
  uint8_t only_way = follows_forwards(searcher) ? WAY_ALONG : WAY_AGAINST;
  for (uint64_t i = 0; i < count; i++) {
    uint32_t key = found[2 * count + i];
    vertices[i] = path[i];
    ways[i] = goes_both_ways || i == 0 ? (uint8_t)found[count + i] : only_way;
    weights[i] = key == UINT32_MAX ? NAN : weight_of_key(key);
  }
  *path_of(searcher) = (spate_path_result){length,
                                           vertices,
                                           source->has_kinds ? found : NULL,
                                           source->has_weights ? weights : NULL,
                                           path_of(searcher)->seconds,
                                           has_ways ? ways : NULL,
                                           length};
  return SPATE_OK;
}

/* The chain passes from slab to slab, and each rank notes its stretches. */
static spate_status trace(spate_searcher *searcher, const struct tree_slab *tree,
                          struct waypoint end) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = end.step + 1ULL;
  stored_index *path;
  struct waypoint *next;
  TRY(DEVICE_ZEROS(device, &scratch, path, count));
  TRY(DEVICE_ARRAY(device, &scratch, next, 1));
  for (struct waypoint at = end; at.vertex != NO_VERTEX;) {
    int owner = (int)spread_owner(&tree->vertices, at.vertex);
    if (owner == searcher->team->rank) {
      FOR_EACH(device, follow_parents, 1, *tree, at, path, next);
      TRY(device_download(device, &at, next, sizeof at));
    }
    TRY(team_broadcast(searcher->team, &at, sizeof at, owner));
  }
  TRY(device_bring_to_host(device, &scratch, &path, count * sizeof *path));
  TRY(team_reduce(searcher->team, path, count, MPI_UINT32_T, MPI_MAX));
  return describe_steps(searcher, path, end.step);
}

static spate_status find_path(spate_searcher *searcher, const spate_query *given,
                              spate_vertex target) {
  const struct query *query = &searcher->query;
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(query_take(searcher, "path", given));
  TRY(check_has_sources(searcher));
  TRY(check_vertex(searcher, "target", target));
  struct tree tree = {.lowest_parents = true};
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  struct goal *goal = &tree.traversal->goal;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct waypoint end = {(stored_index)target};
  TRY(spread_share(searcher->context, &numbering->by_stored, numbering->id_of, end.vertex,
                   &goal->target));
  if (goal->target == NO_VERTEX) /* isolated, so only a source can be it */
    goal->max_depth = 0;
  TRY(tree_grow(&tree, &query->sources));
  TRY(tree_export(&tree));
  *path_of(searcher) = (spate_path_result){
      .length = -1, .seconds = tree.traversal->course.totals.seconds, .distance = INFINITY};
  TRY(spread_share(searcher->context, &tree.slab.vertices, tree.slab.depths, end.vertex,
                   &end.step));
  if (query->given.validates)
    TRY(tree_validate(&tree, min_u32(goal->max_depth, end.step)));
  return end.step == NO_DEPTH ? SPATE_OK : trace(searcher, &tree.slab, end);
}

spate_status tabulate_path(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                           struct table *table) {
  const spate_path_result *found = path_of(searcher);
  const struct edge_source *edges = &searcher->graph->edges;
  table->is_list = true;
  table->listed = (uint64_t)(found->length + 1);
  uint64_t *steps;
  TRY(HOST_ARRAY(&searcher->result.pool, steps, table->listed));
  for (uint64_t step = 0; step < table->listed; step++)
    steps[step] = step;
  *columns++ = (struct column){"step", COLUMN_COUNTS, steps};
  *columns++ = (struct column){"vertex", COLUMN_IDS, found->vertices};
  if (edges->has_kinds)
    *columns++ = (struct column){"kinds", COLUMN_KINDS, found->kinds};
  if (edges->has_weights)
    *columns = (struct column){"weight", COLUMN_WEIGHTS, found->weights};
  return SPATE_OK;
}

spate_status spate_path(spate_searcher *searcher, const spate_query *query, spate_vertex target,
                        const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = path_of(searcher);
  return result_finish(searcher, find_path(searcher, query, target), tabulate_path);
}
