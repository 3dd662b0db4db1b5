/* What the steps of table.c share: an edge list's sample, and what is known of it so far. */
#ifndef IO_TEXT_TABLE_H
#define IO_TEXT_TABLE_H

#include "io/text/layout.h"
#include "io/text/sample.h"

struct table {
  struct team *team; /* hears warnings */
  const char *name;
  const spate_import_options *options;
  struct sample sample;
  uint64_t first_data;  /* a row of the sample */
  struct survey survey; /* from that row on */
  struct row header;    /* has no fields if there is none */
  uint64_t header_line;
  bool header_is_comment;
  struct row first; /* the first row of data */
};

/* Both name the file and the line before the message. */
void table_warn(const struct table *table, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void table_blame(const struct table *table, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define TABLE_FAIL(table, ...) (table_blame(table, __VA_ARGS__), SPATE_ERROR_INPUT)

/* The first row that names the ends, or MOST_HEAD_ROWS. */
uint64_t find_named_header(const struct table *table);

/* Sets `first_data` and the header, and any sizes in the layout. */
void find_data(struct table *table, uint64_t named, struct text_layout *layout);

/* Fills the layout's columns, their description and the widths of its rows. */
spate_status choose_columns(const struct table *table, struct text_layout *layout);

/* Both set all but the source's column by what those after it hold; the second reports any left. */
spate_status take_columns_by_content(const struct table *table, bool target_is_next,
                                     struct text_layout *layout);
spate_status take_unheaded_columns(const struct table *table, struct text_layout *layout);

/* Whether the second and third columns share ids, and the first only numbers or tags the rows. */
bool may_start_with_label(const struct table *table);

/* Of the data. Its width is the first row's, unless that ends in empty fields that others fill. */
uint64_t first_line(const struct table *table);
uint32_t data_width(const struct table *table);

/* Up to the last column that has a role. */
uint32_t fields_read(const struct text_layout *layout);

struct advice {
  char text[64];
};

/* The flag that reads these ends, and the kind and weight of `columns`, all `shift` further on. */
struct advice columns_flag(const uint32_t *columns, uint32_t source, uint32_t target,
                           uint32_t shift);

/* In other_formats.c: refuses rows that are no list of edges, whatever their columns. */
spate_status refuse_brackets(const struct table *table);
spate_status refuse_other_lists(const struct table *table);
spate_status refuse_dense_matrix(const struct table *table);

#endif
