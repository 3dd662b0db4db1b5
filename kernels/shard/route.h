/* The kernels of the planned route, which takes values from the owners to the slabs. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/shard_view.h"

/* What a rank needs to name each of its own vertices and ghosts by stored index. */
struct ghost_names {
  struct spread by_id;
  const stored_index *stored_of;
  const struct row_index *index; /* of by_source; NULL on a lone rank */
  stored_index *of_row;          /* for each of those rows, and one more */
};

/* NO_VERTEX stays what it is, without a branch, which a processor could not predict. */
PORTABLE stored_index stored_of_id(const struct ghost_names *names, bit_id id) {
  uint32_t none = id == NO_VERTEX ? UINT32_MAX : 0;
  id &= ~none;
  if (names->index) {
    struct row_index index = names->index[id >> 5];
    if ((index.present | none) & bit_of(id))
      return names->of_row[indexed_row(index, id)] | none;
  }
  return names->stored_of[spread_index(&names->by_id, id)] | none;
}

/* Per word of ids: puts them in their rows, to be looked up. */
struct list_ghosts_args {
  struct ghost_names names;
};

OPERATION(list_ghosts, word) {
  struct row_index index = args->names.index[word];
  for (; index.present; index.present &= index.present - 1)
    args->names.of_row[index.before++] = (bit_id)word << 5 | lowest_bit(index.present);
}

/* Per entry of `gathered`, which holds `each` of every rank's `stored_of`, from `first` on. */
struct name_ghosts_args {
  struct ghost_names names;
  struct layout layout;
  const stored_index *gathered;
  local_index first;
  uint32_t each;
};

OPERATION(name_ghosts, i) {
  local_index local = args->first + (uint32_t)i % args->each;
  struct row_index index =
      args->names.index[word_of_rank(&args->layout, (uint32_t)i / args->each, local >> 5)];
  if (index.present & bit_of(local))
    args->names.of_row[indexed_row(index, local)] = args->gathered[i];
}

/* A word for each vertex. */
struct route_column {
  struct words from; /* by local index */
  struct words to;   /* over the slab */
  uint32_t isolated; /* what a vertex without an id gets */
  bool are_labels;   /* such a vertex gets its own stored index instead */
  bool are_parents;  /* they are ids, or NO_VERTEX, and arrive as stored indices */
};

PORTABLE uint32_t isolated_value(const struct route_column *column, stored_index vertex) {
  return column->are_labels ? vertex : column->isolated;
}

/* A record is one vertex's words of the columns that travel together. */
enum { ROUTE_WIDTH = 2 };

/* Per key: item i of each `to` becomes item `keys[i] - first_key` of its `from`. A key of NO_ITEM
 * stands for an isolated vertex, though it may read the first item. */
struct move_columns_args {
  struct route_column columns[ROUTE_WIDTH];
  uint32_t width;
  struct ghost_names names;
  const uint32_t *keys;
  uint32_t first_key;
  stored_index first_label;
};

DECLARE_OPERATION(move_columns)
