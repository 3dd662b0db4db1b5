/* The programs that expand a frontier's rows and claim their targets.
 *
 * A claim is a chain of three trips to memory (the arc, the visited word, the atomic), so each
 * lane keeps four of them in flight. All functions here are called by whole warps. */
#pragma once

#include "kernels/bfs/cuda/common.cuh"
#include "kernels/bfs/policy.h"

enum { CLAIMS = 4 };

DEVICE void record_find(const struct search &search, const struct level &level, bit_id id,
                        bit_id parent) {
  local_index local = own_local(&search.shard.layout, id);
  record_visit(&search, &level, local, parent);
  if (!level.choice.lists_ids)
    atomicOr(&in_global(level.found_bits)[local >> 5], bit_of(local));
}

/* For visits that should not push other things out of the cache. */
DEVICE void stream_visit(const struct search &search, local_index local, uint32_t depth,
                         bit_id parent) {
  __stcs((uint2 *)&search.visits[local], make_uint2(depth, parent));
}

/* An id of NO_VERTEX is no claim. Looking at the set first spares most atomics, and the L1 cache
 * serves that as fast as a copy in shared memory would. */
template <int COUNT>
DEVICE void claim(const struct search &search, const struct level &level, struct tally &tally,
                  const bit_id (&ids)[COUNT], const bit_id (&parents)[COUNT]) {
  uint32_t *claimed = in_global(level.claimed);
  uint32_t words[COUNT];
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    words[k] = ids[k] == NO_VERTEX ? UINT32_MAX : claimed[ids[k] >> 5];
  bool lists_ids = level.choice.lists_ids;
  /* If Popcount follows, two lanes may both take a vertex, so none waits for its atomic. */
  if (!lists_ids && !level.choice.pulls) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
      if (!(words[k] & bit_of(ids[k]))) {
        atomicOr(&claimed[ids[k] >> 5], bit_of(ids[k]));
        record_find(search, level, ids[k], parents[k]);
      }
    return;
  }
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    if (!(words[k] & bit_of(ids[k])))
      words[k] = atomicOr(&claimed[ids[k] >> 5], bit_of(ids[k]));
  uint32_t won = 0;
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    won |= (words[k] & bit_of(ids[k]) ? 0 : 1U) << k;
  if (!lanes_where(won))
    return;

  uint32_t bounds[COUNT];
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    bounds[k] = won >> k & 1 ? degree_bound(&search.shard, ids[k]) : 0;
  uint32_t place = lists_ids ? reserve_places(&level.header->tally.found, count_bits(won)) : 0;
#pragma unroll
  for (int k = 0; k < COUNT; k++) {
    if (!(won >> k & 1))
      continue;
    record_find(search, level, ids[k], parents[k]);
    if (lists_ids && place < level.found_capacity)
      in_global(level.found_ids)[place++] = ids[k];
    tally.found += !lists_ids;
    tally.has_target |= ids[k] == search.target;
    tally_degree(&tally, ids[k] < search.hub_ids, 1, bounds[k]);
  }
}

/* Four of a row's ids in rising order, among which some may be NO_VERTEX. */
struct id_group {
  bit_id ids[CLAIMS];
};

DEVICE struct id_group no_ids(void) {
  return {{NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX}};
}

/* The aligned groups of four arcs that a row touches. */
DEVICE uint32_t groups_in(struct arc_range row) {
  return row.length ? (((uint32_t)row.begin & 3) + row.length + 3) / 4 : 0;
}

/* One of them, with the arcs of other rows still in it, so that nothing waits for the load yet.
 * `streams` keeps it from staying in the cache. */
DEVICE struct id_group load_group(const struct search &search, struct arc_range row, uint32_t index,
                                  bool streams) {
  const struct rows &rows = search.shard.by_source;
  if (index >= groups_in(row))
    return no_ids();
  uint64_t arc = (row.begin & ~3ULL) + 4 * index;
  const uint4 *at = (const uint4 *)(rows.ids + arc);
  uint4 ids = streams ? __ldcs(at) : __ldg(at);
  struct id_group group = {{ids.x, ids.y, ids.z, ids.w}};
  if (rows.kinds) {
    uint4 loaded = __ldg((const uint4 *)(rows.kinds + arc));
    const uint32_t kinds[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int k = 0; k < CLAIMS; k++)
      group.ids[k] = kinds[k] & search.filter.allow_mask ? group.ids[k] : NO_VERTEX;
  }
  return group;
}

