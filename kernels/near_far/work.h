/* The work of one block: it takes the next sources, searches from them, and reads the distances. */
#pragma once

#include "kernels/near_far/lengths.h"

/* A processor reads a few vertices lane by lane, while they are in its cache. */
enum { CACHED_VERTICES = 256 };

#define LAUNCH_TICKS (1ULL << 31)

BLOCK_FUNCTION struct found found_in_lane(const struct thread *self, uint32_t lane) {
  const struct near_far *search = self->search;
  const struct near_far_slots *slots = &self->args->slots;
  bool is_listed = search->touched_count <= slots->capacity;
  struct found found = {self->measure,
                        self->lanes,
                        (const char *)in_slot(search->distances) +
                            (uint64_t)lane * key_bytes(self->measure),
                        min_u64(search->bound, search->least_far - 1),
                        {words_of(is_listed ? in_slot(search->touched) : NULL, 1, 0), 0, NO_VERTEX},
                        is_listed ? search->touched_count : self->args->reading.layout.owned,
                        search->places[lane],
                        search->sources[lane],
                        key_base(self)};
  return found;
}

/* The idle front of the piles counts the first depths. */
BLOCK_FUNCTION void read_lanes(const struct thread *self) {
  const struct reading *reading = &self->args->reading;
  uint32_t *counts = (uint32_t *)self->front;
  struct near_counts near = {0, IS_ONE_THREAD ? counts : NULL, counts};
  if (reading->depth_counts)
    near.depths = 2 * front_offers() * (uint32_t)(sizeof(struct offer) / sizeof(uint32_t));
  for (uint32_t depth = block_thread(); depth < near.depths; depth += block_size())
    counts[depth] = 0;
  block_barrier();
  struct found found = found_in_lane(self, block_thread() % self->lanes);
  uint32_t items = items_to_read(reading, &found);
  if (!IS_ONE_THREAD && found.place != NO_ITEM) {
    struct stripe stripe = {block_thread() / self->lanes, block_size() / self->lanes, items};
    read_stripe(reading, &found, stripe, near, false);
  }
  for (uint64_t first = 0; IS_ONE_THREAD && first < items; first += CACHED_VERTICES)
    for (uint32_t lane = 0; lane < self->lanes && self->search->places[lane] != NO_ITEM; lane++) {
      struct stripe stripe = {(uint32_t)first, 1,
                              (uint32_t)min_u64(first + CACHED_VERTICES, items)};
      found = found_in_lane(self, lane);
      read_stripe(reading, &found, stripe, near, self->args->slots.count == 1);
    }
  block_barrier();
  for (uint32_t depth = block_thread(); depth < near.depths; depth += block_size())
    if (counts[depth])
      atomic_add_u64(&reading->depth_counts[depth], counts[depth]);
}

/* Pass 2 or 3 of flows.h, from the members so far. Gives the number of levels. */
BLOCK_FUNCTION uint32_t cross_levels(const struct thread *self, const struct flows *flows,
                                     uint32_t *level_ends, bool are_flat) {
  const struct near_far_args *args = self->args;
  for (uint32_t levels = 0, begin = 0;; levels++) {
    block_barrier();
    uint32_t end = flows->counters->members;
    block_barrier();
    if (begin == end)
      return levels;
    if (block_thread() == 0)
      level_ends[levels] = end;
    for (uint32_t i = begin + block_thread(); i < end; i += block_size()) {
      local_index member = flows->order[i];
      cross_ways(&args->graph, flows, member, are_flat, 0, 1);
      if (!are_flat && !args->reading.flows.has_trips)
        add_up_paths(&args->graph, flows, member);
    }
    begin = end;
  }
}

