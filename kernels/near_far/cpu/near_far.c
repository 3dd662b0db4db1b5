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

/* cpu_near_far keeps the time. */
BLOCK_FUNCTION uint64_t block_clock(void) {
  return 0;
}

BLOCK_FUNCTION void *in_slot(void *memory) {
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return (*counter)++;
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
  uint32_t hops[MOST_LANES];
  float floats[MOST_LANES];
  double doubles[MOST_LANES / 2];
  uint64_t wide[MOST_LANES / 2];
};

/* Gives whether any key fell. Each loop has one type, so that it becomes vector code. All ones are
 * not a number, and so are replaced. */
BLOCK_FUNCTION bool lower_line(const struct thread *self, const union line *start, double weight,
                               union line *end) {
  union line before = *end;
  union line after = before;
  for (uint32_t i = 0; self->measure == BY_HOPS && i < self->lanes; i++)
    after.hops[i] = min_u32(before.hops[i], start->hops[i] + 1);
  for (uint32_t i = 0; self->measure == BY_SINGLE && i < self->lanes; i++) {
    float offer = start->floats[i] + (float)weight;
    after.floats[i] = before.floats[i] < offer ? before.floats[i] : offer;
  }
  for (uint32_t i = 0; self->measure >= BY_DOUBLE && i < self->lanes; i++) {
    double offer = start->doubles[i] + weight;
    after.doubles[i] = before.doubles[i] < offer ? before.doubles[i] : offer;
  }
  uint64_t changes = 0;
  for (uint32_t i = 0; i < COUNT_OF(after.wide); i++)
    changes |= after.wide[i] ^ before.wide[i];
  if (changes)
    *end = after;
  return changes;
}

/* Gives its least key. */
BLOCK_FUNCTION distance_key read_line(const struct thread *self, bit_id id, union line *line) {
  int64_t idle = (int64_t)idle_key(self);
  int64_t least_wide = idle;
  uint32_t least = (uint32_t)idle;
  *line = ((const union line *)self->search->distances)[id];
  for (uint32_t i = 0; is_stopped(&self->args->graph.filter, id) && i < self->lanes; i++)
    if (stops_lane(self, id, i))
      memset((char *)line + (size_t)i * key_bytes(self->measure), 0xff, key_bytes(self->measure));
  for (uint32_t i = 0; self->measure < BY_DOUBLE && i < self->lanes; i++) {
    line->hops[i] = min_u32(line->hops[i], (uint32_t)idle);
    least = min_u32(least, line->hops[i]);
  }
  for (uint32_t i = 0; self->measure >= BY_DOUBLE && i < self->lanes; i++) {
    int64_t key = (int64_t)line->wide[i] < 0 ? idle : (int64_t)line->wide[i];
    line->wide[i] = (uint64_t)key;
    least_wide = key < least_wide ? key : least_wide;
  }
  return self->measure < BY_DOUBLE ? least - key_base(self) : (uint64_t)least_wide;
}

BLOCK_FUNCTION void expand_line(struct thread *self, struct offer due, distance_key horizon) {
  bit_id id = due.id;
  union line *lines = self->search->distances;
  union line start;
  distance_key least = read_line(self, id, &start);
  struct arc_range row = row_out_of(self, id);
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = arc_out(self, place);
    struct offer offer = {arc.id, id, key_along(self, least, arc.weight)};
    if (arc.id == NO_VERTEX || arc.id == due.from || offer.key == no_distance(self))
      continue;
    if (is_untouched(self, key_of(self, arc.id)))
      note_reached(self, arc.id);
    if (lower_line(self, &start, arc.weight, &lines[arc.id]))
      pile_up(self, offer, horizon, self->round + 1);
  }
}

BLOCK_FUNCTION void expand_lines_by(struct thread *given, enum measure measure, uint32_t count,
                                    distance_key horizon) {
  struct thread self = *given;
  self.measure = measure;
  self.lanes = lanes_of(measure);
  for (uint32_t i = 0; i < count; i++)
    expand_line(&self, near_offer(&self, i), horizon);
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
  struct offer front[2 * FRONT_OFFERS];
  uint64_t slot = (uint64_t)omp_get_thread_num();
  uint32_t taken = number;
  own.taken = &taken;
  if (own.slots.lanes == 1)
    work_in_slot((struct thread){&own, &search, front, measure, 1}, slot, number + 1);
  else
    work_in_slot((struct thread){&own, &search, front, measure, lanes_of(measure)}, slot,
                 number + 1);
}

__attribute__((flatten)) static void work_on(const struct near_far_args *args, uint32_t number) {
  if (args->measure == BY_HOPS)
    work_by(args, BY_HOPS, number);
  else if (args->measure == BY_SINGLE)
    work_by(args, BY_SINGLE, number);
  else
    work_by(args, BY_WIDE, number);
}

static void gather_scores(const struct near_far_slots *slots, uint32_t vertices, double *scores) {
#pragma omp parallel for if (slots->count > 1)
  for (uint64_t vertex = 0; vertex < vertices; vertex++)
    for (uint64_t slot = 0; slot < slots->count; slot++) {
      scores[vertex] += slots->scores[slot * slots->ids + vertex];
      slots->scores[slot * slots->ids + vertex] = 0;
    }
}

void cpu_near_far(struct device *device, const struct near_far_args *args, uint64_t count) {
  (void)device;
  struct time_slices slices = {count, 1};
  for (double end = rough_seconds() + 1; rough_seconds() < end && next_slice(&slices);) {
    slices.deadline = slices.deadline > 0 ? slices.deadline : end;
#pragma omp parallel num_threads(args->slots.count)
    for (struct slice_task search = {0}; next_item(&slices, &search);)
      work_on(args, (uint32_t)search.item);
  }
  *args->taken = (uint32_t)slices.taken;
  if (args->slots.scores)
    gather_scores(&args->slots, args->reading.layout.owned, args->reading.flows.scores);
}
