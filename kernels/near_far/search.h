/* The distances of one near-far search, found by a block of threads. On the processor a block is
 * one thread. Each back end first defines
 *
 *   BLOCK_FUNCTION, IS_ONE_THREAD, AIMED_ROUNDS, front_offers(), in_slot(pointer), block_thread(),
 *   block_size(), block_barrier(), block_clock(), block_add(counter),
 *   block_lower_u32(target, value) and block_lower_u64,
 *
 * of which the last three give the old value, and are atomic within the block. Afterwards it
 * defines expand_lanes. */
#pragma once

#include "kernels/near_far/near_far.h"

enum { ARCS_AT_ONCE = 3, MOST_ROUNDS = 4 * AIMED_ROUNDS };

/* More would save little, and this way small graphs see a new start too. */
enum { MOST_EPOCHS = 64 };

#define GIVEN_UP 0x80000000U /* in the count of far offers */

/* What a block shares. */
struct near_far {
  void *distances;
  struct offer *piles; /* two of near offers, then two of far ones */
  bit_id *touched;
  uint32_t *vertex_counts;
  uint32_t number; /* in the list */
  uint32_t places[MOST_LANES];
  bit_id sources[MOST_LANES];
  struct pair_run run;
  bit_id lone_target;
  bool is_open; /* it has no targets, or one whose distance may yet fall */
  struct flow_counters flow_counters;

  uint32_t near_counts[3]; /* one is read, the next is filled, and the third is cleared */
  uint32_t far_count;
  uint32_t far_side;
  uint32_t waiting; /* far offers on the other side */
  uint32_t touched_count;
  uint32_t epoch;
  uint32_t base;
  uint64_t expansions;
  bool over;
  distance_key bound; /* no greater distance matters */
  distance_key least_far;
  distance_key horizon;
  double step;
};

/* What each thread knows alone. */
struct thread {
  const struct near_far_args *args;
  struct near_far *search;
  struct offer *front; /* the block's: the first places of the two near piles */
  enum measure measure;
  uint32_t lanes;
  uint32_t round;
  uint32_t settled; /* of its own targets, the first so many have their distances */
  distance_key least_far;
};

/* Expands that many near offers of this round. */
BLOCK_FUNCTION void expand_lanes(struct thread *self, uint32_t count, distance_key horizon);

BLOCK_FUNCTION distance_key no_distance(const struct thread *self) {
  return self->measure >= BY_DOUBLE ? UINT64_MAX : UINT32_MAX;
}

BLOCK_FUNCTION distance_key lane_key(const struct thread *self, bit_id id, uint32_t lane) {
  const void *distances = in_slot(self->search->distances);
  uint64_t at = (uint64_t)id * self->lanes + lane;
  return self->measure >= BY_DOUBLE ? ((const uint64_t *)distances)[at]
                                    : ((const uint32_t *)distances)[at];
}

BLOCK_FUNCTION distance_key key_of(const struct thread *self, bit_id id) {
  return lane_key(self, id, 0);
}

BLOCK_FUNCTION distance_key lower_key(const struct thread *self, bit_id id, uint32_t lane,
                                      distance_key key) {
  void *distances = in_slot(self->search->distances);
  uint64_t at = (uint64_t)id * self->lanes + lane;
  return self->measure >= BY_DOUBLE ? block_lower_u64((uint64_t *)distances + at, key)
                                    : block_lower_u32((uint32_t *)distances + at, (uint32_t)key);
}

BLOCK_FUNCTION bool stops_lane(const struct thread *self, bit_id id, uint32_t lane) {
  return is_stopped(&self->args->graph.filter, id) &&
         !(self->args->leaves_stops && self->search->sources[lane] == id);
}

BLOCK_FUNCTION struct offer *pile_of(const struct thread *self, uint32_t pile) {
  return (struct offer *)in_slot(self->search->piles) + (uint64_t)pile * self->args->slots.capacity;
}

BLOCK_FUNCTION struct offer near_offer(const struct thread *self, uint32_t place) {
  uint32_t side = self->round & 1;
  return place < front_offers() ? self->front[side * front_offers() + place]
                                : pile_of(self, side)[place];
}

