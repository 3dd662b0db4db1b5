/* From numeric ids to stored indices, in ascending order.
 *
 * Ids that lie close together are marked in a bitmap, where an id's index is the count of marks
 * before it. Ids that lie far apart are hashed on each rank, and the distinct ones sorted. */
#include <inttypes.h>

#include "base/bitset.h"
#include "src/import/open.h"

/* The bitmap and its counts take a quarter of a byte for each id in the span. */
enum { MOST_SPAN_PER_PAIR = 32, LEAST_SPAN = 1 << 16, IDS_PER_THREAD = 1 << 16, LOOK_AHEAD = 24 };
#define MOST_SPAN (1ULL << 33)

struct id_job {
  const struct opening *opening;
  struct team *team;
  struct device *processor;
  struct pool *scratch;
  struct id_pairs *lists[2];
  int64_t least;
  uint64_t count;
  int64_t *numbers; /* in the graph's pool */
};

/* Four arrays of ids: both ends of both lists. */
enum { ID_ARRAYS = 4 };

/* As a distance from the least id. */
static inline uint64_t offset_at(const struct id_pairs *pairs, int end, uint64_t i, int64_t least) {
  return (uint64_t)id_at(pairs, end, i) - (uint64_t)least;
}

static spate_status allocate_numbers(struct id_job *job) {
  if (job->count > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%s has more vertices than the limit of %" PRIu32,
                job->opening->name, MOST_VERTICES);
  return HOST_ARRAY(&job->opening->graph->pool, job->numbers, job->count);
}

static void mark_ids(const struct id_pairs *pairs, int end, int64_t least, uint32_t *marks) {
  for (uint64_t i = 0; i < pairs->count; i++)
    bitset_add(marks, offset_at(pairs, end, i, least));
}

static spate_status number_by_bitmap(struct id_job *job, uint64_t span) {
  uint64_t words = bitset_words(span);
  uint32_t *marks;
  uint32_t *before;
  TRY(HOST_ARRAY(job->scratch, marks, words));
  TRY(HOST_ARRAY(job->scratch, before, words));
  for (int array = 0; array < ID_ARRAYS; array++)
    mark_ids(job->lists[array / 2], array % 2, job->least, marks);
  TRY(team_reduce(job->team, marks, words, MPI_UINT32_T, MPI_BOR));
  for (uint64_t word = 0; word < words; word++) {
    before[word] = (uint32_t)job->count;
    job->count += count_bits(marks[word]);
  }
  TRY(allocate_numbers(job));
  for (uint64_t word = 0, place = 0; word < words; word++)
    for (uint32_t rest = marks[word]; rest; rest &= rest - 1)
      job->numbers[place++] = job->least + (int64_t)(32 * word + lowest_bit(rest));

  const struct id_pairs edges = *job->lists[0];
  const int64_t least = job->least;
  bool are_indices = least == 0 && job->count == span;
  for (int end = 0; end < 2 && !are_indices; end++)
#pragma omp parallel for if (edges.count > IDS_PER_THREAD)
    for (uint64_t i = 0; i < edges.count; i++) {
      uint64_t id = offset_at(&edges, end, i, least);
      edges.low[end][i] = before[id / 32] + count_bits(marks[id / 32] & (bit_of(id) - 1));
    }
  return SPATE_OK;
}

/* An id lies in its slot, so that a look-up costs one cache miss, which can be fetched ahead. */
struct __attribute__((packed)) id_slot {
  uint64_t id;
  uint32_t place; /* in order of first appearance, from 1; 0 for an empty slot */
};

/* This rank's distinct ids. */
struct id_set {
  struct id_slot *slots;
  uint64_t slot_count;
  uint64_t count;
};

static inline struct id_slot *find_slot(const struct id_set *set, uint64_t id) {
  for (uint64_t at = mix_u64(id);; at++) {
    struct id_slot *slot = &set->slots[at & (set->slot_count - 1)];
    if (slot->id == id || slot->place == 0)
      return slot;
  }
}

static spate_status grow_set(struct id_job *job, struct id_set *set) {
  struct id_set old = *set;
  set->slot_count = max_u64(1024, 2 * old.slot_count);
  TRY(DEVICE_ZEROS(job->processor, job->scratch, set->slots, set->slot_count));
  for (uint64_t i = 0; i < old.slot_count; i++)
    if (old.slots[i].place)
      *find_slot(set, old.slots[i].id) = old.slots[i];
  pool_free(job->scratch, old.slots);
  return SPATE_OK;
}

