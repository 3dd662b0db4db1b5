/* From a tree of parents to one path, and what a shard knows of the path's edges. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/shard_view.h"

/* Each rank holds the parents of its own vertices. A source is its own parent. */
struct parent_table {
  struct spread vertices;
  struct words parents;
  const stored_index *stored_of; /* NULL if the table is of stored indices, and not of ids */
};

/* How far the way from a target back to its source has been followed. */
struct trace {
  uint32_t at;       /* NO_VERTEX once it is past the source */
  uint32_t vertices; /* so far */
};

PORTABLE bool is_here(const struct parent_table *table, struct trace trace) {
  return trace.at != NO_VERTEX && spread_index(&table->vertices, trace.at) < table->vertices.count;
}

/* Follows parents for as long as they are this rank's, up to `most` vertices in all. Notes their
 * stored indices in `path`, if there is one. */
PORTABLE struct trace follow_parents(const struct parent_table *table, struct trace trace,
                                     uint32_t most, stored_index *path) {
  for (; is_here(table, trace) && trace.vertices < most; trace.vertices++) {
    uint32_t index = spread_index(&table->vertices, trace.at);
    uint32_t parent = *word_at(table->parents, index);
    if (path)
      path[trace.vertices] = table->stored_of ? table->stored_of[index] : trace.at;
    trace.at = parent == trace.at ? NO_VERTEX : parent;
  }
  return trace;
}

/* One item. */
struct trace_path_args {
  struct parent_table table;
  struct trace from;
  uint32_t room;
  stored_index *path;
  struct trace *next;
};

OPERATION(trace_path, item) {
  args->next[item] = follow_parents(&args->table, args->from, args->room, args->path);
}

enum { WAY_ALONG = 1, WAY_AGAINST = 2 };

/* An entry for each vertex of a path, and the edges into it. Any rank may add to any entry. */
struct path_steps {
  uint32_t length; /* one less than the entries */
  stored_index *vertices;
  bit_id *ids;
  uint32_t *kinds;
  uint32_t *ways;
  uint64_t *weight_ranks; /* of the least weight, as a double */
  const uint8_t *against; /* optional: whether a step of a walk goes against the shard's arc */
  /* Optional: the only kinds that each step may have, as in spate_path_result. */
  const uint64_t *kind_starts;
  const uint32_t *kind_numbers;
};

PORTABLE void note_step_weight(const struct path_steps *steps, uint64_t step, double weight) {
  atomic_lower_u64(&steps->weight_ranks[step], weight_rank(bits_of_double(weight), true));
}

PORTABLE bool goes_against(const struct path_steps *steps, uint64_t step) {
  return steps->against && steps->against[step];
}

/* Whether this rank has the row with the step's arc. */
PORTABLE bool owns_step(const struct layout *layout, const struct path_steps *steps,
                        uint64_t step) {
  return owner_of(layout, steps->ids[step - goes_against(steps, step)]) == layout->rank;
}

/* The row's arc with this far end, if it has one. */
PORTABLE uint64_t arc_to(const struct rows *rows, struct arc_range row, bit_id id) {
  while (row.length > 1) {
    uint32_t half = row.length / 2;
    row.begin += rows->ids[row.begin + half] <= id ? half : 0;
    row.length -= half;
  }
  return row.begin;
}

/* The arc must be this shard's. */
PORTABLE uint64_t find_arc(const struct shard_view *shard, bit_id start, bit_id end) {
  const struct rows *rows = &shard->by_destination;
  return arc_to(rows, rows_at(rows, own_local(&shard->layout, end)), start);
}

PORTABLE uint64_t arc_of_step(const struct shard_view *shard, const struct path_steps *steps,
                              uint64_t step) {
  bool against = goes_against(steps, step);
  return find_arc(shard, steps->ids[step - !against], steps->ids[step - against]);
}

/* Per edge of the path: its mask, or how many numbered kinds it has. With `numbers`, lists those
 * from their `starts` on. */
struct find_step_kinds_args {
  struct shard_view shard;
  struct path_steps steps;
  const uint64_t *starts;
  uint32_t *numbers;
};

OPERATION(find_step_kinds, i) {
  const struct path_steps *steps = &args->steps;
  const struct rows *rows = &args->shard.by_destination;
  if (!owns_step(&args->shard.layout, steps, i + 1))
    return;
  uint64_t arc = arc_of_step(&args->shard, steps, i + 1);
  if (!rows->kind_numbers) {
    steps->kinds[i + 1] = rows->kinds[arc];
    return;
  }
  uint32_t count = 0;
  for (struct kind_cursor at = arc_kinds(rows, arc); next_kind(&at); count++)
    if (args->numbers)
      args->numbers[args->starts[i + 1] + count] = at.kind;
  steps->kinds[i + 1] = count;
}

/* Per entry of the input: adds it to the steps that it is, if any. */
struct match_path_args {
  struct edge_batch batch;
  struct path_steps found;
  const uint64_t *steps; /* each vertex above its step, ascending; without the source */
  bool numbers_kinds;
  bool forwards;
  bool backwards;
};

PORTABLE bool step_takes(const struct match_path_args *args, uint32_t step, uint64_t i) {
  const struct path_steps *found = &args->found;
  if (!found->kind_starts)
    return true;
  uint32_t word = args->batch.kinds[i];
  for (uint64_t k = found->kind_starts[step]; k < found->kind_starts[step + 1]; k++)
    if (args->numbers_kinds ? word == found->kind_numbers[k] : word >> found->kind_numbers[k] & 1)
      return true;
  return false;
}

PORTABLE void match_steps(const struct match_path_args *args, uint64_t i, stored_index from,
                          stored_index to, uint32_t way) {
  const struct path_steps *found = &args->found;
  for (uint64_t place = lower_bound_u64(args->steps, found->length, (uint64_t)to << 32);
       place < found->length && args->steps[place] >> 32 == to; place++) {
    uint32_t step = (uint32_t)args->steps[place];
    bool is_followed =
        (way == WAY_ALONG) != goes_against(found, step) ? args->forwards : args->backwards;
    if (!is_followed || found->vertices[step - 1] != from || !step_takes(args, step, i))
      continue;
    atomic_or_u32(&found->ways[step], way);
    if (args->batch.weights.upper)
      note_step_weight(found, step, weight_at(args->batch.weights, i));
  }
}

OPERATION(match_path, i) {
  if (args->forwards || args->found.against)
    match_steps(args, i, args->batch.sources[i], args->batch.targets[i], WAY_ALONG);
  if (args->backwards || args->found.against)
    match_steps(args, i, args->batch.targets[i], args->batch.sources[i], WAY_AGAINST);
}