/* A near one is for this round. */
BLOCK_FUNCTION void pile_up(struct thread *self, struct offer offer, distance_key horizon,
                            uint32_t round) {
  struct near_far *search = self->search;
  if (offer.key < horizon) {
    uint32_t place = block_add(&search->near_counts[round % 3]);
    if (place < front_offers())
      self->front[(round & 1) * front_offers() + place] = offer;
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
  uint32_t place = block_add(&self->search->touched_count);
  if (place < self->args->slots.capacity)
    ((bit_id *)in_slot(self->search->touched))[place] = id;
}

/* It is empty at a hub, where the search gives up. */
BLOCK_FUNCTION struct arc_range row_out_of(const struct thread *self, bit_id id) {
  const struct near_far_args *args = self->args;
  struct arc_range row =
      rows_at(self->measure == BY_HOPS ? &args->rows : &args->graph.view.by_source.bounds, id);
  if (row.length > args->longest_row) {
    atomic_or_u32(&self->search->far_count, GIVEN_UP);
    row.length = 0;
  }
  return row;
}

/* Its id is NO_VERTEX if it may not be followed. */
BLOCK_FUNCTION struct arc arc_out(const struct thread *self, uint64_t place) {
  const struct near_far_args *args = self->args;
  struct arc arc = {NO_VERTEX, 1};
  if (self->measure != BY_HOPS)
    arc = arc_at(&args->graph.view.by_source, place, self->measure != BY_WIDE);
  else if (arc_allowed(&args->rows, place, args->graph.filter.allow_mask))
    arc.id = args->rows.ids[place];
  if (arc.id != NO_VERTEX && is_avoided(&args->graph.filter, arc.id))
    arc.id = NO_VERTEX;
  return arc;
}

/* No distance if it is past the bound. */
BLOCK_FUNCTION distance_key key_along(const struct thread *self, distance_key start,
                                      double weight) {
  distance_key key =
      self->measure == BY_HOPS ? start + 1 : key_plus(start, weight, self->measure == BY_SINGLE);
  return key <= self->search->bound ? key : no_distance(self);
}

/* Lanes by hops are seldom cleared. Each search of a slot is an *epoch*, which keeps its keys above
 * a base, and below all those of the last. */
BLOCK_FUNCTION bool has_epochs(const struct thread *self) {
  return self->measure == BY_HOPS && self->lanes > 1;
}

BLOCK_FUNCTION uint32_t epoch_keys(const struct thread *self) {
  return self->args->slots.ids + 3;
}

BLOCK_FUNCTION uint32_t key_base(const struct thread *self) {
  return has_epochs(self) ? self->search->base : 0;
}

/* What a lane that is unreached or stopped adds its arcs to. The sum is past any bound, yet less
 * than what an untouched lane holds. So all lanes can be offered alike. */
BLOCK_FUNCTION distance_key idle_key(const struct thread *self) {
  return self->measure == BY_HOPS ? key_base(self) + self->args->slots.ids
                                  : unreached_key(self->measure == BY_SINGLE);
}

BLOCK_FUNCTION bool is_untouched(const struct thread *self, distance_key key) {
  return key > idle_key(self) + 1;
}

/* Then the rest of a round is in vain. */
BLOCK_FUNCTION bool has_overflowed(const struct thread *self) {
  const struct near_far *search = self->search;
  return max_u32(search->far_count, search->near_counts[(self->round + 1) % 3]) >
         self->args->slots.capacity;
}

BLOCK_FUNCTION struct offer offer_along(const struct thread *self, struct offer start,
                                        uint64_t place) {
  struct arc arc = arc_out(self, place);
  struct offer offer = {arc.id, start.id, no_distance(self)};
  if (arc.id != start.from && arc.id != NO_VERTEX)
    offer.key = key_along(self, start.key, arc.weight);
  return offer;
}

BLOCK_FUNCTION void expand(struct thread *self, struct offer start, distance_key horizon) {
  struct near_far *search = self->search;
  distance_key latest = key_of(self, start.id);
  if (stops_lane(self, start.id, 0))
    return;
  struct arc_range row = row_out_of(self, start.id);
  if (latest < start.key)
    return;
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
          offers[k].key == no_distance(self) ? 0 : lower_key(self, offers[k].id, 0, offers[k].key);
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
    if (self->lanes > 1)
      expand_lanes(self, count, horizon);
    for (uint32_t i = block_thread(); self->lanes == 1 && i < count && !has_overflowed(self);
         i += block_size())
      expand(self, near_offer(self, i), horizon);
    *work += count;
    block_barrier();
  }
}

/* Distances below the least far offer are final. Each thread watches some targets in a lane. */
BLOCK_FUNCTION void watch_targets(struct thread *self) {
  struct near_far *search = self->search;
  uint64_t count = (uint64_t)search->run.count * self->lanes;
  for (uint64_t i; (i = (uint64_t)self->settled * block_size() + block_thread()) < count;
       self->settled++) {
    bit_id target = self->args->reading.targets[search->run.first + i / self->lanes];
    uint32_t lane = (uint32_t)(i % self->lanes);
    if (target != NO_VERTEX && search->places[lane] != NO_ITEM &&
        lane_key(self, target, lane) - key_base(self) >= search->least_far) {
      search->is_open = true;
      return;
    }
  }
}

