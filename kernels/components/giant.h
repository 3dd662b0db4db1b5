/* A level of the search that grows the giant, which is a bitset by id that all ranks hold. */
#pragma once

#include "kernels/components/forest.h"
#include "kernels/components/numbered_set.h"

struct giant_level {
  struct shard_view shard;
  struct filter filter;
  uint32_t *giant;
  uint32_t *found; /* by local index */
};

/* Per vertex of the frontier. `found` is empty at first. */
struct push_giant_args {
  struct giant_level level;
  const bit_id *frontier;
  struct piece_queue queue;
};

PORTABLE struct arc_range push_giant_row(const struct push_giant_args *args, uint32_t i) {
  return expanded_row(&args->level.shard.by_source, &args->level.filter, args->frontier[i]);
}

ROW_OPERATION(push_giant, item, row) {
  const struct giant_level *level = &args->level;
  (void)item;
  for (uint32_t i = first; i < row.length; i += step) {
    bit_id id = entered_id(&level->shard.by_source, row.begin + i, &level->filter);
    if (id != NO_VERTEX && !bitset_has(level->giant, id))
      atomic_or_u32(&level->found[own_local(&level->shard.layout, id) >> 5], bit_of(id));
  }
}

/* It may miss one, as the giant need not be a whole component. */
PORTABLE bool has_arc_from_giant(const struct giant_level *level, local_index local) {
  const struct rows *rows = &level->shard.by_destination;
  struct arc_range row = rows_at(rows, local);
  for (uint32_t i = 0; i < min_u32(row.length, 2 * PROBED_ARCS); i++) {
    bit_id id = allowed_id(rows, row.begin + i, level->filter.allow_mask);
    if (id != NO_VERTEX && bitset_has(level->giant, id))
      return true;
  }
  return false;
}

/* Per item of bit_items, for the rank's slice. */
struct pull_giant_args {
  struct giant_level level;
};

OPERATION(pull_giant, item) {
  const struct giant_level *level = &args->level;
  uint32_t word = word_of_item(item);
  uint32_t by_id = own_word(&level->shard.layout, word);
  uint32_t closed = level->giant[by_id] | optional_word(level->filter.avoided, by_id);
  uint32_t found = 0;
  for (uint32_t bits = bits_of_item(&level->shard.layout, item) & ~closed; bits; bits &= bits - 1)
    if (has_arc_from_giant(level, word << 5 | lowest_bit(bits)))
      found |= bits & -bits;
  level->found[word] = join_bits(found);
}

struct frontier_sums {
  uint64_t vertices[SUM_SLOTS];
  uint64_t arcs[SUM_SLOTS]; /* about */
};

/* Per word of what all ranks found. */
struct admit_found_args {
  struct giant_level level;
  const uint32_t *all_found;
  struct row_index *frontier;
  struct frontier_sums *sums;
};

OPERATION(admit_found, word) {
  uint32_t bits = args->all_found[word];
  args->frontier[word].present = bits;
  if (!bits)
    return;
  uint32_t by_id = word_by_id(&args->level.shard.layout, (uint32_t)word);
  uint64_t degree = degree_bound(&args->level.shard, by_id << 5 | lowest_bit(bits));
  args->level.giant[by_id] |= bits;
  sum_add(args->sums->vertices, word, count_bits(bits));
  sum_add(args->sums->arcs, word, count_bits(bits) * degree);
}