/* Replaces each id by its place in the set. */
static spate_status hash_ids(struct id_job *job, struct id_pairs *pairs, int end,
                             struct id_set *set) {
  for (uint64_t i = 0; i < pairs->count; i++) {
    if (set->count == set->slot_count / 8 * 5)
      TRY(grow_set(job, set));
    uint64_t later = offset_at(pairs, end, min_u64(i + LOOK_AHEAD, pairs->count - 1), job->least);
    const struct id_slot *ahead = &set->slots[mix_u64(later) & (set->slot_count - 1)];
    __builtin_prefetch(ahead);
    __builtin_prefetch((const char *)(ahead + 1));
    uint64_t id = offset_at(pairs, end, i, job->least);
    struct id_slot *slot = find_slot(set, id);
    if (slot->place == 0) {
      job->count = ++set->count;
      if (job->count > MOST_VERTICES)
        return allocate_numbers(job);
      *slot = (struct id_slot){id, (uint32_t)set->count};
    }
    pairs->low[end][i] = slot->place - 1;
  }
  pool_free(&job->opening->graph->pool, pairs->high[end]);
  pairs->high[end] = NULL;
  return SPATE_OK;
}

/* The arrays belong to the scratch pool, and may be replaced. */
static spate_status sort_ids(struct id_job *job, struct sort_arrays *arrays, uint64_t count) {
  struct pool *pool = job->scratch;
  TRY(HOST_ARRAY(pool, arrays->spare_keys, count));
  if (arrays->values)
    TRY(HOST_ARRAY(pool, arrays->spare_values, count));
  TRY(job->processor->sort->sort(job->processor, arrays, count, 64));
  pool_free(pool, arrays->spare_keys);
  pool_free(pool, arrays->spare_values);
  return SPATE_OK;
}

/* Each id goes to one owner, which drops the repeats. */
static spate_status take_own_ids(struct id_job *job, const uint64_t *mine, uint64_t count,
                                 struct sort_arrays *own, uint64_t *own_count) {
  SCOPED_POOL(scratch);
  uint64_t ranks = (uint64_t)job->team->size;
  uint64_t *counts;
  uint64_t *cursors;
  uint64_t *grouped;
  TRY(HOST_ARRAY(&scratch, counts, ranks));
  TRY(HOST_ARRAY(&scratch, cursors, ranks));
  TRY(HOST_ARRAY(&scratch, grouped, count));
  for (uint64_t i = 0; i < count; i++)
    counts[mix_u64(mine[i]) % ranks]++;
  for (uint64_t rank = 1; rank < ranks; rank++)
    cursors[rank] = cursors[rank - 1] + counts[rank - 1];
  for (uint64_t i = 0; i < count; i++)
    grouped[cursors[mix_u64(mine[i]) % ranks]++] = mine[i];
  uint64_t received;
  TRY(team_route(job->team, grouped, sizeof *grouped, counts, job->scratch, (void **)&own->keys,
                 &received));
  pool_release(&scratch);
  TRY(sort_ids(job, own, received));
  *own_count = 0;
  for (uint64_t i = 0; i < received; i++)
    if (i == 0 || own->keys[i] != own->keys[i - 1])
      own->keys[(*own_count)++] = own->keys[i];
  return SPATE_OK;
}

/* All ranks' distinct ids, ascending. */
static spate_status unite_ids(struct id_job *job, const uint64_t *mine, uint64_t count,
                              const uint64_t **united) {
  struct sort_arrays own = {0};
  struct sort_arrays all = {0};
  uint64_t *counts;
  TRY(HOST_ARRAY(job->scratch, counts, (uint64_t)job->team->size));
  TRY(take_own_ids(job, mine, count, &own, &counts[job->team->rank]));
  job->count = counts[job->team->rank];
  TRY(team_sum(job->team, &job->count));
  TRY(team_gather(job->team, counts, sizeof *counts));
  TRY(HOST_ARRAY(job->scratch, all.keys, job->count));
  uint64_t *at = all.keys;
  for (int root = 0; root < job->team->size; at += counts[root++]) {
    if (root == job->team->rank)
      memcpy(at, own.keys, counts[root] * sizeof *at);
    TRY(team_broadcast(job->team, at, counts[root] * sizeof *at, root));
  }
  pool_free(job->scratch, own.keys);
  TRY(sort_ids(job, &all, job->count));
  *united = all.keys;
  return SPATE_OK;
}

