/* The one reader of tables, by the rule of docs/formats.md. It is told the roles that it must fill.
 * All is local; the team only hears warnings.
 *
 *   TRY(table_open(team, reader, &request, pool, &table));
 *   for each further line: TRY(table_split(&table->shape, reader, line, &row, &sort));
 *
 * A caller with more to say takes the three steps of table_open itself. */
#pragma once

#include "io/table/headings.h"
#include "io/table/sample.h"
#include "spate/graph.h"

enum {
  HEADED_ROLES = 4, /* a request has at most as many */
  MOST_ROLES = 7,   /* with those that a caller adds */
  KEPT_HEADING_BYTES = MOST_QUOTED + 1,
};

#define USUAL_SEPARATORS "\t,;| "

struct table_request {
  const struct table_role *roles[HEADED_ROLES];
  uint32_t needed;        /* the first so many roles must be filled */
  const char *separators; /* to try, in this order; default USUAL_SEPARATORS */
  bool wants_numbers;     /* so a heading counts only above them */
  char row_end;           /* optional: what closes each row */

  /* The user's word, or zeros. */
  const char *columns; /* default: what spate_context_pick_columns has set for the file */
  char separator;
  spate_header header;
  struct comment_rule comments;
  bool has_flags; /* the user can give all of these, as for an edge list */
};

/* How to read the rows. It holds no pointer, so that it can be sent to other ranks. */
struct table_shape {
  char separator;
  char row_end;
  struct comment_rule comments;
  uint32_t columns[MOST_ROLES]; /* from 0, or NO_COLUMN */
  uint32_t least_fields;
  uint32_t most_fields;
  bool expects_numbers; /* for the needed roles, by the sample */
  bool has_header;      /* of words, by which it is known if it comes again */
  uint64_t header_hash;
  char headings[HEADED_ROLES][KEPT_HEADING_BYTES];
};

struct column_profile {
  uint32_t numbers; /* NetworkX's dictionary counts as its weight */
  uint32_t words;   /* a missing value is neither */
  bool is_taken;    /* by the caller, without a role */
};

struct text_table {
  struct team *team;
  const char *name;
  const char *path;
  struct table_request request;
  struct sample sample;
  struct table_shape shape;
  uint32_t width;

  uint64_t titles;     /* rows of the sample */
  uint64_t first_data; /* likewise */
  struct row header;   /* has no fields if there is none */
  uint64_t header_line;
  uint64_t doubtful_line; /* of a first row that is taken for data, but may be a header or title */
  bool may_have_header;   /* none is found, but the first row has words that never come again */
  bool is_header_short;   /* by one field, and it is not clear which lacks its heading */
  struct column_profile columns[MOST_FIELDS]; /* of the data */
};

/* Both name the file and the line before the message. */
#define TABLE_FAIL(table, ...) (ERROR_AT((table)->name, __VA_ARGS__), SPATE_ERROR_INPUT)
#define TABLE_WARN(table, ...) WARN_AT((table)->team, (table)->name, __VA_ARGS__)

/* Step 1. Finds the separator, the titles and the header, and leaves the reader where it was. */
spate_status table_look(struct team *team, struct line_reader *reader,
                        const struct table_request *given, struct pool *pool,
                        struct text_table **found);

/* Finds titles and header again, after a change to the request's `header`. */
void table_find_head(struct text_table *table);

/* Makes that row of the sample the header, and those below it the data. */
void table_take_header(struct text_table *table, uint64_t index);

/* Step 2. Gives each needed role a column, or refuses. Optional roles are the caller's to fill
 * beforehand, unless the user gives the columns. */
spate_status table_fill_roles(struct text_table *table);

/* Step 3. Completes the shape, and moves the reader to the data. */
spate_status table_enter(struct text_table *table, struct line_reader *reader);

spate_status table_open(struct team *team, struct line_reader *reader,
                        const struct table_request *request, struct pool *pool,
                        struct text_table **table);

enum line_sort {
  LINE_SKIPPED,
  LINE_ROW,
  LINE_MARKED, /* it starts as a comment does, yet it could be a row */
};

/* Cuts the reader's latest line, which it may edit. A row of another width is refused. */
spate_status table_split(const struct table_shape *shape, const struct line_reader *reader,
                         struct text line, struct row *row, enum line_sort *sort);

#define DOUBTFUL_ROW "it is not clear whether this row is data, or a header or title; "

#define OTHER_HEADER                                                                               \
  "the header comes again with other columns; give all parts of the file the same ones, in one "   \
  "order"

/* Refuses a LINE_MARKED, with the flags that settle it. */
spate_status refuse_marked_line(const struct line_reader *reader, struct text line);

/* Past the last, a row without fields. */
void table_row(const struct text_table *table, uint64_t index, struct row *row);

/* Nearly all, so that a slip among them is reported as such. */
static inline bool holds_numbers(const struct text_table *table, uint32_t column) {
  return column < table->width && table->columns[column].numbers > 0 &&
         table->columns[column].numbers >= table->columns[column].words;
}

static inline bool holds_values(const struct text_table *table, uint32_t column) {
  return table->columns[column].numbers + table->columns[column].words > 0;
}

/* Whether the first column of the data counts the rows, from 0 or 1. */
bool table_counts_rows(const struct text_table *table);

/* For the steps' own files. */

spate_status choose_separator(struct text_table *table);

/* The first row that known headings make a header, at the present separator and width; or
 * MOST_HEAD_ROWS. */
uint64_t find_named_header(const struct text_table *table);
