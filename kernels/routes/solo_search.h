/* The search of solo.h, for a crew: a block's threads, or a lone thread. Each back end first
 * defines
 *
 *   CREW_FUNCTION, FRONT_OFFERS, AIMED_ROUNDS, in_slot(pointer), crew_member(), crew_size(),
 * crew_barrier(), crew_add(counter), crew_lower_u32(target, value), crew_lower_u64(target, value)
 *
 * of which the last three give the old value, and are atomic within the crew. */
#pragma once

#include "kernels/routes/solo.h"

enum {
  ARCS_AT_ONCE = 3,
  MOST_PLATEAU = 24,
  MOST_ROUNDS = 4 * AIMED_ROUNDS,
  LONGEST_SOLO_ROW = 1024
};

#define GIVEN_UP 0x80000000U /* in the count of far offers */

/* What a crew shares. */
struct solo {
  void *distances;
  struct offer *piles; /* two of near offers, then two of far ones */
  bit_id *touched;
  uint32_t *vertex_counts;
  struct pair_run run;
  uint32_t settled; /* the run's first targets, which have their distances */
  bit_id lone_target;

  uint32_t near_counts[3]; /* one is read, the next is filled, and the third is cleared */
  uint32_t far_count;
  uint32_t far_side;
  uint32_t waiting; /* far offers on the other side */
  uint32_t touched_count;
  bool over;
  distance_key bound; /* no greater distance matters */
  distance_key least_far;
  distance_key horizon;
  double step;
  struct offer front[2][FRONT_OFFERS]; /* the near piles' first places */
};

/* What each of a crew knows alone. */
struct member {
  const struct run_solos_args *args;
  struct solo *solo;
  enum measure measure;
  uint32_t turn;
  distance_key least_far;
};

CREW_FUNCTION distance_key no_distance(const struct member *self) {
  return self->measure >= BY_DOUBLE ? UINT64_MAX : UINT32_MAX;
}

CREW_FUNCTION distance_key key_of(const struct member *self, bit_id id) {
  return self->measure >= BY_DOUBLE ? ((const uint64_t *)in_slot(self->solo->distances))[id]
                                    : ((const uint32_t *)in_slot(self->solo->distances))[id];
}

CREW_FUNCTION distance_key lower_key(const struct member *self, bit_id id, distance_key key) {
  void *distances = in_slot(self->solo->distances);
  return self->measure >= BY_DOUBLE ? crew_lower_u64((uint64_t *)distances + id, key)
                                    : crew_lower_u32((uint32_t *)distances + id, (uint32_t)key);
}

CREW_FUNCTION double value_of(const struct member *self, distance_key key) {
  return self->measure == BY_HOPS ? (double)key : key_value(key, self->measure == BY_SINGLE);
}

CREW_FUNCTION struct offer *pile_of(const struct member *self, uint32_t pile) {
  return (struct offer *)in_slot(self->solo->piles) + (uint64_t)pile * self->args->slots.capacity;
}

/* A near one is for this turn. */
CREW_FUNCTION void pile_up(struct member *self, struct offer offer, distance_key horizon,
                           uint32_t turn) {
  struct solo *solo = self->solo;
  if (offer.key < horizon) {
    uint32_t place = crew_add(&solo->near_counts[turn % 3]);
    if (place < FRONT_OFFERS)
      solo->front[turn & 1][place] = offer;
    else if (place < self->args->slots.capacity)
      pile_of(self, turn & 1)[place] = offer;
    return;
  }
  uint32_t place = crew_add(&solo->far_count);
  if (place < self->args->slots.capacity)
    pile_of(self, 2 + solo->far_side)[place] = offer;
  self->least_far = min_u64(self->least_far, offer.key);
}

CREW_FUNCTION void note_reached(const struct member *self, bit_id id) {
  struct solo *solo = self->solo;
  uint32_t capacity = self->args->slots.capacity;
  if (solo->touched_count > capacity)
    return;
  uint32_t place = crew_add(&solo->touched_count);
  if (place < capacity)
    solo->touched[place] = id;
}

