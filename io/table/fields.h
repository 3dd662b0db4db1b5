/* Cuts a line into fields. Blanks around a field are dropped, and quotes are as in CSV. */
#pragma once

#include "io/text.h"

/* Separators that stand for more than a character. */
#define BLANKS ' '       /* any run of spaces and tabs */
#define ALIGNED '\1'     /* two spaces or more, as CheckM prints; fields may hold single ones */
#define WHOLE_LINES '\n' /* none, so that a line is one field */

#define OPEN_QUOTE "a quote is not closed; a field cannot span lines"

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

/* Whether the row has this many fields, if empty ones at its end may count or not. */
static inline bool row_fits(const struct row *row, uint32_t width) {
  return min_u32(row->filled, MOST_FIELDS) <= width && width <= row->count;
}

#define COMMENT_MARKS "# %"

/* What follows the mark that the line starts with, after any blanks; its start is NULL without one.
 * Blanks part the marks. */
struct text after_mark(struct text line, const char *marks);

static inline bool starts_with_mark(struct text line, const char *marks) {
  return after_mark(line, marks).start != NULL;
}

/* Whether it holds no more than blanks, separators and empty quotes. */
bool is_empty_row(struct text line);

/* Whether a line that starts with # or % goes on as an id would, and not with a blank. */
bool has_marked_id(struct text line);

struct comment_rule {
  char marks[32];
  bool is_given; /* so a line with a mark is a comment even if it could be a row */
};

/* Files that were joined keep a byte-order mark at the start of each. */
struct text without_byte_order_mark(struct text line);

/* Of the vertex that opens a line of neighbours. */
static inline struct text without_colon(struct text field) {
  field.length -= field.length > 1 && field.start[field.length - 1] == ':';
  return field;
}

/* NetworkX ends a line in a dictionary, which is one field whatever it holds. Its 'weight' is empty
 * if it has none. */
bool is_dictionary(struct text field);
struct text dictionary_weight(struct text field);
