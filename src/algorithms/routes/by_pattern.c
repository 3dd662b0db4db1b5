/* Routes that match a pattern. The sources are searched in batches, until their targets are found.
 */
#include <stdlib.h>

#include "src/algorithms/routes/routes.h"

static uint64_t target_key(const struct routing *routing, uint64_t search, uint32_t pair) {
  return search << 32 | routing->on_host.targets[pair];
}

static spate_status search_batch(spate_searcher *copy, struct jobs *jobs, void *user) {
  (void)copy;
  SCOPED_POOL(scratch);
  const struct routing *routing = user;
  uint32_t count = (uint32_t)min_u64(routing->pattern->batch_size, jobs->count - jobs->done);
  struct pair_run *runs;
  stored_index *sources;
  uint64_t *targets;
  uint64_t pairs = 0;
  TRY(HOST_ARRAY(&scratch, runs, count));
  TRY(HOST_ARRAY(&scratch, sources, count));
  for (uint32_t i = 0; i < count; i++) {
    runs[i] = routing->runs[job_place(jobs, jobs->done + i)];
    sources[i] = routing->sources[runs[i].first];
    pairs += runs[i].count;
  }
  TRY(HOST_ARRAY(&scratch, targets, pairs));
  struct batch batch = {sources, count, true, targets};
  pairs = 0;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t pair = runs[i].first; pair < runs[i].first + runs[i].count; pair++)
      targets[pairs++] = target_key(routing, i, pair);
  qsort(targets, pairs, sizeof *targets, compare_u64);
  for (uint64_t i = 0; i < pairs; i++)
    if ((bit_id)targets[i] != NO_VERTEX && (i == 0 || targets[i] != targets[i - 1]))
      targets[batch.target_count++] = targets[i];
  TRY(HOST_ARRAY(&scratch, batch.lengths, batch.target_count));
  bool is_done = true;
  if (batch.target_count)
    TRY(pattern_run(routing->pattern, &batch, &is_done));
  for (uint32_t i = 0; is_done && i < count; i++, jobs->done++)
    for (uint32_t pair = runs[i].first; pair < runs[i].first + runs[i].count; pair++) {
      if (routing->on_host.targets[pair] == NO_VERTEX)
        continue;
      uint32_t length =
          batch.lengths[lower_bound_u64(targets, batch.target_count, target_key(routing, i, pair))];
      if (length != NO_DEPTH)
        routing->routes[pair] = (struct route){length + 1ULL, length};
    }
  return SPATE_OK;
}

spate_status route_by_pattern(spate_searcher *searcher, struct routing *routing) {
  TRY(jobs_run(searcher, routing->run_count, "sources", search_batch, routing, &(double){0}));
  TRY(jobs_join(searcher, routing->routes, 2ULL * routing->count));
  for (uint32_t i = 0; i < routing->count; i++)
    routing->routes[i] = route_or_none(routing->routes[i]);
  return SPATE_OK;
}
