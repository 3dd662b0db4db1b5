/* A name that matches an item holds each of the item's runs of plain letters. So an item is filed
 * under the run that the fewest items share, and a name is compared only with the items filed under
 * a part of it. All prefixes of the runs are keys, so that a look from a place in the name ends
 * early. */
#include "src/import/name_patterns.h"

#include <ctype.h>

#include "base/interrupt.h"
#include "src/graph/kinds.h"

struct key {
  uint32_t sharers;
  uint32_t first_item; /* items count from 1 here, so that 0 ends a list */
  uint64_t last_visit;
};

struct item {
  uint32_t next;
  uint64_t counts[NAME_MATCH_COUNT];
};

struct matcher {
  struct pool *pool;
  const struct string_table *texts;
  const uint32_t *bits;
  struct item *items;
  struct string_table runs; /* in lower case; the first is empty */
  struct string_index index;
  struct key *keys;
  char *lowered;
  size_t room;
  uint64_t visit;
};

/* Points the text at a copy in lower case, which lasts until the next call. */
static spate_status lower(struct matcher *matcher, struct text *text) {
  if (text->length >= matcher->room) {
    matcher->room = 2 * text->length + 1;
    TRY(HOST_RESIZE(matcher->pool, matcher->lowered, matcher->room));
  }
  for (size_t i = 0; i < text->length; i++)
    matcher->lowered[i] = (char)tolower((unsigned char)text->start[i]);
  text->start = matcher->lowered;
  return SPATE_OK;
}

/* Nothing counts as plain from the first bracket or backslash to the last. */
static struct text take_run(struct text *rest) {
  struct text run = {rest->start, 0};
  while (run.length < rest->length && !strchr("*?[\\", run.start[run.length]))
    run.length++;
  size_t end = min_u64(run.length + 1, rest->length);
  if (end > run.length && strchr("[\\", run.start[run.length]))
    for (size_t i = end; i < rest->length; i++)
      end = strchr("]\\", run.start[i]) ? i + 1 : end;
  *rest = (struct text){rest->start + end, rest->length - end};
  return run;
}

/* The first pass counts the items that share each run. The second, which `files`, puts each item
 * in the list of its rarest run. */
static spate_status file_item(struct matcher *matcher, uint32_t item, bool files) {
  enum { LONGEST_KEY = 256 };
  struct key *rarest = matcher->keys;
  struct text rest = string_table_get(matcher->texts, item);
  TRY(lower(matcher, &rest));
  while (rest.length) {
    struct text run = take_run(&rest);
    size_t length = min_u64(run.length, LONGEST_KEY);
    uint32_t place = 0;
    for (size_t prefix = files ? length : 0; prefix <= length; prefix++)
      TRY(string_index_intern(&matcher->index, &matcher->runs, matcher->pool,
                              (struct text){run.start, prefix}, &place));
    struct key *key = &matcher->keys[place];
    key->sharers += !files;
    if (place && (rarest == matcher->keys || key->sharers <= rarest->sharers))
      rarest = key;
  }
  if (files) {
    matcher->items[item].next = rarest->first_item;
    rarest->first_item = item + 1;
  }
  return interrupt_poll();
}

/* Counts the matches of a key's items. With a `mask`, adds the bits of the deciding ones. */
static void match_items(struct matcher *matcher, struct key *key, struct text name,
                        uint32_t *mask) {
  if (key->last_visit == matcher->visit)
    return;
  key->last_visit = matcher->visit;
  for (uint32_t next = key->first_item; next; next = matcher->items[next - 1].next) {
    uint64_t *counts = matcher->items[next - 1].counts;
    enum name_match match = match_kind_name(string_table_get(matcher->texts, next - 1), name);
    if (!mask)
      counts[match]++;
    else if (match == deciding_match(counts))
      *mask |= matcher->bits[next - 1];
  }
}

static spate_status visit_name(struct matcher *matcher, struct text name, uint32_t *mask) {
  struct text lowered = name;
  TRY(lower(matcher, &lowered));
  matcher->visit++;
  match_items(matcher, matcher->keys, name, mask);
  for (size_t start = 0; start < name.length; start++)
    for (struct text part = {lowered.start + start, 1}; start + part.length <= name.length;
         part.length++) {
      uint32_t place = string_index_find(&matcher->index, &matcher->runs, part);
      if (place == NO_STRING)
        break;
      match_items(matcher, &matcher->keys[place], name, mask);
    }
  return interrupt_poll();
}

spate_status match_name_patterns(const struct string_table *items, const uint32_t *bits,
                                 const struct string_table *names, uint32_t *masks,
                                 uint32_t *unmatched) {
  SCOPED_POOL(scratch);
  struct matcher matcher = {&scratch, items, bits};
  *unmatched = NO_STRING;
  if (items->count == 0)
    return SPATE_OK;
  uint64_t letters = 0;
  for (uint32_t i = 0; i < items->count; i++)
    letters += string_table_get(items, i).length;
  TRY(HOST_ARRAY(&scratch, matcher.items, items->count));
  TRY(HOST_ARRAY(&scratch, matcher.keys, letters + 1));
  for (int files = 0; files < 2; files++)
    for (uint32_t i = 0; i < items->count; i++)
      TRY(file_item(&matcher, i, files));
  for (int acts = 0; acts < 2; acts++)
    for (uint64_t i = 0; i < names->count; i++)
      TRY(visit_name(&matcher, string_table_get(names, i), acts ? &masks[i] : NULL));
  for (uint32_t i = 0; i < items->count && *unmatched == NO_STRING; i++)
    if (matcher.items[i].counts[deciding_match(matcher.items[i].counts)] == 0)
      *unmatched = i;
  return SPATE_OK;
}
