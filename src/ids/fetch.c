/* From stored indices to ids: each is asked of the rank whose slab holds it. */
#include "src/graph/graph.h"
#include "src/ids/inquiry.h"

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
static spate_status fetch_lengths(struct inquiry *inquiry, void *user) {
  const struct fetching *job = user;
  uint32_t *heard;
  uint64_t *lengths;
  TRY(inquiry_ask(inquiry, job->vertices, sizeof *heard, (void *)&heard));
  TRY(HOST_ARRAY(inquiry->pool, lengths, inquiry->heard));
  for (uint64_t i = 0; i < inquiry->heard; i++)
    lengths[i] = name_of(job->ids, heard[i]).length;
  return inquiry_answer(inquiry, lengths, sizeof *lengths, job->fetched->names.offsets + 1);
}

static spate_status fetch_ids(struct inquiry *inquiry, void *user) {
  const struct fetching *job = user;
  uint32_t *heard;
  struct id_list replies;
  TRY(inquiry_ask(inquiry, job->vertices, sizeof *heard, (void *)&heard));
  TRY(vertex_ids_fetch_own(job->ids, heard, inquiry->heard, inquiry->pool, &replies));
  if (replies.numbers)
    return inquiry_answer(inquiry, replies.numbers, sizeof *replies.numbers, job->fetched->numbers);
  return inquiry_answer_texts(inquiry, &replies.names);
}

spate_status vertex_ids_fetch(const struct vertex_ids *ids, const uint32_t *vertices,
                              uint64_t count, struct pool *pool, struct id_list *fetched) {
  if (ids->form == IDS_CONSECUTIVE || ids->is_whole)
    return vertex_ids_fetch_own(ids, vertices, count, pool, fetched);
  SCOPED_POOL(scratch);
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, count));
  for (uint64_t i = 0; i < count; i++)
    owners[i] = vertices[i] == NO_VERTEX ? NO_OWNER
                                         : (uint32_t)team_owner(ids->team, ids->count, vertices[i]);
  struct inquiry inquiry = {ids->team, count, owners, sizeof *vertices + sizeof(uint64_t)};
  struct fetching job = {ids, vertices, fetched};
  *fetched = (struct id_list){0};
  if (ids->form == IDS_NAMED) {
    fetched->names.count = count;
    TRY(HOST_ARRAY(pool, fetched->names.offsets, count + 1));
    TRY(inquire(&inquiry, fetch_lengths, &job));
    TRY(string_table_lay_out(&fetched->names, pool));
    inquiry.texts = &fetched->names;
  } else {
    TRY(HOST_ARRAY(pool, fetched->numbers, count));
  }
  return inquire(&inquiry, fetch_ids, &job);
}
