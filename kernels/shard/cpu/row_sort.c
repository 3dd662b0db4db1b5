/* Sorting a pass on a processor. A thread takes rows that fit its cache, sorts each by itself, and
 * merges the repeats at once. The gaps that this leaves between the tasks are closed last. */
#include <omp.h>

#include "base/bitset.h"
#include "base/vectorised.h"
#include "kernels/shard/rows.h"

enum { ARCS_PER_TASK = 1 << 15, MOST_INSERTED = 8, MOST_RANKED = 160, LANES = 8 };
enum { MOST_DIGIT_BITS = 11, ITEMS_AT_ONCE = 4, NEAR_ARCS = 2 * ARCS_PER_TASK };

/* 32-bit keys, and optionally a value for each. */
struct list {
  uint32_t *keys;
  uint32_t *values;
};

static inline void move_item(struct list to, uint64_t place, struct list from, uint64_t i) {
  to.keys[place] = from.keys[i];
  if (to.values)
    to.values[place] = from.values[i];
}

static inline void insert_each(struct list row, uint64_t count) {
  for (uint64_t i = 1; i < count; i++) {
    uint32_t key;
    uint32_t value;
    struct list held = {&key, row.values ? &value : NULL};
    uint64_t place = i;
    move_item(held, 0, row, i);
    for (; place > 0 && row.keys[place - 1] > key; place--)
      move_item(row, place, row, place - 1);
    move_item(row, place, held, 0);
  }
}

/* An item's place is the number of lower keys. Counting them has no branch, and vectorises. */
static inline void rank_each(struct list row, uint32_t count, struct list sorted) {
  int32_t keys[MOST_RANKED + LANES] = {0};
  uint8_t taken[MOST_RANKED] = {0};
  for (uint32_t i = 0; i < count; i++)
    keys[i] = (int32_t)(row.keys[i] ^ 1U << 31);
  for (uint32_t first = 0; first < count; first += LANES) {
    uint32_t lower[LANES] = {0};
    for (uint32_t other = 0; other < count; other++) {
#pragma omp simd
      for (uint32_t lane = 0; lane < LANES; lane++)
        lower[lane] += keys[other] < (keys + first)[lane];
    }
    for (uint32_t lane = 0; lane < min_u32(LANES, count - first); lane++)
      move_item(sorted, lower[lane] + taken[lower[lane]]++, row, first + lane);
  }
}

static inline void sort_by_digit(struct list row, uint64_t count, uint32_t shift, uint32_t bits,
                                 struct list sorted) {
  uint64_t cursors[1 << MOST_DIGIT_BITS];
  uint32_t mask = (1U << bits) - 1;
  memset(cursors, 0, sizeof *cursors << bits);
  for (uint64_t i = 0; i < count; i++)
    cursors[row.keys[i] >> shift & mask]++;
  for (uint64_t digit = 0, total = 0; digit <= mask; digit++) {
    total += cursors[digit];
    cursors[digit] = total - cursors[digit];
  }
  /* A processor may hold back loads until it knows where earlier stores go, so they come first. */
  uint64_t i = 0;
  for (; i + ITEMS_AT_ONCE <= count; i += ITEMS_AT_ONCE) {
    uint32_t keys[ITEMS_AT_ONCE];
    uint32_t values[ITEMS_AT_ONCE];
    uint64_t places[ITEMS_AT_ONCE];
    struct list held = {keys, row.values ? values : NULL};
    for (uint64_t k = 0; k < ITEMS_AT_ONCE; k++)
      move_item(held, k, row, i + k);
    for (uint64_t k = 0; k < ITEMS_AT_ONCE; k++)
      places[k] = cursors[keys[k] >> shift & mask]++;
    for (uint64_t k = 0; k < ITEMS_AT_ONCE; k++)
      move_item(sorted, places[k], held, k);
  }
  for (; i < count; i++)
    move_item(sorted, cursors[row.keys[i] >> shift & mask]++, row, i);
}

