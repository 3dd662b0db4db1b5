/* Rank 0 searches its own copy of the input's edges, and goes back over the vertices in the order
 * in which they were settled, to see which lead to the target. */
#include <inttypes.h>
#include <stdlib.h>

#include "src/algorithms/all_paths/all_paths.h"
#include "src/algorithms/near_far/validate/recount.h"

struct claim {
  const struct all_paths *paths;
  struct arc_list arcs; /* of all ranks */
};

static void search_from_sources(const struct recount *recount, struct dijkstra *search,
                                stored_index target) {
  const struct vertex_set *sources = &recount->searcher->query.sources;
  for (uint32_t i = 1; i < sources->count; i++) {
    search->labels[sources->items[i]] = (struct label){.paths = 1, .place = i - 1};
    search->heap[search->waiting++] = sources->items[i];
  }
  search->labels[target].is_target = true;
  search->targets = 1;
  dijkstra_run(recount, search, sources->items[0]);
}

static void check_count(struct recount *recount, const spate_all_paths_result *claimed,
                        long double right) {
  const stored_index *nobody = NAMING(0);
  char *rest; /* strtold would heed the locale */
  long double shown = (long double)strtoull(claimed->paths_text, &rest, 10);
  if (*rest == '.') {
    shown += (long double)strtoull(rest + 1, &rest, 10) / 1e11L;
    shown *= powl(10, (long double)strtoull(rest + 1, NULL, 10));
  }
  if (isinf(right))
    recount_note(recount, nobody, "it cannot count the paths, which are over 10^4932");
  else if (claimed->paths == UINT64_MAX ? fabsl(shown - right) > 1e-9L * right
                                        : (long double)claimed->paths != right)
    recount_note(recount, nobody, "there are %.19Lg paths, not %s", right, claimed->paths_text);
}

/* A label's share says that its vertex leads to the target. */
static void check_arcs(struct recount *recount, struct dijkstra *search, struct arc_list claimed) {
  uint64_t count = 0;
  for (uint64_t i = search->settled_count; i-- > 0;) {
    stored_index start = search->settled[i];
    for (uint64_t arc = recount->firsts[start]; arc < recount->ends[start]; arc++) {
      stored_index end = recount->heads[arc];
      if (search->labels[end].share == 0 || !dijkstra_takes(recount, search, start, arc))
        continue;
      uint64_t key = (uint64_t)start << 32 | end;
      uint64_t place = lower_bound_u64(claimed.arcs, claimed.count, key);
      if (place == claimed.count || claimed.arcs[place] != key)
        recount_note(recount, NAMING(start, end), "the arc from @ to @ is missing");
      search->labels[start].share = 1;
      count++;
    }
  }
  if (count != claimed.count)
    recount_note(recount, NAMING(0), "the paths have %" PRIu64 " arcs, not %" PRIu64, count,
                 claimed.count);
}

static void check_paths(struct recount *recount, uint64_t job, void *user) {
  (void)job;
  const struct claim *claim = user;
  const struct all_paths *paths = claim->paths;
  struct dijkstra *search = recount->searches;
  search_from_sources(recount, search, paths->target);
  struct label *target = &search->labels[paths->target];
  double distance = target->paths > 0 ? target->distance : INFINITY;
  if (distance != paths->totals.distance)
    recount_note(recount, NAMING(paths->target), "vertex @ is at the distance %.17g, not %.17g",
                 distance, paths->totals.distance);
  target->share = 1;
  check_arcs(recount, search, claim->arcs);
  check_count(recount, &paths->totals, target->paths);
}

spate_status all_paths_validate(spate_searcher *searcher, const struct all_paths *claimed) {
  SCOPED_POOL(pool);
  struct recount recount = {searcher, &claimed->metric, "the set of shortest paths", &pool};
  struct claim claim = {claimed, claimed->arcs};
  TRY(recount_open(&recount, (struct recount_needs){1, claimed->totals.arcs * sizeof(uint64_t)}));
  TRY(team_collect(searcher->team, claimed->arcs.arcs, sizeof(uint64_t), &pool,
                   (void *)&claim.arcs.arcs, &claim.arcs.count));
  return recount_run(&recount, 1, "validating the paths", check_paths, &claim);
}
