/* The programs that clear and count a bitset, and turn it into a queue. */
#pragma once

#include "kernels/bfs/cuda/common.cuh"

DEVICE void clear_header(struct header *header) {
  if (grid_thread() < sizeof *header / sizeof(uint32_t))
    ((uint32_t *)header)[grid_thread()] = 0;
}

DEVICE void queue_len_init(const struct search &, const struct level &level, struct tally &) {
  clear_header(level.header);
}

DEVICE void clear_frontier_out(const struct search &search, const struct level &level,
                               struct tally &) {
  for (uint32_t i = grid_thread(); i < search.shard.layout.slice_words / 4; i += grid_threads())
    ((uint4 *)in_global(level.found_bits))[i] = make_uint4(0, 0, 0, 0);
}

DEVICE void popcount(const struct search &search, const struct level &level, struct tally &tally) {
  const struct layout &layout = search.shard.layout;
  const uint32_t *found = in_global(level.found_bits);
#pragma unroll 2
  for (uint32_t word = grid_thread(); word < layout.slice_words; word += grid_threads())
    tally_word(&search, &tally, own_word(&layout, word),
               found[word] & bits_below(layout.owned, word));
}

DEVICE void frontier_to_queue(const struct search &search, const struct level &level,
                              struct tally &) {
  for (uint32_t word = grid_thread(); word < search.shard.layout.words; word += grid_threads()) {
    uint32_t bits = in_global(level.frontier)[word];
    if (lanes_where(bits))
      write_queue_ids(&search, &level, word, bits,
                      reserve_places(&level.header->queue_len, count_bits(bits)));
  }
}

/* A warp per scan block. */
DEVICE void frontier_word_counts(const struct search &search, const struct level &level,
                                 struct tally &) {
  enum { IN_FLIGHT = 8 };
  const uint32_t *frontier = in_global(level.frontier);
  uint32_t words = search.shard.layout.words;
  for (uint32_t block = grid_warp(); block < scan_blocks(&search.shard.layout);
       block += grid_warps()) {
    uint32_t before = 0;
    for (uint32_t done = 0; done < SCAN_BLOCK_WORDS; done += 32 * IN_FLIGHT) {
      uint32_t first = block * SCAN_BLOCK_WORDS + done + lane();
      uint32_t counts[IN_FLIGHT];
#pragma unroll
      for (uint32_t k = 0; k < IN_FLIGHT; k++)
        counts[k] = first + 32 * k < words ? count_bits(frontier[first + 32 * k]) : 0;
#pragma unroll
      for (uint32_t k = 0; k < IN_FLIGHT; k++) {
        uint32_t count = before + running_sum(counts[k]);
        if (first + 32 * k < words)
          search.word_counts[first + 32 * k] = (uint16_t)count;
        before = from_lane(count, 31);
      }
    }
    if (lane() == 0)
      search.block_totals[block] = before;
  }
}

DEVICE void frontier_word_block_offsets(const struct search &search, const struct level &,
                                        struct tally &) {
  if (grid_warp() != 0)
    return;
  /* Each lane takes a run of blocks, so that the loads do not wait for each other. */
  uint32_t blocks = scan_blocks(&search.shard.layout);
  uint32_t begin = (uint32_t)share_start(blocks, lane(), 32);
  uint32_t end = (uint32_t)share_start(blocks, lane() + 1, 32);
  uint32_t own = 0;
  for (uint32_t block = begin; block < end; block++)
    own += search.block_totals[block];
  uint32_t before = running_sum(own) - own;
  for (uint32_t block = begin; block < end; block++) {
    uint32_t total = search.block_totals[block];
    search.block_totals[block] = before;
    before += total;
  }
}

DEVICE void frontier_word_prefix_queue(const struct search &search, const struct level &level,
                                       struct tally &) {
  for (uint32_t word = grid_thread(); word < search.shard.layout.words; word += grid_threads())
    write_sorted_queue_ids(&search, &level, word,
                           frontier_before_block(&search, word / SCAN_BLOCK_WORDS));
}

DEVICE void frontier_word_offsets_queue(const struct search &search, const struct level &level,
                                        struct tally &) {
  for (uint32_t word = grid_thread(); word < search.shard.layout.words; word += grid_threads())
    write_sorted_queue_ids(&search, &level, word, search.block_totals[word / SCAN_BLOCK_WORDS]);
}
