/* On the processor, a block is one thread. */
#include "kernels/near_far/near_far.h"

#include <omp.h>

#include "base/vectorised.h"
#include "kernels/device/cpu/time_slices.h"

#define BLOCK_FUNCTION SPECIALISED

enum { IS_ONE_THREAD = 1, FRONT_OFFERS = 256, AIMED_ROUNDS = 8 };

BLOCK_FUNCTION uint32_t front_offers(void) {
  return FRONT_OFFERS;
}

BLOCK_FUNCTION uint32_t block_thread(void) {
  return 0;
}

BLOCK_FUNCTION uint32_t block_size(void) {
  return 1;
}

BLOCK_FUNCTION void block_barrier(void) {}

BLOCK_FUNCTION void *in_slot(void *memory) {
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return (*counter)++;
}

BLOCK_FUNCTION uint64_t block_swap(uint64_t *target, uint64_t value) {
  uint64_t before = *target;
  *target = value;
  return before;
}

BLOCK_FUNCTION uint32_t block_lower_u32(uint32_t *target, uint32_t value) {
  uint32_t before = *target;
  *target = min_u32(before, value);
  return before;
}

BLOCK_FUNCTION uint64_t block_lower_u64(uint64_t *target, uint64_t value) {
  uint64_t before = *target;
  *target = min_u64(before, value);
  return before;
}

#include "kernels/near_far/work.h"

union line {
  uint32_t narrow[MOST_LANES];
  uint64_t wide[MOST_LANES / 2];
};

/* Gives whether any key fell. Each loop has one type, so that it becomes vector code. */
BLOCK_FUNCTION bool lower_line(const struct thread *self, const union line *restrict start,
                               double weight, union line *restrict end) {
  distance_key bound = self->search->bound;
  uint64_t wide_gain = 0;
  uint32_t narrow_gain = 0;
  for (uint32_t lane = 0; self->measure >= BY_DOUBLE && lane < self->lanes; lane++) {
    uint64_t key = min_u64(key_along(self, start->wide[lane], weight, bound), end->wide[lane]);
    wide_gain |= key ^ end->wide[lane];
    end->wide[lane] = key;
  }
  for (uint32_t lane = 0; self->measure < BY_DOUBLE && lane < self->lanes; lane++) {
    uint32_t key = self->measure == BY_HOPS ? min_u32(start->narrow[lane], UINT32_MAX - 1) + 1
                                            : (uint32_t)key_plus(start->narrow[lane], weight, true);
    key = min_u32(key <= (uint32_t)bound ? key : UINT32_MAX, end->narrow[lane]);
    narrow_gain |= key ^ end->narrow[lane];
    end->narrow[lane] = key;
  }
  return wide_gain || narrow_gain;
}

BLOCK_FUNCTION void expand_line(struct thread *self, bit_id id, distance_key horizon) {
  union line *lines = self->search->distances;
  union line start = lines[id];
  distance_key least = NO_KEY;
  for (uint32_t lane = 0; is_stopped(&self->args->graph.filter, id) && lane < self->lanes; lane++)
    if (stops_lane(self, id, lane))
      memset((char *)&start + (size_t)lane * key_bytes(self->measure), 0xff,
             key_bytes(self->measure));
  for (uint32_t lane = 0; lane < self->lanes; lane++)
    least = min_u64(least, self->measure < BY_DOUBLE ? start.narrow[lane] : start.wide[lane]);
  if (least > self->search->bound)
    return;
  struct arc_range row = row_out_of(self, id);
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = arc_out(self, place);
    struct offer offer = {arc.id, id, key_along(self, least, arc.weight, self->search->bound)};
    if (arc.id == NO_VERTEX || offer.key == no_distance(self))
      continue;
    bool is_new = key_of(self, arc.id) == no_distance(self);
    if (lower_line(self, &start, arc.weight, &lines[arc.id]))
      pile_up(self, offer, horizon, self->round + 1);
    if (is_new) {
      lower_key(self, arc.id, 0, touching_key(self, NO_KEY));
      note_reached(self, arc.id);
    }
  }
}

BLOCK_FUNCTION void expand_lines_by(struct thread *given, enum measure measure, uint32_t count,
                                    distance_key horizon) {
  struct thread self = *given;
  self.measure = measure;
  self.lanes = lanes_of(measure);
  for (uint32_t i = 0; i < count; i++)
    expand_line(&self, near_offer(&self, i).id, horizon);
  given->least_far = self.least_far;
}

VECTORISED static void expand_lines(struct thread *self, uint32_t count, distance_key horizon) {
  if (self->measure == BY_HOPS)
    expand_lines_by(self, BY_HOPS, count, horizon);
  else if (self->measure == BY_SINGLE)
    expand_lines_by(self, BY_SINGLE, count, horizon);
  else
    expand_lines_by(self, BY_WIDE, count, horizon);
}

BLOCK_FUNCTION void expand_lanes(struct thread *self, uint32_t count, distance_key horizon) {
  struct thread lent = *self; /* so that the members of `self` stay constants */
  expand_lines(&lent, count, horizon);
  self->least_far = lent.least_far;
}

/* Wide rows tell of themselves, at the cost of a test that a processor predicts. */
BLOCK_FUNCTION void work_by(const struct near_far_args *args, enum measure measure,
                            uint32_t number) {
  struct near_far_args own = *args; /* no store can alias a local copy */
  struct near_far search;
  struct offer front[4 * FRONT_OFFERS];
  uint64_t slot = (uint64_t)omp_get_thread_num();
  uint32_t taken = number;
  own.taken = &taken;
  if (own.slots.lanes == 1)
    work_in_slot((struct thread){&own, &search, front, measure, 1}, slot, number + 1);
  else
    work_in_slot((struct thread){&own, &search, front, measure, lanes_of(measure)}, slot,
                 number + 1);
}

void cpu_near_far(struct device *device, const struct near_far_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {count, 1}; next_slice(&slices);)
#pragma omp parallel num_threads(args->slots.count)
    for (struct slice_task search = {0}; next_item(&slices, &search);) {
      if (args->measure == BY_HOPS)
        work_by(args, BY_HOPS, (uint32_t)search.item);
      else if (args->measure == BY_SINGLE)
        work_by(args, BY_SINGLE, (uint32_t)search.item);
      else
        work_by(args, BY_WIDE, (uint32_t)search.item);
    }
}
