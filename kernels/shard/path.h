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
};

PORTABLE void note_step_weight(const struct path_steps *steps, uint64_t step, double weight) {
  atomic_lower_u64(&steps->weight_ranks[step], weight_rank(bits_of_double(weight), true));
}

/* Whether this rank has the row with the step's arc. */
PORTABLE bool owns_step(const struct layout *layout, const struct path_steps *steps,
                        uint64_t step) {
  return owner_of(layout, steps->ids[step]) == layout->rank;
}

/* The arc must be this shard's. */
PORTABLE uint64_t find_arc(const struct shard_view *shard, bit_id start, bit_id end) {
  struct arc_range row = rows_at(&shard->by_destination, own_local(&shard->layout, end));
  while (row.length > 1) {
    uint32_t half = row.length / 2;
    row.begin += shard->by_destination.ids[row.begin + half] <= start ? half : 0;
    row.length -= half;
  }
  return row.begin;
}

/* Per edge of the path. */
struct find_step_kinds_args {
  struct shard_view shard;
  struct path_steps steps;
};

OPERATION(find_step_kinds, i) {
  const struct path_steps *steps = &args->steps;
  if (owns_step(&args->shard.layout, steps, i + 1))
    steps->kinds[i + 1] =
        args->shard.by_destination.kinds[find_arc(&args->shard, steps->ids[i], steps->ids[i + 1])];
}