/* Its key is no_distance if it leads nowhere. */
CREW_FUNCTION struct offer offer_along(const struct member *self, struct offer start,
                                       uint64_t arc) {
  const struct run_solos_args *args = self->args;
  struct offer offer = {0, start.id, start.key + 1};
  if (self->measure == BY_HOPS) {
    offer.id =
        arc_allowed(&args->rows, arc, args->filter.allow_mask) ? args->rows.ids[arc] : start.from;
  } else {
    struct arc weighted = arc_at(&args->weighted.by_source, arc, self->measure != BY_WIDE);
    offer.id = weighted.id;
    offer.key = key_plus(start.key, weighted.weight, self->measure == BY_SINGLE);
  }
  if (offer.id == start.from || offer.key > self->solo->bound ||
      is_avoided(&args->filter, offer.id))
    offer.key = no_distance(self);
  return offer;
}

CREW_FUNCTION void expand(struct member *self, struct offer start, distance_key horizon) {
  const struct run_solos_args *args = self->args;
  struct solo *solo = self->solo;
  distance_key latest = key_of(self, start.id);
  struct arc_range row =
      rows_at(self->measure == BY_HOPS ? &args->rows : &args->weighted.by_source.bounds, start.id);
  if (latest < start.key || is_stopped(&args->filter, start.id))
    return;
  if (row.length > LONGEST_SOLO_ROW) {
    atomic_or_u32(&solo->far_count, GIVEN_UP);
    return;
  }
  /* In stages, so that the loads of several arcs are in flight together. */
  for (uint32_t done = 0; done < row.length; done += ARCS_AT_ONCE) {
    struct offer offers[ARCS_AT_ONCE] = {{0, 0, 0}};
    distance_key before[ARCS_AT_ONCE];
    for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
      if (done + k < row.length)
        offers[k] = offer_along(self, start, row.begin + done + k);
      else
        offers[k].key = no_distance(self);
    for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
      before[k] =
          offers[k].key == no_distance(self) ? 0 : lower_key(self, offers[k].id, offers[k].key);
    for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
      if (offers[k].key >= before[k])
        continue;
      if (before[k] == no_distance(self))
        note_reached(self, offers[k].id);
      if (offers[k].id == solo->lone_target)
        crew_lower_u64(&solo->bound, offers[k].key);
      pile_up(self, offers[k], horizon, self->turn + 1);
    }
  }
}

/* Gives the number of rounds, and of the offers that they took. */
CREW_FUNCTION uint32_t drain_near(struct member *self, uint32_t *work) {
  struct solo *solo = self->solo;
  uint32_t capacity = self->args->slots.capacity;
  for (uint32_t rounds = 0;; rounds++, self->turn++) {
    uint32_t count = solo->near_counts[self->turn % 3];
    if (count == 0 || count > capacity)
      return rounds;
    if (crew_member() == 0)
      solo->near_counts[(self->turn + 2) % 3] = 0;
    /* A step that proves far too long is cut short. */
    distance_key horizon = rounds < MOST_ROUNDS ? solo->horizon : 0;
    uint32_t side = self->turn & 1;
    for (uint32_t i = crew_member(); i < count; i += crew_size())
      expand(self, i < FRONT_OFFERS ? solo->front[side][i] : pile_of(self, side)[i], horizon);
    *work += count;
    crew_barrier();
  }
}

/* For one member. Distances below the least far offer are final. */
CREW_FUNCTION void move_horizon(const struct member *self, uint32_t rounds, uint32_t work) {
  const struct run_solos_args *args = self->args;
  struct solo *solo = self->solo;
  distance_key least = solo->least_far;
  if (max_u32(solo->near_counts[self->turn % 3], solo->far_count) > args->slots.capacity)
    solo->far_count = GIVEN_UP;
  for (; solo->settled < solo->run.count; solo->settled++) {
    bit_id target = args->pairs.targets[solo->run.first + solo->settled];
    if (target != NO_VERTEX && key_of(self, target) >= least)
      break;
  }
  solo->over =
      solo->far_count == GIVEN_UP || least > solo->bound || solo->settled == solo->run.count;
  if (solo->over)
    return;
  double from = value_of(self, least);
  if (rounds > MOST_ROUNDS)
    solo->step /= 8;
  else if (2 * rounds <= AIMED_ROUNDS || 4 * work < solo->far_count)
    solo->step = fmin(2 * solo->step + 0x1p-20 * from, from);
  else
    solo->step *= (double)AIMED_ROUNDS / rounds;
  if (solo->horizon == 1)
    solo->step = from / 2;
  double to = from + solo->step;
  solo->horizon = self->measure == BY_HOPS     ? (uint64_t)to
                  : self->measure == BY_SINGLE ? bits_of_float((float)to)
                                               : bits_of_double(to);
  solo->horizon++;
  solo->waiting = solo->far_count;
  solo->far_count = 0;
  solo->far_side ^= 1;
  solo->least_far = UINT64_MAX;
}

