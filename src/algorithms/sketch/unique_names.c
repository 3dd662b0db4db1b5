#include "src/algorithms/sketch/unique_names.h"

#include <inttypes.h>

static void note_change(struct namesakes *found, uint64_t index) {
  if (found->count++ == 0)
    found->first = index;
}

spate_status names_make_unique(const struct string_table *names, const struct string_table *gone,
                               struct pool *pool, struct string_table *unique,
                               struct namesakes *found) {
  SCOPED_POOL(scratch);
  struct string_index index = {0}, gone_index = {0};
  struct growing_text numbered = {0};
  *unique = *names;
  *found = (struct namesakes){0};
  TRY(string_index_update(&index, names, &scratch));
  if (!index.has_repeats)
    return SPATE_OK;
  TRY(string_index_update(&gone_index, gone, &scratch));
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
    /* Two numbered names differ in stem or number, so only given names can be in the way. */
    struct text free_name = name;
    for (bool is_taken = *next_number != 0; is_taken;) {
      numbered.length = 0;
      TRY(text_add(&numbered, &scratch, name));
      TRY(text_add_format(&numbered, &scratch, "#%" PRIu32, (*next_number)++));
      free_name = text_so_far(&numbered);
      is_taken = string_index_find(&index, names, free_name) != NO_STRING ||
                 string_index_find(&gone_index, gone, free_name) != NO_STRING;
    }
    TRY(string_table_add(unique, pool, free_name));
  }
  return SPATE_OK;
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
  struct growing_text qualified = {0};
  for (uint64_t i = 0; i < first; i++)
    TRY(string_table_add(&renamed, pool, string_table_get(names, i)));
  for (uint64_t file = 0, start = first; file < paths->count; start += counts[file++]) {
    for (uint64_t i = start; i < start + counts[file]; i++) {
      struct text name = string_table_get(names, i);
      struct text path = string_table_get(paths, file);
      qualified.length = 0;
      if (is_shared[string_index_find(&index, names, name)]) {
        note_change(found, i);
        TRY(text_add_format(&qualified, &scratch, "%.*s:", (int)path.length, path.start));
      }
      TRY(text_add(&qualified, &scratch, name));
      TRY(string_table_add(&renamed, pool, text_so_far(&qualified)));
    }
  }
  string_table_free(names, pool);
  *names = renamed;
  return SPATE_OK;
}