/* Stable. Gives the one of the two lists in which the row ends up. */
static inline struct list sort_row(struct list row, uint64_t count, struct list spare) {
  if (count <= MOST_INSERTED) {
    insert_each(row, count);
    return row;
  }
  uint32_t differing = 0;
  uint32_t falls = 0;
  for (uint64_t i = 1; i < count; i++) {
    differing |= row.keys[i] ^ row.keys[i - 1];
    falls |= row.keys[i] < row.keys[i - 1];
  }
  if (!falls)
    return row;
  if (count <= MOST_RANKED) {
    rank_each(row, (uint32_t)count, spare);
    return spare;
  }
  uint32_t bits = bit_width(differing);
  uint64_t digits = divide_up(bits, min_u32(bit_width(count), MOST_DIGIT_BITS));
  for (uint32_t shift = 0, width = (uint32_t)divide_up(bits, digits); shift < bits;
       shift += width) {
    struct list old = row;
    sort_by_digit(old, count, shift, width, spare);
    row = spare;
    spare = old;
  }
  return row;
}

static inline uint32_t merge_values(const struct arc_arrays *arcs, uint32_t kept, uint32_t other) {
  if (arcs->kinds)
    return kept | other;
  return weight_rank((uint64_t)other << 32, false) < weight_rank((uint64_t)kept << 32, false)
             ? other
             : kept;
}

struct task {
  struct pass pass;
  struct row_counts counts;
};

/* A thread's own stays in its cache. Only a long row touches the pass's, so that most of that never
 * becomes resident. */
struct scratch {
  uint32_t *near;
  uint32_t *far;
};

static inline uint32_t *scratch_for(struct scratch room, uint64_t arcs) {
  return arcs <= NEAR_ARCS ? room.near : room.far;
}

/* `values` are the kinds, the weights or NULL. */
static inline void merge_rows(const struct sort_rows_args *args, uint32_t *values,
                              struct scratch room, struct task *task) {
  const struct pass pass = task->pass;
  const struct list all = {args->arcs.columns, values};
  uint64_t *offsets = args->arcs.offsets + pass.first_row;
  uint64_t kept = pass.first_arc;
  struct row_counts counts = {0};
  for (uint64_t row = 0, begin = kept, end; row < pass.rows; row++, begin = end) {
    end = row + 1 < pass.rows ? offsets[row + 1] : pass.first_arc + pass.arcs;
    offsets[row] = kept;
    if (begin == end)
      continue;
    uint64_t count = end - begin;
    uint32_t *scratch = scratch_for(room, count);
    struct list sorted = sort_row((struct list){all.keys + begin, values ? values + begin : NULL},
                                  count, (struct list){scratch, values ? scratch + count : NULL});
    counts.strays += sorted.keys[count - 1] >= args->columns;
    uint64_t loop = args->diagonal + pass.first_row + row;
    bool has_loop = false;
    for (uint64_t i = 0, before = UINT64_MAX; i < count; i++) {
      uint32_t column = sorted.keys[i];
      if (values && column == before)
        values[kept - 1] = merge_values(&args->arcs, values[kept - 1], sorted.values[i]);
      else
        move_item(all, kept, sorted, i);
      kept += column != before;
      has_loop |= column == loop;
      before = column;
    }
    counts.loops += has_loop;
  }
  counts.kept = kept - pass.first_arc;
  task->counts = counts;
}

