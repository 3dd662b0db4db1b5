/* The public searches: from a set, from each source in turn, and for one hop. */
#include <inttypes.h>

#include "base/clock.h"
#include "src/traverse/searcher.h"

static spate_status search_and_check(spate_searcher *searcher) {
  TRY(traversal_run(searcher));
  if (!searcher->question.query.validates)
    return SPATE_OK;
  double start = clock_seconds();
  TRY(export_tree(searcher));
  TRY(validate_tree(searcher));
  searcher->answer.bfs.validation_seconds = clock_seconds() - start;
  return SPATE_OK;
}

static spate_status search_from_set(spate_searcher *searcher, const spate_query *query) {
  TRY(question_ask(searcher, query));
  TRY(check_has_sources(searcher));
  TRY(traversal_prepare(searcher, 1));
  return search_and_check(searcher);
}

spate_status spate_bfs(spate_searcher *searcher, const spate_query *query,
                       const spate_bfs_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &searcher->answer.bfs;
  return finish_answer(searcher, search_from_set(searcher, query), TREE_ANSWER);
}

const spate_level *spate_bfs_get_level(spate_searcher *searcher, uint64_t depth) {
  struct answer *answer = &searcher->answer;
  if (depth >= answer->level_count)
    return NULL;
  const struct level_entry *entry = &searcher->levels[depth];
  answer->level = (spate_level){.frontier = entry->frontier,
                                .exchanged_bytes = entry->exchanged_bytes,
                                .seconds = entry->seconds};
  for (uint32_t stages = entry->stages; stages; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    answer->level.programs |= 1U << program_of(stage);
    answer->level.pulled |= stage >= STAGE_FOUR_RUSSIANS && stage <= STAGE_PULL_HUBS;
    answer->level.pushed |= stage >= STAGE_PUSH_BITS && stage <= STAGE_PUSH_HUBS;
  }
  return &answer->level;
}

static spate_status search_from_each(spate_searcher *searcher, const spate_query *query) {
  struct question *question = &searcher->question;
  struct answer *answer = &searcher->answer;
  TRY(question_ask(searcher, query));
  TRY(check_has_sources(searcher));
  uint64_t count = question->query.source_count;
  uint64_t *columns;
  TRY(HOST_ARRAY(&question->pool, columns, 3 * count));
  answer->each = (spate_each_result){count, question->query.sources, columns, columns + count,
                                     columns + 2 * count};
  question->only_counts = !question->query.validates;
  TRY(traversal_prepare(searcher, count));
  question->sources = (struct vertex_set){.count = 1, .items = question->sources.items};
  for (uint64_t i = 0; i < count; i++) {
    question->sources.items[0] = (uint32_t)answer->each.sources[i];
    TRY(search_and_check(searcher));
    columns[i] = answer->bfs.reached;
    columns[count + i] = answer->bfs.max_depth;
    columns[2 * count + i] = answer->bfs.depth_sum;
    answer->each.seconds += answer->bfs.seconds;
    team_progress(searcher_team(searcher), "searched from %" PRIu64 " of %" PRIu64 " sources",
                  i + 1, count);
  }
  return SPATE_OK;
}

spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                            const spate_each_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &searcher->answer.each;
  return finish_answer(searcher, search_from_each(searcher, query), EACH_ANSWER);
}

static spate_status step_once(spate_searcher *searcher, const spate_query *query) {
  SCOPED_POOL(scratch);
  struct question *question = &searcher->question;
  struct answer *answer = &searcher->answer;
  TRY(question_ask(searcher, query));
  if (question->query.validates)
    return FAIL(SPATE_ERROR_INPUT, "a step gives no tree that could be validated");
  if (question->sources.count == 0)
    return SPATE_OK;
  question->one_hop = true;
  question->max_depth = min_u32(question->max_depth, 1);
  TRY(traversal_prepare(searcher, 1));
  TRY(traversal_run(searcher));
  TRY(export_tree(searcher));

  struct visit *visits;
  spate_vertex *vertices;
  uint64_t total = searcher->info.vertices;
  TRY(HOST_ARRAY(&scratch, visits, total));
  TRY(HOST_ARRAY(&question->pool, vertices, answer->bfs.depth_sum));
  TRY(device_download(searcher->device, visits, searcher->stored, total * sizeof *visits));
  answer->step.vertices = vertices;
  for (uint64_t vertex = 0; vertex < total; vertex++)
    if (visits[vertex].depth == 1)
      vertices[answer->step.count++] = (spate_vertex)vertex;
  return SPATE_OK;
}

spate_status spate_step(spate_searcher *searcher, const spate_query *query,
                        const spate_step_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &searcher->answer.step;
  return finish_answer(searcher, step_once(searcher, query), NO_ANSWER);
}
