#include "src/searcher/arena.h"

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

static uint64_t lay_out(struct arena *arena, const spate_searcher *copy, struct slot_plan plan) {
  arena->laid_out = 0;
  plan.lay_out(copy, arena);
  return arena->laid_out;
}

spate_status arena_fit(struct arena *arena, spate_searcher *copy, struct slot_plan plan) {
  uint64_t room;
  TRY(device_room(copy->device, &room));
  room = (room + arena->bytes) / 2;
  TRY(team_reduce(copy->team, &room, 1, MPI_UINT64_T, MPI_MIN));
  while (*plan.slots > plan.least && lay_out(arena, copy, plan) > room)
    *plan.slots = *plan.slots * plan.sixteenths / 16;
  uint64_t bytes = lay_out(arena, copy, plan);
  if (*plan.slots && bytes > arena->bytes) {
    pool_free(arena->pool, arena->memory);
    *arena = (struct arena){arena->pool};
    TRY(device_allocate(copy->device, arena->pool, (void *)&arena->memory, bytes, 1, false,
                        "a batch of searches"));
    arena->bytes = bytes;
    lay_out(arena, copy, plan);
  }
  return team_agree(copy->team, SPATE_OK);
}
