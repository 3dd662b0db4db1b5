/* Rounds of pushes from the pile of tasks. Each back end has its own loop around these pieces.
 *
 * A round samples the pile for a horizon, below which lie about as many tasks as are wanted. Each
 * worker, a block or a thread, expands the near tasks of its part of the pile, and then for a few
 * steps those that it made itself. All others go to the next pile.
 *
 * An arc that leads beyond the horizon is left to a new task, with the rest of its segment. The
 * segments of a long row form a binomial tree: the task that starts one makes those of its
 * children. So no task is large, and the heavy end of a hub's row may never be read. */
#ifndef KERNELS_SSSP_PUSH_H
#define KERNELS_SSSP_PUSH_H

#include "kernels/sssp/search.h"

enum {
  SEGMENT_ARCS = 32,
  WHOLE_ROW_ARCS = 8, /* to put off part of a row this short would save nothing */
  PILE_SAMPLES = 128,
};

struct push_pace {
  uint32_t rounds;      /* at most, in one call */
  uint32_t least_tasks; /* a round takes this many, or a share of the pile if that is more */
  uint32_t share;       /* of PILE_SAMPLES */
  uint32_t steps;       /* at most, of a worker in a round */
  uint32_t kept_tasks;  /* from one step to the next */
  uint32_t
      most_growth;    /* a worker that has made this many more tasks than it took ends its round */
  uint32_t lane_bits; /* on a GPU, of the lanes that share a task */
  uint32_t purge_rounds; /* how often far tasks are checked for being outdated */
  uint32_t most_tasks, batch_tasks, far_tasks;
  uint32_t cycles, blocks, look_first, threads;
};

struct push_rounds_args {
  struct weighted_search search;
  struct push_pace pace;
};

DECLARE_OPERATION(push_rounds)

/* Which of the sorted samples is the horizon; none from PILE_SAMPLES on. */
PORTABLE uint32_t horizon_rank(const struct push_pace *pace, uint32_t piled) {
  return piled <= pace->least_tasks
             ? (uint32_t)PILE_SAMPLES
             : max_u32((uint32_t)((float)pace->least_tasks * PILE_SAMPLES / (float)piled),
                       pace->share);
}

PORTABLE uint32_t sampled_place(uint32_t piled, uint32_t sample) {
  return (uint32_t)((uint64_t)(sample * 0x9E3779B9U) * piled >> 32);
}

/* Then a newer task of the vertex covers the same arcs. */
SPECIALISED bool is_outdated(const struct weighted_search *search, struct task task, bool single) {
  const struct weighted_rows *rows = &search->graph.by_source;
  distance_key key = latest_distance(search, task.id, single);
  if (task.cursor)
    key = key_plus(key, rows->arcs[rows_at(&rows->bounds, task.id).begin + task.cursor].weight,
                   single);
  return key < task.key;
}

/* Each back end defines these two. */
struct worker;
#ifdef __CUDACC__
#define WORKER_FUNCTION static __device__ __forceinline__
#else
#define WORKER_FUNCTION SPECIALISED
#endif

struct round {
  const struct weighted_search *search;
  struct worker *worker;
  distance_key horizon;
  distance_key bound;
  uint32_t lanes;
  bool looks_first; /* a read spares most atomics, but delays the rest */
};

#ifdef PUSH_WORKER
WORKER_FUNCTION void take_new_task(const struct round *round, struct task task);

WORKER_FUNCTION void make_child_tasks(const struct round *round, struct task task,
                                      const struct weighted_arc *arcs, uint32_t length,
                                      distance_key distance, uint32_t lane, bool single) {
  uint64_t span = min_u32(task.cursor ? task.cursor & -task.cursor : length, length - task.cursor);
  for (uint64_t ahead = (uint64_t)SEGMENT_ARCS << lane; ahead < span; ahead <<= round->lanes) {
    uint32_t cursor = task.cursor + (uint32_t)ahead;
    struct task child = {task.id, cursor, key_plus(distance, arcs[cursor].weight, single)};
    if (child.key <= round->bound)
      take_new_task(round, child);
  }
}

WORKER_FUNCTION void expand_task(const struct round *round, struct task task, uint32_t lane,
                                 bool single) {
  const struct weighted_search *search = round->search;
  distance_key distance = latest_distance(search, task.id, single);
  struct arc_range row = rows_at(&search->graph.by_source.bounds, task.id);
  const struct weighted_arc *arcs = search->graph.by_source.arcs + row.begin;
  distance_key key = task.cursor ? key_plus(distance, arcs[task.cursor].weight, single) : distance;
  if (key < task.key || is_in(search->muted, task.id))
    return;
  if (row.length > SEGMENT_ARCS)
    make_child_tasks(round, task, arcs, row.length, distance, lane, single);
  uint32_t end = (uint32_t)min_u64(row.length, (task.cursor | (SEGMENT_ARCS - 1)) + 1ULL);
  distance_key horizon = row.length > WHOLE_ROW_ARCS ? round->horizon : UINT64_MAX;
  for (uint32_t at = task.cursor + lane; at < end; at += round->lanes) {
    struct weighted_arc arc = arcs[at];
    distance_key offer = key_plus(distance, arc.weight, single);
    if (offer > round->bound)
      return;
    if (offer > horizon && at > task.cursor) {
      struct task rest = {task.id, at, offer};
      if (at - 1 == task.cursor || key_plus(distance, arcs[at - 1].weight, single) <= horizon)
        take_new_task(round, rest);
      return;
    }
    if (is_in(search->avoided, arc.id) ||
        (round->looks_first && offer >= distance_of(search, arc.id, single)))
      continue;
    distance_key before = lower_item(search->distances, arc.id, offer, single);
    if (offer < before) {
      struct task next = {arc.id, 0, offer};
      take_new_task(round, next);
      note_nearer(search, arc.id, before, single);
    }
  }
}
#endif

#endif
