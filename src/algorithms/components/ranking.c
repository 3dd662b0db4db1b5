/* A counting sort over the ranks. There may be as many numbers as vertices, so it counts one range
 * of them at a time, and skips those that no item has. */
#include "src/algorithms/components/ranking.h"

#include "src/algorithms/acyclic/arc_list.h"

enum { MOST_COUNTED = 1 << 14 };

spate_status rank_components(const spate_searcher *searcher, struct pool *pool, uint64_t **items,
                             uint64_t count) {
  SCOPED_POOL(scratch);
  struct team *team = searcher->team;
  uint32_t width = (uint32_t)min_u64(MOST_COUNTED, divide_up(team->round_bytes, 64));
  uint32_t *totals;
  uint32_t *ends; /* of this rank's places, for each number */
  TRY(HOST_ARRAY(&scratch, totals, width));
  TRY(HOST_ARRAY(&scratch, ends, width));
  TRY(sort_on_host(searcher->context, pool, items, count, bit_width(searcher->info.vertices)));
  uint64_t *sorted = *items;
  for (uint64_t done = 0, before = 0;;) {
    int64_t least = done < count ? (uint32_t)sorted[done] : INT64_MAX;
    TRY(team_reduce(team, &least, 1, MPI_INT64_T, MPI_MIN));
    if (least == INT64_MAX)
      return SPATE_OK;
    uint64_t first = done;
    memset(totals, 0, width * sizeof *totals);
    for (; done < count && (uint32_t)sorted[done] - least < width; done++)
      totals[(uint32_t)sorted[done] - least]++;
    memcpy(ends, totals, width * sizeof *ends);
    TRY(team_scan(team, ends, width));
    TRY(team_reduce(team, totals, width, MPI_UINT32_T, MPI_SUM));
    for (uint32_t i = 0; i < width; before += totals[i++])
      ends[i] += (uint32_t)before;
    for (uint64_t i = done; i-- > first;)
      sorted[i] = sorted[i] >> 32 << 32 | --ends[(uint32_t)sorted[i] - least];
  }
}