DEVICE void trim_group(struct id_group &group, struct arc_range row, uint32_t index) {
  uint32_t place = 4 * index - ((uint32_t)row.begin & 3);
#pragma unroll
  for (uint32_t k = 0; k < CLAIMS; k++)
    group.ids[k] = place + k < row.length ? group.ids[k] : NO_VERTEX;
}

/* If a frontier vertex's head holds its whole row, takes that, which is one trip to memory instead
 * of two. */
DEVICE bool load_whole_head(const struct search &search, const struct level &level, bit_id id,
                            struct id_group &group) {
  if (id < search.heads_from || !is_pushed(&search, &level, id))
    return false;
  uint4 head = __ldcs((const uint4 *)&search.shard.heads[id]);
  if (head.x > head.y)
    return false;
  group = {{head.x, head.y, head.z, head.w}};
  return true;
}

/* Each lane has a frontier vertex, or none. Gives it back if its row is still to be expanded. */
DEVICE bit_id expand_heads(const struct search &search, const struct level &level,
                           struct tally &tally, bit_id id) {
  struct id_group group = no_ids();
  bool whole = load_whole_head(search, level, id, group);
  const bit_id parents[] = {id, id, id, id};
  if (lanes_where(whole))
    claim(search, level, tally, group.ids, parents);
  return whole ? NO_VERTEX : id;
}

/* One row for the warp: its arcs `first` + lane, and every `stride` after. */
DEVICE void expand_row(const struct search &search, const struct level &level, struct tally &tally,
                       struct arc_range row, bit_id parent, uint32_t first, uint32_t stride) {
  for (uint64_t done = first; done < row.length; done += CLAIMS * stride) {
    bit_id ids[CLAIMS];
    bit_id parents[CLAIMS];
#pragma unroll
    for (uint32_t k = 0; k < CLAIMS; k++) {
      uint64_t index = done + k * stride + lane();
      ids[k] = index >= row.length ? NO_VERTEX
                                   : allowed_id(&search.shard.by_source, row.begin + index,
                                                search.filter.allow_mask);
      parents[k] = parent;
    }
    claim(search, level, tally, ids, parents);
  }
}

/* A row for each lane. The warp works through them as one array, so no lane idles. The lengths
 * must sum to less than 2^32. */
DEVICE void expand_rows(const struct search &search, const struct level &level, struct tally &tally,
                        struct arc_range row, bit_id parent) {
  uint32_t end = running_sum(row.length);
  uint32_t total = from_lane(end, 31);
  uint64_t origin = row.begin - (end - row.length);
  for (uint32_t done = 0; done < total; done += CLAIMS * 32) {
    bit_id ids[CLAIMS];
    bit_id parents[CLAIMS];
#pragma unroll
    for (uint32_t k = 0; k < CLAIMS; k++) {
      uint32_t index = done + k * 32 + lane();
      uint32_t owner = 0;
#pragma unroll
      for (uint32_t step = 16; step; step /= 2)
        owner += from_lane(end, owner + step - 1) <= index ? step : 0;
      uint64_t arc = from_lane(origin, owner) + index;
      parents[k] = from_lane(parent, owner);
      ids[k] = index < total ? allowed_id(&search.shard.by_source, arc, search.filter.allow_mask)
                             : NO_VERTEX;
    }
    claim(search, level, tally, ids, parents);
  }
}

/* Each lane has a row, perhaps empty. Puts their pieces in the hub queue, and returns the part
 * for which there was no room. */
DEVICE struct arc_range queue_hub(const struct search &search, const struct level &level,
                                  struct arc_range row, bit_id vertex) {
  uint32_t count = pieces_in(row, search.hub_degree);
  uint32_t ticket = reserve_places(&level.header->high_len, count);
  count = pieces_with_room(&search, ticket, count);
  for (uint32_t lanes = lanes_where(count); lanes; lanes &= lanes - 1) {
    bit_id source = lowest_bit(lanes);
    struct arc_range shared_row = row_from_lane(row, source);
    uint32_t shared_vertex = from_lane(vertex, source);
    uint32_t shared_ticket = from_lane(ticket, source);
    uint32_t shared_count = from_lane(count, source);
    for (uint32_t i = lane(); i < shared_count; i += 32)
      search.hub_queue[shared_ticket + i] =
          piece_of(shared_row, shared_vertex, search.hub_degree, i);
  }
  return rest_of_row(row, (uint64_t)count * search.hub_degree);
}

