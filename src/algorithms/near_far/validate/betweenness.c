/* Brandes' algorithm as it is printed, with path counts in long double. */
#include "base/atomic.h"
#include "src/algorithms/near_far/validate/recount.h"

struct scoring {
  const spate_vertex *sources;
  double factor;
  double *scores;
};

static void add_source(struct recount *recount, uint64_t job, void *user) {
  const struct scoring *scoring = user;
  stored_index source = (stored_index)(scoring->sources ? (uint64_t)scoring->sources[job] : job);
  if (vertex_set_has(&recount->searcher->query.avoided, source))
    return;
  struct dijkstra *search = dijkstra_begin(recount);
  dijkstra_run(recount, search, source);
  for (uint64_t i = search->settled_count; i-- > 0;) {
    stored_index vertex = search->settled[i];
    struct label *start = &search->labels[vertex];
    if (isinf(start->paths)) {
      recount_note(recount, NAMING(source, vertex),
                   "it cannot count the shortest paths from @ to @, which are over 10^4932");
      return;
    }
    for (uint64_t arc = recount->firsts[vertex]; arc < recount->ends[vertex]; arc++) {
      if (!dijkstra_takes(recount, search, vertex, arc))
        continue;
      const struct label *end = &search->labels[recount->heads[arc]];
      double share = (double)(start->paths / end->paths) * (1 + end->share);
      start->share += share;
      if (recount->arc_sums)
        atomic_add_double(&recount->arc_sums[arc], share);
    }
    if (vertex != source && start->share > 0)
      atomic_add_double(&scoring->scores[vertex], start->share);
  }
}

static void check_vertex_score(struct recount *recount, uint64_t row, const double *values,
                               void *user) {
  const struct scoring *scoring = user;
  double right = scoring->scores[row] * scoring->factor;
  if (!agrees(values[0], right, 1))
    recount_note(recount, NAMING((stored_index)row), "vertex @ has %.17g, not %.17g", values[0],
                 right);
}

spate_status validate_betweenness(spate_searcher *searcher, const struct metric *metric,
                                  const spate_vertex *sources, uint64_t count, double factor,
                                  bool has_edges) {
  SCOPED_POOL(pool);
  uint64_t vertices = searcher->info.vertices;
  struct recount recount = {searcher, metric, "the betweenness", &pool};
  struct scoring scoring = {sources, searcher->copy->sharded.undirected ? factor / 2 : factor};
  count = sources ? count : vertices;
  TRY(recount_open(&recount, (struct recount_needs){count, vertices * sizeof(double), has_edges}));
  TRY(HOST_ARRAY(&pool, scoring.scores, recount.vertices));
  TRY(recount_run(&recount, count, "validating betweenness", add_source, &scoring));
  TRY(recount_read(&recount, NULL, (const char *[3]){"betweenness"}, check_vertex_score, &scoring));
  return has_edges ? recount_check_edges(&recount, "edges", "betweenness", scoring.factor, 1)
                   : SPATE_OK;
}
