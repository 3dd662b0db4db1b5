/* A shortest path: a search that ends at the target's level, and the chain of lowest parents. */
#include <math.h>

#include "partition/ranks/device_arrays.h"
#include "src/traverse/searcher.h"

/* Shards hold no weights, so one sweep of the input finds the path's edges. */
static spate_status describe_steps(spate_searcher *searcher, struct match_path_args *match) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  struct team *team = searcher_team(searcher);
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
  TRY(HOST_ARRAY(&searcher->question.pool, kinds, count));
  TRY(HOST_ARRAY(&searcher->question.pool, weights, count));
  TRY(HOST_ARRAY(&scratch, keys, count));
  TRY(device_download(device, kinds, match->kinds, count * sizeof *kinds));
  TRY(device_download(device, keys, match->weight_keys, count * sizeof *keys));
  for (uint64_t i = 0; i < count; i++)
    weights[i] = keys[i] == UINT32_MAX ? NAN : weight_of_key(keys[i]);
  searcher->answer.path.kinds = source->has_kinds ? kinds : NULL;
  searcher->answer.path.weights = source->has_weights ? weights : NULL;
  return SPATE_OK;
}

static spate_status trace(spate_searcher *searcher, uint32_t target, uint32_t length) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = length + 1ULL;
  uint32_t *on_device;
  uint32_t *narrow;
  spate_vertex *vertices;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, count));
  TRY(HOST_ARRAY(&scratch, narrow, count));
  TRY(HOST_ARRAY(&searcher->question.pool, vertices, count));
  FOR_EACH(device, trace_path, 1, searcher->stored, target, on_device);
  TRY(device_download(device, narrow, on_device, count * sizeof *narrow));
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = narrow[i];
  searcher->answer.path.length = length;
  searcher->answer.path.vertices = vertices;
  if (!searcher->graph->edges.has_kinds && !searcher->graph->edges.has_weights)
    return SPATE_OK;
  struct match_path_args match = {.stored = searcher->stored,
                                  .path = on_device,
                                  .length = length,
                                  .forwards = follows_forwards(searcher),
                                  .backwards = follows_backwards(searcher)};
  return describe_steps(searcher, &match);
}

static spate_status find_path(spate_searcher *searcher, const spate_query *query,
                              spate_vertex target) {
  struct question *question = &searcher->question;
  struct answer *answer = &searcher->answer;
  TRY(question_ask(searcher, query));
  TRY(check_has_sources(searcher));
  TRY(check_vertex(searcher, "target", target));
  question->query.reproducible = true;
  TRY(device_download(searcher->device, &question->target,
                      searcher->sharded.numbering.id_of + target, sizeof question->target));
  if (question->target == NO_VERTEX) /* isolated, so only a source can be it */
    question->max_depth = 0;
  TRY(traversal_prepare(searcher, 1));
  TRY(traversal_run(searcher));
  TRY(export_tree(searcher));
  answer->path = (spate_path_result){.length = -1, .seconds = answer->bfs.seconds};
  struct visit visit;
  TRY(device_download(searcher->device, &visit, searcher->stored + target, sizeof visit));
  question->max_depth = min_u32(question->max_depth, visit.depth);
  if (question->query.validates)
    TRY(validate_tree(searcher));
  return visit.depth == NO_DEPTH ? SPATE_OK : trace(searcher, (uint32_t)target, visit.depth);
}

spate_status spate_path(spate_searcher *searcher, const spate_query *query, spate_vertex target,
                        const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &searcher->answer.path;
  return finish_answer(searcher, find_path(searcher, query, target), PATH_ANSWER);
}
