/* The distances of one near-far search, found by a block of threads. On the processor a block is
 * one thread. Each back end first defines
 *
 *   BLOCK_FUNCTION, FRONT_OFFERS, AIMED_ROUNDS, in_slot(pointer), block_thread(), block_size(),
 *   block_barrier(), block_add(counter), block_lower_u32(target, value) and block_lower_u64,
 *
 * of which the last three give the old value, and are atomic within the block. */
#pragma once

#include "kernels/routes/near_far.h"

enum { ARCS_AT_ONCE = 3, MOST_ROUNDS = 4 * AIMED_ROUNDS, LONGEST_ROW = 1024 };

#define GIVEN_UP 0x80000000U /* in the count of far offers */

/* What a block shares. */
struct near_far {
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

/* What each thread knows alone. */
struct thread {
  const struct near_far_args *args;
  struct near_far *search;
  enum measure measure;
  uint32_t round;
  distance_key least_far;
};

BLOCK_FUNCTION distance_key no_distance(const struct thread *self) {
  return self->measure >= BY_DOUBLE ? UINT64_MAX : UINT32_MAX;
}

BLOCK_FUNCTION distance_key key_of(const struct thread *self, bit_id id) {
  return self->measure >= BY_DOUBLE ? ((const uint64_t *)in_slot(self->search->distances))[id]
                                    : ((const uint32_t *)in_slot(self->search->distances))[id];
}

BLOCK_FUNCTION distance_key lower_key(const struct thread *self, bit_id id, distance_key key) {
  void *distances = in_slot(self->search->distances);
  return self->measure >= BY_DOUBLE ? block_lower_u64((uint64_t *)distances + id, key)
                                    : block_lower_u32((uint32_t *)distances + id, (uint32_t)key);
}

BLOCK_FUNCTION double value_of(const struct thread *self, distance_key key) {
  return self->measure == BY_HOPS ? (double)key : key_value(key, self->measure == BY_SINGLE);
}

BLOCK_FUNCTION struct offer *pile_of(const struct thread *self, uint32_t pile) {
  return (struct offer *)in_slot(self->search->piles) + (uint64_t)pile * self->args->slots.capacity;
}

/* A near one is for this round. */
BLOCK_FUNCTION void pile_up(struct thread *self, struct offer offer, distance_key horizon,
                            uint32_t round) {
  struct near_far *search = self->search;
  if (offer.key < horizon) {
    uint32_t place = block_add(&search->near_counts[round % 3]);
    if (place < FRONT_OFFERS)
      search->front[round & 1][place] = offer;
    else if (place < self->args->slots.capacity)
      pile_of(self, round & 1)[place] = offer;
    return;
  }
  uint32_t place = block_add(&search->far_count);
  if (place < self->args->slots.capacity)
    pile_of(self, 2 + search->far_side)[place] = offer;
  self->least_far = min_u64(self->least_far, offer.key);
}

BLOCK_FUNCTION void note_reached(const struct thread *self, bit_id id) {
  struct near_far *search = self->search;
  uint32_t capacity = self->args->slots.capacity;
  if (search->touched_count > capacity)
    return;
  uint32_t place = block_add(&search->touched_count);
  if (place < capacity)
    search->touched[place] = id;
}

/* Its key is no_distance if it leads nowhere. */
BLOCK_FUNCTION struct offer offer_along(const struct thread *self, struct offer start,
                                        uint64_t arc) {
  const struct near_far_args *args = self->args;
  struct offer offer = {0, start.id, start.key + 1};
  if (self->measure == BY_HOPS) {
    offer.id =
        arc_allowed(&args->rows, arc, args->filter.allow_mask) ? args->rows.ids[arc] : start.from;
  } else {
    struct arc weighted = arc_at(&args->weighted.by_source, arc, self->measure != BY_WIDE);
    offer.id = weighted.id;
    offer.key = key_plus(start.key, weighted.weight, self->measure == BY_SINGLE);
  }
  if (offer.id == start.from || offer.key > self->search->bound ||
      is_avoided(&args->filter, offer.id))
    offer.key = no_distance(self);
  return offer;
}

BLOCK_FUNCTION void expand(struct thread *self, struct offer start, distance_key horizon) {
  const struct near_far_args *args = self->args;
  struct near_far *search = self->search;
  distance_key latest = key_of(self, start.id);
  struct arc_range row =
      rows_at(self->measure == BY_HOPS ? &args->rows : &args->weighted.by_source.bounds, start.id);
  if (latest < start.key || is_stopped(&args->filter, start.id))
    return;
  if (row.length > LONGEST_ROW) {
    atomic_or_u32(&search->far_count, GIVEN_UP);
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
      if (offers[k].id == search->lone_target)
        block_lower_u64(&search->bound, offers[k].key);
      pile_up(self, offers[k], horizon, self->round + 1);
    }
  }
}

