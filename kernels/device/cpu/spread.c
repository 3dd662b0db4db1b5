#include "kernels/device/spread.h"
#include "kernels/device/cpu/items.h"

DEFINE_OPERATION(count_owners)
DEFINE_OPERATION(pack_records)

/* The usual look-up, in a loop so short that many of its cache misses overlap. */
static void look_up(const struct own_items *own, uint64_t begin, uint64_t end) {
  const uint32_t *keys = own->message.keys.first;
  const uint32_t *table = own->tables[0].first;
  uint32_t *found = own->message.values[0].first;
  uint32_t first = (uint32_t)own->spread.first;
  uint64_t total = own->spread.total;
  for (uint64_t i = begin; i < end; i++)
    found[i] = keys[i] < total ? table[keys[i] - first] : NO_ITEM;
}

void cpu_load_items(struct device *device, const struct load_items_args *args, uint64_t count) {
  (void)device;
  enum { TASK = 8 * ITEMS_PER_TASK };
  const struct own_items *own = &args->own;
  bool is_usual =
      own->spread.hands <= 1 && own->tables[0].first && !own->tables[1].first &&
      (own->message.keys.stride | own->message.values[0].stride | own->tables[0].stride) == 1;
#pragma omp parallel for schedule(dynamic) if (count > TASK)
  for (uint64_t first = 0; first < count; first += TASK) {
    const struct load_items_args copy = *args; /* no store can alias it */
    uint64_t end = min_u64(first + TASK, count);
    if (is_usual)
      look_up(own, first, end);
    for (uint64_t i = first; !is_usual && i < end; i++)
      load_items_at(&copy, i);
  }
}
