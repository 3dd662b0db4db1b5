#include "src/algorithms/sketch/unique_names.h"

#include <inttypes.h>
#include <stdio.h>

enum { NUMBER_BYTES = sizeof "#4294967295" };

static void note_change(struct namesakes *found, uint64_t index) {
  if (found->count++ == 0)
    found->first = index;
}

struct taken_names {
  const struct string_table *names;
  struct string_index index;
};

static bool is_taken(const struct taken_names *taken, struct text name) {
  return string_index_find(&taken->index, taken->names, name) != NO_STRING;
}

/* Two numbered names differ in their stem or their number, so only given names can be in the way.
 */
static spate_status add_numbered(const struct taken_names taken[2], struct text name,
                                 uint32_t *next_number, struct pool *pool,
                                 struct string_table *unique) {
  SCOPED_POOL(scratch);
  char *room;
  TRY(HOST_ARRAY(&scratch, room, name.length + NUMBER_BYTES));
  memcpy(room, name.start, name.length);
  struct text numbered = {room};
  do
    numbered.length = name.length + (size_t)snprintf(room + name.length, NUMBER_BYTES, "#%" PRIu32,
                                                     (*next_number)++);
  while (is_taken(&taken[0], numbered) || is_taken(&taken[1], numbered));
  return string_table_add(unique, pool, numbered);
}

spate_status names_make_unique(const struct string_table *names, const struct string_table *gone,
                               struct pool *pool, struct string_table *unique,
                               struct namesakes *found) {
  SCOPED_POOL(scratch);
  struct string_index index = {0};
  *unique = *names;
  *found = (struct namesakes){0};
  TRY(string_index_update(&index, names, &scratch));
  if (!index.has_repeats)
    return SPATE_OK;
  struct taken_names taken[] = {{names, index}, {gone ? gone : &(struct string_table){0}}};
  TRY(string_index_update(&taken[1].index, taken[1].names, &scratch));
  uint32_t *next_numbers; /* at a name's first bearer; 0 if it has no other */
  TRY(HOST_ARRAY(&scratch, next_numbers, names->count));
  for (uint64_t i = 0; i < names->count; i++) {
    uint32_t bearer = string_index_find(&index, names, string_table_get(names, i));
    next_numbers[bearer] = bearer != i;
  }
  *unique = (struct string_table){0};
  for (uint64_t i = 0; i < names->count; i++) {
    struct text name = string_table_get(names, i);
    uint32_t *next_number = &next_numbers[string_index_find(&index, names, name)];
    if (*next_number)
      note_change(found, i);
    TRY(*next_number ? add_numbered(taken, name, next_number, pool, unique)
                     : string_table_add(unique, pool, name));
  }
  return SPATE_OK;
}

static spate_status add_qualified(struct text path, struct text name, struct pool *pool,
                                  struct string_table *names) {
  SCOPED_POOL(scratch);
  struct text joined = {NULL, path.length + 1 + name.length};
  char *room;
  TRY(HOST_ARRAY(&scratch, room, joined.length));
  memcpy(room, path.start, path.length);
  room[path.length] = ':';
  memcpy(room + path.length + 1, name.start, name.length);
  joined.start = room;
  return string_table_add(names, pool, joined);
}

spate_status names_qualify(struct string_table *names, struct pool *pool, uint64_t first,
                           const struct string_table *paths, const uint32_t *counts,
                           struct namesakes *found) {
  SCOPED_POOL(scratch);
  struct string_index index = {0};
  *found = (struct namesakes){0};
  TRY(string_index_update(&index, names, &scratch));
  if (!index.has_repeats)
    return SPATE_OK;
  bool *is_shared; /* at a name's first bearer */
  TRY(HOST_ARRAY(&scratch, is_shared, names->count));
  for (uint64_t file = 0, start = first; file < paths->count; start += counts[file++]) {
    for (uint64_t i = start; i < start + counts[file]; i++) {
      uint32_t bearer = string_index_find(&index, names, string_table_get(names, i));
      is_shared[bearer] |= bearer < start;
    }
  }
  struct string_table renamed = {0};
  for (uint64_t i = 0; i < first; i++)
    TRY(string_table_add(&renamed, pool, string_table_get(names, i)));
  for (uint64_t file = 0, start = first; file < paths->count; start += counts[file++]) {
    for (uint64_t i = start; i < start + counts[file]; i++) {
      struct text name = string_table_get(names, i);
      bool changes = is_shared[string_index_find(&index, names, name)];
      if (changes)
        note_change(found, i);
      TRY(changes ? add_qualified(string_table_get(paths, file), name, pool, &renamed)
                  : string_table_add(&renamed, pool, name));
    }
  }
  string_table_free(names, pool);
  *names = renamed;
  return SPATE_OK;
}
