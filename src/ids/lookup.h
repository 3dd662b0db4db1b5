/* Questions put to the ranks that can answer them, in rounds.
 *
 * A round takes each rank's next questions, until those for some one owner fill a P-th of the
 * team's `round_bytes`. So no rank hears more than that in a round, even if all ask the same owner.
 * All calls are collective. */
#pragma once

#include "io/string_table.h"

/* The owner of a question that is not to be put. */
#define NO_OWNER UINT32_MAX

/* Local. The hash is mixed again, as the owner's own table uses its bits too. */
static inline uint32_t owner_of_hash(const struct team *team, uint64_t hash) {
  return (uint32_t)((mix_u64(hash) >> 32) * (uint64_t)team->size >> 32);
}

struct lookup {
  struct team *team;
  uint64_t count;         /* of this rank's questions */
  const uint32_t *owners; /* a rank for each */
  size_t item_bytes;      /* of a question and its answer together, without the text */
  /* Optional: a string for each question, to be sent or to be filled in. */
  const struct string_table *texts;

  /* The round. */
  struct pool *pool; /* released after it */
  uint64_t first;    /* it puts the questions [first, end) */
  uint64_t end;
  uint64_t heard; /* questions put to this rank; known after the first lookup_ask */
  uint64_t asked;
  uint32_t *order; /* the questions put, counted from `first`, grouped by owner */
  uint64_t *asked_of;
  uint64_t *routed; /* the counts of team_route: after an ask, the questions from each rank */
};

typedef spate_status (*lookup_round)(struct lookup *lookup, void *user);

/* Calls `round`, equally often on all ranks, until every question has been put. */
spate_status look_up_remotely(struct lookup *lookup, lookup_round round, void *user);

/* The rest is for a round. Items have 4 or 8 bytes. `questions` and `answers` have one for each of
 * the `count` questions, and `heard` and `replies` one for each that this rank heard, in the
 * askers' order. Each answer must follow an ask. */

/* `heard` is the address of the pointer to set. */
spate_status lookup_ask(struct lookup *lookup, const void *questions, size_t size, void *heard);
spate_status lookup_ask_texts(struct lookup *lookup, struct string_table *heard);

spate_status lookup_answer(struct lookup *lookup, const void *replies, size_t size, void *answers);
/* Fills in the bytes of `texts`, whose offsets must already suit the replies. */
spate_status lookup_answer_texts(struct lookup *lookup, const struct string_table *replies);
