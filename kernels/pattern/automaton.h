/* A pattern as a finite automaton. It starts in state 0, and each of its moves takes one arc. */
#pragma once

#include "base/portable.h"

enum { STATE_BITS = 6, MOST_STATES = 1 << STATE_BITS };

struct move {
  uint32_t classes; /* it takes an arc that has one of these */
  uint32_t to;
};

/* The moves of one state that all run along the shard's arcs, or all against them. */
struct move_run {
  uint32_t classes; /* of them all */
  uint16_t first;
  uint16_t end;
};

struct automaton {
  uint32_t states;
  uint32_t move_count;
  uint64_t accepting;                   /* a bit for each state */
  struct move_run runs[MOST_STATES][2]; /* along, and against */
  struct move moves[MOST_STATES * MOST_STATES];
};

PORTABLE uint32_t lowest_state(uint64_t states) {
  return GPU_OR_CPU((uint32_t)__ffsll((long long)states) - 1, (uint32_t)__builtin_ctzll(states));
}

/* Those by which a state moves to any of some others. */
PORTABLE uint32_t classes_into(const struct automaton *automaton, uint32_t state, bool against,
                               uint64_t to_states) {
  struct move_run run = automaton->runs[state][against];
  uint32_t classes = 0;
  for (uint32_t k = run.first; k < run.end; k++)
    classes |= to_states >> automaton->moves[k].to & 1 ? automaton->moves[k].classes : 0;
  return classes;
}
