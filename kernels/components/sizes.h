/* The size of every component, from the labels. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

/* Per run of labels. Equal neighbours become one key with their number, and the others no key. */
struct merge_labels_args {
  const stored_index *labels;
  uint64_t count;
  stored_index *keys;
  uint32_t *repeats;
};

OPERATION(merge_labels, run) {
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
  for (uint64_t i = run * ENTRIES_PER_RUN, head = i; i < end; i++) {
    head = args->labels[i] == args->labels[head] ? head : i;
    args->keys[i] = head == i ? args->labels[i] : NO_VERTEX;
    args->repeats[i] = 0;
    args->repeats[head]++;
  }
}

/* Per key that has arrived. */
struct add_to_sizes_args {
  struct message message;
  uint64_t first;
  uint32_t *sizes;
};

OPERATION(add_to_sizes, i) {
  stored_index label = *word_at(args->message.keys, i);
  if (label != NO_VERTEX)
    atomic_add_u32(&args->sizes[label - args->first], *word_at(args->message.values[0], i));
}
