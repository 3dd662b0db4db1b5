/* A task's values go through several loops. Each is so short that many of its cache misses overlap,
 * and has no branch that turns on the isolated or the unreached. */
#include "kernels/shard/route.h"
#include "base/vectorised.h"
#include "kernels/device/cpu/items.h"

static void name_values(struct ghost_names names, uint32_t *restrict values, uint32_t count) {
  if (!names.index && names.by_id.hands <= 1) /* the same loop, compiled for a lone rank */
    for (uint32_t i = 0; i < count; i++)
      values[i] = stored_of_id(&(struct ghost_names){.stored_of = names.stored_of}, values[i]);
  else
    for (uint32_t i = 0; i < count; i++)
      values[i] = stored_of_id(&names, values[i]);
}

VECTORISED static void move_task(const struct move_columns_args *args, uint64_t first,
                                 uint32_t count) {
  const uint32_t *keys = args->keys + first;
  uint32_t first_key = args->first_key;
  stored_index first_label = args->first_label + (uint32_t)first;
  uint32_t items[ITEMS_PER_TASK];
  uint32_t values[ITEMS_PER_TASK];
  for (uint32_t i = 0; i < count; i++)
    items[i] = keys[i] == NO_ITEM ? 0 : keys[i] - first_key;
  for (uint32_t k = 0; k < args->width; k++) {
    const struct route_column column = args->columns[k];
    for (uint32_t i = 0; i < count; i++)
      values[i] = *word_at(column.from, items[i]);
    if (column.are_parents) {
      for (uint32_t i = 0; i < count; i++)
        values[i] = keys[i] == NO_ITEM ? NO_VERTEX : values[i];
      name_values(args->names, values, count);
    }
    for (uint32_t i = 0; i < count; i++)
      values[i] = keys[i] == NO_ITEM ? isolated_value(&column, first_label + i) : values[i];
    for (uint32_t i = 0; i < count; i++)
      *word_at(column.to, first + i) = values[i];
  }
}

void cpu_move_columns(struct device *device, const struct move_columns_args *args, uint64_t count) {
  (void)device;
  PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {
    move_task(args, first, (uint32_t)min_u64(ITEMS_PER_TASK, count - first));
  }
}
