/* The latest result in the user's order. */
#include "src/traverse/searcher.h"

enum { READ_PIECE = 1 << 20 };

static spate_status lower_parents(spate_searcher *searcher) {
  for (uint32_t index = 0; index < searcher->sharded.count; index++) {
    const struct search *search = &searcher->parts[index].search;
    FOR_EACH(searcher->device, lower_parents, divide_up(search->shard.arcs, ARCS_PER_RUN), *search,
             searcher->sharded.numbering.stored_of, searcher->stored);
  }
  if (searcher_team(searcher)->size == 1)
    return SPATE_OK;
  /* Depths are the same everywhere, so the minimum leaves them alone. */
  return exchange_minimum(searcher->exchange, (uint32_t *)searcher->stored,
                          2 * searcher->info.vertices);
}

spate_status export_tree(spate_searcher *searcher) {
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  if (searcher->answer.exported)
    return SPATE_OK;
  if (!searcher->stored)
    TRY(DEVICE_ARRAY(device, &searcher->pool, searcher->stored, numbering->vertices));
  TRY(team_agree(searcher_team(searcher), SPATE_OK));
  if (searcher_team(searcher)->size > 1)
    TRY(exchange_gather(searcher->exchange, searcher->visits,
                        (uint64_t)numbering->layout.slice_words * 32 * sizeof(struct visit)));
  FOR_EACH(device, export_visits, numbering->vertices, numbering->layout, numbering->id_of,
           numbering->stored_of, searcher->visits, searcher->stored);
  struct source_list sources = question_sources(searcher);
  FOR_EACH(device, export_isolated_sources, sources.count, sources, searcher->stored);
  if (searcher->question.query.reproducible && !searcher->question.one_hop)
    TRY(lower_parents(searcher));
  TRY(team_agree(searcher_team(searcher), exchange_wait(searcher->exchange)));
  searcher->answer.exported = true;
  return SPATE_OK;
}

static int64_t widened(uint32_t value) {
  return value == UINT32_MAX ? -1 : (int64_t)value;
}

static spate_status read_tree(spate_searcher *searcher, spate_vertex first, uint64_t count,
                              int64_t *depths, spate_vertex *parents) {
  SCOPED_POOL(scratch);
  if (searcher->answer.kind != TREE_ANSWER)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result is not that of spate_bfs");
  TRY(check_range(searcher, first, count));
  TRY(export_tree(searcher));
  struct visit *piece;
  TRY(HOST_ARRAY(&scratch, piece, min_u64(count, READ_PIECE)));
  for (uint64_t done = 0; done < count; done += READ_PIECE) {
    uint64_t items = min_u64(READ_PIECE, count - done);
    TRY(device_download(searcher->device, piece, searcher->stored + first + done,
                        items * sizeof *piece));
    for (uint64_t i = 0; depths && i < items; i++)
      depths[done + i] = widened(piece[i].depth);
    for (uint64_t i = 0; parents && i < items; i++)
      parents[done + i] = widened(piece[i].parent);
  }
  return SPATE_OK;
}

spate_status spate_bfs_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                            int64_t *depths, spate_vertex *parents) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher_team(searcher), read_tree(searcher, first, count, depths, parents));
}

spate_status spate_components_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                                   spate_vertex *labels) {
  ENTER_CONTEXT(searcher->context);
  SCOPED_POOL(scratch);
  if (searcher->answer.kind != COMPONENTS_ANSWER)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result is not that of spate_components");
  TRY(check_range(searcher, first, count));
  uint32_t *narrow;
  TRY(HOST_ARRAY(&scratch, narrow, count));
  TRY(device_download(searcher->device, narrow, searcher->answer.labels + first,
                      count * sizeof *narrow));
  for (uint64_t i = 0; i < count; i++)
    labels[i] = widened(narrow[i]);
  return SPATE_OK;
}