/* For one thread. */
BLOCK_FUNCTION void move_horizon(const struct thread *self, uint32_t rounds, uint32_t work) {
  const struct near_far_args *args = self->args;
  struct near_far *search = self->search;
  distance_key least = search->least_far;
  search->expansions += work;
  if (max_u32(search->near_counts[self->round % 3], search->far_count) > args->slots.capacity ||
      (self->lanes > 1 &&
       search->expansions >
           (uint64_t)max_u32(search->touched_count, args->usual_touched) * self->lanes / 2))
    search->far_count = GIVEN_UP;
  search->over = search->far_count == GIVEN_UP || least > search->bound || !search->is_open;
  search->is_open = !args->reading.targets;
  if (search->over)
    return;
  double from = measured(self->measure, least);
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
  bool purges = self->lanes == 1 && search->waiting > self->args->slots.capacity / 4;
  for (uint32_t i = block_thread(); i < search->waiting; i += block_size()) {
    struct offer offer = waiting[i];
    if (offer.key <= search->bound && !(purges && key_of(self, offer.id) < offer.key))
      pile_up(self, offer, search->horizon, self->round);
  }
}

BLOCK_FUNCTION void forget_last_search(const struct thread *self) {
  const struct near_far *search = self->search;
  const struct near_far_slots *slots = &self->args->slots;
  uint32_t bytes = self->lanes * key_bytes(self->measure);
  const struct offer ones = {UINT32_MAX, UINT32_MAX, UINT64_MAX};
  char *distances = (char *)in_slot(search->distances);
  uint32_t parts = bytes / sizeof ones;
  if (has_epochs(self) && search->epoch > 0)
    return;
  if (has_epochs(self) || search->touched_count - 1 >= slots->capacity)
    for (uint64_t i = block_thread(); i < (uint64_t)slots->ids * bytes / sizeof ones;
         i += block_size())
      ((struct offer *)distances)[i] = ones;
  else if (parts)
    for (uint64_t i = block_thread(); i < (uint64_t)search->touched_count * parts;
         i += block_size())
      ((struct offer *)distances)[(uint64_t)search->touched[i / parts] * parts + i % parts] = ones;
  else
    for (uint32_t i = block_thread(); i < search->touched_count; i += block_size())
      memset((uint32_t *)(distances + (uint64_t)search->touched[i] * bytes), 0xff, bytes);
}

/* For one thread. */
BLOCK_FUNCTION void start_search(struct thread *self) {
  const struct reading *reading = &self->args->reading;
  struct near_far *search = self->search;
  const uint32_t *places = self->args->places + (uint64_t)search->number * self->lanes;
  search->far_count = search->far_side = search->touched_count = 0;
  search->near_counts[0] = search->near_counts[1] = search->near_counts[2] = 0;
  search->flow_counters.members = search->flow_counters.has_flat_ways = 0;
  search->run = targets_of(reading, places[0]);
  search->lone_target = search->run.count == 1 ? reading->targets[search->run.first] : NO_VERTEX;
  search->is_open = !reading->targets;
  search->bound = self->args->limit;
  search->least_far = UINT64_MAX;
  search->horizon = 1;
  search->step = 0;
  search->expansions = 0;
  if (has_epochs(self)) {
    search->base = UINT32_MAX - (search->epoch + 1) * epoch_keys(self);
    search->epoch = (search->epoch + 1) % min_u32(UINT32_MAX / epoch_keys(self), MOST_EPOCHS);
  }
  for (uint32_t lane = 0; lane < self->lanes; lane++) {
    uint32_t place = search->places[lane] = places[lane];
    bit_id source = search->sources[lane] = place == NO_ITEM ? NO_VERTEX : reading->sources[place];
    if (source == NO_VERTEX)
      continue;
    struct offer first = {source, source, 0};
    if (is_untouched(self, lower_key(self, source, 0, idle_key(self))))
      note_reached(self, source);
    lower_key(self, source, lane, key_base(self));
    pile_up(self, first, search->horizon, self->round);
  }
}

/* Unless it gives up, leaves the distances final, as far as its targets. */
BLOCK_FUNCTION void find_distances(struct thread *self) {
  struct near_far *search = self->search;
  forget_last_search(self);
  block_barrier();
  self->round = self->settled = 0;
  self->least_far = UINT64_MAX;
  if (block_thread() == 0)
    start_search(self);
  for (;; sort_waiting(self)) {
    uint32_t work = 0;
    block_barrier();
    uint32_t rounds = drain_near(self, &work);
    if (self->least_far < search->least_far)
      block_lower_u64(&search->least_far, self->least_far);
    self->least_far = UINT64_MAX;
    block_barrier();
    if (self->args->reading.targets) {
      watch_targets(self);
      block_barrier();
    }
    if (block_thread() == 0)
      move_horizon(self, rounds, work);
    block_barrier();
    if (search->over)
      break;
  }
}
