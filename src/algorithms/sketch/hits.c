/* What the kept pairs say of each query: the order of its hits, or that it has none. A rank has
 * all of a query's pairs or none. */
#include <stdlib.h>

#include "src/algorithms/sketch/pairs.h"

struct ranked_hit {
  uint64_t sort_key;
  uint64_t index;
};

static int best_first(const void *left, const void *right) {
  uint64_t one = ((const struct ranked_hit *)left)->sort_key;
  uint64_t other = ((const struct ranked_hit *)right)->sort_key;
  return (one < other) - (one > other);
}

static spate_status rank_hits(spate_pairs *pairs) {
  SCOPED_POOL(scratch);
  const struct kept_pairs *kept = &pairs->kept;
  struct ranked_hit *hits;
  TRY(HOST_ARRAY(&pairs->pool, pairs->ranks, kept->count));
  TRY(HOST_ARRAY(&scratch, hits, min_u64(pairs->options.top, kept->count)));
  for (uint64_t first = 0, count; first < kept->count; first += count) {
    count = 0;
    for (uint64_t i = first; i < kept->count && kept->ids[i] >> 32 == kept->ids[first] >> 32; i++)
      hits[count++] =
          (struct ranked_hit){hit_sort_key(kept->counts[i], kept_identity(kept, i, pairs->shares),
                                           (uint32_t)kept->ids[i]),
                              i};
    qsort(hits, count, sizeof *hits, best_first);
    for (uint32_t place = 0; place < count; place++)
      pairs->ranks[hits[place].index] = place + 1;
  }
  return SPATE_OK;
}

static spate_status list_misses(spate_pairs *pairs) {
  SCOPED_POOL(scratch);
  spate_pairs_info *info = &pairs->info;
  uint8_t *has_hit;
  uint64_t *misses;
  TRY(HOST_ARRAY(&scratch, has_hit, info->queries));
  for (uint64_t i = 0; i < pairs->kept.count; i++)
    has_hit[pairs->kept.ids[i] >> 32] = 1;
  TRY(team_reduce(&pairs->context->team, has_hit, info->queries, MPI_UINT8_T, MPI_MAX));
  TRY(HOST_ARRAY(&pairs->pool, misses, info->queries));
  for (uint64_t query = 0; query < info->queries; query++)
    if (!has_hit[query])
      misses[info->queries_without_hit++] = query;
  info->without_hit = misses;
  return SPATE_OK;
}

spate_status pairs_review_hits(spate_pairs *pairs) {
  if (pairs->options.top)
    TRY(rank_hits(pairs));
  return list_misses(pairs);
}