BLOCK_FUNCTION void read_flows(const struct thread *self, uint64_t slot, struct found found) {
  const struct near_far_args *args = self->args;
  const struct reading *reading = &args->reading;
  uint64_t start = slot * args->slots.ids;
  struct flow_sums own = reading->flows;
  const struct flow_sums *sums = &own;
  own.has_one_writer = IS_ONE_THREAD && args->slots.count == 1;
  if (IS_ONE_THREAD && own.scores)
    own.scores = args->slots.scores + start;
  uint32_t *level_ends = args->slots.level_ends + start;
  const struct flows flows = {found, IS_ONE_THREAD, args->slots.flows + start,
                              args->slots.orders + start + slot, &self->search->flow_counters};
  for (uint32_t i = block_thread(); i < flows.found.count; i += block_size())
    count_ways(&args->graph, &flows, vertex_at(&flows.found.vertices, i));
  block_barrier();
  if (flows.counters->has_flat_ways) {
    for (uint32_t i = block_thread(); i < flows.found.count; i += block_size())
      enlist_if_entered(&flows, vertex_at(&flows.found.vertices, i));
    cross_levels(self, &flows, level_ends, true);
  }
  struct pair_run run = self->search->run;
  for (uint32_t pair = run.first + block_thread(); pair < run.first + run.count;
       pair += block_size()) {
    struct tracing trace = {reading->targets[pair],
                            sums->steps ? sums->step_ranges[pair].count : 0};
    if (trace.left)
      write_steps(&args->graph, &flows, sums, pair, trace);
    if (sums->arc_scores)
      add_volume(&args->graph, &flows, sums->volumes[pair], trace.at);
  }
  if (sums->has_trips && !sums->arc_scores)
    return;
  if (block_thread() == 0) {
    flows.order[0] = flows.found.source;
    flows.counters->members = 1;
  }
  for (uint32_t level = cross_levels(self, &flows, level_ends, false); --level > 0;) {
    for (uint32_t i = level_ends[level - 1] + block_thread(); i < level_ends[level];
         i += block_size())
      hand_back(&args->graph, &flows, sums, flows.order[i]);
    block_barrier();
  }
}

/* For a processor, whose cache would not hold all lanes: takes them out one by one. */
BLOCK_FUNCTION void read_lanes_flows(const struct thread *self, uint64_t slot) {
  uint32_t bytes = key_bytes(self->measure);
  char *keys = (char *)self->args->slots.lane_keys + slot * self->args->slots.ids * bytes;
  struct found found = found_in_lane(self, 0);
  for (uint32_t lane = 0; lane < self->lanes && self->search->places[lane] != NO_ITEM; lane++) {
    found = found_in_lane(self, lane);
    for (uint64_t i = 0; i < found.count; i++) {
      uint64_t vertex = vertex_at(&found.vertices, i);
      memcpy(keys + vertex * bytes, (const char *)found.keys + vertex * LINE_BYTES, bytes);
    }
    found.keys = keys;
    found.stride = 1;
    self->search->flow_counters.members = self->search->flow_counters.has_flat_ways = 0;
    read_flows(self, slot, found);
  }
  for (uint64_t i = 0; i < found.count; i++)
    memset(keys + (uint64_t)vertex_at(&found.vertices, i) * bytes, 0xff, bytes);
}

/* `self` has its first five members. */
BLOCK_FUNCTION void work_in_slot(struct thread self, uint64_t slot, uint32_t count) {
  const struct near_far_args *args = self.args;
  const struct near_far_slots *slots = &args->slots;
  struct near_far *search = self.search;
  if (block_thread() == 0) {
    search->distances =
        (char *)slots->distances + slot * slots->ids * self.lanes * key_bytes(self.measure);
    search->piles = slots->piles + slot * NEAR_FAR_PILES * slots->capacity;
    search->touched = slots->touched + slot * slots->capacity;
    search->vertex_counts = slots->vertex_counts ? slots->vertex_counts + slot * slots->ids : NULL;
    search->touched_count = slots->histories[slot].touched_count;
    search->epoch = slots->histories[slot].epoch;
  }
  for (uint64_t start = block_clock();;) {
    block_barrier();
    if (block_thread() == 0) {
      search->number =
          block_clock() - start < LAUNCH_TICKS ? atomic_add_u32(args->taken, 1) : count;
      slots->histories[slot].touched_count = search->touched_count;
      slots->histories[slot].epoch = search->epoch;
    }
    block_barrier();
    if (search->number >= count)
      return;
    find_distances(&self);
    bool has_given_up = search->far_count == GIVEN_UP;
    if (block_thread() == 0)
      args->touched[search->number] = has_given_up ? 0 : search->touched_count;
    if (has_given_up)
      continue;
    if (args->reading.kind < READ_FLOWS)
      read_lanes(&self);
    else if (self.lanes == 1 && args->reading.kind == READ_LENGTHS)
      note_routes(&self, search->sources[0]);
    else if (self.lanes == 1 && self.measure != BY_HOPS)
      read_flows(&self, slot, found_in_lane(&self, 0));
    else if (IS_ONE_THREAD && self.measure != BY_HOPS)
      read_lanes_flows(&self, slot);
  }
}
