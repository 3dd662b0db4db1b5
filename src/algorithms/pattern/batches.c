/* A search by a pattern from each of many sources, in batches. */
#include "kernels/pattern/matches.h"
#include "src/algorithms/pattern/pattern.h"

/* A lone search's nodes would all add to one place, and its levels have its totals. */
static spate_status read_reaches(struct pattern_search *search, struct reach *reaches) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = search->searcher;
  uint64_t count = search->searches;
  uint64_t *sums;
  uint64_t *on_device;
  if (count == 1) {
    *reaches = lone_reach(search);
    return SPATE_OK;
  }
  TRY(HOST_ARRAY(&scratch, sums, 3 * count));
  TRY(RESERVE(search, readings, on_device, 3 * count));
  device_fill(copy->device, on_device, 0, 3 * count * sizeof *sums);
  FOR_EACH(copy->device, total_matches, own_node_count(search), .nodes = nodes_of(search),
           .counts = on_device, .depth_sums = on_device + count,
           .max_depths = on_device + 2 * count);
  TRY(device_download(copy->device, sums, on_device, 3 * count * sizeof *sums));
  TRY(team_reduce(copy->team, sums, 2 * count, MPI_UINT64_T, MPI_SUM));
  TRY(team_reduce(copy->team, sums + 2 * count, count, MPI_UINT64_T, MPI_MAX));
  for (uint64_t i = 0; i < count; i++)
    reaches[i] = (struct reach){.reached = (uint32_t)sums[i],
                                .depth_sum = sums[count + i],
                                .max_depth = (uint32_t)sums[2 * count + i]};
  return SPATE_OK;
}

spate_status pattern_reach(struct pattern_search *search, const struct chunk *chunk) {
  for (uint32_t done = 0; done < chunk->count;) {
    struct batch batch = {chunk->sources + done, min_u32(search->batch_size, chunk->count - done),
                          .are_apart = true};
    bool is_done;
    TRY(pattern_run(search, &batch, &is_done));
    if (!is_done)
      continue;
    TRY(read_reaches(search, chunk->reaches + done));
    done += batch.source_count;
  }
  for (uint32_t i = 0; takes_empty_walk(search) && i < chunk->count; i++)
    chunk->reaches[i].reached = max_u32(chunk->reaches[i].reached, 1); /* it may be isolated */
  return SPATE_OK;
}
