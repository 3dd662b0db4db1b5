#include "src/algorithms/components/trees.h"

spate_status trees_equip(spate_searcher *searcher, struct pool *pool, bit_id *roots,
                         uint64_t more_scratch, struct trees *trees) {
  struct device *device = searcher->device;
  struct layout layout = searcher->sharded.shards[0].layout;
  *trees = (struct trees){.searcher = searcher,
                          .device = device,
                          .layout = layout,
                          .by_id = &searcher->sharded.numbering.by_id,
                          .router = router_for(searcher->context, pool, 32ULL * layout.words),
                          .set.layout = layout};
  trees->roots = roots;
  TRY(DEVICE_ARRAY(device, pool, trees->scratch,
                   slice_room(&layout) * SCRATCH_SLICES + more_scratch));
  TRY(DEVICE_ARRAY(device, pool, trees->set.words, layout.words));
  return DEVICE_ARRAY(device, pool, trees->next_number, 1);
}

void trees_clear_set(const struct trees *trees) {
  device_fill(trees->device, trees->set.words, 0, trees->layout.words * sizeof(struct row_index));
}

void number_words(struct device *device, struct row_index *words, uint64_t count, uint32_t first,
                  uint32_t *next) {
  FOR_EACH(device, count_from, 1, .first = first, .numbers = next);
  FOR_EACH(device, number_members, count / ENTRIES_PER_RUN, .words = words, .next = next,
           .runs_per_count = UINT32_MAX);
}

spate_status trees_list_set(const struct trees *trees, uint32_t first, bit_id *ids, uint32_t *end) {
  number_words(trees->device, trees->set.words, trees->layout.words, first, trees->next_number);
  FOR_EACH(trees->device, list_numbered, trees->layout.words, .set = trees->set, .first = first,
           .count = UINT32_MAX, .ids = ids);
  return device_download(trees->device, end, trees->next_number, sizeof *end);
}
