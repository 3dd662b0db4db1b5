/* Numeric ids that lie far apart. Each goes to the rank that its hash picks, which drops the
 * repeats; the distinct ones are then sorted across the ranks, into their slabs. Ids are handled as
 * distances from the least, which is always there, so that zero can mark an empty slot. */
#include <sched.h>

#include "base/atomic.h"
#include "base/bitset.h"
#include "src/ids/lookup.h"
#include "src/ids/numeric_ids.h"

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
  uint64_t count;           /* in the set, which lacks the least */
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
  TRY(check_vertex_count(job->graph, job->count));
  while (job->count + count >= set.slot_count / 8 * 5)
    set.slot_count = max_u64(GROUP_IDS, 2 * set.slot_count);
  if (set.slot_count == old.slot_count)
    return SPATE_OK;
  TRY(HOST_TOUCHED(job->scratch, set.slots,
                   set.slot_count * set.slot_bytes + sizeof(struct id_slot)));
#pragma omp parallel for if (job->count > FEW_IDS) firstprivate(old, set)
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

static void add_group(const struct id_piece *group, void *user) {
  struct far_ids *job = user;
  const struct distinct_ids set = job->set;
  const uint64_t count = group->count;
  const uint64_t least = (uint64_t)job->least;
  uint64_t *ids = (uint64_t *)group->ids;
  uint64_t slots[GROUP_IDS];
  struct id_slot *claimed[GROUP_IDS];
  uint64_t claims = 0;
  for (uint64_t i = 0; i < count; i++) {
    ids[i] -= least;
    slots[i] = home_of(&set, ids[i]);
  }
  for (uint64_t i = 0; i < min_u64(count, LOOK_AHEAD_IDS); i++)
    __builtin_prefetch(slot_at(&set, slots[i]));
  for (uint64_t i = 0; i < count; i++) {
    __builtin_prefetch(slot_at(&set, slots[min_u64(i + LOOK_AHEAD_IDS, count - 1)]));
    __builtin_prefetch(slot_at(&set, slots[min_u64(i + LOOK_AHEAD_IDS, count - 1)] + 1));
    for (uint64_t id = ids[i]; id; slots[i]++) {
      struct id_slot *slot = slot_at(&set, slots[i]);
      uint64_t seen = atomic_read_u64(&slot->id);
      if (seen == 0 && (seen = atomic_swap_if_u64(&slot->id, 0, id)) == 0)
        claimed[claims++] = slot;
      if (seen == id || seen == 0)
        break;
    }
  }
  uint64_t place = claims ? atomic_add_u64(&job->count, claims) : 0;
  for (uint64_t i = 0; job->notes_places && i < claims; i++)
    __atomic_store_n(&claimed[i]->place, (uint32_t)min_u64(++place, UINT32_MAX), __ATOMIC_RELAXED);
  uint32_t *places = job->notes_places ? job->runs->indices[group->run] : NULL;
  places = places ? places + group->first : NULL;
  /* Another thread's claim gets its place without waiting for anything. */
  for (uint64_t i = 0; places && i < count; i++)
    for (places[i] = 0; ids[i] && !(places[i] = atomic_read_u32(&slot_at(&set, slots[i])->place));)
      sched_yield();
}

static spate_status add_piece(const struct id_piece *piece, void *user) {
  struct far_ids *job = user;
  TRY(make_room(job, piece->count));
  return id_piece_share(job->runs, piece, add_group, job);
}

static spate_status add_at_owners(struct lookup *lookup, void *user) {
  struct far_ids *job = user;
  struct id_piece heard = {0};
  TRY(lookup_ask(lookup, job->outgoing, sizeof *heard.ids, (void *)&heard.ids));
  heard.count = lookup->heard;
  return add_piece(&heard, job);
}

static spate_status send_piece(const struct id_piece *piece, void *user) {
  SCOPED_POOL(scratch);
  struct far_ids *job = user;
  const uint64_t *ids = (uint64_t *)piece->ids;
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, piece->count));
  for (uint64_t i = 0; i < piece->count; i++)
    owners[i] = owner_of_hash(job->team, mix_u64(ids[i] - (uint64_t)job->least));
  struct lookup lookup = {job->team, piece->count, owners, sizeof *ids};
  job->outgoing = ids;
  return look_up_remotely(&lookup, add_at_owners, job);
}

/* The arrays belong to the graph's pool, and may be replaced. */
static spate_status sort_ids(struct far_ids *job, struct sort_arrays *arrays, uint64_t count) {
  TRY(HOST_TOUCHED(job->pool, arrays->spare_keys, count));
  TRY(job->processor.sort->sort(&job->processor, arrays, count, job->bits));
  pool_free(job->pool, arrays->spare_keys);
  return SPATE_OK;
}

/* Rank 0 adds the least id, whose place is 0. */
static spate_status sort_set(struct far_ids *job, struct sort_arrays *sorted, uint64_t count) {
  TRY(HOST_TOUCHED(job->pool, sorted->keys, count));
  const struct distinct_ids set = job->set;
  uint64_t taken = 0;
#pragma omp parallel for if (count > FEW_IDS) firstprivate(set)
  for (uint64_t first = 0; first < set.slot_count; first += GROUP_IDS) {
    uint64_t ids[GROUP_IDS];
    uint64_t found = 0;
    for (uint64_t at = first; at < first + GROUP_IDS; at++) {
      ids[found] = slot_at(&set, at)->id;
      found += ids[found] != 0;
    }
    memcpy(sorted->keys + atomic_add_u64(&taken, found), ids, found * sizeof *ids);
  }
  if (!job->notes_places)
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

static spate_status replace_places(struct far_ids *job, const uint64_t *sorted, uint64_t count) {
  const struct distinct_ids set = job->set;
  uint32_t *index_of;
  TRY(HOST_TOUCHED(job->scratch, index_of, count));
#pragma omp parallel for if (count > FEW_IDS) firstprivate(set)
  for (uint64_t index = 1; index < count; index++) {
    __builtin_prefetch(
        slot_at(&set, home_of(&set, sorted[min_u64(index + LOOK_AHEAD_IDS, count - 1)])));
    uint64_t at = home_of(&set, sorted[index]);
    while (slot_at(&set, at)->id != sorted[index])
      at++;
    index_of[slot_at(&set, at)->place] = (uint32_t)index;
  }
  pool_free(job->scratch, set.slots);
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
  TRY(id_runs_visit(team, runs, team->size == 1, team->size == 1 ? add_piece : send_piece, &job));
  uint64_t count = map->count = job.count + (team->rank == 0);
  TRY(team_sum(team, &map->count));
  TRY(check_vertex_count(graph, map->count));
  struct sort_arrays sorted = {0};
  TRY(sort_set(&job, &sorted, count));
  if (job.notes_places)
    TRY(replace_places(&job, sorted.keys, count));
  if (team->size > 1)
    TRY(sort_into_slabs(&job, &sorted, &count, map->count));
#pragma omp parallel for if (count > FEW_IDS)
  for (uint64_t i = 0; i < count; i++)
    sorted.keys[i] += (uint64_t)job.least;
  return vertex_ids_adopt_numbers(map->ids, team, &graph->pool, (int64_t *)sorted.keys, map->count);
}
