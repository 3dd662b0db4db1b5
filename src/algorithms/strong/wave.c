/* Arcs stay with the rank that read them, which keeps the ranks even however large a component is.
 * A rank goes as far as it can alone. In each round, all then hear which vertices were passed and
 * which signals were meant for others. */
#include "src/algorithms/strong/wave.h"

#include <inttypes.h>

/* A wave that is this deep starts again on one rank, if it fits a round's memory there. */
enum { MOST_SHARED_ROUNDS = 256, BYTES_PER_ENTRY = 32 };

enum { MOST_NOTES_PER_ROUND = 1 << 20 };

struct note {
  stored_index vertex; /* NO_VERTEX in a blank one */
  uint32_t is_signal;  /* or else the vertex was passed */
};

struct wave {
  struct team *team;
  const struct wave_plan *plan;
  struct share own;
  uint64_t *waits;
  /* Lists of arcs, by their numbers plus one. As many sources as there are ranks share a list. */
  uint64_t *heads;
  uint64_t *nexts;
  struct note *notes;
  uint64_t noted, followed, sent;
  struct note *slots;
  uint64_t slot_notes;
};

static spate_status equip(struct pool *pool, struct wave *wave) {
  const struct wave_plan *plan = wave->plan;
  uint64_t ranks = (uint64_t)wave->team->size;
  wave->own = team_share(wave->team, plan->vertices);
  wave->slot_notes = divide_up(
      min_u64(MOST_NOTES_PER_ROUND, wave->team->round_bytes / sizeof(struct note)), ranks);
  TRY(HOST_ARRAY(pool, wave->waits, wave->own.count));
  TRY(HOST_ARRAY(pool, wave->heads, divide_up(plan->vertices, ranks)));
  TRY(HOST_ARRAY(pool, wave->nexts, plan->arc_count));
  TRY(HOST_ARRAY(pool, wave->notes, wave->own.count + (ranks > 1 ? plan->arc_count : 0)));
  TRY(HOST_ARRAY(pool, wave->slots, ranks > 1 ? ranks * wave->slot_notes : 0));
  for (uint64_t i = 0; i < plan->arc_count; i++) {
    uint64_t *head = &wave->heads[plan->arcs[i].from / (uint32_t)ranks];
    wave->nexts[i] = *head;
    *head = i + 1;
  }
  memcpy(wave->waits, plan->waits, wave->own.count * sizeof *wave->waits);
  return SPATE_OK;
}

/* Whether the vertex is this rank's. */
static bool take_signal(struct wave *wave, stored_index vertex) {
  uint64_t index = vertex - wave->own.first;
  if (index >= wave->own.count)
    return false;
  if (wave->waits[index] && --wave->waits[index] == 0)
    wave->notes[wave->noted++] = (struct note){vertex, false};
  return true;
}

static void send_signals(struct wave *wave, stored_index passed) {
  for (uint64_t link = wave->heads[passed / (uint32_t)wave->team->size]; link;
       link = wave->nexts[link - 1]) {
    struct wave_arc arc = wave->plan->arcs[link - 1];
    if (arc.from == passed && !take_signal(wave, arc.to))
      wave->notes[wave->noted++] = (struct note){arc.to, true};
  }
}

static void follow_notes(struct wave *wave) {
  for (; wave->followed < wave->noted; wave->followed++)
    if (!wave->notes[wave->followed].is_signal)
      send_signals(wave, wave->notes[wave->followed].vertex);
}

/* From one vertex at a time, which keeps a mesh's arcs in the cache. */
static void start_wave(struct wave *wave) {
  for (uint64_t i = 0; i < wave->own.count; i++) {
    if (wave->plan->waits[i])
      continue;
    wave->notes[wave->noted++] = (struct note){(stored_index)(wave->own.first + i), false};
    follow_notes(wave);
  }
}

static spate_status swap_notes(struct wave *wave, uint64_t count) {
  struct team *team = wave->team;
  uint64_t own = (uint64_t)team->rank * count;
  for (uint64_t i = own; i < own + count; i++)
    wave->slots[i] =
        wave->sent < wave->noted ? wave->notes[wave->sent++] : (struct note){NO_VERTEX, true};
  TRY(team_gather(team, wave->slots, count * sizeof *wave->slots));
  for (uint64_t i = 0; i < (uint64_t)team->size * count; i++)
    if (wave->slots[i].is_signal)
      take_signal(wave, wave->slots[i].vertex);
    else if (i < own || i >= own + count)
      send_signals(wave, wave->slots[i].vertex);
  return SPATE_OK;
}

static spate_status run_for(struct team *team, const struct wave_plan *plan, uint64_t rounds,
                            bool *ended, stored_index *missed) {
  SCOPED_POOL(scratch);
  struct wave wave = {team, plan};
  TRY(equip(&scratch, &wave));
  start_wave(&wave);
  for (uint64_t round = 0; round < rounds && !*ended; round++) {
    follow_notes(&wave);
    uint64_t most = team->size > 1 ? wave.noted - wave.sent : 0;
    TRY(team_max(team, &most));
    *ended = most == 0;
    if (most)
      TRY(swap_notes(&wave, min_u64(most, wave.slot_notes)));
    team_progress(team, "validating: round %" PRIu64, round + 1);
  }
  for (uint64_t i = wave.own.count; *ended && i-- > 0;)
    if (wave.waits[i])
      *missed = (stored_index)(wave.own.first + i);
  return SPATE_OK;
}

spate_status wave_run(struct team *team, const struct wave_plan *plan, stored_index *missed) {
  SCOPED_POOL(scratch);
  uint64_t arcs = plan->arc_count;
  bool ended = false;
  *missed = NO_VERTEX;
  TRY(team_sum(team, &arcs));
  bool fits_one = plan->vertices + arcs <= team->round_bytes / BYTES_PER_ENTRY;
  TRY(run_for(team, plan, fits_one ? MOST_SHARED_ROUNDS : UINT64_MAX, &ended, missed));
  if (ended)
    return SPATE_OK;
  struct team alone = team_alone(team);
  struct wave_plan whole = {team_share(team, plan->vertices).count, .arc_count = plan->arc_count};
  TRY(team_collect(team, plan->waits, sizeof *plan->waits, &scratch, (void **)&whole.waits,
                   &whole.vertices));
  TRY(team_collect(team, plan->arcs, sizeof *plan->arcs, &scratch, (void **)&whole.arcs,
                   &whole.arc_count));
  return run_for(&alone, &whole, 1, &ended, missed);
}