CREW_FUNCTION void sort_waiting(struct member *self) {
  const struct solo *solo = self->solo;
  const struct offer *waiting = pile_of(self, 2 + !solo->far_side);
  bool purges = solo->waiting > self->args->slots.capacity / 4;
  for (uint32_t i = crew_member(); i < solo->waiting; i += crew_size()) {
    struct offer offer = waiting[i];
    if (offer.key <= solo->bound && !(purges && key_of(self, offer.id) < offer.key))
      pile_up(self, offer, solo->horizon, self->turn);
  }
}

/* The first arc of the row, from `*arc` on, along which the distance of its vertex came. */
CREW_FUNCTION bool find_tight_arc(const struct member *self, distance_key key, bool flat,
                                  uint64_t *arc, uint64_t end) {
  for (; *arc < end; ++*arc) {
    struct arc into = arc_at(&self->args->weighted.by_destination, *arc, self->measure != BY_WIDE);
    distance_key start = key_of(self, into.id);
    if ((flat ? start == key : start < key) &&
        key_plus(start, into.weight, self->measure == BY_SINGLE) == key &&
        !is_stopped(&self->args->filter, into.id))
      return true;
  }
  return false;
}

/* Goes back to the next vertex that is nearer, or to the source, by the parents that sssp would
 * choose: breadth first over arcs that add nothing. Gives the steps, or 0 if there is no room. */
CREW_FUNCTION uint32_t step_back(const struct member *self, bit_id source, bit_id *id) {
  const struct weighted_rows *rows = &self->args->weighted.by_destination;
  distance_key key = key_of(self, *id);
  bit_id plateau[MOST_PLATEAU];
  uint32_t count = 1;
  plateau[0] = *id;
  for (uint32_t next = 0, steps = 0, level_end = 1; next < count; next++) {
    if (next == level_end) {
      steps++;
      level_end = count;
    }
    if (next)
      *id = plateau[next];
    struct arc_range row = rows_at(&rows->bounds, *id);
    uint64_t arc = row.begin;
    if (*id == source)
      return steps;
    if (next && row.length > LONGEST_SOLO_ROW) /* every route over the plateau would read it */
      return 0;
    if (find_tight_arc(self, key, false, &arc, row.begin + row.length)) {
      *id = rows->arcs[arc].id;
      return steps + 1;
    }
    for (arc = row.begin;
         count < MOST_PLATEAU && find_tight_arc(self, key, true, &arc, row.begin + row.length);
         arc++) {
      uint32_t place = 0;
      for (plateau[count] = rows->arcs[arc].id; plateau[place] != plateau[count];)
        place++;
      count += place == count;
    }
  }
  return 0;
}

/* Walks back to the source, or to a vertex that has its count. A second walk leaves the counts on
 * the way, so that routes share their steps. Members that race write the same. Gives 0 if a step
 * fails. */
CREW_FUNCTION uint32_t count_vertices(const struct member *self, bit_id source, bit_id target,
                                      uint32_t *counts) {
  bit_id end = source;
  uint32_t vertices = 0;
  for (uint32_t pass = 0; pass < (counts ? 2U : 1U); pass++) {
    uint32_t walked = 0;
    uint32_t known = 0;
    bit_id id = target;
    while (id != end && (pass || !counts || !(known = counts[id]))) {
      if (pass)
        counts[id] = vertices - walked;
      uint32_t steps = step_back(self, source, &id);
      if (steps == 0)
        return 0;
      walked += steps;
    }
    end = id;
    vertices = pass ? vertices : walked + max_u32(known, 1);
  }
  return vertices;
}

