/* Components worked out again in the plainest way, from the input's own edges and indices. Nothing
 * here touches a shard or shares code with the algorithm.
 *
 * Each vertex holds the lowest vertex that it is known to be connected with. An edge whose ends
 * hold different ones hands the lower to the higher. Once no edge does, those are the labels. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

struct recount {
  uint64_t components[SUM_SLOTS];
  uint32_t largest;
  uint32_t changed;
  stored_index mislabelled; /* counted down from NO_VERTEX, so that zero is none */
};

/* Per own vertex. An avoided one holds none. */
struct hold_selves_args {
  stored_index *lowest;
  uint64_t first;
  const uint32_t *avoided; /* optional */
};

OPERATION(hold_selves, i) {
  bool avoided = optional_has(args->avoided, i);
  args->lowest[i] = avoided ? NO_VERTEX : (stored_index)(args->first + i);
}

/* Per entry, once its ends are what they hold: the higher becomes its source, if it has news. */
struct order_ends_args {
  struct edge_batch batch;
  struct recount *recount;
};

OPERATION(order_ends, i) {
  const struct edge_batch *batch = &args->batch;
  stored_index higher = max_u32(batch->sources[i], batch->targets[i]);
  stored_index lower = min_u32(batch->sources[i], batch->targets[i]);
  bool has_news = higher != NO_VERTEX && higher != lower;
  batch->sources[i] = has_news ? higher : NO_VERTEX;
  batch->targets[i] = lower;
  if (has_news)
    atomic_raise_u32(&args->recount->changed, 1);
}

/* Per arriving pair of ends. */
struct hand_down_args {
  struct message message;
  uint64_t first;
  stored_index *lowest;
};

OPERATION(hand_down, i) {
  stored_index higher = *word_at(args->message.keys, i);
  if (higher != NO_VERTEX)
    atomic_lower_u32(&args->lowest[higher - args->first], *word_at(args->message.values[0], i));
}

/* Per own vertex. */
struct adopt_lower_args {
  const stored_index *lower;
  stored_index *lowest;
  struct recount *recount;
};

OPERATION(adopt_lower, i) {
  if (args->lower[i] == args->lowest[i])
    return;
  args->lowest[i] = args->lower[i];
  atomic_raise_u32(&args->recount->changed, 1);
}

/* Per own vertex. */
struct compare_labels_args {
  const stored_index *labels;
  const stored_index *lowest;
  uint64_t first;
  struct recount *recount;
};

OPERATION(compare_labels, i) {
  stored_index vertex = (stored_index)(args->first + i);
  if (args->labels[i] != args->lowest[i])
    atomic_raise_u32(&args->recount->mislabelled, NO_VERTEX - vertex);
  sum_add(args->recount->components, i, args->lowest[i] == vertex);
}

/* Per run of arriving labels. */
struct count_labels_args {
  struct message message;
  uint64_t first;
  uint32_t *sizes;
  struct recount *recount;
};

OPERATION(count_labels, run) {
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->message.count);
  uint32_t repeats = 0;
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    stored_index label = *word_at(args->message.keys, i);
    repeats++;
    if (i + 1 < end && *word_at(args->message.keys, i + 1) == label)
      continue;
    if (label != NO_VERTEX)
      atomic_raise_u32(&args->recount->largest,
                       atomic_add_u32(&args->sizes[label - args->first], repeats) + repeats);
    repeats = 0;
  }
}
