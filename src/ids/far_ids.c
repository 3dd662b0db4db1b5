/* Numeric ids that lie far apart. Each goes to the rank that its hash picks, which drops the
 * repeats; the distinct ones are then sorted across the ranks, into their slabs. Ids are handled as
 * distances from the least, which is always there, so that zero can mark an empty slot. */
#include <sched.h>

#include "base/atomic.h"
#include "base/bitset.h"
#include "src/ids/lookup.h"
#include "src/ids/numeric_ids.h"

/* A thread takes a group of ids at a time. */
enum { GROUP = 1 << 10, LOOK_AHEAD = 32 };

/* A team of one that keeps the indices gives each id a place, in any order, and so need not look
 * for the id again. It lies in the id's slot, so that a look-up costs one cache miss, which can be
 * fetched ahead. The least id's place is 0, and in a slot that means none yet. */
struct id_slot {
  uint64_t id;
  uint32_t place;
};

struct distinct_ids {
  char *slots;
  size_t slot_bytes; /* with or without the place */
  uint64_t slot_count;
  uint64_t count; /* without the least */
};

struct far_ids {
  spate_graph *graph;
  const struct id_runs *runs;
  struct team *team;
  struct pool *pool; /* the graph's */
  struct device processor;
  struct pool *scratch;
  int64_t least;
  uint32_t bits; /* of the greatest distance */
  bool notes_places;
  struct distinct_ids set;
  const uint64_t *outgoing; /* the piece that is being sent to its owners */
};

static inline struct id_slot *slot_at(const struct distinct_ids *set, uint64_t at) {
  return (struct id_slot *)(set->slots + (at & (set->slot_count - 1)) * set->slot_bytes);
}

/* By the top bits, so that the set grows in order. */
static inline uint64_t home_of(const struct distinct_ids *set, uint64_t id) {
  return mix_u64(id) >> (__builtin_clzll(set->slot_count) + 1);
}

static spate_status make_room(struct far_ids *job, uint64_t count) {
  const struct distinct_ids old = job->set;
  struct distinct_ids set = old;
  TRY(check_vertex_count(job->graph, set.count));
  while (set.count + count >= set.slot_count / 8 * 5)
    set.slot_count = max_u64(GROUP, 2 * set.slot_count);
  if (set.slot_count == old.slot_count)
    return SPATE_OK;
  TRY(HOST_ARRAY(job->scratch, set.slots,
                 set.slot_count * set.slot_bytes + sizeof(struct id_slot)));
#pragma omp parallel for if (old.count > FEW_IDS) firstprivate(old, set)
  for (uint64_t i = 0; i < old.slot_count; i++) {
    const struct id_slot *slot = slot_at(&old, i);
    if (slot->id == 0)
      continue;
    uint64_t at = home_of(&set, slot->id);
    while (atomic_swap_if_u64(&slot_at(&set, at)->id, 0, slot->id) != 0)
      at++;
    if (job->notes_places)
      slot_at(&set, at)->place = slot->place;
  }
  pool_free(job->scratch, old.slots);
  job->set = set;
  return SPATE_OK;
}

static void add_group(struct far_ids *job, const struct distinct_ids set, const uint64_t *ids,
                      uint64_t count, uint32_t *places) {
  uint64_t slots[GROUP];
  struct id_slot *claimed[GROUP];
  uint64_t claims = 0;
  for (uint64_t i = 0; i < count; i++)
    slots[i] = home_of(&set, ids[i]);
  for (uint64_t i = 0; i < min_u64(count, LOOK_AHEAD); i++)
    __builtin_prefetch(slot_at(&set, slots[i]));
  for (uint64_t i = 0; i < count; i++) {
    __builtin_prefetch(slot_at(&set, slots[min_u64(i + LOOK_AHEAD, count - 1)]));
    __builtin_prefetch(slot_at(&set, slots[min_u64(i + LOOK_AHEAD, count - 1)] + 1));
    for (uint64_t id = ids[i]; id; slots[i]++) {
      struct id_slot *slot = slot_at(&set, slots[i]);
      uint64_t seen = atomic_read_u64(&slot->id);
      if (seen == 0 && (seen = atomic_swap_if_u64(&slot->id, 0, id)) == 0)
        claimed[claims++] = slot;
      if (seen == id || seen == 0)
        break;
    }
  }
  uint64_t place = claims ? atomic_add_u64(&job->set.count, claims) : 0;
  for (uint64_t i = 0; job->notes_places && i < claims; i++)
    __atomic_store_n(&claimed[i]->place, (uint32_t)min_u64(++place, UINT32_MAX), __ATOMIC_RELAXED);
  /* Another thread's claim gets its place without waiting for anything. */
  for (uint64_t i = 0; places && i < count; i++)
    for (places[i] = 0; ids[i] && !(places[i] = atomic_read_u32(&slot_at(&set, slots[i])->place));)
      sched_yield();
}

