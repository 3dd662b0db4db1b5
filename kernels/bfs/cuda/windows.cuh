/* A push that finds much of a graph whose visits do not fit in the L2 cache.
 *
 * Memory takes scattered writes at a fifth of the cache's rate. So the targets are cut into windows
 * that do fit. For each, every arc offers its source as a parent, without a look at the visited
 * set, and then one sweep in order accepts the offers to the unvisited. */
#pragma once

#include "kernels/bfs/cuda/grid.cuh"

struct window {
  bit_id *offers;
  bit_id first;
  uint32_t ids; /* a multiple of WINDOW_UNIT */
};

/* Rows are sorted, so each goes on from the group at which the last window left it. The level makes
 * no list, whose room holds those places. */
DEVICE void offer_parents(const struct search &search, const struct level &level,
                          struct window window) {
  enum { ROW_LANES = 4 };
  uint32_t entries = level.queue_len;
  uint32_t *places = in_global(level.found_ids);
  for (uint32_t first = grid_warp() * 32; first < entries; first += grid_threads()) {
    bool has_entry = first + lane() < entries;
    bit_id id = has_entry ? in_global(level.queue)[first + lane()] : NO_VERTEX;
    uint32_t own_place = has_entry && window.first ? places[first + lane()] : 0;
    struct arc_range own_row = pushed_row(&search, &level, id);
    for (uint32_t source = lane() / ROW_LANES; source < 32; source += 32 / ROW_LANES) {
      struct arc_range row = row_from_lane(own_row, source);
      bit_id parent = from_lane(id, source);
      uint32_t index = from_lane(own_place, source) + lane() % ROW_LANES;
      for (bool goes_on = first + source < entries; lanes_where(goes_on); index += ROW_LANES) {
        struct id_group group = goes_on ? load_group(search, row, index, true) : no_ids();
        trim_group(group, row, index);
        bool ends = index + 1 >= groups_in(row);
#pragma unroll
        for (bit_id target : group.ids) {
          if (target - window.first < window.ids)
            atomicMin(&window.offers[target - window.first], parent); /* quicker than a store */
          ends |= target != NO_VERTEX && target >= window.first + window.ids;
        }
        uint32_t ended = lanes_where(ends) >> (lane() & ~(ROW_LANES - 1)) & ((1U << ROW_LANES) - 1);
        if (goes_on && ended && lowest_bit(ended) == lane() % ROW_LANES)
          places[first + source] = index;
        goes_on &= !ended;
      }
    }
  }
}

/* Whole sectors are cheaper to write, so every visit is: a miss with a guess, as by a pull, and a
 * visited vertex as it was. Leaves the offers cleared. */
DEVICE void accept_offers(const struct search &search, const struct level &level,
                          struct window window) {
  enum { IN_FLIGHT = 4 };
  struct tally tally = {};
  for (uint32_t first = grid_warp() * IN_FLIGHT; first * 32 < window.ids;
       first += grid_warps() * IN_FLIGHT) {
    uint32_t word = window.first / 32 + first + lane() % IN_FLIGHT;
    uint32_t visited = in_global(level.visited)[word];
    uint32_t open = unvisited_bits(&search, visited, word);
    bit_id parents[IN_FLIGHT];
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      parents[k] = window.offers[(first + k) * 32 + lane()];
    uint32_t found = 0;
    uint2 visits[IN_FLIGHT];
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      uint32_t place = (first + k) * 32 + lane();
      window.offers[place] = NO_VERTEX;
      bool is_open = from_lane(open, k) & bit_of(lane());
      bool hit = is_open && parents[k] != NO_VERTEX;
      visits[k] = make_uint2(level.depth + !hit, parents[k]);
      if (is_open && !hit)
        visits[k].y = __ldcs(&search.shard.firsts[window.first + place]);
      if (!is_open)
        visits[k] = __ldcs((const uint2 *)&search.visits[window.first + place]);
      uint32_t bits = lanes_where(hit);
      found = lane() == k ? bits : found;
    }
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      stream_visit(search, window.first + (first + k) * 32 + lane(), visits[k].x, visits[k].y);
    if (lane() < IN_FLIGHT)
      finish_pulled_word(&search, &level, &tally, word, visited, found);
  }
  publish_block_tally(level.header, tally);
}

DEVICE void push_by_windows(const struct resident_search &resident, const struct level &level) {
  const struct search &search = resident.search;
  uint32_t ids = search.shard.layout.words * 32;
  struct window window = {resident.offers, 0, resident.window_ids};
  /* This also brings them into the cache. */
  for (uint32_t i = grid_thread(); i < window.ids / 4; i += grid_threads())
    ((uint4 *)window.offers)[i] = make_uint4(NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX);
  grid_barrier();
  for (; window.first < ids; window.first += window.ids) {
    window.ids = min_u32(window.ids, ids - window.first);
    offer_parents(search, level, window);
    grid_barrier();
    accept_offers(search, level, window);
    grid_barrier();
  }
}
