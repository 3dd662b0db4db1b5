/* The programs in which each unvisited vertex looks for a parent.
 *
 * The pull over rows is a cascade of filters. A warp tries the first neighbour of each open vertex
 * of its 32 words, from a dense array; then the next three of those left, in one 16-byte load; and
 * only then the rows themselves. Between the steps it packs the survivors, so its lanes stay busy.
 */
#pragma once

#include "kernels/bfs/cuda/push.cuh"

/* A lane walks this many groups of four arcs alone before the warp takes over its row. */
enum { LANE_GROUPS = 16, FULL_WORD_VERTICES = 8 };

struct prober {
  const uint32_t *reached;
  struct filter filter;
  bit_id ceiling;
};

/* Gives the word, not the verdict, so that several can be in flight. Zero for an id out of range.
 */
DEVICE uint32_t probe(const struct prober &prober, bit_id id) {
  uint32_t word = id < prober.ceiling ? prober.reached[id >> 5] : 0;
  if (prober.filter.stopped && id < prober.ceiling)
    word &= ~prober.filter.stopped[id >> 5];
  return word;
}

/* The first of the ids that is in the frontier, or NO_VERTEX. */
template <int COUNT>
DEVICE bit_id first_hit(const struct prober &prober, const bit_id (&ids)[COUNT]) {
  uint32_t words[COUNT];
#pragma unroll
  for (int k = 0; k < COUNT; k++)
    words[k] = probe(prober, ids[k]);
  bit_id hit = NO_VERTEX;
#pragma unroll
  for (int k = COUNT - 1; k >= 0; k--)
    hit = words[k] & bit_of(ids[k]) ? ids[k] : hit;
  return hit;
}

DEVICE struct prober prober_for(const struct search &search, const struct level &level) {
  return {in_global(level.reached), search.filter, pull_ceiling(&level)};
}

/* Per lane, for its word: who has found a parent, and who may yet. */
struct sifted {
  uint32_t found;
  uint32_t open;
};

/* Lane c holds the verdicts on the list's chunk c. Gives each lane those on its own bits. */
DEVICE struct sifted unlist(const struct bit_list &list, uint32_t bits, struct sifted of_chunk) {
  uint32_t chunk = list.start >> 5;
  uint32_t found = __funnelshift_r(from_lane(of_chunk.found, chunk),
                                   from_lane(of_chunk.found, chunk + 1), list.start);
  uint32_t open = __funnelshift_r(from_lane(of_chunk.open, chunk),
                                  from_lane(of_chunk.open, chunk + 1), list.start);
  struct sifted own = {0, 0};
  for (; bits; bits &= bits - 1, found >>= 1, open >>= 1) {
    uint32_t bit = bits & -bits;
    own.found |= found & 1 ? bit : 0;
    own.open |= open & 1 ? bit : 0;
  }
  return own;
}

DEVICE void keep_verdicts(struct sifted &kept, uint32_t keeper, bool found, bool open) {
  struct sifted verdicts = {lanes_where(found), lanes_where(open)};
  if (lane() == keeper)
    kept = verdicts;
}

/* `local_at(c)` is this lane's vertex in chunk c, or NO_VERTEX. */
template <int IN_FLIGHT, typename LocalAt>
DEVICE struct sifted try_firsts(const struct search &search, const struct level &level,
                                const struct prober &prober, uint32_t chunks, LocalAt local_at) {
  struct sifted of_chunk = {0, 0};
  for (uint32_t chunk = 0; chunk < chunks; chunk += IN_FLIGHT) {
    local_index locals[IN_FLIGHT];
    bit_id firsts[IN_FLIGHT];
    uint32_t words[IN_FLIGHT];
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      locals[k] = local_at(chunk + k);
      firsts[k] = locals[k] == NO_VERTEX ? NO_VERTEX : __ldg(&search.shard.firsts[locals[k]]);
    }
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      words[k] = probe(prober, firsts[k]);
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      bool hit = words[k] & bit_of(firsts[k]);
      /* Memory must read a sector before it can write a part. So a miss is written too, as a guess
       * that this neighbour is in the next frontier, and a pull that follows need write neither. */
      if (locals[k] != NO_VERTEX && !level.choice.guessed)
        stream_visit(search, locals[k], level.depth + !hit, firsts[k]);
      keep_verdicts(of_chunk, chunk + k, hit, !hit && firsts[k] < prober.ceiling);
    }
  }
  return of_chunk;
}

DEVICE struct sifted sift_by_firsts(const struct search &search, const struct level &level,
                                    const struct prober &prober, uint32_t word, uint32_t open) {
  /* Where most words have many open vertices, packing them costs more than it saves. */
  uint32_t chunks = 32 - __clz(lanes_where(open));
  if (2 * count_bits(lanes_where(count_bits(open) >= FULL_WORD_VERTICES)) > chunks)
    return try_firsts<8>(search, level, prober, chunks, [&](uint32_t chunk) {
      local_index local = from_lane(word, chunk) << 5 | lane();
      return from_lane(open, chunk) & bit_of(lane()) ? local : NO_VERTEX;
    });
  struct bit_list list = list_bits(word, open);
  return unlist(list, open,
                try_firsts<4>(search, level, prober, (list.count + 31) / 32,
                              [&](uint32_t chunk) { return listed_item(list, chunk); }));
}