static spate_status add_ids(struct far_ids *job, const uint64_t *ids, uint64_t count,
                            uint32_t *places) {
  TRY(make_room(job, count));
  const struct distinct_ids set = job->set;
#pragma omp parallel for if (count > FEW_IDS)
  for (uint64_t first = 0; first < count; first += GROUP)
    add_group(job, set, ids + first, min_u64(GROUP, count - first), places ? places + first : NULL);
  return SPATE_OK;
}

static spate_status add_at_owners(struct lookup *lookup, void *user) {
  struct far_ids *job = user;
  uint64_t *heard;
  TRY(lookup_ask(lookup, job->outgoing, sizeof *heard, (void *)&heard));
  return add_ids(job, heard, lookup->heard, NULL);
}

static spate_status add_piece(const struct id_piece *piece, void *user) {
  SCOPED_POOL(scratch);
  struct far_ids *job = user;
  uint64_t *ids = (uint64_t *)piece->ids;
  const uint64_t least = (uint64_t)job->least;
#pragma omp parallel for if (piece->count > FEW_IDS)
  for (uint64_t i = 0; i < piece->count; i++)
    ids[i] -= least;
  uint32_t *places = job->runs->indices[piece->run];
  if (job->team->size == 1)
    return add_ids(job, ids, piece->count, places ? places + piece->first : NULL);
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, piece->count));
  for (uint64_t i = 0; i < piece->count; i++)
    owners[i] = owner_of_hash(job->team, mix_u64(ids[i]));
  struct lookup lookup = {job->team, piece->count, owners, sizeof *ids};
  job->outgoing = ids;
  return look_up_remotely(&lookup, add_at_owners, job);
}

/* The arrays belong to the graph's pool, and may be replaced. */
static spate_status sort_ids(struct far_ids *job, struct sort_arrays *arrays, uint64_t count) {
  TRY(HOST_ARRAY(job->pool, arrays->spare_keys, count));
  if (arrays->values)
    TRY(HOST_ARRAY(job->pool, arrays->spare_values, count));
  TRY(job->processor.sort->sort(&job->processor, arrays, count, job->bits));
  pool_free(job->pool, arrays->spare_keys);
  pool_free(job->pool, arrays->spare_values);
  return SPATE_OK;
}

/* Rank 0 adds the least id, whose place is 0. */
static spate_status sort_set(struct far_ids *job, struct sort_arrays *sorted, uint64_t count) {
  TRY(HOST_ARRAY(job->pool, sorted->keys, count));
  if (job->notes_places)
    TRY(HOST_ARRAY(job->pool, sorted->values, count));
  const struct distinct_ids set = job->set;
  uint64_t taken = 0;
#pragma omp parallel for if (count > FEW_IDS) firstprivate(set)
  for (uint64_t first = 0; first < set.slot_count; first += GROUP) {
    const struct id_slot *used[GROUP];
    uint64_t found = 0;
    for (uint64_t at = first; at < first + GROUP; at++) {
      used[found] = slot_at(&set, at);
      found += used[found]->id != 0;
    }
    uint64_t to = atomic_add_u64(&taken, found);
    for (uint64_t i = 0; i < found; i++) {
      sorted->keys[to + i] = used[i]->id;
      if (job->notes_places)
        sorted->values[to + i] = used[i]->place;
    }
  }
  pool_free(job->scratch, job->set.slots);
  return sort_ids(job, sorted, count);
}

