/* Trees that span several ranks, and the memory to work on them. */
#pragma once

#include "kernels/shard/numbered_set.h"
#include "partition/ranks/spread.h"
#include "src/algorithms/components/components.h"

enum { SCRATCH_SLICES = 4 };

struct trees {
  spate_searcher *searcher;
  struct device *device;
  struct layout layout;
  const struct spread *by_id;
  struct router router;
  bit_id *roots;     /* per own vertex */
  bit_id giant_root; /* what a root of NO_VERTEX stands for */
  uint32_t *scratch; /* SCRATCH_SLICES times slice_room, and any more */
  struct numbered_set set;
  uint32_t *next_number;
};

/* All is local. */
spate_status trees_equip(spate_searcher *searcher, struct pool *pool, bit_id *roots,
                         uint64_t more_scratch, struct trees *trees);

static inline struct row_index *own_slice(const struct trees *trees) {
  return trees->set.words + (uint64_t)trees->layout.rank * trees->layout.slice_words;
}

void trees_clear_set(const struct trees *trees);

/* Numbers the members in `count` words of any set from `first` on. `*next`, on the device, becomes
 * the number after the last. */
void number_words(struct device *device, struct row_index *words, uint64_t count, uint32_t first,
                  uint32_t *next);

/* Numbers the set's members from `first` on, and lists them. Gives the number after the last. */
spate_status trees_list_set(const struct trees *trees, uint32_t first, bit_id *ids, uint32_t *end);
