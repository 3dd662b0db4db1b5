/* What a shard derives for one allow mask: row heads, the bit matrix and the Four-Russians table.
 */
#ifndef KERNELS_TRAVERSE_MASK_TABLES_H
#define KERNELS_TRAVERSE_MASK_TABLES_H

#include "kernels/build/shard_view.h"
#include "kernels/device/operations.h"

struct count_allowed_args {
  const uint32_t *kinds;
  uint64_t arcs;
  uint32_t allow_mask;
  uint64_t *allowed; /* tally */
};

PORTABLE void count_allowed_at(const struct count_allowed_args *args, uint64_t run) {
  uint64_t allowed = 0;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->arcs);
  for (uint64_t arc = run * ENTRIES_PER_RUN; arc < end; arc++)
    allowed += (args->kinds[arc] & args->allow_mask) != 0;
  sum_add(args->allowed, run, allowed);
}

struct make_heads_args {
  struct rows rows;
  uint32_t allow_mask;
  bit_id *firsts;
  struct row_head *heads;
};

PORTABLE void make_heads_at(const struct make_heads_args *args, uint64_t local) {
  struct arc_range row = rows_at(&args->rows, (uint32_t)local);
  struct row_head head = {{NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX}};
  uint32_t taken = 0;
  for (uint64_t arc = row.begin; arc < row.begin + row.length && taken <= 4; arc++) {
    if (!arc_allowed(&args->rows, arc, args->allow_mask))
      continue;
    if (taken < 4)
      head.ids[taken] = args->rows.ids[arc];
    taken++;
  }
  uint32_t first = head.ids[0];
  if (taken > 4) {
    head.ids[0] = head.ids[1];
    head.ids[1] = first;
  }
  args->firsts[local] = first;
  args->heads[local] = head;
}

/* Into zeroed arrays, either of which may be NULL. The table gets its one-source entries. */
struct scatter_arcs_args {
  struct shard_view shard;
  uint32_t allow_mask;
  uint32_t *matrix;
  uint32_t *table;
};

PORTABLE void scatter_arcs_at(const struct scatter_arcs_args *args, uint64_t run) {
  const struct shard_view *shard = &args->shard;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      uint32_t from = shard->by_destination.ids[arc];
      if (!arc_allowed(&shard->by_destination, arc, args->allow_mask))
        continue;
      if (args->matrix)
        atomic_or_u32(&args->matrix[(uint64_t)at.local * shard->layout.words + (from >> 5)],
                      bit_of(from));
      if (args->table)
        atomic_or_u32(
            &args->table[table_place(&shard->layout, from / 8, 1U << from % 8, at.local >> 5)],
            bit_of(at.local));
    }
}

/* Per tile and own word: each byte's entry is the union of those of its bits. */
struct complete_table_args {
  struct layout layout;
  uint32_t *table;
};

PORTABLE void complete_table_at(const struct complete_table_args *args, uint64_t item) {
  uint64_t stride = bitset_words(args->layout.owned);
  uint32_t *entries =
      args->table + table_place(&args->layout, item / stride, 0, (uint32_t)(item % stride));
  for (uint32_t byte = 1; byte < 256; byte++) {
    uint32_t rest = byte & (byte - 1);
    entries[byte * stride] = entries[rest * stride] | entries[(byte ^ rest) * stride];
  }
}

#define MASK_TABLE_OPERATIONS(X)                                                                   \
  X(count_allowed)                                                                                 \
  X(make_heads)                                                                                    \
  X(scatter_arcs)                                                                                  \
  X(complete_table)
MASK_TABLE_OPERATIONS(DECLARE_OPERATION)

#endif
