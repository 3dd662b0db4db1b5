#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/route.h"

/* A thread loads all its values before it stores one, so that the loads are in flight together. */
ITEM_FUNCTION(move_columns, i) {
  uint32_t key = args->keys[i];
  uint32_t values[ROUTE_WIDTH] = {0};
  for (uint32_t k = 0; k < ROUTE_WIDTH; k++)
    if (k < args->width && key != NO_ITEM)
      values[k] = *word_at(args->columns[k].from, key - args->first_key);
  for (uint32_t k = 0; k < ROUTE_WIDTH; k++)
    if (key == NO_ITEM)
      values[k] = isolated_value(&args->columns[k], args->first_label + (uint32_t)i);
    else if (args->columns[k].are_parents)
      values[k] = stored_of_id(&args->names, values[k]);
  for (uint32_t k = 0; k < ROUTE_WIDTH; k++)
    if (k < args->width)
      *word_at(args->columns[k].to, i) = values[k];
}

DEFINE_OPERATION(move_columns)
