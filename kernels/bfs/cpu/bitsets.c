/* The programs that clear and count a bitset, and turn it into a queue. */
#include <string.h>

#include "kernels/bfs/cpu/programs.h"

void cpu_queue_len_init(const struct search *search, const struct level *level, int threads) {
  (void)search;
  (void)threads;
  memset(level->header, 0, sizeof *level->header);
}

void cpu_clear_frontier_out(const struct search *search, const struct level *level, int threads) {
  (void)threads;
  memset(level->found_bits, 0, search->shard.layout.slice_words * sizeof *level->found_bits);
}

void cpu_popcount(const struct search *search, const struct level *level, int threads) {
  const struct layout *layout = &search->shard.layout;
#pragma omp parallel num_threads(threads) if (layout->slice_words > PARALLEL_WORDS)
  {
    struct tally tally = {0};
#pragma omp for nowait
    for (uint32_t word = 0; word < layout->slice_words; word++)
      tally_word(search, &tally, own_word(layout, word),
                 level->found_bits[word] & bits_below(layout->owned, word));
    tally_publish(&level->header->tally, &tally);
  }
}

void cpu_frontier_to_queue(const struct search *search, const struct level *level, int threads) {
  uint32_t words = search->shard.layout.words;
#pragma omp parallel for num_threads(threads) if (words > PARALLEL_WORDS)
  for (uint32_t word = 0; word < words; word++) {
    uint32_t bits = level->frontier[word];
    if (bits)
      write_queue_ids(search, level, word, bits,
                      atomic_add_u32(&level->header->queue_len, count_bits(bits)));
  }
}

static uint32_t block_end(const struct search *search, uint32_t block) {
  return min_u32((block + 1) * SCAN_BLOCK_WORDS, search->shard.layout.words);
}

void cpu_frontier_word_counts(const struct search *search, const struct level *level, int threads) {
  uint32_t blocks = scan_blocks(&search->shard.layout);
#pragma omp parallel for num_threads(threads) if (blocks > 1)
  for (uint32_t block = 0; block < blocks; block++) {
    uint32_t count = 0;
    for (uint32_t word = block * SCAN_BLOCK_WORDS; word < block_end(search, block); word++) {
      count += count_bits(level->frontier[word]);
      search->word_counts[word] = (uint16_t)count;
    }
    search->block_totals[block] = count;
  }
}

void cpu_frontier_word_block_offsets(const struct search *search, const struct level *level,
                                     int threads) {
  (void)level;
  (void)threads;
  uint32_t before = 0;
  for (uint32_t block = 0; block < scan_blocks(&search->shard.layout); block++) {
    uint32_t total = search->block_totals[block];
    search->block_totals[block] = before;
    before += total;
  }
}

static void write_sorted_queue(const struct search *search, const struct level *level, int threads,
                               bool has_offsets) {
  uint32_t blocks = scan_blocks(&search->shard.layout);
#pragma omp parallel for num_threads(threads) schedule(dynamic) if (blocks > 1)
  for (uint32_t block = 0; block < blocks; block++) {
    uint32_t start =
        has_offsets ? search->block_totals[block] : frontier_before_block(search, block);
    for (uint32_t word = block * SCAN_BLOCK_WORDS; word < block_end(search, block); word++)
      write_sorted_queue_ids(search, level, word, start);
  }
}

void cpu_frontier_word_prefix_queue(const struct search *search, const struct level *level,
                                    int threads) {
  write_sorted_queue(search, level, threads, false);
}

void cpu_frontier_word_offsets_queue(const struct search *search, const struct level *level,
                                     int threads) {
  write_sorted_queue(search, level, threads, true);
}
