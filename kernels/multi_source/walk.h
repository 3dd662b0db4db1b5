/* Searches that share nothing: each has a walker, which is a block of a GPU or a thread of a
 * processor, with a queue and a visited set of its own. The graph must be whole.
 *
 * For betweenness the walker goes over its levels twice more, as in Brandes (2001): forwards to
 * count shortest paths, and back to share them out. Each vertex sums over its own arcs, and what is
 * summed lies in the order of the queue, where a level is a few cache lines. */
#pragma once

#include "kernels/multi_source/reach.h"
#include "kernels/multi_source/wide_count.h"

enum { ARCS_PER_STEP = 4 };

/* The far ends of a few arcs, with NO_VERTEX for each that is absent or not allowed. */
struct __attribute__((aligned(16))) arc_ends {
  bit_id ids[ARCS_PER_STEP];
};

PORTABLE struct arc_ends ends_of(const struct rows *rows, uint32_t allow_mask, struct arc_range row,
                                 uint64_t offset, uint32_t stride) {
  struct arc_ends ends;
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++, offset += stride)
    ends.ids[i] = allowed_id_in(rows, row, offset, allow_mask);
  return ends;
}

/* A GPU's walker is bound by the count of its scattered loads, so it has a table that gives a short
 * row in one. A longer row has this for its first id. */
#define LONG_ROW (NO_VERTEX - 1)

struct list_short_rows_args {
  struct rows rows;
  uint32_t allow_mask;
  struct arc_ends *table;
};

OPERATION(list_short_rows, id) {
  struct arc_range row = rows_at(&args->rows, (bit_id)id);
  args->table[id] = ends_of(&args->rows, args->allow_mask, row, 0, 1);
  if (row.length > ARCS_PER_STEP)
    args->table[id].ids[0] = LONG_ROW;
}

/* Each array holds the walkers' parts end to end. */
struct walkers {
  uint32_t count;
  uint32_t threads;  /* of a block */
  uint32_t *visited; /* all zeros between searches */
  bit_id *queue;
  /* For betweenness. */
  uint32_t *places; /* by id: in the queue */
  uint32_t *level_ends;
  struct wide_count *paths; /* by place; its id shows whether it is left from an earlier search */
};

/* An item is a source. */
struct walk_args {
  struct filtered_shard graph;
  struct walkers walkers;
  struct arc_ends *short_rows_out; /* both optional on a processor */
  struct arc_ends *short_rows_in;
  const bit_id *sources;
  uint32_t *taken; /* zero, for sharing out the sources */
  /* Either these two, or the scores by id. The last two are added to. */
  struct reach *reaches;
  uint64_t *distance_counts;
  double *scores;
};

DECLARE_OPERATION(walk)

/* How many walkers the device runs at once. */
C_LINKAGE uint32_t cpu_most_walkers(struct device *device, const struct walk_args *args,
                                    bool scores);
C_LINKAGE uint32_t cuda_most_walkers(struct device *device, const struct walk_args *args,
                                     bool scores);

PORTABLE struct walkers own_walker(const struct walk_args *args, uint64_t index) {
  struct walkers walker = args->walkers;
  uint64_t words = args->graph.shard.layout.words;
  walker.visited += index * words;
  walker.queue += index * words * 32;
  if (args->scores) {
    walker.places += index * words * 32;
    walker.level_ends += index * words * 32;
    walker.paths += index * words * 32;
  }
  return walker;
}

/* Clearing a visited set through the queue pays up to this many vertices for each of its words. */
PORTABLE bool clears_by_queue(uint32_t reached, uint32_t words) {
  return reached < words / 8;
}

struct place_range {
  uint32_t begin;
  uint32_t end;
};

PORTABLE struct place_range level_places(const struct walkers *walker, uint32_t depth) {
  struct place_range level = {depth ? walker->level_ends[depth - 1] : 0, walker->level_ends[depth]};
  return level;
}

/* Adds those that lie in the level. All places are read first, to overlap the waits. */
PORTABLE void add_ends(const struct walkers *walker, struct arc_ends ends, struct place_range level,
                       struct wide_count *sum) {
  uint32_t places[ARCS_PER_STEP];
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++)
    places[i] = ends.ids[i] == NO_VERTEX ? level.end : walker->places[ends.ids[i]];
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++) {
    if (places[i] - level.begin >= level.end - level.begin)
      continue;
    struct wide_count term = walker->paths[places[i]];
    if (term.id == ends.ids[i])
      add_wide(sum, term);
  }
}

PORTABLE struct wide_count sum_over_row(const struct walk_args *args, const struct walkers *walker,
                                        bool outwards, bit_id id, struct place_range level) {
  const struct shard_view *shard = &args->graph.shard;
  const struct rows *rows = outwards ? &shard->by_source : &shard->by_destination;
  const struct arc_ends *table = outwards ? args->short_rows_out : args->short_rows_in;
  struct wide_count sum = {0, 0, 0};
  struct arc_ends ends = {{LONG_ROW}};
  if (table)
    ends = table[id];
  if (ends.ids[0] != LONG_ROW) {
    add_ends(walker, ends, level, &sum);
    return sum;
  }
  struct arc_range row = rows_at(rows, id);
  for (uint64_t done = 0; done < row.length; done += ARCS_PER_STEP)
    add_ends(walker, ends_of(rows, args->graph.filter.allow_mask, row, done, 1), level, &sum);
  return sum;
}

/* The paths to the vertex at a place. Those to a stopped one go no further. */
PORTABLE void count_paths(const struct walk_args *args, const struct walkers *walker,
                          uint32_t place, struct place_range above) {
  bit_id id = walker->queue[place];
  struct wide_count sum = {1, 0, 0};
  if (place > 0)
    sum = sum_over_row(args, walker, false, id, above);
  walker->places[id] = place;
  walker->paths[place] =
      normalised(sum.value, sum.scale, is_stopped(&args->graph.filter, id) ? NO_VERTEX : id);
}

/* Scores the vertex, and replaces its count by what each path to it earns the vertices on it. */
PORTABLE void share_paths(const struct walk_args *args, const struct walkers *walker,
                          uint32_t place, struct place_range below) {
  bit_id id = walker->queue[place];
  struct wide_count paths = walker->paths[place];
  struct wide_count earned = {0, 0, 0};
  if (below.end > below.begin && paths.id != NO_VERTEX)
    earned = sum_over_row(args, walker, true, id, below);
  double share = paths.value * earned.value;
  for (int32_t scale = paths.scale + earned.scale; scale < 0 && share > 0; scale++)
    share /= SCALE_STEP;
  if (share > 0)
    atomic_add_double(&args->scores[id], share);
  walker->paths[place] = normalised((1 + share) / paths.value, -paths.scale, id);
}
