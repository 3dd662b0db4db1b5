/* What a shard derives for one allow mask: row heads, the bit matrix and the Four-Russians table.
 */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/shard_view.h"

/* A mask may allow only the last arcs of a long row, or none. So make_heads reads no more than a
 * run of each row, and leaves a longer row's head unfinished, with its fifth id in `firsts`. Then
 * extend_heads shares the rest of those rows among threads, and finish_heads completes them. */
struct make_heads_args {
  struct shard_view shard;
  uint32_t allow_mask;
  bit_id *firsts;
  struct row_head *heads;
};

PORTABLE bool head_is_shared(const struct rows *rows, struct arc_range row) {
  return rows->kinds && row.length > ARCS_PER_RUN;
}

PORTABLE void finish_head(const struct make_heads_args *args, uint64_t local, struct row_head head,
                          bit_id fifth) {
  bit_id first = head.ids[0];
  if (fifth != NO_VERTEX) {
    head.ids[0] = head.ids[1];
    head.ids[1] = first;
  }
  args->firsts[local] = first;
  args->heads[local] = head;
}

OPERATION(make_heads, local) {
  const struct rows *rows = &args->shard.by_destination;
  struct arc_range row = rows_at(rows, (uint32_t)local);
  struct row_head head = {{NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX}};
  bit_id fifth = NO_VERTEX;
  uint64_t end = row.begin + min_u32(row.length, ARCS_PER_RUN);
  for (uint64_t arc = row.begin, taken = 0; arc < end && fifth == NO_VERTEX; arc++) {
    bit_id id = allowed_id(rows, arc, args->allow_mask);
    if (id != NO_VERTEX && taken < 4)
      head.ids[taken++] = id;
    else
      fifth = id;
  }
  if (head_is_shared(rows, row)) {
    args->firsts[local] = fifth;
    args->heads[local] = head;
  } else {
    finish_head(args, local, head, fifth);
  }
}

/* Leaves the lower of two ids in the slot, and gives the higher. */
PORTABLE bit_id keep_lower(bit_id *slot, bit_id id) {
  for (bit_id seen = atomic_read_u32(slot); id < seen;) {
    bit_id before = atomic_swap_if_u32(slot, seen, id);
    if (before == seen)
      return seen;
    seen = before;
  }
  return id;
}

/* Per run. Rows are sorted, so a head holds the lowest ids, in whichever order they come. */
struct extend_heads_args {
  struct make_heads_args of;
};

OPERATION(extend_heads, run) {
  const struct shard_view *shard = &args->of.shard;
  const struct rows *rows = &shard->by_destination;
  /* Only the row in which the run begins can be past its first run's worth. */
  struct run_cursor at = run_start(shard, run);
  run_next(shard, &at);
  bit_id *fifth = &args->of.firsts[at.local];
  for (uint64_t arc = max_u64(at.begin, rows_offset(rows, at.local) + ARCS_PER_RUN);
       arc < at.end && rows->ids[arc] < atomic_read_u32(fifth); arc++) {
    bit_id id = allowed_id(rows, arc, args->of.allow_mask);
    if (id == NO_VERTEX)
      continue;
    for (int k = 0; k < 4; k++)
      id = keep_lower(&args->of.heads[at.local].ids[k], id);
    keep_lower(fifth, id);
  }
}

struct finish_heads_args {
  struct make_heads_args of;
};

OPERATION(finish_heads, local) {
  const struct rows *rows = &args->of.shard.by_destination;
  if (head_is_shared(rows, rows_at(rows, (uint32_t)local)))
    finish_head(&args->of, local, args->of.heads[local], args->of.firsts[local]);
}

/* Into zeroed arrays, either of which may be NULL. The table gets its one-source entries. */
struct scatter_arcs_args {
  struct shard_view shard;
  uint32_t allow_mask;
  uint32_t *matrix;
  uint32_t *table;
};

OPERATION(scatter_arcs, run) {
  const struct shard_view *shard = &args->shard;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      bit_id from = allowed_id(&shard->by_destination, arc, args->allow_mask);
      if (from == NO_VERTEX)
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

OPERATION(complete_table, item) {
  uint64_t stride = bitset_words(args->layout.owned);
  uint32_t *entries =
      args->table + table_place(&args->layout, item / stride, 0, (uint32_t)(item % stride));
  for (uint32_t byte = 1; byte < 256; byte++) {
    uint32_t rest = byte & (byte - 1);
    entries[byte * stride] = entries[rest * stride] | entries[(byte ^ rest) * stride];
  }
}