CREW_FUNCTION void note_routes(const struct member *self, bit_id source) {
  const struct run_solos_args *args = self->args;
  struct solo *solo = self->solo;
  uint32_t *counts = NULL;
  if (self->measure != BY_HOPS && solo->run.count > args->plain_targets) {
    counts = solo->vertex_counts;
    bool is_listed = solo->touched_count <= args->slots.capacity;
    for (uint32_t i = crew_member(); i < (is_listed ? solo->touched_count : args->slots.ids);
         i += crew_size())
      counts[is_listed ? solo->touched[i] : i] = 0;
    crew_barrier();
  }
  for (uint32_t i = crew_member(); i < solo->run.count; i += crew_size()) {
    bit_id id = args->pairs.targets[solo->run.first + i];
    struct route route = {NO_ROUTE, INFINITY};
    if (id != NO_VERTEX && key_of(self, id) != no_distance(self)) {
      route.distance = value_of(self, key_of(self, id));
      route.vertices = self->measure == BY_HOPS ? key_of(self, id) + 1
                       : isinf(route.distance)  ? 0
                                                : count_vertices(self, source, id, counts);
    }
    if (route.vertices == 0) /* one unknown route has the source searched again */
      return;
    args->pairs.routes[solo->run.first + i] = route;
  }
}

CREW_FUNCTION void forget_last_solo(const struct member *self) {
  const struct solo *solo = self->solo;
  const struct solo_slots *slots = &self->args->slots;
  uint32_t words = key_bytes(self->measure) / sizeof(uint32_t);
  const struct offer ones = {UINT32_MAX, UINT32_MAX, UINT64_MAX};
  if (solo->touched_count > slots->capacity)
    for (uint32_t i = crew_member(); i < slots->ids / 4 * words; i += crew_size())
      ((struct offer *)solo->distances)[i] = ones;
  else
    for (uint32_t i = crew_member(); i < solo->touched_count; i += crew_size())
      memset((uint32_t *)solo->distances + (uint64_t)solo->touched[i] * words, 0xff,
             words * sizeof(uint32_t));
}

/* For one member. */
CREW_FUNCTION void start_solo(struct member *self, bit_id source) {
  struct solo *solo = self->solo;
  solo->settled = solo->far_count = solo->far_side = solo->touched_count = 0;
  solo->near_counts[0] = solo->near_counts[1] = solo->near_counts[2] = 0;
  solo->lone_target = solo->run.count == 1 ? self->args->pairs.targets[solo->run.first] : NO_VERTEX;
  solo->bound = self->args->limit;
  solo->least_far = UINT64_MAX;
  solo->horizon = 1;
  solo->step = 0;
  if (source == NO_VERTEX)
    return;
  struct offer first = {source, source, 0};
  lower_key(self, source, 0);
  note_reached(self, source);
  pile_up(self, first, solo->horizon, self->turn);
}

CREW_FUNCTION void run_solo(struct member *self) {
  const struct sorted_pairs *pairs = &self->args->pairs;
  struct solo *solo = self->solo;
  bit_id source = pairs->sources[solo->run.first];
  forget_last_solo(self);
  crew_barrier();
  self->turn = 0;
  self->least_far = UINT64_MAX;
  if (crew_member() == 0)
    start_solo(self, source);
  for (;; sort_waiting(self)) {
    uint32_t work = 0;
    crew_barrier();
    uint32_t rounds = drain_near(self, &work);
    if (self->least_far < solo->least_far)
      crew_lower_u64(&solo->least_far, self->least_far);
    self->least_far = UINT64_MAX;
    crew_barrier();
    if (crew_member() == 0)
      move_horizon(self, rounds, work);
    crew_barrier();
    if (solo->over)
      break;
  }
  if (solo->far_count != GIVEN_UP)
    note_routes(self, source);
}

CREW_FUNCTION void work_in_slot(const struct run_solos_args *args, struct solo *solo, uint64_t slot,
                                enum measure measure) {
  const struct solo_slots *slots = &args->slots;
  struct member self = {args, solo, measure, 0, 0};
  if (crew_member() == 0) {
    solo->distances = (char *)slots->distances + slot * slots->ids * key_bytes(measure);
    solo->piles = slots->piles + slot * SOLO_PILES * slots->capacity;
    solo->touched = slots->touched + slot * slots->capacity;
    solo->vertex_counts = slots->vertex_counts ? slots->vertex_counts + slot * slots->ids : NULL;
    solo->touched_count = slots->touched_counts[slot];
  }
  for (;; run_solo(&self)) {
    crew_barrier();
    if (crew_member() == 0) {
      uint32_t next = atomic_add_u32(args->taken, 1);
      solo->run.count = 0;
      if (next < args->run_count)
        solo->run = args->runs[next];
      slots->touched_counts[slot] = solo->touched_count;
    }
    crew_barrier();
    if (solo->run.count == 0)
      return;
  }
}
