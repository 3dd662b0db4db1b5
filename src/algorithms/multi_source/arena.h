/* A workspace whose arrays depend on the query. They lie in one block, which is kept while it is
 * large enough. Lay them out twice: to measure them, and after arena_fit to get them. */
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

/* Collective. What an arena may take: half of what the poorest rank would have without it. */
spate_status arena_room(const struct arena *arena, spate_searcher *copy, uint64_t *bytes);

/* Collective. Makes the block hold what was laid out, and starts the layout anew. */
spate_status arena_fit(struct arena *arena, spate_searcher *copy);
