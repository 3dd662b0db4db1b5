#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/route.h"

PORTABLE uint32_t moved_value(const struct move_columns_args *args, uint32_t k, uint32_t key,
                              uint64_t i) {
  const struct route_column *column = &args->columns[k];
  if (key == NO_ITEM)
    return column->are_labels ? args->first_label + (uint32_t)i : column->isolated;
  uint32_t value = *word_at(column->from, key - args->first_key);
  return column->are_parents ? stored_of_id(&args->names, value) : value;
}

/* Both values are loaded before either is stored, so that the loads are in flight together. */
PORTABLE void move_columns_at(const struct move_columns_args *args, uint64_t i) {
  uint32_t key = args->keys[i];
  uint32_t value = moved_value(args, 0, key, i);
  if (args->width > 1)
    *word_at(args->columns[1].to, i) = moved_value(args, 1, key, i);
  *word_at(args->columns[0].to, i) = value;
}

DEFINE_OPERATION(move_columns)
