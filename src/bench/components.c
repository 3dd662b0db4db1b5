#include "src/bench/components.h"

#include "src/algorithms/components/components.h"

/* Local. Of the latest totals, and this rank's labels. */
static spate_status hash_result(spate_searcher *searcher, uint64_t *hash) {
  SCOPED_POOL(scratch);
  const struct components *found = components_of(searcher);
  uint64_t count = team_share(searcher->team, searcher->info.vertices).count;
  stored_index *labels;
  TRY(HOST_ARRAY(&scratch, labels, count));
  TRY(device_download(searcher->device, labels, found->labels, count * sizeof *labels));
  *hash = HASH_OF(XXH3_64bits(labels, count * sizeof *labels), found->totals.components,
                  found->totals.largest);
  return SPATE_OK;
}

spate_status bench_components(spate_searcher *searcher, void *user) {
  struct components_bench *bench = user;
  spate_query query = bench->query;
  bool strong = bench->strong;
  uint64_t hashes[2] = {0}; /* of the first run, and of the latest */
  for (uint32_t run = 0; run < bench->runs; run++) {
    const spate_components_result *found;
    query.validates = !strong || run == 0;
    TRY((strong ? spate_strong_components : spate_components)(searcher, &query, &found));
    bench->result = *found;
    TRY(effort_query(searcher, found->seconds, &bench->efforts[run]));
    if (strong)
      TRY(hash_result(searcher, &hashes[run > 0]));
    if (!query.validates && hashes[1] != hashes[0])
      return FAIL(SPATE_ERROR_VALIDATION,
                  "run %u found other strong components in %s than the first, which was validated",
                  run + 1, searcher->graph->edges.name);
  }
  return SPATE_OK;
}
