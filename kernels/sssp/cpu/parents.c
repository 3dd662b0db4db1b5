#include "kernels/sssp/parents.h"
#include "kernels/device/cpu/items.h"

/* Most vertices have a parent among their first arcs. Where no rule applies but that it be nearer,
 * this finds it in half the time of the general sweep, which takes the rest. */
SPECIALISED void choose_plain_parents(const struct choose_parents_args *args, local_index first,
                                      local_index end, bool single) {
  const struct weighted_search search = args->sweep.search;
  const struct weighted_rows *rows = &search.graph.by_destination;
  distance_key bound = distance_bound(&search, single);
  parent_arc *parents = args->tree.parents;
  uint64_t row_end = rows_offset(&rows->bounds, first);
  for (local_index local = first; local < end; local++) {
    uint64_t begin = row_end;
    uint32_t length = (uint32_t)(rows_offset(&rows->bounds, local + 1) - row_end);
    row_end += length;
    distance_key distance = distance_of(&search, local, single);
    uint32_t fits = 0;
    for (uint32_t k = 0; length && k < AT_ONCE; k++) {
      struct arc arc = arc_at(rows, begin + min_u32(k, length - 1), single);
      distance_key start = distance_of(&search, arc.id, single);
      fits |= (uint32_t)is_parent_arc(start, arc.weight, distance, false, single) << k;
    }
    if (fits && distance <= bound)
      parents[local] = (uint64_t)lowest_bit(fits) << 32 | rows->arcs[begin + lowest_bit(fits)].id;
    else
      choose_parents_at(args, local);
  }
}

void cpu_choose_parents(struct device *device, const struct choose_parents_args *args,
                        uint64_t count) {
  (void)device;
  const struct weighted_search *search = &args->sweep.search;
  bool is_plain =
      !args->sweep.vertices.list.first && !args->tree.nearest && !search->filter.stopped;
  PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {
    local_index end = (local_index)min_u64(first + ITEMS_PER_TASK, count);
    if (is_plain && search->single)
      choose_plain_parents(args, (local_index)first, end, true);
    else if (is_plain)
      choose_plain_parents(args, (local_index)first, end, false);
    else
      for (uint64_t i = first; i < end; i++)
        choose_parents_at(args, i);
  }
}