/* Each lane has a frontier vertex, or none. */
DEVICE void expand_or_queue(const struct search &search, const struct level &level,
                            struct tally &tally, bit_id id) {
  struct arc_range row = pushed_row(&search, &level, id);
  bool is_hub = row.length > search.hub_degree;
  if (lanes_where(is_hub)) {
    struct arc_range rest = queue_hub(search, level, {row.begin, is_hub ? row.length : 0}, id);
    for (uint32_t lanes = lanes_where(rest.length); lanes; lanes &= lanes - 1)
      expand_row(search, level, tally, row_from_lane(rest, lowest_bit(lanes)),
                 from_lane(id, lowest_bit(lanes)), 0, 32);
  }
  expand_rows(search, level, tally, {row.begin, is_hub ? 0 : row.length}, id);
}

/* The sparse half of SparseDense. Most words are empty, so each lane reads several at once, and the
 * warp makes only as many trips to the rows as its busiest lane has vertices. */
DEVICE void push_bits(const struct search &search, const struct level &level, struct tally &tally) {
  enum { IN_FLIGHT = 8 };
  uint32_t words = search.shard.layout.words;
  for (uint32_t first = grid_thread(); first - lane() < words;
       first += IN_FLIGHT * grid_threads()) {
    uint32_t filled = 0;
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      uint32_t word = first + k * grid_threads();
      filled |= (word < words && in_global(level.frontier)[word] ? 1U : 0) << k;
    }
    uint32_t word = 0;
    for (uint32_t bits = 0; lanes_where(bits | filled); bits &= bits - 1) {
      if (!bits && filled) {
        word = first + lowest_bit(filled) * grid_threads();
        bits = in_global(level.frontier)[word];
        filled &= filled - 1;
      }
      bit_id id =
          expand_heads(search, level, tally, bits ? word * 32 + lowest_bit(bits) : NO_VERTEX);
      if (lanes_where(id != NO_VERTEX))
        expand_or_queue(search, level, tally, id);
    }
  }
}

DEVICE void queue_forward(const struct search &search, const struct level &level,
                          struct tally &tally) {
  uint32_t entries = level.queue_len;
  for (uint32_t first = grid_warp() * 32; first < entries; first += grid_threads()) {
    bit_id id = first + lane() < entries ? in_global(level.queue)[first + lane()] : NO_VERTEX;
    struct id_group group = no_ids();
    struct arc_range row = {0, 0};
    if (!load_whole_head(search, level, id, group))
      row = pushed_row(&search, &level, id);
    bool has_long_row = lanes_where(row.length > CLAIMS);
    if (!has_long_row) {
#pragma unroll
      for (uint32_t k = 0; k < CLAIMS; k++)
        if (k < row.length)
          group.ids[k] =
              allowed_id(&search.shard.by_source, row.begin + k, search.filter.allow_mask);
    }
    if (has_long_row)
      expand_rows(search, level, tally, row, id);
    const bit_id parents[] = {id, id, id, id};
    claim(search, level, tally, group.ids, parents);
  }
}

/* The warps are divided among the entries, so a lone row has the whole grid. */
DEVICE void queue_forward_strided(const struct search &search, const struct level &level,
                                  struct tally &tally) {
  uint32_t entries = level.queue_len;
  uint32_t warps = max_u32(grid_warps() / max_u32(entries, 1), 1);
  for (uint32_t task = grid_warp(); task < entries * warps; task += grid_warps()) {
    bit_id id = in_global(level.queue)[task / warps];
    expand_row(search, level, tally, pushed_row(&search, &level, id), id, task % warps * 32,
               warps * 32);
  }
}

DEVICE void queue_split_low(const struct search &search, const struct level &level,
                            struct tally &tally) {

  uint32_t entries = level.queue_len;
  uint32_t per_warp = min_u32(entries / grid_warps() + 1, 32);
  for (uint32_t first = grid_warp() * per_warp; first < entries; first += grid_warps() * per_warp) {
    bool has_entry = lane() < per_warp && first + lane() < entries;
    expand_or_queue(search, level, tally,
                    has_entry ? in_global(level.queue)[first + lane()] : NO_VERTEX);
  }
}

DEVICE uint32_t queued_pieces(const struct search &search, const struct level &level) {
  return min_u32(in_global(level.header)->high_len, search.hub_capacity);
}

DEVICE void push_hubs(const struct search &search, const struct level &level, struct tally &tally) {
  uint32_t pieces = queued_pieces(search, level);
  for (uint32_t index = grid_warp(); index < pieces; index += grid_warps()) {
    struct row_piece piece = search.hub_queue[index];
    expand_row(search, level, tally, arcs_of(piece), piece.row, 0, 32);
  }
}
