/* Numeric ids that lie far apart. Each goes to the rank that its hash picks, which drops the
 * repeats; the distinct ones are then sorted across the ranks, into their slabs. Ids are handled as
 * distances from the least, which is always there, so that zero can mark an empty slot. */
#include "src/ids/lookup.h"
#include "src/ids/numeric_ids.h"

enum { LOOK_AHEAD = 24, IDS_PER_THREAD = 1 << 16 };

/* A team of one that keeps the indices notes each id's place, in order of first appearance, and so
 * need not look for the id again. It lies in the id's slot, so that a look-up costs one cache miss,
 * which can be fetched ahead. */
struct __attribute__((packed)) id_slot {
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
  bool notes_places;
  struct distinct_ids set;
  const uint64_t *outgoing; /* the piece that is being sent to its owners */
};

static inline struct id_slot *slot_at(const struct distinct_ids *set, uint64_t at) {
  return (struct id_slot *)(set->slots + (at & (set->slot_count - 1)) * set->slot_bytes);
}

static inline struct id_slot *find_slot(const struct distinct_ids *set, uint64_t id) {
  for (uint64_t at = mix_u64(id);; at++) {
    struct id_slot *slot = slot_at(set, at);
    if (slot->id == id || slot->id == 0)
      return slot;
  }
}

static spate_status grow_set(struct far_ids *job) {
  struct distinct_ids *set = &job->set;
  struct distinct_ids old = *set;
  TRY(check_vertex_count(job->graph, set->count));
  set->slot_count = max_u64(1024, 2 * old.slot_count);
  TRY(DEVICE_ZEROS(&job->processor, job->scratch, set->slots,
                   set->slot_count * set->slot_bytes + sizeof(struct id_slot)));
  for (uint64_t at = 0; at < old.slot_count; at++) {
    const struct id_slot *slot = slot_at(&old, at);
    if (slot->id && job->notes_places)
      *find_slot(set, slot->id) = *slot;
    else if (slot->id)
      find_slot(set, slot->id)->id = slot->id;
  }
  pool_free(job->scratch, old.slots);
  return SPATE_OK;
}

static spate_status add_ids(struct far_ids *job, const uint64_t *ids, uint64_t count,
                            uint32_t *places) {
  while (job->set.count + count > job->set.slot_count / 8 * 5)
    TRY(grow_set(job));
  struct distinct_ids set = job->set;
  for (uint64_t i = 0; i < count; i++) {
    const struct id_slot *ahead = slot_at(&set, mix_u64(ids[min_u64(i + LOOK_AHEAD, count - 1)]));
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 1);
    struct id_slot *slot = find_slot(&set, ids[i]);
    if (slot->id != ids[i]) {
      slot->id = ids[i];
      set.count++;
      if (job->notes_places)
        slot->place = (uint32_t)set.count;
    }
    if (places)
      places[i] = slot->place;
  }
  job->set = set;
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
  for (uint64_t i = 0; i < piece->count; i++)
    ids[i] -= (uint64_t)job->least;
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
  TRY(job->processor.sort->sort(&job->processor, arrays, count, 64));
  pool_free(job->pool, arrays->spare_keys);
  pool_free(job->pool, arrays->spare_values);
  return SPATE_OK;
}

/* Rank 0 adds the least id, whose place is 0. */
static spate_status sort_set(struct far_ids *job, struct sort_arrays *sorted, uint64_t count) {
  TRY(HOST_ARRAY(job->pool, sorted->keys, count));
  if (job->notes_places)
    TRY(HOST_ARRAY(job->pool, sorted->values, count));
  for (uint64_t at = 0, i = 0; at < job->set.slot_count; at++) {
    const struct id_slot *slot = slot_at(&job->set, at);
    if (slot->id && job->notes_places)
      sorted->values[i] = slot->place;
    if (slot->id)
      sorted->keys[i++] = slot->id;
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
  for (uint64_t index = 0; index < count; index++)
    index_of[places[index]] = (uint32_t)index;
  pool_free(job->pool, places);
  for (int end = 0; end < 2; end++) {
    uint32_t *indices = job->runs->indices[end];
    uint64_t edges = job->runs->counts[end];
#pragma omp parallel for if (edges > IDS_PER_THREAD)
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
  for (uint64_t i = 0; i < count; i++)
    sorted.keys[i] += (uint64_t)job.least;
  return vertex_ids_adopt_numbers(map->ids, team, &graph->pool, (int64_t *)sorted.keys, map->count);
}
