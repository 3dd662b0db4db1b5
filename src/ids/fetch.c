/* From stored indices to ids: each is asked of the rank whose slab holds it. */
#include "base/in_threads.h"
#include "src/graph/graph.h"
#include "src/ids/lookup.h"

enum { IDS_PER_THREAD = 1 << 14, LOOK_AHEAD = 32 };

static struct text name_of(const struct vertex_ids *ids, uint32_t vertex) {
  return vertex == NO_VERTEX ? (struct text){"", 0} : held_name(ids, vertex);
}

/* The place in the table of a vertex that comes later in the list, to be fetched meanwhile. */
static inline uint64_t place_ahead(const struct vertex_ids *ids, const uint32_t *vertices,
                                   uint64_t count, uint64_t i) {
  uint32_t vertex = vertices[min_u64(i, count - 1)];
  return vertex == NO_VERTEX ? 0 : vertex - ids->held.first;
}

static spate_status copy_names(const struct vertex_ids *given, const uint32_t *vertices,
                               uint64_t count, struct pool *pool, struct string_table *names) {
  const struct vertex_ids ids = *given;
  const struct string_table *held = &ids.table.names;
  names->count = count;
  TRY(HOST_ARRAY(pool, names->offsets, count + 1));
  if (held->count == 0)
    return string_table_lay_out(names, pool);
  IN_THREADS_IF(
      count > IDS_PER_THREAD, schedule(static), for (uint64_t i = 0; i < count; i++) {
        __builtin_prefetch(&held->offsets[place_ahead(&ids, vertices, count, i + LOOK_AHEAD)]);
        names->offsets[i + 1] = name_of(&ids, vertices[i]).length;
      });
  TRY(string_table_lay_out(names, pool));
  IN_THREADS_IF(
      count > IDS_PER_THREAD, schedule(static), for (uint64_t i = 0; i < count; i++) {
        __builtin_prefetch(&held->offsets[place_ahead(&ids, vertices, count, i + LOOK_AHEAD)]);
        __builtin_prefetch(held->bytes +
                           held->offsets[place_ahead(&ids, vertices, count, i + LOOK_AHEAD / 2)]);
        string_table_fill(names, i, name_of(&ids, vertices[i]));
      });
  return SPATE_OK;
}

spate_status vertex_ids_fetch_own(const struct vertex_ids *ids, const uint32_t *vertices,
                                  uint64_t count, struct pool *pool, struct id_list *fetched) {
  *fetched = (struct id_list){0};
  if (ids->form == IDS_NAMED)
    return copy_names(ids, vertices, count, pool, &fetched->names);
  const struct vertex_ids own = *ids;
  int64_t *numbers;
  TRY(HOST_ARRAY(pool, numbers, count));
  IN_THREADS_IF(
      count > IDS_PER_THREAD, firstprivate(own), for (uint64_t i = 0; i < count; i++) {
        if (vertices[i] != NO_VERTEX)
          numbers[i] = held_number(&own, vertices[i]);
      });
  fetched->numbers = numbers;
  return SPATE_OK;
}

spate_status vertex_ids_copy_slab(const struct vertex_ids *ids, struct share slab,
                                  struct pool *pool, struct id_list *fetched) {
  *fetched = (struct id_list){0};
  if (ids->form != IDS_NAMED) {
    TRY(HOST_ARRAY(pool, fetched->numbers, slab.count));
#pragma omp parallel for if (slab.count > IDS_PER_THREAD)
    for (uint64_t i = 0; i < slab.count; i++)
      fetched->numbers[i] = held_number(ids, slab.first + i);
    return SPATE_OK;
  }
  const struct string_table *held = &ids->table.names;
  struct string_table *copy = &fetched->names;
  copy->count = held->count;
  TRY(HOST_ARRAY(pool, copy->offsets, held->count + 1));
  TRY(HOST_ARRAY(pool, copy->bytes, string_table_bytes(held)));
  if (held->count > 0) {
    memcpy(copy->offsets, held->offsets, (held->count + 1) * sizeof *held->offsets);
    memcpy(copy->bytes, held->bytes, string_table_bytes(held));
  }
  return SPATE_OK;
}

struct fetching {
  const struct vertex_ids *ids;
  const uint32_t *vertices;
  struct id_list *fetched;
};

/* Names are fetched by their lengths first, so that a round of long ones can be cut short. */
static spate_status fetch_lengths(struct lookup *lookup, void *user) {
  const struct fetching *job = user;
  uint32_t *heard;
  uint64_t *lengths;
  TRY(lookup_ask(lookup, job->vertices, sizeof *heard, (void *)&heard));
  TRY(HOST_ARRAY(lookup->pool, lengths, lookup->heard));
  for (uint64_t i = 0; i < lookup->heard; i++)
    lengths[i] = name_of(job->ids, heard[i]).length;
  return lookup_answer(lookup, lengths, sizeof *lengths, job->fetched->names.offsets + 1);
}

static spate_status fetch_ids(struct lookup *lookup, void *user) {
  const struct fetching *job = user;
  uint32_t *heard;
  struct id_list replies;
  TRY(lookup_ask(lookup, job->vertices, sizeof *heard, (void *)&heard));
  TRY(vertex_ids_fetch_own(job->ids, heard, lookup->heard, lookup->pool, &replies));
  if (replies.numbers)
    return lookup_answer(lookup, replies.numbers, sizeof *replies.numbers, job->fetched->numbers);
  return lookup_answer_texts(lookup, &replies.names);
}

spate_status vertex_ids_fetch(const struct vertex_ids *ids, const uint32_t *vertices,
                              uint64_t count, struct pool *pool, struct id_list *fetched) {
  if (!ids_are_spread(ids))
    return vertex_ids_fetch_own(ids, vertices, count, pool, fetched);
  SCOPED_POOL(scratch);
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, count));
  for (uint64_t i = 0; i < count; i++)
    owners[i] = vertices[i] == NO_VERTEX ? NO_OWNER
                                         : (uint32_t)team_owner(ids->team, ids->count, vertices[i]);
  struct lookup lookup = {ids->team, count, owners, sizeof *vertices + sizeof(uint64_t)};
  struct fetching job = {ids, vertices, fetched};
  *fetched = (struct id_list){0};
  if (ids->form == IDS_NAMED) {
    fetched->names.count = count;
    TRY(HOST_ARRAY(pool, fetched->names.offsets, count + 1));
    TRY(look_up_remotely(&lookup, fetch_lengths, &job));
    TRY(string_table_lay_out(&fetched->names, pool));
    lookup.texts = &fetched->names;
  } else {
    TRY(HOST_ARRAY(pool, fetched->numbers, count));
  }
  return look_up_remotely(&lookup, fetch_ids, &job);
}