static spate_status number_by_sorting(struct id_job *job) {
  struct id_set set = {0};
  TRY(grow_set(job, &set));
  for (int array = 0; array < ID_ARRAYS; array++)
    TRY(hash_ids(job, job->lists[array / 2], array % 2, &set));
  struct sort_arrays mine = {0};
  TRY(HOST_ARRAY(job->scratch, mine.keys, set.count));
  TRY(HOST_ARRAY(job->scratch, mine.values, set.count));
  for (uint64_t at = 0, i = 0; at < set.slot_count; at++)
    if (set.slots[at].place) {
      mine.keys[i] = set.slots[at].id;
      mine.values[i++] = set.slots[at].place - 1;
    }
  pool_free(job->scratch, set.slots);
  TRY(sort_ids(job, &mine, set.count));
  const uint64_t *all = mine.keys;
  if (job->team->size > 1)
    TRY(unite_ids(job, mine.keys, set.count, &all));

  TRY(allocate_numbers(job));
  uint32_t *index_of;
  TRY(HOST_ARRAY(job->scratch, index_of, set.count));
  for (uint64_t index = 0, i = 0; index < job->count; index++) {
    job->numbers[index] = (int64_t)(all[index] + (uint64_t)job->least);
    if (i < set.count && mine.keys[i] == all[index])
      index_of[mine.values[i++]] = (uint32_t)index;
  }
  const struct id_pairs edges = *job->lists[0];
  for (int end = 0; end < 2; end++)
#pragma omp parallel for if (edges.count > IDS_PER_THREAD)
    for (uint64_t i = 0; i < edges.count; i++)
      edges.low[end][i] = index_of[edges.low[end][i]];
  return SPATE_OK;
}

static void widen_range(const struct id_pairs *pairs, int end, int64_t *least, int64_t *greatest) {
  int64_t low = *least;
  int64_t high = *greatest;
  for (uint64_t i = 0; i < pairs->count; i++) {
    int64_t id = id_at(pairs, end, i);
    low = id < low ? id : low;
    high = id > high ? id : high;
  }
  *least = low;
  *greatest = high;
}

spate_status number_vertices(const struct opening *opening, struct edge_list *list,
                             uint32_t *vertex_count) {
  struct device processor = {0};
  cpu_device_open(&processor);
  SCOPED_POOL(scratch);
  struct id_job job = {opening,  opening->team, &processor, &scratch, {&list->edges, &list->lone},
                       INT64_MAX};
  int64_t greatest = INT64_MIN;
  uint64_t pairs = list->edges.count + list->lone.count;
  for (int array = 0; array < ID_ARRAYS; array++)
    widen_range(job.lists[array / 2], array % 2, &job.least, &greatest);
  TRY(team_reduce(job.team, &job.least, 1, MPI_INT64_T, MPI_MIN));
  TRY(team_reduce(job.team, &greatest, 1, MPI_INT64_T, MPI_MAX));
  TRY(team_sum(job.team, &pairs));
  uint64_t reach = pairs ? (uint64_t)greatest - (uint64_t)job.least : 0;
  if (reach < min_u64(MOST_SPAN, LEAST_SPAN + MOST_SPAN_PER_PAIR * pairs))
    TRY(number_by_bitmap(&job, reach + 1));
  else
    TRY(number_by_sorting(&job));

  for (int end = 0; end < 2; end++) {
    pool_free(list->pool, list->edges.high[end]);
    pool_free(list->pool, list->lone.high[end]);
    pool_free(list->pool, list->lone.low[end]);
    list->edges.high[end] = NULL;
  }
  list->lone = (struct id_pairs){0};
  *vertex_count = (uint32_t)job.count;
  struct share own = team_share(job.team, job.count);
  memmove(job.numbers, job.numbers + own.first, own.count * sizeof *job.numbers);
  TRY(HOST_RESIZE(list->pool, job.numbers, own.count));
  return vertex_ids_adopt_numbers(&opening->graph->ids, job.team, list->pool, job.numbers,
                                  job.count);
}
