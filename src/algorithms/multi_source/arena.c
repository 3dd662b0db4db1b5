#include "src/algorithms/multi_source/arena.h"

enum { ARRAY_ALIGNMENT = 256 };

spate_status equip_arena(spate_searcher *copy, struct pool *pool, void *workspace) {
  (void)copy;
  ((struct arena *)workspace)->pool = pool;
  return SPATE_OK;
}

void *arena_take(struct arena *arena, uint64_t bytes) {
  uint64_t start = arena->laid_out;
  arena->laid_out += round_up(bytes, ARRAY_ALIGNMENT);
  return arena->memory && arena->laid_out <= arena->bytes ? arena->memory + start : NULL;
}

spate_status arena_room(const struct arena *arena, spate_searcher *copy, uint64_t *bytes) {
  TRY(device_room(copy->device, bytes));
  *bytes = (*bytes + arena->bytes) / 2;
  return team_reduce(copy->team, bytes, 1, MPI_UINT64_T, MPI_MIN);
}

spate_status arena_fit(struct arena *arena, spate_searcher *copy) {
  uint64_t bytes = arena->laid_out;
  arena->laid_out = 0;
  if (bytes > arena->bytes) {
    pool_free(arena->pool, arena->memory);
    *arena = (struct arena){arena->pool};
    TRY(device_allocate(copy->device, arena->pool, (void *)&arena->memory, bytes, 1, false,
                        "a batch of searches"));
    arena->bytes = bytes;
  }
  return team_agree(copy->team, SPATE_OK);
}
