/* Memory for searches that run side by side, each in a *slot* of its own: a block, a thread or a
 * bit. How many slots there are depends on the query and on the free memory. Their arrays lie in
 * one block, the arena, which is kept for as long as it is large enough. */
#pragma once

#include "src/searcher/searcher.h"

/* The first member of its workspace. */
struct arena {
  struct pool *pool;
  char *memory;
  uint64_t bytes;
  uint64_t laid_out;
  uint64_t prepared_query;
};

spate_status equip_arena(spate_searcher *copy, struct pool *pool, void *workspace);

/* Local. */
void *arena_take(struct arena *arena, uint64_t bytes);

#define ARENA_ARRAY(arena, array, count) ((array) = arena_take(arena, (count) * sizeof *(array)))

struct slot_plan {
  /* Takes each array for `*slots` slots by ARENA_ARRAY. Is called to measure, and last to place. */
  void (*lay_out)(const spate_searcher *copy, void *workspace);
  uint32_t *slots;     /* as many as are wanted, and afterwards as many as there are */
  uint32_t sixteenths; /* of the slots, that are kept each time that they do not fit */
  uint32_t least;      /* this many are allocated in any case */
};

/* Collective. The slots may take half of what the poorest rank has free without the arena. */
spate_status arena_fit(struct arena *arena, spate_searcher *copy, struct slot_plan plan);
