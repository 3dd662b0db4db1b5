/* The loops are kept so short that many of their cache misses overlap. */
#include "kernels/shard/route.h"
#include "kernels/device/cpu/items.h"

#define APART __attribute__((noinline)) /* with all the registers to itself */

/* No branch turns on the isolated, which a processor could not predict. */
APART static void move_column(const struct move_columns_args *args, struct route_column column,
                              uint64_t begin, uint64_t end) {
  const uint32_t *keys = args->keys;
  uint32_t first_key = args->first_key;
  uint32_t step = column.are_labels;
  uint32_t isolated = step ? args->first_label + (uint32_t)begin : column.isolated;
  for (uint64_t i = begin; i < end; i++, isolated += step) {
    uint32_t none = keys[i] == NO_ITEM ? UINT32_MAX : 0;
    uint32_t value = *word_at(column.from, (keys[i] - first_key) & ~none);
    *word_at(column.to, i) = (value & ~none) | (isolated & none);
  }
  const struct ghost_names names = args->names;
  for (uint64_t i = begin; column.are_parents && i < end; i++)
    *word_at(column.to, i) = stored_of_id(&names, *word_at(column.to, i));
}

/* Whether the load is the visits of a search by hops, which are quicker to move in one loop. */
static bool is_tree(const struct move_columns_args *args) {
  const struct route_column *depths = &args->columns[0];
  const struct route_column *parents = &args->columns[1];
  return args->width == 2 && parents->are_parents && !depths->are_parents && !depths->are_labels &&
         depths->isolated == NO_ITEM && depths->from.stride == 2 && parents->from.stride == 2 &&
         parents->from.first == depths->from.first + 1 && parents->to.stride == depths->to.stride;
}

APART static void move_tree(const struct move_columns_args *args, uint64_t begin, uint64_t end) {
  const struct ghost_names names = args->names;
  const uint32_t *visits = args->columns[0].from.first;
  const uint32_t *keys = args->keys;
  uint32_t first_key = args->first_key;
  struct words depths = args->columns[0].to;
  struct words parents = {args->columns[1].to.first, depths.stride};
  for (uint64_t i = begin; i < end; i++) {
    uint32_t depth = NO_ITEM;
    uint32_t parent = NO_ITEM;
    if (__builtin_expect(keys[i] != NO_ITEM, 1)) {
      const uint32_t *visit = visits + 2ULL * (keys[i] - first_key);
      depth = visit[0];
      parent = stored_of_id(&names, visit[1]);
    }
    *word_at(depths, i) = depth;
    *word_at(parents, i) = parent;
  }
}

void cpu_move_columns(struct device *device, const struct move_columns_args *args, uint64_t count) {
  (void)device;
  bool moves_tree = is_tree(args);
  PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {
    uint64_t end = min_u64(first + ITEMS_PER_TASK, count);
    if (moves_tree)
      move_tree(args, first, end);
    for (uint32_t k = 0; !moves_tree && k < args->width; k++)
      move_column(args, args->columns[k], first, end);
  }
}
