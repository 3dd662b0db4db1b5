#include "src/ids/lookup.h"

/* More would only fall out of the cache. */
enum { MOST_PER_ROUND = 1 << 18 };

static uint64_t ranks_of(const struct lookup *lookup) {
  return (uint64_t)lookup->team->size;
}

static spate_status group_by_owner(struct lookup *lookup) {
  uint64_t *cursors;
  TRY(HOST_ARRAY(lookup->pool, cursors, ranks_of(lookup)));
  lookup->asked = 0;
  for (uint64_t rank = 0; rank < ranks_of(lookup); lookup->asked += lookup->asked_of[rank++])
    cursors[rank] = lookup->asked;
  TRY(HOST_ARRAY(lookup->pool, lookup->order, lookup->asked));
  for (uint64_t i = lookup->first; i < lookup->end; i++)
    if (lookup->owners[i] != NO_OWNER)
      lookup->order[cursors[lookup->owners[i]]++] = (uint32_t)(i - lookup->first);
  return HOST_ARRAY(lookup->pool, lookup->routed, ranks_of(lookup));
}

static spate_status choose_questions(struct lookup *lookup) {
  uint64_t quota = lookup->team->round_bytes / ranks_of(lookup);
  uint64_t *bytes;
  TRY(HOST_ARRAY(lookup->pool, bytes, ranks_of(lookup)));
  TRY(HOST_ARRAY(lookup->pool, lookup->asked_of, ranks_of(lookup)));
  uint64_t i = lookup->first = lookup->end;
  for (uint64_t limit = min_u64(lookup->count, i + MOST_PER_ROUND); i < limit; i++) {
    uint32_t owner = lookup->owners[i];
    if (owner == NO_OWNER)
      continue;
    bytes[owner] +=
        lookup->item_bytes + (lookup->texts ? string_table_get(lookup->texts, i).length : 0);
    if (bytes[owner] > quota && lookup->asked_of[owner] > 0)
      break;
    lookup->asked_of[owner]++;
  }
  lookup->end = i;
  return group_by_owner(lookup);
}

spate_status look_up_remotely(struct lookup *lookup, lookup_round round, void *user) {
  for (lookup->end = 0;;) {
    uint64_t left = lookup->count - lookup->end;
    TRY(team_max(lookup->team, &left));
    if (left == 0)
      return SPATE_OK;
    SCOPED_POOL(scratch);
    lookup->pool = &scratch;
    spate_status status = choose_questions(lookup);
    if (status == SPATE_OK)
      status = round(lookup, user);
    lookup->pool = NULL;
    TRY(status);
  }
}

static uint64_t question_at(const struct lookup *lookup, uint64_t place) {
  return lookup->first + lookup->order[place];
}

/* Constant sizes let the compiler copy without a call. */
static inline void copy_item(void *to, uint64_t place, const void *from, uint64_t index,
                             size_t size) {
  if (size == sizeof(uint32_t))
    memcpy((uint32_t *)to + place, (const uint32_t *)from + index, sizeof(uint32_t));
  else
    memcpy((uint64_t *)to + place, (const uint64_t *)from + index, sizeof(uint64_t));
}

spate_status lookup_ask(struct lookup *lookup, const void *questions, size_t size, void *heard) {
  SCOPED_POOL(scratch);
  char *grouped;
  TRY(HOST_ARRAY(&scratch, grouped, lookup->asked * size));
  for (uint64_t place = 0; place < lookup->asked; place++)
    copy_item(grouped, place, questions, question_at(lookup, place), size);
  memcpy(lookup->routed, lookup->asked_of, ranks_of(lookup) * sizeof(uint64_t));
  return team_route(lookup->team, grouped, size, lookup->routed, lookup->pool, (void **)heard,
                    &lookup->heard);
}

spate_status lookup_ask_texts(struct lookup *lookup, struct string_table *heard) {
  SCOPED_POOL(scratch);
  struct string_table grouped = {0};
  for (uint64_t place = 0; place < lookup->asked; place++)
    TRY(string_table_add(&grouped, &scratch,
                         string_table_get(lookup->texts, question_at(lookup, place))));
  memcpy(lookup->routed, lookup->asked_of, ranks_of(lookup) * sizeof(uint64_t));
  TRY(string_table_route(&grouped, lookup->team, lookup->routed, lookup->pool, heard));
  lookup->heard = heard->count;
  return SPATE_OK;
}

spate_status lookup_answer(struct lookup *lookup, const void *replies, size_t size, void *answers) {
  SCOPED_POOL(scratch);
  void *grouped;
  uint64_t count;
  TRY(team_route(lookup->team, replies, size, lookup->routed, &scratch, &grouped, &count));
  for (uint64_t place = 0; place < count; place++)
    copy_item(answers, question_at(lookup, place), grouped, place, size);
  return SPATE_OK;
}

spate_status lookup_answer_texts(struct lookup *lookup, const struct string_table *replies) {
  SCOPED_POOL(scratch);
  struct string_table grouped;
  TRY(string_table_route(replies, lookup->team, lookup->routed, &scratch, &grouped));
  for (uint64_t place = 0; place < grouped.count; place++)
    string_table_fill(lookup->texts, question_at(lookup, place), string_table_get(&grouped, place));
  return SPATE_OK;
}
