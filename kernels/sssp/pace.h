/* How much of the pile a round of pushes takes. None of this changes a result. */
#pragma once

#include "kernels/shard/distance_key.h"

enum {
  PILE_SAMPLES = 128,
  DEEP_ROUNDS = 48,  /* a search that takes this many has no exponential growth to fear */
  EAGER_ROUNDS = 12, /* what a pull leaves is nearly right, so its order hardly matters */
  EAGER_STEPS = 4,
  DEEP_STEPS = 1024, /* a worker's own limit on time or work comes first */
  PURGE_ROUNDS = 4,  /* how often far tasks are checked for being outdated */
  MOST_GROWTH = 512, /* a worker that has put off this many new tasks ends its round */
};

struct push_pace {
  uint32_t rounds;      /* at most, in one call */
  uint32_t most_tasks;  /* a larger pile ends the call */
  uint32_t least_tasks; /* a round in a deep graph takes this many, to keep the workers busy */
  uint32_t most_cuts;   /* halvings of that, where wasted work takes time */
  uint32_t most_share;  /* of the pile, in samples */
  uint32_t eager_end;   /* a round */
  uint32_t review;      /* from this round on, a pile of more than `crowd` tasks ends the call */
  uint32_t crowd;
  uint32_t first_round;   /* of the call */
  distance_key leash;     /* farther tasks stay piled, and a round with no other ends the call */
  uint32_t shallow_steps; /* at most, of a worker */
  bool has_short_rows;
  float growth; /* of the pile in a round, that a shallow graph aims at */
};

struct throttle {
  uint32_t piled; /* before the round */
  uint32_t share; /* of the pile that it takes, in samples */
  uint32_t steps; /* at most, of a worker */
  uint32_t cuts;  /* halvings of the least number of tasks */
};

struct yield {
  uint32_t expanded; /* tasks */
  uint32_t redone;   /* distances that were lowered though already within the horizon */
};

PORTABLE bool is_deep(const struct push_pace *pace, uint32_t round_number) {
  return pace->has_short_rows || round_number >= DEEP_ROUNDS;
}

/* Whether the host must look at the pile before this round. */
PORTABLE bool is_due(const struct push_pace *pace, uint32_t round_number, uint32_t piled) {
  return round_number >= pace->review && piled > pace->crowd;
}

/* Work that is done twice shows that the horizon is too far. So does, in a shallow graph, a pile
 * that grows fast: it fills with distances that will not last, and these hide the near ones. */
PORTABLE struct throttle next_throttle(const struct push_pace *pace, uint32_t round_number,
                                       struct throttle last, uint32_t piled, struct yield yield) {
  struct throttle next = {piled, PILE_SAMPLES, EAGER_STEPS, 0};
  if (round_number < pace->eager_end)
    return next;
  bool wastes =
      (float)yield.redone > (is_deep(pace, round_number) ? 0.4F : 0.25F) * (float)yield.expanded;
  if (is_deep(pace, round_number)) {
    next.share = min_u32(wastes ? last.share * 3 / 4 : last.share * 5 / 4 + 1, pace->most_share);
    next.steps = DEEP_STEPS;
    next.cuts = wastes ? min_u32(last.cuts + (next.share == 0), pace->most_cuts)
                       : last.cuts - (last.cuts > 0);
    return next;
  }
  float growth = ((float)piled - (float)last.piled) / (float)(last.piled + 256);
  float factor = growth > pace->growth / 2 ? pace->growth / growth : 2;
  if (wastes && factor > 0.75F)
    factor = 0.75F;
  next.share = min_u32(max_u32((uint32_t)((float)last.share * factor), 2), PILE_SAMPLES / 2);
  next.steps =
      min_u32(max_u32(growth > 0.1F ? last.steps / 4 : last.steps * 2, 1), pace->shallow_steps);
  return next;
}

/* Which of the sorted samples is the horizon; PILE_SAMPLES for none. */
PORTABLE uint32_t horizon_rank(const struct push_pace *pace, struct throttle throttle) {
  uint32_t least = throttle.steps == DEEP_STEPS ? pace->least_tasks >> throttle.cuts
                                                : pace->least_tasks * throttle.steps / 128;
  if (throttle.piled <= least)
    return PILE_SAMPLES;
  return max_u32((uint32_t)((float)least * PILE_SAMPLES / (float)throttle.piled), throttle.share);
}

PORTABLE uint32_t sampled_place(uint32_t piled, uint32_t sample) {
  return (uint32_t)((uint64_t)(sample * 0x9E3779B9U) * piled >> 32);
}
