#include "src/graph/kind_names.h"

#include <ctype.h>

#include "base/bitset.h"
#include "src/graph/name_patterns.h"

enum { NEAR_NAMES = 5, LONGEST_NEAR_NAME = 120, PAIR_SLOTS = 4093 };

spate_status pick_names(const struct name_set *set, const char *items, uint32_t *picked,
                        struct pool *pool, struct string_table *unmatched) {
  SCOPED_POOL(scratch);
  struct name_set inexact = {0};
  struct text whole = whole_text(items);
  /* A name may itself hold a comma. */
  char between = place_in(set, whole) == NO_STRING ? ',' : '\0';
  for (struct text rest = whole; rest.start;) {
    struct text item = between ? text_trimmed(text_take(&rest, between)) : text_take(&rest, '\0');
    uint32_t place = place_in(set, item);
    if (place != NO_STRING)
      bitset_add(picked, place);
    else
      TRY(string_index_intern(&inexact.index, &inexact.names, &scratch, item, &place));
  }
  TRY(match_name_patterns(&inexact.names, &set->names, picked, pool, unmatched));
  if (unmatched->count == 0 || !strchr(items, ','))
    return SPATE_OK;
  struct string_table one = {0}; /* and so may a pattern, or a name in another case */
  struct string_table missed = {0};
  uint32_t *by_whole;
  uint64_t words = bitset_words(set->names.count);
  TRY(HOST_ARRAY(&scratch, by_whole, words));
  TRY(string_table_add(&one, &scratch, whole));
  TRY(match_name_patterns(&one, &set->names, by_whole, &scratch, &missed));
  if (missed.count == 0) {
    memcpy(picked, by_whole, words * sizeof *picked);
    unmatched->count = 0;
  }
  return SPATE_OK;
}

/* The slot of the pair of letters before place i, where the text's ends count as letters too. */
static uint32_t pair_at(struct text text, size_t i) {
  uint32_t before = i > 0 ? (uint32_t)tolower((unsigned char)text.start[i - 1]) : 0;
  uint32_t after = i < text.length ? (uint32_t)tolower((unsigned char)text.start[i]) : 0;
  return (before << 8 | after) % PAIR_SLOTS;
}

/* Names are alike by the share of their pairs of letters that they have in common, so that the cost
 * is that of reading them. */
void append_near_names(char *buffer, size_t size, const struct string_table *names,
                       struct text name) {
  uint32_t met[PAIR_SLOTS] = {0}; /* 0 for a pair that `name` lacks; or who had it last, from 2 */
  struct {
    double likeness;
    uint64_t place;
  } near[NEAR_NAMES + 1] = {{0}};
  for (size_t i = 0; i <= name.length; i++)
    met[pair_at(name, i)] = 1;
  for (uint64_t place = 0; place < names->count; place++) {
    struct text other = string_table_get(names, place);
    size_t common = 1;
    for (size_t i = 0; i <= other.length; i++) {
      uint32_t *last = &met[pair_at(other, i)];
      common += *last && *last != place + 2;
      *last = *last ? (uint32_t)place + 2 : 0;
    }
    double likeness = (double)common / (double)(name.length + other.length + 2);
    int rank = NEAR_NAMES;
    for (; rank > 0 && near[rank - 1].likeness < likeness; rank--)
      near[rank] = near[rank - 1];
    near[rank].likeness = likeness;
    near[rank].place = place;
  }
  for (uint64_t rank = 0; rank < min_u64(NEAR_NAMES, names->count); rank++) {
    struct text other = string_table_get(names, near[rank].place);
    text_append(buffer, size, "%s'%.*s'", rank ? ", " : "",
                (int)min_u64(other.length, LONGEST_NEAR_NAME), other.start);
  }
}
