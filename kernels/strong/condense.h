/* The arcs between components. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/shard_view.h"

/* Per run of the shard's arcs, from arc `first` on, where a run begins. Lists the two labels of
 * each arc between components, with some repeats. */
struct list_links_args {
  struct shard_view shard;
  uint32_t allow_mask;
  uint64_t first;
  const stored_index *own_labels; /* by local index */
  stored_index *start_labels;     /* by arc; they are used up */
  uint64_t *links;
  uint64_t *count;
};

/* The first loop leaves a start only where there is a link, so that one atomic serves the run. */
OPERATION(list_links, i) {
  const struct shard_view *shard = &args->shard;
  const struct run_cursor first = run_start(shard, args->first / ARCS_PER_RUN + i);
  uint64_t count = 0;
  for (struct run_cursor at = first; run_next(shard, &at);) {
    stored_index end = args->own_labels[at.local];
    stored_index latest = end;
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      stored_index *start = &args->start_labels[arc - args->first];
      if (*start == end || *start == latest || *start == NO_VERTEX || end == NO_VERTEX ||
          !arc_allowed(&shard->by_destination, arc, args->allow_mask)) {
        *start = NO_VERTEX;
        continue;
      }
      latest = *start;
      count++;
    }
  }
  if (count == 0)
    return;
  uint64_t *link = args->links + atomic_add_u64(args->count, count);
  for (struct run_cursor at = first; run_next(shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++)
      if (args->start_labels[arc - args->first] != NO_VERTEX)
        *link++ =
            (uint64_t)args->start_labels[arc - args->first] << 32 | args->own_labels[at.local];
}
