#include "io/genome/texts.h"

#include <stdio.h>

#include "io/table/line_reader.h"

spate_status visit_lines(const char *path, line_visitor visit, void *user) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  TRY(line_reader_open(&reader, &scratch, path));
  for (struct text line;;) {
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    line = text_trimmed(line);
    if (line.length && line.start[0] != '#')
      TRY(visit(user, line, reader.line));
  }
}

spate_status text_make_room(struct growing_text *text, struct pool *pool, uint64_t bytes) {
  if (text->length + bytes < text->capacity)
    return SPATE_OK;
  TRY(HOST_RESIZE(pool, text->start, 2 * text->length + bytes + 1));
  text->capacity = 2 * text->length + bytes + 1;
  return SPATE_OK;
}

spate_status text_add(struct growing_text *text, struct pool *pool, struct text more) {
  TRY(text_make_room(text, pool, more.length));
  memcpy(text->start + text->length, more.start, more.length);
  text->length += more.length;
  return SPATE_OK;
}

spate_status text_add_format(struct growing_text *text, struct pool *pool, const char *format,
                             ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  TRY(text_make_room(text, pool, bytes));
  va_start(arguments, format);
  text->length += (uint64_t)vsnprintf(text->start + text->length, bytes + 1, format, arguments);
  va_end(arguments);
  return SPATE_OK;
}

spate_status strings_add(struct string_table *table, struct string_index *index, struct pool *pool,
                         const struct string_table *more) {
  uint32_t place;
  for (uint64_t i = 0; i < more->count; i++)
    TRY(index ? string_index_intern(index, table, pool, string_table_get(more, i), &place)
              : string_table_add(table, pool, string_table_get(more, i)));
  return SPATE_OK;
}

uint64_t longest_string(const struct string_table *table) {
  uint64_t longest = 0;
  for (uint64_t i = 0; i < table->count; i++)
    longest = max_u64(longest, string_table_get(table, i).length);
  return longest;
}
