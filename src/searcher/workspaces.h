/* The memory that a searcher's algorithms keep from one query to the next.
 *
 * A workspace is idle while the running query has not asked for it. Idle ones stay, so that queries
 * can alternate at no cost, for as long as every rank has room beside them for any query. */
#pragma once

#include "base/pool.h"
#include "spate/searcher.h"

struct workspace_type {
  size_t size;
  /* Collective. Fills `size` zeroed bytes. The pool lasts as long as they do. */
  spate_status (*equip)(spate_searcher *searcher, struct pool *pool, void *workspace);
  bool per_mask;   /* each set of allowed kinds has one of its own */
  bool is_weights; /* it is made from the input, so it is the last to go */
};

enum { MOST_WORKSPACES = 64 };

/* All ranks have the same, in the same order. */
struct workspaces {
  struct workspace *items[MOST_WORKSPACES];
  uint32_t count;
  uint64_t query_bytes;   /* what any query may take beside the shards and the weights */
  uint64_t weights_bytes; /* what loading these may take */
  uint64_t spill_room;    /* once rows have spilled, more do so before the weights go */
  uint64_t latest_call;   /* a hash of its name and its kinds */
  bool call_differs;      /* from the one before, and no workspace has been asked for yet */
  double measured_at;
};

/* Collective. Sets the pointer at `pointer` to the workspace of this type. */
spate_status searcher_workspace(spate_searcher *searcher, const struct workspace_type *type,
                                void *pointer);

/* Local. The workspace of this type if the latest query asked for it, or else NULL. */
void *searcher_latest_workspace(const spate_searcher *searcher, const struct workspace_type *type);

/* Collective on all groups, for a workspace that they must make together: if one group lacks it,
 * the others give theirs up. */
spate_status searcher_align_groups(spate_searcher *searcher, const struct workspace_type *type);

/* Local, once the ranks have agreed on the query. */
void searcher_note_call(spate_searcher *searcher, const char *call);

/* Local, on all ranks. Drops those of a mask that now stands for other kinds. */
void searcher_drop_mask(spate_searcher *searcher, uint32_t mask);

/* Local. */
void searcher_free_workspaces(spate_searcher *searcher);
