/* The rows of a sparse graph are short and uneven. A processor would mispredict a branch or two for
 * each, so these twins first sift their work without any. */
#include <omp.h>

#include "kernels/components/merge.h"
#include "kernels/device/cpu/items.h"

enum { TASK_ROWS = 256, LISTED_ARCS = 4, SIFTINGS = 3 };

/* The rows of an own word, as an index has them. */
static inline struct row_index rows_of_word(const struct own_forest *forest, uint32_t word) {
  return forest->rows.index ? forest->rows.index[own_word(&forest->layout, word)]
                            : (struct row_index){bits_below(forest->layout.owned, word), word << 5};
}

static inline struct row_piece take_row(const struct rows *rows, uint32_t word,
                                        struct row_index *left) {
  uint64_t begin = rows_offset(rows, left->before++);
  struct row_piece row = {begin, (uint32_t)(rows_offset(rows, left->before) - begin),
                          word << 5 | lowest_bit(left->present)};
  left->present &= left->present - 1;
  return row;
}

/* An empty row may lie past the last arc, so it reads the first. */
static inline local_index end_of_arc(const struct own_forest *forest, struct row_piece row,
                                     uint32_t arc) {
  return own_local(&forest->layout, forest->rows.ids[(row.begin + arc) * (arc < row.length)]);
}

static void plant_task(struct plant_forest_args args, local_index first, local_index end) {
  const struct own_forest *forest = &args.forest;
  if (forest->rows.kinds || forest->filter.avoided) {
    for (local_index local = first; local < end; local++)
      plant_forest_at(&args, local);
    return;
  }
  for (local_index local = first; local < end; local++)
    forest->links[local] = local;
  for (uint32_t word = first / 32; word < bitset_words(end); word++)
    for (struct row_index left = rows_of_word(forest, word); left.present;) {
      struct row_piece row = take_row(&forest->rows, word, &left);
      forest->links[row.row] =
          min_u32(row.row, end_of_arc(forest, row, 0) | (row.length ? 0 : NO_VERTEX));
    }
}

/* Few rows have a lower neighbour beside the planted one. */
static void link_task(struct link_rows_args args, local_index first, local_index end) {
  const struct own_forest *forest = &args.forest;
  if (forest->filter.avoided || !args.only_lower) {
    for (local_index local = first; local < end; local++)
      link_rows_at(&args, local);
    return;
  }
  struct row_piece chosen[ITEMS_PER_TASK];
  uint32_t count = 0;
  for (uint32_t word = first / 32; word < bitset_words(end); word++)
    for (struct row_index left = rows_of_word(forest, word); left.present;) {
      struct row_piece row = chosen[count] = take_row(&forest->rows, word, &left);
      count += (row.length > 1) & (end_of_arc(forest, row, 1) < row.row);
    }
  for (uint32_t i = 0; i < count; i++)
    link_rows_arcs(&args, chosen[i].row, arcs_of(chosen[i]), 1, 1);
}

#define DEFINE_BY_TASKS(name, task)                                                                \
  void cpu_##name(struct device *device, const struct name##_args *args, uint64_t count) {         \
    (void)device;                                                                                  \
    PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK)                \
        task(*args, (local_index)first, (local_index)min_u64(first + ITEMS_PER_TASK, count));      \
  }

DEFINE_BY_TASKS(plant_forest, plant_task)
DEFINE_BY_TASKS(link_rows, link_task)

/* Lists the pairs of nodes that the first arcs of some rows join, and unites those of the rest. */
static uint64_t list_pairs(struct tie_rows_args args, uint32_t first, uint32_t end,
                           struct node_pair *pairs) {
  const struct tying *tying = &args.tying;
  uint64_t arcs[TASK_ROWS * LISTED_ARCS];
  uint32_t nodes[TASK_ROWS * LISTED_ARCS];
  uint64_t listed = 0;
  for (uint32_t i = first; i < end; i++) {
    struct arc_range row = tie_rows_row(&args, i);
    for (uint32_t k = 0; k < LISTED_ARCS; k++) {
      arcs[listed + k] = row.begin + k;
      nodes[listed + k] = args.nodes[i];
    }
    listed += min_u32(row.length, LISTED_ARCS);
    tie_rows_arcs(&args, i, row, LISTED_ARCS, 1);
  }
  for (uint32_t i = 0; i < listed; i++) {
    bit_id id = entered_id(&tying->shard.by_source, arcs[i], &tying->filter);
    pairs[i] = (struct node_pair){
        nodes[i],
        id == NO_VERTEX ? nodes[i] : tying->own_nodes[own_local(&tying->shard.layout, id)]};
  }
  return listed;
}

/* In a flat forest, links the higher root of each pair to the lower. One such link may overrule
 * another, so a pair is dropped only once its nodes have one root. */
static uint64_t sift_pairs(uint32_t *links, struct node_pair *pairs, uint64_t count) {
  uint64_t kept = 0;
  for (uint64_t i = 0; i < count; i++) {
    struct node_pair roots = {links[pairs[i].one], links[pairs[i].other]};
    pairs[kept] = roots;
    kept += roots.one != roots.other;
  }
#pragma omp barrier
  for (uint64_t i = 0; i < kept; i++) {
    uint32_t *link = &links[max_u32(pairs[i].one, pairs[i].other)];
    *link = min_u32(*link, min_u32(pairs[i].one, pairs[i].other));
  }
#pragma omp barrier
  return kept;
}

void cpu_tie_rows(struct device *device, const struct tie_rows_args *args, uint64_t count) {
  (void)device;
  uint32_t *links = args->tying.links;
#pragma omp parallel if (count > ITEMS_PER_TASK)
  {
    uint64_t room = args->pair_room / (uint64_t)omp_get_num_threads();
    struct node_pair *pairs = args->pairs + room * (uint64_t)omp_get_thread_num();
    uint64_t listed = 0;
#pragma omp for schedule(dynamic)
    for (uint64_t first = 0; first < count; first += TASK_ROWS) {
      uint64_t end = min_u64(first + TASK_ROWS, count);
      if (listed + (end - first) * LISTED_ARCS <= room)
        listed += list_pairs(*args, (uint32_t)first, (uint32_t)end, pairs + listed);
      else
        for (uint64_t i = first; i < end; i++)
          tie_rows_at(args, i);
    }
    for (int sifting = 0; sifting < SIFTINGS && args->pair_room; sifting++) {
#pragma omp for
      for (uint64_t node = 0; node < args->tying.nodes; node++)
        flatten_forest_at(&(struct flatten_forest_args){links}, node);
      listed = sift_pairs(links, pairs, listed);
    }
    for (uint64_t i = 0; i < listed; i++)
      unite(links, pairs[i].one, pairs[i].other);
  }
}
