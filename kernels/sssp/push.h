/* Rounds of pushes from the pile of tasks. Each back end has its own loop around these pieces.
 *
 * A round samples the pile for a horizon, below which lie about as many tasks as are wanted. Each
 * worker, a block or a thread, expands the near tasks of its part of the pile, and then for a few
 * steps those that it made itself. All others go to the next pile.
 *
 * An arc that leads beyond the horizon is left to a new task, with the rest of its segment. The
 * segments of a long row form a binomial tree: the task that starts one makes those of its
 * children. So no task is large, and the heavy end of a hub's row may never be read. */
#pragma once

#include "kernels/sssp/search.h"

enum {
  SEGMENT_ARCS = 32,
  WHOLE_ROW_ARCS = 8, /* to put off part of a row this short would save nothing */
};

struct push_rounds_args {
  struct weighted_search search;
  struct push_pace pace;
};

/* Its count is that of the workers. */
DECLARE_OPERATION(push_rounds)

PORTABLE distance_key farthest_horizon(const struct push_rounds_args *args) {
  return min_u64(args->search.ceiling, args->pace.leash);
}

/* False if there is no round to run. One worker of all `clears` the counters of the round after. */
PORTABLE bool start_round(const struct push_rounds_args *args, uint32_t round_number, bool clears,
                          struct throttle *throttle) {
  struct search_counters *counters = args->search.counters;
  uint32_t piled = counters->piled[round_number % 3];
  struct yield yield = counters->yields[round_number % 3];
  if (piled == 0 || piled > args->pace.most_tasks || is_due(&args->pace, round_number, piled))
    return false;
  if (args->pace.leash != NO_KEY && round_number > args->pace.first_round && yield.expanded == 0)
    return false;
  if (clears) {
    struct yield none = {0, 0};
    counters->piled[(round_number + 2) % 3] = 0;
    counters->yields[(round_number + 2) % 3] = none;
  }
  *throttle = next_throttle(&args->pace, round_number, *throttle, piled, yield);
  return true;
}

PORTABLE void add_yield(const struct weighted_search *search, uint32_t round_number,
                        struct yield yield) {
  struct yield *sum = &search->counters->yields[(round_number + 1) % 3];
  atomic_add_u32(&sum->expanded, yield.expanded);
  atomic_add_u32(&sum->redone, yield.redone);
}

/* The distance by an arc out of a vertex at this distance. */
SPECIALISED distance_key key_along(const struct weighted_search *search, distance_key distance,
                                   uint64_t place, bool single) {
  return key_plus(distance, arc_at(&search->graph.by_source, place, single).weight, single);
}

/* Then a newer task of the vertex covers the same arcs. */
SPECIALISED bool is_outdated(const struct weighted_search *search, struct task task, bool single) {
  const struct weighted_rows *rows = &search->graph.by_source;
  distance_key key = latest_distance(search, task.vertex, single);
  if (task.cursor)
    key = key_along(search, key, rows_at(&rows->bounds, task.vertex).begin + task.cursor, single);
  return key < task.key;
}

/* Whether a task beyond the horizon goes on to the next pile. If not, it is shelved or outdated. */
SPECIALISED bool stays_piled(const struct weighted_search *search, uint32_t round_number,
                             struct task task, bool single) {
  if (task.key <= search->ceiling)
    return round_number % PURGE_ROUNDS || !is_outdated(search, task, single);
  shelve(search->shelf, task);
  return false;
}

/* A back end defines PUSH_WORKER, and then this and take_new_task. */
#ifdef PUSH_WORKER
struct worker;
#ifdef __CUDACC__
#define WORKER_FUNCTION static __device__ __forceinline__
#else
#define WORKER_FUNCTION SPECIALISED
#endif

struct round {
  const struct weighted_search *search;
  struct worker *worker;
  struct yield *yield;
  distance_key horizon;
  distance_key bound;
  uint32_t lanes;
  bool is_deep;     /* then tasks that wait would pile up for long, so only long rows leave any */
  bool looks_first; /* a read spares most atomics, but delays the rest */
};

WORKER_FUNCTION void take_new_task(const struct round *round, struct task task);

WORKER_FUNCTION void make_child_tasks(const struct round *round, struct task task,
                                      struct arc_range row, distance_key distance, uint32_t lane,
                                      bool single) {
  uint64_t span =
      min_u32(task.cursor ? task.cursor & -task.cursor : row.length, row.length - task.cursor);
  for (uint64_t ahead = (uint64_t)SEGMENT_ARCS << lane; ahead < span; ahead <<= round->lanes) {
    uint32_t cursor = task.cursor + (uint32_t)ahead;
    struct task child = {task.vertex, cursor,
                         key_along(round->search, distance, row.begin + cursor, single)};
    if (child.key <= round->bound)
      take_new_task(round, child);
  }
}

WORKER_FUNCTION void make_offer(const struct round *round, struct task offer, bool single) {
  distance_key before = lower_item(round->search->distances, offer.vertex, offer.key, single);
  if (offer.key >= before)
    return;
  take_new_task(round, offer);
  note_nearer(round->search, offer.vertex, before, single);
  round->yield->redone += before <= round->horizon && before != unreached_key(single);
}

WORKER_FUNCTION void expand_task(const struct round *round, struct task task, uint32_t lane,
                                 bool single) {
  const struct weighted_search *search = round->search;
  distance_key distance = latest_distance(search, task.vertex, single);
  struct arc_range row = rows_at(&search->graph.by_source.bounds, task.vertex);

  distance_key key =
      task.cursor ? key_along(search, distance, row.begin + task.cursor, single) : distance;
  if (key < task.key || is_stopped_here(search, task.vertex))
    return;
  round->yield->expanded += lane == 0;
  if (row.length > SEGMENT_ARCS)
    make_child_tasks(round, task, row, distance, lane, single);
  uint32_t end = (uint32_t)min_u64(row.length, (task.cursor | (SEGMENT_ARCS - 1)) + 1ULL);
  uint32_t whole_row = round->is_deep ? 2U * SEGMENT_ARCS : (uint32_t)WHOLE_ROW_ARCS;
  distance_key horizon = row.length > whole_row ? round->horizon : UINT64_MAX;
  for (uint32_t at = task.cursor + lane; at < end; at += round->lanes) {
    struct arc arc = arc_at(&search->graph.by_source, row.begin + at, single);
    distance_key offer = key_plus(distance, arc.weight, single);
    if (offer > round->bound)
      return;
    if (offer > horizon && at > task.cursor) {
      struct task rest = {task.vertex, at, offer};
      if (at - 1 == task.cursor ||
          key_along(search, distance, row.begin + at - 1, single) <= horizon)
        take_new_task(round, rest);
      return;
    }
    if (is_avoided_here(search, arc.id) ||
        (round->looks_first && offer >= distance_of(search, arc.id, single)))
      continue;
    struct task next = {arc.id, 0, offer};
    make_offer(round, next, single);
  }
}
#endif