/* How many of this rank's ids belong to each slab. A slab's first id is the greatest value with no
 * more ids below it than the earlier slabs hold, and is found bit by bit. */
static spate_status count_by_slab(struct far_ids *job, const uint64_t *ids, uint64_t count,
                                  uint64_t total, uint64_t *counts) {
  uint64_t ranks = (uint64_t)job->team->size;
  uint64_t *firsts;
  TRY(HOST_ARRAY(job->scratch, firsts, ranks));
  for (uint64_t bit = 1ULL << 63; bit; bit >>= 1) {
    for (uint64_t rank = 0; rank < ranks; rank++)
      counts[rank] = lower_bound_u64(ids, count, firsts[rank] | bit);
    TRY(team_reduce(job->team, counts, ranks, MPI_UINT64_T, MPI_SUM));
    for (uint64_t rank = 0; rank < ranks; rank++)
      if (counts[rank] <= share_start(total, rank, ranks))
        firsts[rank] |= bit;
  }
  for (uint64_t rank = 0; rank < ranks; rank++)
    counts[rank] = (rank + 1 < ranks ? lower_bound_u64(ids, count, firsts[rank + 1]) : count) -
                   lower_bound_u64(ids, count, firsts[rank]);
  return SPATE_OK;
}

static spate_status sort_into_slabs(struct far_ids *job, struct sort_arrays *sorted,
                                    uint64_t *count, uint64_t total) {
  uint64_t *counts;
  uint64_t *mine = sorted->keys;
  TRY(HOST_ARRAY(job->scratch, counts, (uint64_t)job->team->size));
  TRY(count_by_slab(job, mine, *count, total, counts));
  TRY(team_route(job->team, mine, sizeof *mine, counts, job->pool, (void **)&sorted->keys, count));
  pool_free(job->pool, mine);
  return sort_ids(job, sorted, *count);
}

static spate_status replace_places(struct far_ids *job, const uint64_t *places, uint64_t count) {
  uint32_t *index_of;
  TRY(HOST_ARRAY(job->scratch, index_of, count));
#pragma omp parallel for if (count > FEW_IDS)
  for (uint64_t index = 0; index < count; index++)
    index_of[places[index]] = (uint32_t)index;
  pool_free(job->pool, places);
  for (int end = 0; end < 2; end++) {
    uint32_t *indices = job->runs->indices[end];
    uint64_t edges = job->runs->counts[end];
#pragma omp parallel for if (edges > FEW_IDS)
    for (uint64_t i = 0; i < edges; i++)
      indices[i] = index_of[indices[i]];
  }
  return SPATE_OK;
}

spate_status number_far_ids(spate_graph *graph, const struct id_runs *runs, struct id_map *map) {
  struct team *team = &graph->context->team;
  SCOPED_POOL(scratch);
  struct far_ids job = {graph,
                        runs,
                        team,
                        &graph->pool,
                        .scratch = &scratch,
                        .least = map->least,
                        .bits = bit_width((uint64_t)map->greatest - (uint64_t)map->least),
                        .notes_places = team->size == 1 && runs->indices[0]};
  job.set.slot_bytes = job.notes_places ? sizeof(struct id_slot) : sizeof(uint64_t);
  cpu_device_open(&job.processor);
  TRY(id_runs_visit(team, runs, add_piece, &job));
  uint64_t count = map->count = job.set.count + (team->rank == 0);
  TRY(team_sum(team, &map->count));
  TRY(check_vertex_count(graph, map->count));
  struct sort_arrays sorted = {0};
  TRY(sort_set(&job, &sorted, count));
  if (job.notes_places)
    TRY(replace_places(&job, sorted.values, count));
  if (team->size > 1)
    TRY(sort_into_slabs(&job, &sorted, &count, map->count));
#pragma omp parallel for if (count > FEW_IDS)
  for (uint64_t i = 0; i < count; i++)
    sorted.keys[i] += (uint64_t)job.least;
  return vertex_ids_adopt_numbers(map->ids, team, &graph->pool, (int64_t *)sorted.keys, map->count);
}