/* Sorts a row's places by column and then by weight, without its sign. The arcs follow. */
static inline void order_rows_by_weight(const struct sort_rows_args *args, struct scratch room,
                                        struct task *task) {
  const uint64_t *offsets = args->arcs.offsets + task->pass.first_row;
  for (uint64_t row = 0; row < task->pass.rows; row++) {
    struct weighted_arc *arcs = args->arcs.weighted + offsets[row];
    uint32_t *lower = weights_from(args->arcs.weights, offsets[row]).lower;
    uint64_t count = offsets[row + 1] - offsets[row];
    uint32_t *scratch = scratch_for(room, count);
    struct list lists[] = {{scratch, scratch + count}, {scratch + 2 * count, scratch + 3 * count}};
    for (uint64_t i = 0; i < count; i++) {
      lists[0].keys[i] = arcs[i].id;
      lists[0].values[i] = (uint32_t)i;
      task->counts.strays += arcs[i].id >= args->columns;
    }
    struct list sorted = sort_row(lists[0], count, lists[1]);
    for (int by_lower = lower != NULL; by_lower >= 0; by_lower--) {
      for (uint64_t i = 0; i < count; i++)
        sorted.keys[i] =
            by_lower ? lower[sorted.values[i]] : arcs[sorted.values[i]].upper & ~WEIGHT_SIGN;
      sorted = sort_row(sorted, count, lists[sorted.keys == scratch]);
    }
    for (uint64_t i = 0; lower && i < count; i++)
      sorted.keys[i] = lower[sorted.values[i]];
    if (lower)
      memcpy(lower, sorted.keys, count * sizeof *lower);
    struct weighted_arc *copy = (struct weighted_arc *)lists[sorted.keys == scratch].keys;
    memcpy(copy, arcs, count * sizeof *arcs);
    for (uint64_t i = 0; i < count; i++)
      memcpy(&arcs[i], &copy[sorted.values[i]], sizeof *arcs);
  }
  task->counts.kept = task->pass.arcs;
}

static uint32_t *values_of(const struct arc_arrays *arcs) {
  return arcs->kinds ? arcs->kinds : arcs->weights.upper;
}

static uint64_t scratch_words(const struct arc_arrays *arcs, uint64_t count) {
  return (arcs->weighted ? 4 : 2) * count;
}

VECTORISED static void run_task(const struct sort_rows_args *args, struct scratch scratch,
                                struct task *task) {
  const struct sort_rows_args own = *args; /* no store can alias a local copy */
  scratch.far += scratch_words(&own.arcs, task->pass.first_arc - own.pass.first_arc);
  if (own.arcs.weighted)
    order_rows_by_weight(&own, scratch, task);
  else if (values_of(&own.arcs))
    merge_rows(&own, values_of(&own.arcs), scratch, task);
  else
    merge_rows(&own, NULL, scratch, task);
}

static void close_gap(const struct arc_arrays *arcs, const struct task *task, uint64_t place) {
  const struct pass pass = task->pass;
  if (place == pass.first_arc)
    return;
  uint32_t *arrays[] = {arcs->columns, values_of(arcs)};
  for (size_t i = 0; i < COUNT_OF(arrays) && arrays[i]; i++)
    memmove(arrays[i] + place, arrays[i] + pass.first_arc, task->counts.kept * sizeof **arrays);
  for (uint64_t row = pass.first_row; row < pass.first_row + pass.rows; row++)
    arcs->offsets[row] -= pass.first_arc - place;
}

spate_status cpu_sort_rows(const struct sort_rows_args *args, struct row_counts *counts) {
  SCOPED_POOL(pool);
  struct task *tasks;
  uint64_t count = 0;
  /* Two tasks in a row have more arcs than one may. */
  TRY(HOST_ARRAY(&pool, tasks, 2 * args->pass.arcs / ARCS_PER_TASK + 2));
  for (uint64_t done = 0; done < args->pass.rows; done += tasks[count++].pass.rows)
    plan_pass_at(&(struct plan_pass_args){.offsets = args->arcs.offsets,
                                          .first_row = args->pass.first_row + done,
                                          .rows_left = args->pass.rows - done,
                                          .most_arcs = ARCS_PER_TASK,
                                          .pass = &tasks[count].pass},
                 0);
  uint64_t near_words = scratch_words(&args->arcs, min_u64(NEAR_ARCS, args->pass.arcs));
  uint32_t *near;
  TRY(HOST_ARRAY(&pool, near, near_words * (count > 1 ? (uint64_t)omp_get_max_threads() : 1)));
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (uint64_t i = 0; i < count; i++)
    run_task(args,
             (struct scratch){near + near_words * (uint64_t)omp_get_thread_num(), args->scratch},
             &tasks[i]);
  for (const struct task *task = tasks; task < tasks + count; task++) {
    close_gap(&args->arcs, task, counts->kept);
    counts->kept += task->counts.kept;
    counts->loops += task->counts.loops;
    counts->strays += task->counts.strays;
  }
  return SPATE_OK;
}
