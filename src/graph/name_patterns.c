/* A name that matches an item holds each of the item's runs of plain letters. So an item is filed
 * under the run that the fewest items share, and a name is compared only with the items filed under
 * a part of it. All prefixes of the runs are keys, so that a look from a place in the name ends
 * early. */
#include "src/graph/name_patterns.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>

#include "base/bitset.h"
#include "base/interrupt.h"

enum { MOST_PATTERN_BYTES = 4096 };

enum name_match {
  NAME_DIFFERS,
  NAME_FITS_PATTERN,
  NAME_DIFFERS_IN_CASE,
  NAME_IS_EQUAL,
  NAME_MATCH_COUNT,
};

static enum name_match match_kind_name(struct text asked, struct text name) {
  if (text_equals_any_case(asked, name))
    return text_equals(asked, name) ? NAME_IS_EQUAL : NAME_DIFFERS_IN_CASE;
  char pattern[MOST_PATTERN_BYTES];
  char whole[MOST_PATTERN_BYTES];
  if (asked.length >= sizeof pattern || name.length >= sizeof whole)
    return NAME_DIFFERS;
  *(char *)mempcpy(pattern, asked.start, asked.length) = '\0';
  *(char *)mempcpy(whole, name.start, name.length) = '\0';
  return strpbrk(pattern, "*?[") && fnmatch(pattern, whole, 0) == 0 ? NAME_FITS_PATTERN
                                                                    : NAME_DIFFERS;
}

/* Given how many names match an item in each way. */
static enum name_match deciding_match(const uint64_t counts[NAME_MATCH_COUNT]) {
  if (counts[NAME_IS_EQUAL] > 0)
    return NAME_IS_EQUAL;
  return counts[NAME_DIFFERS_IN_CASE] == 1 ? NAME_DIFFERS_IN_CASE : NAME_FITS_PATTERN;
}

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
  struct item *items;
  struct string_table runs; /* in lower case; the first is empty */
  struct string_index index;
  struct key *keys;
  char *lowered;
  size_t room;
  uint64_t visit;
  bool starts_key[UCHAR_MAX + 1]; /* by a letter */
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
    if (length > 0)
      matcher->starts_key[(unsigned char)*run.start] = true;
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

/* Counts the matches of a key's items. With `is_picked`, sets that for a deciding one. */
static void match_items(struct matcher *matcher, struct key *key, struct text name,
                        bool *is_picked) {
  if (key->last_visit == matcher->visit)
    return;
  key->last_visit = matcher->visit;
  for (uint32_t next = key->first_item; next; next = matcher->items[next - 1].next) {
    uint64_t *counts = matcher->items[next - 1].counts;
    enum name_match match = match_kind_name(string_table_get(matcher->texts, next - 1), name);
    if (!is_picked)
      counts[match]++;
    else if (match == deciding_match(counts))
      *is_picked = true;
  }
}

static spate_status visit_name(struct matcher *matcher, struct text name, bool *is_picked) {
  struct text lowered = name;
  TRY(lower(matcher, &lowered));
  matcher->visit++;
  match_items(matcher, matcher->keys, name, is_picked);
  for (size_t start = 0; start < name.length; start++)
    for (struct text part = {lowered.start + start, 1};
         matcher->starts_key[(unsigned char)*part.start] && start + part.length <= name.length;
         part.length++) {
      uint32_t place = string_index_find(&matcher->index, &matcher->runs, part);
      if (place == NO_STRING)
        break;
      match_items(matcher, &matcher->keys[place], name, is_picked);
    }
  return interrupt_poll();
}

spate_status match_name_patterns(const struct string_table *items, const struct string_table *names,
                                 uint32_t *picked, struct pool *pool,
                                 struct string_table *unmatched) {
  SCOPED_POOL(scratch);
  struct matcher matcher = {&scratch, items};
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
    for (uint64_t i = 0; i < names->count; i++) {
      bool is_picked = false;
      TRY(visit_name(&matcher, string_table_get(names, i), acts ? &is_picked : NULL));
      if (is_picked)
        bitset_add(picked, i);
    }
  for (uint32_t i = 0; i < items->count; i++)
    if (matcher.items[i].counts[deciding_match(matcher.items[i].counts)] == 0)
      TRY(string_table_add(unmatched, pool, string_table_get(items, i)));
  return SPATE_OK;
}