DEVICE struct sifted sift_by_heads(const struct search &search, const struct level &level,
                                   const struct prober &prober, uint32_t word, uint32_t open) {
  enum { IN_FLIGHT = 4 };
  struct bit_list list = list_bits(word, open);
  struct sifted of_chunk = {0, 0};
  for (uint32_t chunk = 0; chunk * 32 < list.count; chunk += IN_FLIGHT) {
    local_index locals[IN_FLIGHT];
    uint4 heads[IN_FLIGHT];
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      locals[k] = listed_item(list, chunk + k);
      heads[k] = locals[k] == NO_VERTEX ? make_uint4(NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX)
                                        : __ldg((const uint4 *)&search.shard.heads[locals[k]]);
    }
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      const bit_id ids[] = {max_u32(heads[k].x, heads[k].y), heads[k].z, heads[k].w};
      bit_id parent = first_hit(prober, ids);
      bool hit = parent != NO_VERTEX;
      if (hit)
        record_visit(&search, &level, locals[k], parent);
      keep_verdicts(of_chunk, chunk + k, hit,
                    !hit && heads[k].x > heads[k].y && heads[k].w < prober.ceiling);
    }
  }
  return unlist(list, open, of_chunk);
}

/* One row for the warp. */
DEVICE bit_id warp_parent(const struct search &search, const struct prober &prober,
                          struct arc_range row) {
  const struct rows &rows = search.shard.by_destination;
  for (uint64_t done = 0; done < row.length; done += CLAIMS * 32) {
    bit_id ids[CLAIMS];
#pragma unroll
    for (uint32_t k = 0; k < CLAIMS; k++) {
      uint64_t index = done + k * 32 + lane();
      ids[k] = index >= row.length ? NO_VERTEX
                                   : allowed_id(&rows, row.begin + index, search.filter.allow_mask);
    }
    bit_id hit = first_hit(prober, ids);
    if (uint32_t lanes = lanes_where(hit != NO_VERTEX))
      return from_lane(hit, lowest_bit(lanes));
    if (lanes_where(ids[CLAIMS - 1] != NO_VERTEX && ids[CLAIMS - 1] >= prober.ceiling))
      break;
  }
  return NO_VERTEX;
}

/* One row for this lane, by aligned groups of four. Leaves in `row` what is still worth trying. */
DEVICE bit_id lane_parent(const struct search &search, const struct prober &prober,
                          struct arc_range &row) {
  const struct rows &rows = search.shard.by_destination;
  for (uint32_t group = 0; group < LANE_GROUPS && row.length; group++) {
    uint32_t skipped = (uint32_t)row.begin & 3;
    uint32_t taken = min_u32(4 - skipped, row.length);
    uint4 loaded = __ldg((const uint4 *)(rows.ids + (row.begin - skipped)));
    uint32_t usable = ((1U << taken) - 1) << skipped;
    bool past_ceiling = usable & 8 && loaded.w >= prober.ceiling;
    if (rows.kinds) {
      uint4 kinds = __ldg((const uint4 *)(rows.kinds + (row.begin - skipped)));
      uint32_t mask = search.filter.allow_mask;
      usable &= (kinds.x & mask ? 1 : 0) | (kinds.y & mask ? 2 : 0) | (kinds.z & mask ? 4 : 0) |
                (kinds.w & mask ? 8 : 0);
    }
    const bit_id ids[] = {usable & 1 ? loaded.x : NO_VERTEX, usable & 2 ? loaded.y : NO_VERTEX,
                          usable & 4 ? loaded.z : NO_VERTEX, usable & 8 ? loaded.w : NO_VERTEX};
    bit_id parent = first_hit(prober, ids);
    row = {row.begin + taken, parent != NO_VERTEX || past_ceiling ? 0 : row.length - taken};
    if (parent != NO_VERTEX)
      return parent;
  }
  return NO_VERTEX;
}

