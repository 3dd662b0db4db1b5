#include "src/searcher/path.h"

#include <math.h>

#include "partition/ranks/device_arrays.h"

spate_status path_start(spate_searcher *searcher, spate_vertex target, bit_id *id) {
  TRY(RESULT_START(searcher, spate_path_result));
  *path_of(searcher) = (spate_path_result){.length = -1, .distance = INFINITY};
  TRY(check_vertex(searcher, "target", target));
  return find_id(searcher, (stored_index)target, id);
}

/* The chain of parents passes from rank to rank, and each notes its stretches among zeros. */
spate_status path_trace(spate_searcher *searcher, const struct parent_table *table, uint32_t target,
                        struct pool *pool, struct path *path) {
  enum { FIRST_ROOM = 1024, GROWTH = 8 };
  struct device *device = searcher->device;
  struct trace trace = {target};
  struct trace *next;
  stored_index *noted = NULL;
  TRY(DEVICE_ARRAY(device, pool, next, 1));
  for (uint32_t room = 0; trace.at != NO_VERTEX;) {
    if (trace.vertices == room) {
      const stored_index *so_far = noted;
      room = (uint32_t)min_u64(FIRST_ROOM + (uint64_t)GROWTH * room, table->vertices.total);
      TRY(DEVICE_ZEROS(device, pool, noted, room));
      if (so_far)
        device_copy(device, noted, so_far, trace.vertices * sizeof *noted);
    }
    int owner = (int)spread_owner(&table->vertices, trace.at);
    if (owner == searcher->team->rank) {
      FOR_EACH(device, trace_path, 1, .table = *table, .from = trace, .room = room, .path = noted,
               .next = next);
      TRY(device_download(device, &trace, next, sizeof trace));
    }
    TRY(team_broadcast(searcher->team, &trace, sizeof trace, owner));
  }
  TRY(device_bring_to_host(device, pool, &noted, trace.vertices * sizeof *noted));
  TRY(team_reduce(searcher->team, noted, trace.vertices, MPI_UINT32_T, MPI_BOR));
  TRY(HOST_ARRAY(pool, path->vertices, trace.vertices));
  path->length = trace.vertices - 1;
  for (uint32_t step = 0; step < trace.vertices; step++)
    path->vertices[step] = noted[path->length - step];
  return SPATE_OK;
}

/* `found` is three arrays: kinds, ways, and the ranks of weights, which take two words. */
static spate_status find_steps(spate_searcher *searcher, struct path path, step_finder find,
                               void *user, uint32_t *found) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = path.length + 1ULL;
  uint32_t *arrays;
  TRY(DEVICE_ZEROS(device, &scratch, arrays, 6 * count));
  struct path_steps steps = {.length = path.length,
                             .kinds = arrays,
                             .ways = arrays + count,
                             .weight_ranks = (uint64_t *)(arrays + 2 * count),
                             .vertices = arrays + 4 * count,
                             .ids = arrays + 5 * count};
  device_fill(device, steps.weight_ranks, 0xff, count * sizeof *steps.weight_ranks);
  device_copy(device, steps.vertices, path.vertices, count * sizeof *path.vertices);
  TRY(find_ids(searcher, steps.vertices, count, steps.ids));
  if (searcher->sharded.shards->by_destination.kinds)
    FOR_EACH(device, find_step_kinds, path.length, .shard = *searcher->sharded.shards,
             .steps = steps);
  if (find)
    TRY(find(user, path, &steps));
  TRY(device_download(device, found, arrays, 4 * count * sizeof *found));
  TRY(team_reduce(searcher->team, found, 2 * count, MPI_UINT32_T, MPI_BOR));
  return team_reduce(searcher->team, found + 2 * count, count, MPI_UINT64_T, MPI_MIN);
}

spate_status path_describe(spate_searcher *searcher, struct path path, bool has_weights,
                           step_finder find, void *user) {
  const struct edge_source *edges = &searcher->graph->edges;
  struct pool *pool = &searcher->result.pool;
  uint64_t count = path.length + 1ULL;
  spate_vertex *vertices;
  uint32_t *found;
  uint8_t *ways;
  double *weights;
  TRY(HOST_ARRAY(pool, vertices, count));
  TRY(HOST_ARRAY(pool, found, 4 * count));
  TRY(HOST_ARRAY(pool, ways, count));
  TRY(HOST_ARRAY(pool, weights, count));
  if (edges->has_kinds || find)
    TRY(find_steps(searcher, path, find, user, found));
  uint8_t only_way = follows_forwards(searcher) ? WAY_ALONG : WAY_AGAINST;
  for (uint64_t i = 0; i < count; i++) {
    uint64_t rank;
    memcpy(&rank, found + 2 * (count + i), sizeof rank);
    vertices[i] = path.vertices[i];
    ways[i] = found[count + i] || i == 0 ? (uint8_t)found[count + i] : only_way;
    weights[i] = weight_of_rank(rank, true);
  }
  *path_of(searcher) = (spate_path_result){.length = path.length,
                                           .vertices = vertices,
                                           .kinds = edges->has_kinds ? found : NULL,
                                           .seconds = path_of(searcher)->seconds,
                                           .ways = has_ways(searcher) ? ways : NULL,
                                           .distance = path.length,
                                           .weights = has_weights ? weights : NULL};
  return SPATE_OK;
}

static void tabulate_path(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const spate_path_result *found = path_of(searcher);
  const struct edge_source *edges = &searcher->graph->edges;
  table->is_list = true;
  table->listed = (uint64_t)(found->length + 1);
  *columns++ = (struct column){"step", COLUMN_COUNTS, searcher->result.derived};
  *columns++ = (struct column){"vertex", COLUMN_IDS, found->vertices};
  if (edges->has_kinds)
    *columns++ = (struct column){"kinds", COLUMN_KINDS, found->kinds, .is_large = true};
  if (edges->has_weights)
    *columns = (struct column){"weight", COLUMN_WEIGHTS, found->weights};
}

static spate_status number_steps(spate_searcher *searcher) {
  uint64_t count = (uint64_t)(path_of(searcher)->length + 1);
  uint64_t *steps;
  TRY(HOST_ARRAY(&searcher->result.pool, steps, count));
  for (uint64_t step = 0; step < count; step++)
    steps[step] = step;
  searcher->result.derived = steps;
  return SPATE_OK;
}

const struct result_type PATH_RESULT = {tabulate_path, number_steps};
