/* From stored indices to ids: each is asked of the rank whose slab holds it. */
#include "src/graph/graph.h"
#include "src/ids/lookup.h"

enum { IDS_PER_THREAD = 1 << 14 };

static struct text name_of(const struct vertex_ids *ids, uint32_t vertex) {
  return vertex == NO_VERTEX ? (struct text){"", 0} : held_name(ids, vertex);
}

static spate_status copy_names(const struct vertex_ids *ids, const uint32_t *vertices,
                               uint64_t count, struct pool *pool, struct string_table *names) {
  names->count = count;
  TRY(HOST_ARRAY(pool, names->offsets, count + 1));
#pragma omp parallel for if (count > IDS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++)
    names->offsets[i + 1] = name_of(ids, vertices[i]).length;
  TRY(string_table_lay_out(names, pool));
#pragma omp parallel for if (count > IDS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++)
    string_table_fill(names, i, name_of(ids, vertices[i]));
  return SPATE_OK;
}

spate_status vertex_ids_fetch_own(const struct vertex_ids *ids, const uint32_t *vertices,
                                  uint64_t count, struct pool *pool, struct id_list *fetched) {
  *fetched = (struct id_list){0};
  if (ids->form == IDS_NAMED)
    return copy_names(ids, vertices, count, pool, &fetched->names);
  TRY(HOST_ARRAY(pool, fetched->numbers, count));
#pragma omp parallel for if (count > IDS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++)
    if (vertices[i] != NO_VERTEX)
      fetched->numbers[i] = held_number(ids, vertices[i]);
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
