/* Arcs that wait to be dropped into rows on the host. A write there costs a miss of the address
 * cache unless it follows its neighbour, so many arcs are sorted by row first. */
#pragma once

#include "kernels/shard/rows.h"

struct outbox {
  uint64_t *keys;                /* an arc's place in the outbox, above its row */
  uint32_t *values[MOST_VALUES]; /* as in a message of arcs, by place */
  uint64_t count;
};

/* Per arc of a message. One that has no row here gets the row after the last. */
struct postpone_arcs_args {
  struct keyed_counters keyed;
  struct outbox outbox;
};

OPERATION(postpone_arcs, i) {
  const struct message *arcs = &args->keyed.message;
  uint64_t place = args->outbox.count + i;
  uint32_t row = counter_index(&args->keyed, *word_at(arcs->keys, i));
  args->outbox.keys[place] = place << 32 | min_u64(row, args->keyed.spread.count);
  for (int k = 0; k < MOST_VALUES; k++)
    if (args->outbox.values[k])
      args->outbox.values[k][place] = *word_at(arcs->values[k], i);
}

/* Per sorted arc. A row's cursor is first wound back by the place of its first arc, so that each
 * arc finds its own by adding its place, and last wound on. */
struct sorted_outbox {
  struct outbox outbox;
  uint64_t *cursors;
  uint64_t rows;
};

struct wind_cursors_args {
  struct sorted_outbox sorted;
  bool back;
};

OPERATION(wind_cursors, i) {
  const struct outbox *outbox = &args->sorted.outbox;
  uint32_t row = (uint32_t)outbox->keys[i];
  uint64_t beside = args->back ? i - 1 : i + 1;
  if (row < args->sorted.rows && (beside >= outbox->count || (uint32_t)outbox->keys[beside] != row))
    args->sorted.cursors[row] += args->back ? 0 - i : i + 1;
}

struct drop_outbox_args {
  struct sorted_outbox sorted;
  struct arc_arrays arcs;
};

OPERATION(drop_outbox, i) {
  const struct outbox *outbox = &args->sorted.outbox;
  uint64_t key = outbox->keys[i];
  struct words values[MOST_VALUES];
  for (int k = 0; k < MOST_VALUES; k++)
    values[k] = words_of(outbox->values[k], 1, 0);
  if ((uint32_t)key < args->sorted.rows)
    put_arc(&args->arcs, args->sorted.cursors[(uint32_t)key] + i, values, key >> 32);
}
