/* The tree of a search by weight, made from its final distances, so that no race decides it.
 *
 * Nearest sources flow along the tight arcs, and the lowest stays. A vertex's parent is then at the
 * first tight arc of its row that starts nearer, with the same source. Weights of zero, or too
 * small to change a sum, leave orphans that have no such arc. Those are adopted in waves, breadth
 * first, each by a vertex that already has a parent, which rules out cycles. */
#include "src/algorithms/sssp/sssp.h"

struct wave {
  enum tie_news news;
  int woken; /* which list gets the vertices that the news leads to */
};

static void receive_ties(struct sssp *sssp, uint64_t places, const void *user) {
  const struct wave *wave = user;
  FOR_EACH(sssp->device, take_ties, places, sssp->tree, wave->news, sssp->slots);
  struct some_ids ids = {words_of(sssp->slots, sizeof *sssp->slots / sizeof(uint32_t), 0)};
  if (wave->news != NEW_ORPHANS)
    SWEEP(sssp, follow_ties, ids, places, sssp->tree, wave->news, sssp->lists[wave->woken]);
}

/* Shares the other list. */
static spate_status spread_wave(struct sssp *sssp, struct wave wave, bool *had_news) {
  *had_news = false;
  TRY(read_counters(sssp));
  team_progress(sssp->searcher->team, "choosing among ties");
  return share_list(sssp, !wave.woken, wave.news == NEW_SOURCES ? sssp->tree.nearest : NULL,
                    receive_ties, &wave, had_news);
}

static spate_status find_nearest(struct sssp *sssp, uint32_t source_count) {
  uint64_t count;
  struct some_ids ids = touched_ids(sssp, false, &count);
  FOR_EACH(sssp->device, forget_nearest, count, sssp->search, ids, sssp->tree.nearest);
  FOR_EACH(sssp->device, root_sources, source_count, sssp->search.graph.layout, sssp->sources,
           sssp->tree, sssp->lists[0]);
  bool had_news = true;
  for (int woken = 1; had_news; woken = !woken)
    TRY(spread_wave(sssp, (struct wave){NEW_SOURCES, woken}, &had_news));
  return SPATE_OK;
}

/* List 0 has the orphans that may find a parent now, and list 1 those that just did. */
static spate_status adopt_orphans(struct sssp *sssp) {
  struct some_ids hopeful = {plain_words(sssp->lists[0].ids)};
  bool had_news;
  TRY(spread_wave(sssp, (struct wave){NEW_ORPHANS, 1}, &had_news));
  while (had_news) {
    uint64_t count = sssp->counters->listed[0];
    SWEEP(sssp, choose_parents, hopeful, count, sssp->tree, true);
    FOR_EACH(sssp->device, list_by_parent, count, sssp->search, hopeful, sssp->tree.parents, true,
             sssp->lists[1]);
    device_fill(sssp->device, sssp->lists[0].count, 0, sizeof(uint32_t));
    TRY(spread_wave(sssp, (struct wave){NEW_PARENTS, 0}, &had_news));
    TRY(read_counters(sssp));
    had_news = sssp->counters->listed[0] > 0;
    TRY(team_reduce(sssp->searcher->team, &had_news, 1, MPI_C_BOOL, MPI_LOR));
  }
  return SPATE_OK;
}

spate_status sssp_grow_tree(struct sssp *sssp, uint32_t source_count) {
  if (sssp->tree.nearest)
    TRY(find_nearest(sssp, source_count));
  uint64_t count;
  struct some_ids own = touched_ids(sssp, true, &count);
  SWEEP(sssp, choose_parents, own, count, sssp->tree, false, sssp->lists[1]);
  FOR_EACH(sssp->device, root_sources, source_count, sssp->search.graph.layout, sssp->sources,
           sssp->tree);
  TRY(read_counters(sssp));
  FOR_EACH(sssp->device, list_by_parent, sssp->counters->listed[1], sssp->search,
           {plain_words(sssp->lists[1].ids)}, sssp->tree.parents, false, sssp->lists[0]);
  device_fill(sssp->device, sssp->lists[1].count, 0, sizeof(uint32_t));
  return adopt_orphans(sssp);
}
