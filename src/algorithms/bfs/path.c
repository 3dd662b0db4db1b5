/* A shortest path: a search that ends at the target's level, and the chain of lowest parents. */
#include <math.h>

#include "kernels/traverse/tree.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"
#include "src/results/table.h"

static spate_path_result *path_of(spate_searcher *searcher) {
  return RESULT_STATE(searcher, spate_path_result);
}

/* Shards hold no weights, so one sweep of the input finds the path's edges. */
static spate_status describe_steps(spate_searcher *searcher, struct match_path_args *match) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  struct team *team = searcher->team;
  const struct edge_source *source = &searcher->graph->edges;
  uint64_t count = match->length + 1ULL;
  TRY(DEVICE_ZEROS(device, &scratch, match->kinds, count));
  TRY(DEVICE_ARRAY(device, &scratch, match->weight_keys, count));
  device_fill(device, match->weight_keys, 0xff, count * sizeof(uint32_t));
  struct edge_reader reader;
  TRY(edge_reader_open(&reader, &scratch, team, device, source, READ_WEIGHTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    TRY(edge_reader_read(&reader, round, &match->batch));
    TWIN(device, match_path)(device, match, match->batch.count);
  }
  TRY(device_reduce(team, device, match->kinds, count, MPI_UINT32_T, MPI_BOR));
  TRY(device_reduce(team, device, match->weight_keys, count, MPI_UINT32_T, MPI_MIN));

  uint32_t *kinds;
  uint32_t *keys;
  float *weights;
  TRY(HOST_ARRAY(&searcher->result.pool, kinds, count));
  TRY(HOST_ARRAY(&searcher->result.pool, weights, count));
  TRY(HOST_ARRAY(&scratch, keys, count));
  TRY(device_download(device, kinds, match->kinds, count * sizeof *kinds));
  TRY(device_download(device, keys, match->weight_keys, count * sizeof *keys));
  for (uint64_t i = 0; i < count; i++)
    weights[i] = keys[i] == UINT32_MAX ? NAN : weight_of_key(keys[i]);
  path_of(searcher)->kinds = source->has_kinds ? kinds : NULL;
  path_of(searcher)->weights = source->has_weights ? weights : NULL;
  return SPATE_OK;
}

static spate_status trace(spate_searcher *searcher, const struct visit *stored, uint32_t target,
                          uint32_t length) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = length + 1ULL;
  uint32_t *on_device;
  uint32_t *narrow;
  spate_vertex *vertices;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, count));
  TRY(HOST_ARRAY(&scratch, narrow, count));
  TRY(HOST_ARRAY(&searcher->result.pool, vertices, count));
  FOR_EACH(device, trace_path, 1, stored, target, on_device);
  TRY(device_download(device, narrow, on_device, count * sizeof *narrow));
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = narrow[i];
  path_of(searcher)->length = length;
  path_of(searcher)->vertices = vertices;
  if (!searcher->graph->edges.has_kinds && !searcher->graph->edges.has_weights)
    return SPATE_OK;
  struct match_path_args match = {.stored = stored,
                                  .path = on_device,
                                  .length = length,
                                  .forwards = follows_forwards(searcher),
                                  .backwards = follows_backwards(searcher)};
  return describe_steps(searcher, &match);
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
  TRY(device_download(searcher->device, &goal->target, searcher->sharded.numbering.id_of + target,
                      sizeof goal->target));
  if (goal->target == NO_VERTEX) /* isolated, so only a source can be it */
    goal->max_depth = 0;
  TRY(tree_grow(&tree, &query->sources));
  TRY(tree_export(&tree));
  *path_of(searcher) =
      (spate_path_result){.length = -1, .seconds = tree.traversal->course.totals.seconds};
  struct visit visit;
  TRY(device_download(searcher->device, &visit, tree.stored + target, sizeof visit));
  if (query->given.validates)
    TRY(tree_validate(&tree, min_u32(goal->max_depth, visit.depth)));
  return visit.depth == NO_DEPTH ? SPATE_OK
                                 : trace(searcher, tree.stored, (uint32_t)target, visit.depth);
}

static spate_status write_path(spate_searcher *searcher, const char *path, bool reached_only) {
  (void)reached_only;
  SCOPED_POOL(scratch);
  const spate_path_result *found = path_of(searcher);
  const struct edge_source *edges = &searcher->graph->edges;
  uint64_t rows = (uint64_t)(found->length + 1);
  uint64_t *steps;
  TRY(HOST_ARRAY(&scratch, steps, rows));
  for (uint64_t step = 0; step < rows; step++)
    steps[step] = step;
  struct column columns[4] = {{"step", COLUMN_COUNTS, steps},
                              {"vertex", COLUMN_IDS, found->vertices}};
  int count = 2;
  if (edges->has_kinds)
    columns[count++] = (struct column){"kinds", COLUMN_KINDS, found->kinds};
  if (edges->has_weights)
    columns[count++] = (struct column){"weight", COLUMN_WEIGHTS, found->weights};
  return table_write_common_list(searcher->graph, columns, count, rows, path);
}

spate_status spate_path(spate_searcher *searcher, const spate_query *query, spate_vertex target,
                        const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = path_of(searcher);
  return result_finish(searcher, find_path(searcher, query, target), write_path);
}
