#include "kernels/multi_source/walk.h"

#include <omp.h>
#include <string.h>

#include "base/vectorised.h"
#include "kernels/device/cpu/time_slices.h"

enum { PREFETCHED_ROWS = 4 };

/* Gives the queue's new end. The loop over a row is all the time, so it is compiled twice. */
static inline uint32_t expand_rows(const struct filtered_shard *graph, const struct walkers *walker,
                                   struct place_range level, bool has_limits) {
  const struct rows rows = graph->shard.by_source;
  uint32_t *restrict visited = walker->visited;
  bit_id *restrict queue = walker->queue;
  uint32_t end = level.end;
  for (uint32_t place = level.begin; place < level.end; place++) {
    if (end - place > PREFETCHED_ROWS)
      __builtin_prefetch(rows.ids + rows_offset(&rows, queue[place + PREFETCHED_ROWS]));
    struct arc_range row = has_limits ? expanded_row(&rows, &graph->filter, queue[place])
                                      : rows_at(&rows, queue[place]);
    for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++) {
      bit_id id = has_limits ? entered_id(&rows, arc, &graph->filter) : rows.ids[arc];
      if ((has_limits && id == NO_VERTEX) || bitset_has(visited, id))
        continue;
      bitset_add(visited, id);
      queue[end++] = id;
    }
  }
  return end;
}

VECTORISED static uint32_t expand_level(const struct filtered_shard *graph,
                                        const struct walkers *walker, struct place_range level) {
  return graph->filter.stopped || graph->shard.by_source.kinds
             ? expand_rows(graph, walker, level, true)
             : expand_rows(graph, walker, level, false);
}

static struct reach search(const struct walk_args *args, const struct walkers *walker,
                           bit_id source) {
  const struct filtered_shard *graph = &args->graph;
  struct reach reach = {0};
  struct place_range level = {0, 1};
  walker->queue[0] = source;
  bitset_add(walker->visited, source);
  for (uint32_t depth = 0; level.end > level.begin; depth++) {
    reach_add_level(&reach, depth, level.end - level.begin);
    if (args->scores)
      walker->level_ends[depth] = level.end;
    else if (depth > 0)
      atomic_add_u64(&args->distance_counts[depth], level.end - level.begin);
    if (depth == graph->max_depth)
      break;
    level = (struct place_range){level.end, expand_level(graph, walker, level)};
  }
  if (clears_by_queue(reach.reached, graph->shard.layout.words))
    for (uint32_t place = 0; place < reach.reached; place++)
      walker->visited[walker->queue[place] >> 5] = 0;
  else
    memset(walker->visited, 0, graph->shard.layout.words * sizeof *walker->visited);
  return reach;
}

static void score_levels(const struct walk_args *args, const struct walkers *walker,
                         uint32_t max_depth) {
  struct place_range last = {0, 0};
  for (uint32_t depth = 0; depth <= max_depth; last = level_places(walker, depth++))
    for (uint32_t place = last.end; place < walker->level_ends[depth]; place++)
      count_paths(args, walker, place, last);
  last = (struct place_range){0, 0};
  for (uint32_t depth = max_depth; depth > 0; last = level_places(walker, depth--))
    for (uint32_t place = walker->level_ends[depth - 1]; place < walker->level_ends[depth]; place++)
      share_paths(args, walker, place, last);
}

void cpu_walk(struct device *device, const struct walk_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {count, 1}; next_slice(&slices);)
#pragma omp parallel num_threads(args->walkers.count)
    for (struct slice_task source = {0}; next_item(&slices, &source);) {
      uint64_t i = source.item;
      struct walkers walker = own_walker(args, (uint64_t)omp_get_thread_num());
      struct reach reach = {.reached = 1};
      if (args->sources[i] != NO_VERTEX)
        reach = search(args, &walker, args->sources[i]);
      if (!args->scores)
        args->reaches[i] = reach;
      else if (reach.max_depth > 1)
        score_levels(args, &walker, reach.max_depth);
    }
}

uint32_t cpu_most_walkers(struct device *device, const struct walk_args *args, bool scores) {
  (void)device, (void)args, (void)scores;
  return (uint32_t)omp_get_max_threads();
}
