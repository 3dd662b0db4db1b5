/* From a finished search to the user's order. */
#pragma once

#include "kernels/bfs/frontier.h"
#include "kernels/device/numbers.h"
#include "kernels/device/spread.h"

/* A rank's slab of a tree, in stored indices. */
struct tree_slab {
  struct spread vertices;
  uint32_t *depths; /* NO_DEPTH and NO_VERTEX for the unreached */
  stored_index *parents;
  stored_index *origins; /* optional: each vertex's nearest source */
};

/* Per source. Those that are isolated have no id, so the search never saw them. */
struct plant_sources_args {
  struct tree_slab tree;
  const bit_id *id_of;
  stored_index only;
  const stored_index *many; /* NULL for a lone source */
};

OPERATION(plant_sources, i) {
  stored_index vertex = args->many ? args->many[i] : args->only;
  uint32_t index = spread_index(&args->tree.vertices, vertex);
  if (index < args->tree.vertices.count &&
      (args->id_of[index] == NO_VERTEX || args->tree.depths[index] == 0)) {
    args->tree.depths[index] = 0;
    args->tree.parents[index] = vertex;
    if (args->tree.origins)
      args->tree.origins[index] = vertex;
  }
}

/* Some rows of the depths or the parents, on a rank that is the only shard. */
struct tree_column {
  struct numbers to;
  uint64_t first;
  uint64_t count;
  const bit_id *id_of;
  const stored_index *stored_of; /* NULL for the depths */
};

/* Each load waits for the one before, so a GPU's thread keeps those of several rows in flight. */
enum { GPU_ROWS_AT_ONCE = 4 };
#ifdef __CUDA_ARCH__
enum { ROWS_AT_ONCE = GPU_ROWS_AT_ONCE };
#else
enum { ROWS_AT_ONCE = 1 };
#endif

/* Without a branch, which a processor could not predict. NO_VERTEX stays what it is. */
PORTABLE uint32_t word_for(struct words table, uint32_t key) {
  uint32_t none = key == NO_VERTEX ? UINT32_MAX : 0;
  return *word_at(table, key & ~none) | none;
}

/* Per row of the first of ROWS_AT_ONCE equal parts. `source` is one of the sources; any others need
 * gather_sources. */
struct gather_visits_args {
  struct tree_column column;
  struct words visits; /* their depths or parents; not empty */
  stored_index source;
};

OPERATION(gather_visits, item) {
  const struct tree_column *column = &args->column;
  uint64_t part = divide_up(column->count, ROWS_AT_ONCE);
  uint32_t values[ROWS_AT_ONCE];
  for (uint32_t k = 0; k < ROWS_AT_ONCE; k++)
    values[k] = column->id_of[column->first + min_u64(item + k * part, column->count - 1)];
  for (uint32_t k = 0; k < ROWS_AT_ONCE; k++)
    values[k] = word_for(args->visits, values[k]);
  for (uint32_t k = 0; column->stored_of && k < ROWS_AT_ONCE; k++)
    values[k] = word_for(words_of(column->stored_of, 1, 0), values[k]);
  for (uint32_t k = 0; k < ROWS_AT_ONCE; k++) {
    uint64_t row = item + k * part;
    if (column->first + row == args->source)
      values[k] = column->stored_of ? args->source : 0;
    if (row < column->count)
      put_index(column->to, row, values[k]);
  }
}

/* Per source. */
struct gather_sources_args {
  struct tree_column column;
  const stored_index *sources;
};

OPERATION(gather_sources, i) {
  const struct tree_column *column = &args->column;
  uint64_t row = args->sources[i] - column->first;
  if (row < column->count)
    put_index(column->to, row, column->stored_of ? args->sources[i] : 0);
}

/* Of an own id. A search need not mark the unreached in its visits, as its last bitset shows them.
 */
PORTABLE uint32_t depth_of(const struct search *search, const uint32_t *visited, bit_id id) {
  local_index local = own_local(&search->shard.layout, id);
  uint32_t depth = search->visits[local].depth;
  return unreached_bits(search, visited, local >> 5) & bit_of(id) ? NO_DEPTH : depth;
}

/* Per own word. */
struct finish_visits_args {
  struct search search;
  const uint32_t *visited;
};

OPERATION(finish_visits, local_word) {
  const struct visit none = {NO_DEPTH, NO_VERTEX};
  for (uint32_t bits = unreached_bits(&args->search, args->visited, (uint32_t)local_word); bits;
       bits &= bits - 1)
    args->search.visits[local_word * 32 + lowest_bit(bits)] = none;
}

/* Per id. Those of other ranks get NO_DEPTH. Without `depths`, an own one that is unreached is
 * marked so in its visit. */
struct read_depths_args {
  struct search search;
  const uint32_t *visited;
  const bit_id *ids;
  uint32_t *depths;
};

OPERATION(read_depths, i) {
  const struct layout *layout = &args->search.shard.layout;
  bit_id id = args->ids[i];
  bool is_own = id != NO_VERTEX && owner_of(layout, id) == layout->rank;
  uint32_t depth = is_own ? depth_of(&args->search, args->visited, id) : NO_DEPTH;
  if (args->depths)
    args->depths[i] = depth;
  else if (is_own && depth == NO_DEPTH)
    args->search.visits[own_local(layout, id)].depth = NO_DEPTH;
}

struct forget_parents_args {
  struct visit *visits;
};

OPERATION(forget_parents, i) {
  args->visits[i].parent = NO_VERTEX;
}

/* Per run of arcs from `first`: lowers each own vertex's parent to the valid one of lowest stored
 * index. The depth and the stored index of each of these arcs' sources are given. */
struct lower_parents_args {
  struct search search;
  uint64_t first;
  const uint32_t *depths;
  const stored_index *vertices;
};

OPERATION(lower_parents, run) {
  const struct search *search = &args->search;
  const struct shard_view *shard = &search->shard;
  for (struct run_cursor at = run_start(shard, args->first / ARCS_PER_RUN + run);
       run_next(shard, &at);) {
    uint32_t depth = search->visits[at.local].depth;
    if (depth == NO_DEPTH || depth == 0)
      continue;
    stored_index lowest = NO_VERTEX;
    for (uint64_t arc = at.begin; arc < at.end; arc++)
      if (args->depths[arc - args->first] == depth - 1 &&
          expanding_id(&shard->by_destination, arc, &search->filter) != NO_VERTEX)
        lowest = min_u32(lowest, args->vertices[arc - args->first]);
    atomic_lower_u32(&search->visits[at.local].parent, lowest);
  }
}
