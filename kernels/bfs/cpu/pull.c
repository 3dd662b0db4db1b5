/* The programs in which each unvisited vertex looks for a parent. */
#include "kernels/bfs/cpu/programs.h"

enum { WORDS_PER_TASK = 64 };

/* Gives the open vertices of a local word that have a parent, and records their visits. */
typedef uint32_t (*pull_function)(const struct search *search, const struct level *level,
                                  uint32_t local_word, uint32_t open);

static inline void pull_words(const struct search *search, const struct level *level, int threads,
                              pull_function pull) {
  const struct layout *layout = &search->shard.layout;
#pragma omp parallel num_threads(threads)
  {
    struct tally tally = {0};
#pragma omp for schedule(dynamic, WORDS_PER_TASK) nowait
    for (uint32_t word = 0; word < layout->slice_words; word++) {
      uint32_t visited = level->visited[own_word(layout, word)];
      uint32_t open = unvisited_bits(search, visited, word);
      finish_pulled_word(search, level, &tally, word, visited,
                         open ? pull(search, level, word, open) : 0);
    }
    tally_publish(&level->header->tally, &tally);
  }
}

typedef uint32_t (*parent_function)(const struct search *search, const struct level *level,
                                    local_index local);

static inline uint32_t find_parents(const struct search *search, const struct level *level,
                                    uint32_t local_word, uint32_t open, parent_function find) {
  uint32_t found = 0;
  for (; open; open &= open - 1) {
    local_index local = local_word * 32 + lowest_bit(open);
    bit_id parent = find(search, level, local);
    if (parent != NO_VERTEX) {
      record_visit(search, level, local, parent);
      found |= bit_of(local);
    }
  }
  return found;
}

static bit_id parent_past_head(const struct search *search, const struct level *level,
                               local_index local) {
  const struct rows *rows = &search->shard.by_destination;
  struct arc_range row = rows_at(rows, local);
  uint32_t near = min_u32(row.length, 4 + search->longest_pulled_row);
  bit_id parent =
      parent_in_arcs(search, level, row.begin + (rows->kinds ? 0 : 4), row.begin + near);
  if (parent != NO_VERTEX || near == row.length)
    return parent;
  row = (struct arc_range){row.begin + near, row.length - near};
  if (level_runs(level, STAGE_PULL_HUBS))
    row = cpu_queue_hub(search, level, row, own_id(&search->shard.layout, local));
  return parent_in_arcs(search, level, row.begin, row.begin + row.length);
}

static inline bit_id parent_past_first(const struct search *search, const struct level *level,
                                       local_index local) {
  const bit_id *ids = search->shard.heads[local].ids;
  bit_id ceiling = pull_ceiling(level);
  const uint32_t others[] = {max_u32(ids[0], ids[1]), ids[2], ids[3]};
  for (size_t i = 0; i < COUNT_OF(others); i++) {
    if (others[i] >= ceiling)
      return NO_VERTEX;
    if (is_expanding(search, level, others[i]))
      return others[i];
  }
  return ids[0] > ids[1] ? parent_past_head(search, level, local) : NO_VERTEX;
}

static uint32_t pull_word(const struct search *search, const struct level *level,
                          uint32_t local_word, uint32_t open) {
  bit_id ceiling = pull_ceiling(level);
  uint32_t found = 0;
  uint32_t longer = 0;
  /* Whether the first neighbour hits is a coin toss, so this loop has no branch on it. A visit
   * written for a miss is overwritten later. */
  for (; open; open &= open - 1) {
    local_index local = local_word * 32 + lowest_bit(open);
    uint32_t first = search->shard.firsts[local];
    uint32_t in_range = first < ceiling;
    uint32_t hit = in_range & is_expanding(search, level, in_range ? first : 0);
    record_visit(search, level, local, first);
    found |= hit << (local & 31);
    longer |= (in_range & ~hit) << (local & 31);
  }
  longer &= bits_below(search->shard.single_from, local_word);
  return found | find_parents(search, level, local_word, longer, parent_past_first);
}

void cpu_pull_rows(const struct search *search, const struct level *level, int threads) {
  pull_words(search, level, threads, pull_word);
}

static uint32_t pull_matrix_word(const struct search *search, const struct level *level,
                                 uint32_t local_word, uint32_t open) {
  return find_parents(search, level, local_word, open, parent_in_matrix);
}

void cpu_pull_matrix(const struct search *search, const struct level *level, int threads) {
  pull_words(search, level, threads, pull_matrix_word);
}

/* The table says who is reached, so only those vertices search their rows for a parent. */
static uint32_t pull_table_word(const struct search *search, const struct level *level,
                                uint32_t local_word, uint32_t open) {
  uint32_t reached = 0;
  for (uint32_t word = 0; word < search->shard.layout.words; word++)
    reached |= reached_by_table(search, level, word, local_word);
  return find_parents(search, level, local_word, open & reached, parent_in_row);
}

void cpu_four_russians_dense(const struct search *search, const struct level *level, int threads) {
  pull_words(search, level, threads, pull_table_word);
}
