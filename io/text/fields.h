/* Cuts a line into fields. Blanks around a field are dropped, and quotes are as in CSV. */
#ifndef IO_TEXT_FIELDS_H
#define IO_TEXT_FIELDS_H

#include "io/text.h"

/* The separator that stands for any run of spaces and tabs. */
#define BLANKS ' '

/* Later fields are counted, but not kept. */
enum { MOST_FIELDS = 256 };

struct field_cursor {
  struct text rest; /* its start is NULL after the last field */
  char separator;
  bool may_edit; /* a doubled quote is made single, in the line itself */
  bool has_open_quote;
};

/* False after the last. */
bool next_field(struct field_cursor *cursor, struct text *field);

struct row {
  uint32_t count;
  uint32_t filled; /* up to the last field that is not empty */
  bool has_open_quote;
  struct text fields[MOST_FIELDS];
};

void split_row(struct text line, char separator, bool may_edit, struct row *row);

static inline struct text field_at(const struct row *row, uint32_t column) {
  return column < min_u32(row->count, MOST_FIELDS) ? row->fields[column] : (struct text){"", 0};
}

/* Whether the line starts, after any blanks, with one of these characters. */
bool starts_with_mark(struct text line, const char *marks);

/* Whether it holds no more than blanks, separators and empty quotes. */
bool is_empty_row(struct text line);

/* Whether a line that starts with # or % goes on as an id would, and not with a blank. */
bool has_marked_id(struct text line, char separator);

/* Files that were joined keep a byte-order mark at the start of each. */
struct text without_byte_order_mark(struct text line);

const char *separator_name(char separator);

#endif