/* Gives the number of rounds, and of the offers that they took. */
BLOCK_FUNCTION uint32_t drain_near(struct thread *self, uint32_t *work) {
  struct near_far *search = self->search;
  uint32_t capacity = self->args->slots.capacity;
  for (uint32_t rounds = 0;; rounds++, self->round++) {
    uint32_t count = search->near_counts[self->round % 3];
    if (count == 0 || count > capacity)
      return rounds;
    if (block_thread() == 0)
      search->near_counts[(self->round + 2) % 3] = 0;
    /* A step that proves far too long is cut short. */
    distance_key horizon = rounds < MOST_ROUNDS ? search->horizon : 0;
    uint32_t side = self->round & 1;
    for (uint32_t i = block_thread(); i < count; i += block_size())
      expand(self, i < FRONT_OFFERS ? search->front[side][i] : pile_of(self, side)[i], horizon);
    *work += count;
    block_barrier();
  }
}

/* For one thread. Distances below the least far offer are final. */
BLOCK_FUNCTION void move_horizon(const struct thread *self, uint32_t rounds, uint32_t work) {
  const struct near_far_args *args = self->args;
  struct near_far *search = self->search;
  distance_key least = search->least_far;
  if (max_u32(search->near_counts[self->round % 3], search->far_count) > args->slots.capacity)
    search->far_count = GIVEN_UP;
  for (; search->settled < search->run.count; search->settled++) {
    bit_id target = args->pairs.targets[search->run.first + search->settled];
    if (target != NO_VERTEX && key_of(self, target) >= least)
      break;
  }
  search->over = search->far_count == GIVEN_UP || least > search->bound ||
                 search->settled == search->run.count;
  if (search->over)
    return;
  double from = value_of(self, least);
  if (rounds > MOST_ROUNDS)
    search->step /= 8;
  else if (2 * rounds <= AIMED_ROUNDS || 4 * work < search->far_count)
    search->step = fmin(2 * search->step + 0x1p-20 * from, from);
  else
    search->step *= (double)AIMED_ROUNDS / rounds;
  if (search->horizon == 1)
    search->step = from / 2;
  double to = from + search->step;
  search->horizon = self->measure == BY_HOPS     ? (uint64_t)to
                    : self->measure == BY_SINGLE ? bits_of_float((float)to)
                                                 : bits_of_double(to);
  search->horizon++;
  search->waiting = search->far_count;
  search->far_count = 0;
  search->far_side ^= 1;
  search->least_far = UINT64_MAX;
}

BLOCK_FUNCTION void sort_waiting(struct thread *self) {
  const struct near_far *search = self->search;
  const struct offer *waiting = pile_of(self, 2 + !search->far_side);
  bool purges = search->waiting > self->args->slots.capacity / 4;
  for (uint32_t i = block_thread(); i < search->waiting; i += block_size()) {
    struct offer offer = waiting[i];
    if (offer.key <= search->bound && !(purges && key_of(self, offer.id) < offer.key))
      pile_up(self, offer, search->horizon, self->round);
  }
}

BLOCK_FUNCTION void forget_last_search(const struct thread *self) {
  const struct near_far *search = self->search;
  const struct near_far_slots *slots = &self->args->slots;
  uint32_t words = key_bytes(self->measure) / sizeof(uint32_t);
  const struct offer ones = {UINT32_MAX, UINT32_MAX, UINT64_MAX};
  if (search->touched_count > slots->capacity)
    for (uint32_t i = block_thread(); i < slots->ids / 4 * words; i += block_size())
      ((struct offer *)search->distances)[i] = ones;
  else
    for (uint32_t i = block_thread(); i < search->touched_count; i += block_size())
      memset((uint32_t *)search->distances + (uint64_t)search->touched[i] * words, 0xff,
             words * sizeof(uint32_t));
}

/* For one thread. */
BLOCK_FUNCTION void start_search(struct thread *self, bit_id source) {
  struct near_far *search = self->search;
  search->settled = search->far_count = search->far_side = search->touched_count = 0;
  search->near_counts[0] = search->near_counts[1] = search->near_counts[2] = 0;
  search->lone_target =
      search->run.count == 1 ? self->args->pairs.targets[search->run.first] : NO_VERTEX;
  search->bound = self->args->limit;
  search->least_far = UINT64_MAX;
  search->horizon = 1;
  search->step = 0;
  if (source == NO_VERTEX)
    return;
  struct offer first = {source, source, 0};
  lower_key(self, source, 0);
  note_reached(self, source);
  pile_up(self, first, search->horizon, self->round);
}

/* Unless it gives up, leaves the distances of the run's targets final. */
BLOCK_FUNCTION void find_distances(struct thread *self, bit_id source) {
  struct near_far *search = self->search;
  forget_last_search(self);
  block_barrier();
  self->round = 0;
  self->least_far = UINT64_MAX;
  if (block_thread() == 0)
    start_search(self, source);
  for (;; sort_waiting(self)) {
    uint32_t work = 0;
    block_barrier();
    uint32_t rounds = drain_near(self, &work);
    if (self->least_far < search->least_far)
      block_lower_u64(&search->least_far, self->least_far);
    self->least_far = UINT64_MAX;
    block_barrier();
    if (block_thread() == 0)
      move_horizon(self, rounds, work);
    block_barrier();
    if (search->over)
      break;
  }
}
