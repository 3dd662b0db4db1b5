#include "kernels/device/spread.h"
#include "base/in_threads.h"
#include "kernels/device/cpu/items.h"

DEFINE_OPERATION(count_owners)

/* A column at a time, and with no branch on the keys that name nothing. */
static void pack_keys(const struct pack_records_args *args, uint64_t chunk, uint64_t first,
                      uint32_t count) {
  const struct message *message = &args->groups.message;
  uint32_t *places = args->groups.places + first;
  uint64_t *cells = args->groups.cells + chunk;
  uint64_t chunks = args->groups.chunks;
  uint32_t live[ITEMS_PER_TASK];
  uint32_t live_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    live[live_count] = i;
    live_count += places[i] != NO_ITEM;
  }
  for (uint32_t j = 0; j < live_count; j++)
    places[live[j]] = (uint32_t)cells[places[live[j]] * chunks]++;
  struct words to = args->records;
  for (int k = -1; k < MOST_VALUES; k++) {
    struct words from = k < 0 ? message->keys : message->values[k];
    for (uint32_t j = 0; from.first && j < live_count; j++)
      *word_at(to, places[live[j]]) = *word_at(from, first + live[j]);
    to.first += from.first != NULL;
  }
}

void cpu_pack_records(struct device *device, const struct pack_records_args *args, uint64_t count) {
  (void)device;
  uint64_t size = keys_per_chunk(args->groups.spread.ranks);
#pragma omp parallel for schedule(dynamic, 64) if (count > 64)
  for (uint64_t chunk = 0; chunk < count; chunk++) {
    uint64_t end = min_u64((chunk + 1) * size, args->groups.message.count);
    for (uint64_t first = chunk * size; first < end; first += ITEMS_PER_TASK)
      pack_keys(args, chunk, first, (uint32_t)min_u64(end - first, ITEMS_PER_TASK));
  }
}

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
  IN_THREADS_IF(
      count > TASK, schedule(dynamic), for (uint64_t first = 0; first < count; first += TASK) {
        const struct load_items_args copy = *args; /* no store can alias it */
        uint64_t end = min_u64(first + TASK, count);
        if (is_usual)
          look_up(own, first, end);
        for (uint64_t i = first; !is_usual && i < end; i++)
          load_items_at(&copy, i);
      });
}
