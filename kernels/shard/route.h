/* The kernels of the planned route, which takes values from the owners to the slabs. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/shard_view.h"

/* The stored indices of a rank's own vertices and ghosts. A run of ids has them in one array: all
 * ids, or the rank's own, or none. Any other ghost is found by its row in `by_source`. */
struct ghost_names {
  bit_id run_first;
  uint32_t run_count;
  const stored_index *of_run;
  const struct row_index *index;
  stored_index *of_row;
  uint32_t run_rows; /* which `of_row` leaves out */
  struct spread by_id;
  const stored_index *stored_of;
};

PORTABLE bool is_in_run(const struct ghost_names *names, bit_id id) {
  return id - names->run_first < names->run_count;
}

/* NULL if the id has no row. */
PORTABLE stored_index *name_in_row(const struct ghost_names *names, bit_id id) {
  struct row_index index = names->index[id >> 5];
  uint32_t row = indexed_row(index, id) - (id < names->run_first ? 0 : names->run_rows);
  return index.present & bit_of(id) ? &names->of_row[row] : NULL;
}

/* NO_VERTEX stays what it is. */
PORTABLE stored_index stored_of_id(const struct ghost_names *names, bit_id id) {
  if (__builtin_expect(is_in_run(names, id), 1))
    return names->of_run[id - names->run_first];
  if (id == NO_VERTEX)
    return id;
  const stored_index *name = name_in_row(names, id);
  return name ? *name : names->stored_of[spread_index(&names->by_id, id)];
}

/* Per word of ids: puts the ghosts in their rows, to be looked up. */
struct list_ghosts_args {
  struct ghost_names names;
};

OPERATION(list_ghosts, word) {
  bit_id first = (bit_id)word << 5;
  if (!is_in_run(&args->names, first))
    for (uint32_t bits = args->names.index[word].present; bits; bits &= bits - 1)
      *name_in_row(&args->names, first | lowest_bit(bits)) = first | lowest_bit(bits);
}

/* Per entry of `gathered` on a GPU, and per 32 on a processor. It holds `each` of every rank's
 * `stored_of`, from `first` on. Without an index, each id has a row. */
struct name_ghosts_args {
  struct ghost_names names;
  struct layout layout;
  const stored_index *gathered;
  local_index first;
  uint32_t each;
};

OPERATION(name_ghosts, item) {
  const struct ghost_names *names = &args->names;
  uint32_t i = (uint32_t)item * GPU_OR_CPU(1, 32);
  local_index local = args->first + i % args->each;
  bit_id id = word_of_rank(&args->layout, i / args->each, local >> 5) << 5 | (local & 31);
  if (is_in_run(names, id))
    return;
  for (uint32_t k = 0; k < GPU_OR_CPU(1, 32); k++) {
    stored_index *name = names->index ? name_in_row(names, id + k) : &names->of_row[id + k];
    if (name)
      *name = args->gathered[i + k];
  }
}

/* A word for each vertex. */
struct route_column {
  struct words from; /* by local index */
  struct words to;   /* over the slab */
  uint32_t isolated; /* what a vertex without an id gets */
  bool are_labels;   /* such a vertex gets its own stored index instead */
  bool are_parents;  /* ids arrive as stored indices; then `isolated` is NO_VERTEX */
};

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