DEVICE uint32_t sift_by_rows(const struct search &search, const struct level &level,
                             const struct prober &prober, uint32_t word, uint32_t open) {
  const struct rows &rows = search.shard.by_destination;
  struct bit_list list = list_bits(word, open);
  struct sifted of_chunk = {0, 0};
  local_index next_local = listed_item(list, 0);
  struct arc_range next_row =
      next_local == NO_VERTEX ? (struct arc_range){} : rows_at(&rows, next_local);
  for (uint32_t chunk = 0; chunk * 32 < list.count; chunk++) {
    local_index local = next_local;
    struct arc_range row = next_row;
    next_local = listed_item(list, chunk + 1);
    next_row = next_local == NO_VERTEX ? (struct arc_range){} : rows_at(&rows, next_local);
    if (row.length && !rows.kinds) /* the head was its first four */
      row = {row.begin + 4, row.length - 4};
    bit_id parent = lane_parent(search, prober, row);

    bool is_giant = row.length > search.longest_pulled_row && level_runs(&level, STAGE_PULL_HUBS);
    if (lanes_where(is_giant)) {
      struct arc_range rest = queue_hub(search, level, {row.begin, is_giant ? row.length : 0},
                                        own_id(&search.shard.layout, local));
      row = is_giant ? rest : row;
    }
    for (uint32_t lanes = lanes_where(row.length); lanes; lanes &= lanes - 1) {
      bit_id hit = warp_parent(search, prober, row_from_lane(row, lowest_bit(lanes)));
      parent = lane() == lowest_bit(lanes) ? hit : parent;
    }
    if (parent != NO_VERTEX)
      record_visit(&search, &level, local, parent);
    keep_verdicts(of_chunk, chunk, parent != NO_VERTEX, false);
  }
  return unlist(list, open, of_chunk).found;
}

/* The dense half of SparseDense, over rows. */
DEVICE void pull_rows(const struct search &search, const struct level &level, struct tally &tally) {
  const struct layout &layout = search.shard.layout;
  struct prober prober = prober_for(search, level);
  uint32_t batches = batches_in(layout.slice_words);
  for (uint32_t superstep = 0; superstep < batches; superstep++) {
    /* Every other level runs backwards, and so starts with what the L2 cache still holds. */
    uint32_t word =
        word_in_batch(level.depth & 1 ? batches - 1 - superstep : superstep, layout.slice_words);
    bool exists = word < layout.slice_words;
    uint32_t visited = exists ? in_global(level.visited)[own_word(&layout, word)] : UINT32_MAX;
    struct sifted sifted = {0, unvisited_bits(&search, visited, word)};
    if (lanes_where(sifted.open))
      sifted = sift_by_firsts(search, level, prober, word, sifted.open);
    uint32_t found = sifted.found;
    sifted.open &= bits_below(search.shard.single_from, word);
    if (lanes_where(sifted.open))
      sifted = sift_by_heads(search, level, prober, word, sifted.open);
    found |= sifted.found;
    if (lanes_where(sifted.open))
      found |= sift_by_rows(search, level, prober, word, sifted.open);
    if (exists)
      finish_pulled_word(&search, &level, &tally, word, visited, found);
  }
}

DEVICE void pull_hubs(const struct search &search, const struct level &level, struct tally &tally) {
  struct prober prober = prober_for(search, level);
  uint32_t pieces = queued_pieces(search, level);
  for (uint32_t index = grid_warp(); index < pieces; index += grid_warps()) {
    struct row_piece piece = search.hub_queue[index];
    const bit_id parents[] = {warp_parent(search, prober, arcs_of(piece))};
    const bit_id ids[] = {lane() == 0 && parents[0] != NO_VERTEX ? piece.row : NO_VERTEX};
    claim(search, level, tally, ids, parents);
  }
}

/* A warp per word and a lane per vertex, for graphs small enough to have a matrix or a table. */
template <typename Candidates, typename Parent>
DEVICE void pull_small(const struct search &search, const struct level &level, struct tally &tally,
                       Candidates candidates, Parent parent_of) {
  const struct layout &layout = search.shard.layout;
  for (uint32_t word = grid_warp(); word < layout.slice_words; word += grid_warps()) {
    uint32_t visited = level.visited[own_word(&layout, word)];
    uint32_t open = unvisited_bits(&search, visited, word);
    if (open)
      open &= candidates(word);
    bit_id parent = open & bit_of(lane()) ? parent_of(word * 32 + lane()) : NO_VERTEX;
    if (parent != NO_VERTEX)
      record_visit(&search, &level, word * 32 + lane(), parent);
    uint32_t found = lanes_where(parent != NO_VERTEX);
    if (lane() == 0)
      finish_pulled_word(&search, &level, &tally, word, visited, found);
  }
}

/* The dense half of SparseDense, over the bit matrix. */
DEVICE void pull_matrix(const struct search &search, const struct level &level,
                        struct tally &tally) {
  pull_small(
      search, level, tally, [](uint32_t) { return UINT32_MAX; },
      [&](local_index local) { return parent_in_matrix(&search, &level, local); });
}

/* The table says who is reached, so only those vertices search their rows for a parent. */
DEVICE void four_russians_dense(const struct search &search, const struct level &level,
                                struct tally &tally) {
  pull_small(
      search, level, tally,
      [&](uint32_t local_word) {
        uint32_t reached = 0;
        for (uint32_t word = lane(); word < search.shard.layout.words; word += 32)
          reached |= reached_by_table(&search, &level, word, local_word);
        for (uint32_t distance = 16; distance; distance /= 2)
          reached |= from_lane(reached, lane() ^ distance);
        return reached;
      },
      [&](local_index local) { return parent_in_row(&search, &level, local); });
}
