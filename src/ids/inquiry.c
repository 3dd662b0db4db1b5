#include "src/ids/inquiry.h"

/* More would only fall out of the cache. */
enum { MOST_PER_ROUND = 1 << 18 };

static uint64_t ranks_of(const struct inquiry *inquiry) {
  return (uint64_t)inquiry->team->size;
}

static spate_status choose_questions(struct inquiry *inquiry) {
  uint64_t quota = inquiry->team->round_bytes / ranks_of(inquiry);
  uint64_t *bytes;
  TRY(HOST_ARRAY(inquiry->pool, bytes, ranks_of(inquiry)));
  TRY(HOST_ARRAY(inquiry->pool, inquiry->asked_of, ranks_of(inquiry)));
  uint64_t i = inquiry->first = inquiry->end;
  for (uint64_t limit = min_u64(inquiry->count, i + MOST_PER_ROUND); i < limit; i++) {
    uint32_t owner = inquiry->owners[i];
    if (owner == NO_OWNER)
      continue;
    bytes[owner] +=
        inquiry->item_bytes + (inquiry->texts ? string_table_get(inquiry->texts, i).length : 0);
    if (bytes[owner] > quota && inquiry->asked_of[owner] > 0)
      break;
    inquiry->asked_of[owner]++;
  }
  inquiry->end = i;
  return SPATE_OK;
}

static spate_status group_by_owner(struct inquiry *inquiry) {
  uint64_t *cursors;
  TRY(HOST_ARRAY(inquiry->pool, cursors, ranks_of(inquiry)));
  inquiry->asked = 0;
  for (uint64_t rank = 0; rank < ranks_of(inquiry); inquiry->asked += inquiry->asked_of[rank++])
    cursors[rank] = inquiry->asked;
  TRY(HOST_ARRAY(inquiry->pool, inquiry->order, inquiry->asked));
  for (uint64_t i = inquiry->first; i < inquiry->end; i++)
    if (inquiry->owners[i] != NO_OWNER)
      inquiry->order[cursors[inquiry->owners[i]]++] = (uint32_t)(i - inquiry->first);
  return HOST_ARRAY(inquiry->pool, inquiry->heard_from, ranks_of(inquiry));
}

spate_status inquire(struct inquiry *inquiry, inquiry_round round, void *user) {
  for (inquiry->end = 0;;) {
    uint64_t left = inquiry->count - inquiry->end;
    TRY(team_max(inquiry->team, &left));
    if (left == 0)
      return SPATE_OK;
    SCOPED_POOL(scratch);
    inquiry->pool = &scratch;
    spate_status status = choose_questions(inquiry);
    if (status == SPATE_OK)
      status = group_by_owner(inquiry);
    if (status == SPATE_OK)
      status = round(inquiry, user);
    inquiry->pool = NULL;
    TRY(status);
  }
}

static uint64_t question_at(const struct inquiry *inquiry, uint64_t place) {
  return inquiry->first + inquiry->order[place];
}

/* Constant sizes let the compiler copy without a call. */
static inline void copy_item(void *to, uint64_t place, const void *from, uint64_t index,
                             size_t size) {
  if (size == sizeof(uint32_t))
    memcpy((uint32_t *)to + place, (const uint32_t *)from + index, sizeof(uint32_t));
  else
    memcpy((uint64_t *)to + place, (const uint64_t *)from + index, sizeof(uint64_t));
}

static spate_status send_grouped(struct inquiry *inquiry, const void *grouped, size_t size,
                                 void *heard) {
  memcpy(inquiry->heard_from, inquiry->asked_of, ranks_of(inquiry) * sizeof(uint64_t));
  void *received;
  TRY(team_route(inquiry->team, grouped, size, inquiry->heard_from, inquiry->pool, &received,
                 &inquiry->heard));
  memcpy(heard, (void *)&received, sizeof received);
  return SPATE_OK;
}

spate_status inquiry_ask(struct inquiry *inquiry, const void *questions, size_t size, void *heard) {
  SCOPED_POOL(scratch);
  char *grouped;
  TRY(HOST_ARRAY(&scratch, grouped, inquiry->asked * size));
  for (uint64_t place = 0; place < inquiry->asked; place++)
    copy_item(grouped, place, questions, question_at(inquiry, place), size);
  return send_grouped(inquiry, grouped, size, heard);
}

spate_status inquiry_ask_texts(struct inquiry *inquiry, struct string_table *heard) {
  SCOPED_POOL(scratch);
  struct string_table grouped = {0};
  for (uint64_t place = 0; place < inquiry->asked; place++)
    TRY(string_table_add(&grouped, &scratch,
                         string_table_get(inquiry->texts, question_at(inquiry, place))));
  memcpy(inquiry->heard_from, inquiry->asked_of, ranks_of(inquiry) * sizeof(uint64_t));
  TRY(string_table_route(&grouped, inquiry->team, inquiry->heard_from, inquiry->pool, heard));
  inquiry->heard = heard->count;
  return SPATE_OK;
}

static spate_status copy_counts(const struct inquiry *inquiry, struct pool *pool,
                                uint64_t **counts) {
  TRY(HOST_ARRAY(pool, *counts, ranks_of(inquiry)));
  memcpy(*counts, inquiry->heard_from, ranks_of(inquiry) * sizeof **counts);
  return SPATE_OK;
}

spate_status inquiry_answer(struct inquiry *inquiry, const void *replies, size_t size,
                            void *answers) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  void *grouped;
  uint64_t count;
  TRY(copy_counts(inquiry, &scratch, &counts));
  TRY(team_route(inquiry->team, replies, size, counts, &scratch, &grouped, &count));
  for (uint64_t place = 0; place < count; place++)
    copy_item(answers, question_at(inquiry, place), grouped, place, size);
  return SPATE_OK;
}

spate_status inquiry_answer_texts(struct inquiry *inquiry, const struct string_table *replies) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  struct string_table grouped;
  TRY(copy_counts(inquiry, &scratch, &counts));
  TRY(string_table_route(replies, inquiry->team, counts, &scratch, &grouped));
  for (uint64_t place = 0; place < grouped.count; place++)
    string_table_fill(inquiry->texts, question_at(inquiry, place),
                      string_table_get(&grouped, place));
  return SPATE_OK;
}
