#include "io/table/fields.h"

static bool is_separator(char c, char separator) {
  return separator == BLANKS ? is_blank(c) : c == separator;
}

static const char *skip_padding(const char *at, const char *end, char separator) {
  while (at < end && is_blank(*at) && (separator == BLANKS || *at != separator))
    at++;
  return at;
}

static size_t undouble_quotes(char *text, size_t length) {
  size_t kept = 0;
  for (size_t i = 0; i < length; i += text[i] == '"' ? 2 : 1)
    text[kept++] = text[i];
  return kept;
}

/* Gives the field's end, or NULL if its quotes do not enclose it and so are part of the text. */
static const char *take_quoted(struct field_cursor *cursor, const char *at, const char *end,
                               struct text *field) {
  const char *closing = at + 1;
  while (closing < end && (*closing != '"' || (closing + 1 < end && closing[1] == '"')))
    closing += *closing == '"' ? 2 : 1;
  if (closing >= end) {
    cursor->has_open_quote = true;
    return NULL;
  }
  const char *after = closing + 1;
  if (cursor->separator != BLANKS)
    after = skip_padding(after, end, cursor->separator);
  if (after < end && !is_separator(*after, cursor->separator))
    return NULL;
  *field = (struct text){at + 1, (size_t)(closing - at - 1)};
  if (cursor->may_edit)
    field->length = undouble_quotes((char *)field->start, field->length);
  return after;
}

static bool opens_dictionary(const char *start, const char *after, const char *end) {
  const char *brace = memchr(start, '{', (size_t)(after - start));
  return brace && is_dictionary((struct text){brace, (size_t)(end - brace)});
}

bool next_field(struct field_cursor *cursor, struct text *field) {
  if (!cursor->rest.start)
    return false;
  char separator = cursor->separator;
  const char *end = cursor->rest.start + cursor->rest.length;
  const char *at = skip_padding(cursor->rest.start, end, separator);
  if (at == end && separator == BLANKS)
    return false;
  const char *after =
      at < end && *at == '"' && separator != ALIGNED ? take_quoted(cursor, at, end, field) : NULL;
  if (!after) {
    after = separator == ALIGNED ? memmem(at, (size_t)(end - at), "  ", 2) : at;
    after = after ? after : end;
    while (separator != ALIGNED && after < end && !is_separator(*after, separator))
      after++;
    if (after < end && end[-1] == '}' && separator != '\t' && opens_dictionary(at, after, end))
      after = end;
    *field = (struct text){at, (size_t)(after - at)};
    while (field->length > 0 && is_blank(at[field->length - 1]))
      field->length--;
  }
  cursor->rest =
      after < end ? (struct text){after + 1, (size_t)(end - after - 1)} : (struct text){NULL, 0};
  return true;
}

void split_row(struct text line, char separator, bool may_edit, struct row *row) {
  struct field_cursor cursor = {.rest = line, .separator = separator, .may_edit = may_edit};
  row->count = row->filled = 0;
  for (struct text field; next_field(&cursor, &field);) {
    if (row->count < MOST_FIELDS)
      row->fields[row->count] = field;
    row->count++;
    row->filled = field.length ? row->count : row->filled;
  }
  row->has_open_quote = cursor.has_open_quote;
}

struct text after_mark(struct text line, const char *marks) {
  if (!line.start)
    return line;
  const char *end = line.start + line.length;
  const char *first = skip_padding(line.start, end, BLANKS);
  while (*marks) {
    const char *at = first;
    for (; *marks && *marks != ' ' && at < end && *at == *marks; marks++)
      at++;
    if (at > first && (!*marks || *marks == ' '))
      return (struct text){at, (size_t)(end - at)};
    while (*marks && *marks++ != ' ') {
    }
  }
  return (struct text){NULL, 0};
}

bool is_empty_row(struct text line) {
  for (size_t i = 0; i < line.length; i++)
    if (!line.start[i] || !strchr(" \t,;|\"\x1a", line.start[i]))
      return false;
  return true;
}

bool has_marked_id(struct text line) {
  line = text_trimmed(line);
  size_t marks = 0;
  while (marks < line.length && (line.start[marks] == '#' || line.start[marks] == '%'))
    marks++;
  return marks > 0 && marks < line.length && line.start[marks] != ' ' && line.start[marks] != '\t';
}

struct text without_byte_order_mark(struct text line) {
  bool has_mark = line.length >= 3 && memcmp(line.start, "\xEF\xBB\xBF", 3) == 0;
  return has_mark ? (struct text){line.start + 3, line.length - 3} : line;
}

bool is_dictionary(struct text field) {
  return field.length >= 2 && field.start[0] == '{' && field.start[field.length - 1] == '}' &&
         strchr("'\"}", field.start[1]);
}

struct text dictionary_weight(struct text field) {
  const char *name = is_dictionary(field) && field.start[1] == '"' ? "\"weight\":" : "'weight':";
  const char *key =
      is_dictionary(field) ? memmem(field.start, field.length, name, strlen(name)) : NULL;
  if (!key)
    return (struct text){"", 0};
  const char *start = key + strlen(name);
  /* NumPy prints a number as np.float64(0.5). */
  const char *end = start + strcspn(start, ",(}");
  if (*end == '(' && memchr(end, ')', (size_t)(field.start + field.length - end))) {
    start = end + 1;
    end = rawmemchr(start, ')');
  }
  return text_trimmed((struct text){start, (size_t)(end - start)});
}
