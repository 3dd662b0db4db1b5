/* What the steps of table.c share: an edge list's sample, and what is known of it so far. */
#pragma once

#include "io/table/sample.h"
#include "io/text/layout.h"

struct text_table {
  struct team *team; /* hears warnings */
  const char *name;
  const spate_import_options *options;
  struct sample sample;
  uint64_t first_data;        /* a row of the sample */
  struct row_profile profile; /* from that row on */
  struct row header;          /* has no fields if there is none */
  uint64_t header_line;
  bool header_is_comment;
  struct row first; /* the first row of data */
};

/* Both name the file and the line before the message. */
#define TABLE_FAIL(table, ...) (ERROR_AT((table)->name, __VA_ARGS__), SPATE_ERROR_INPUT)
#define TABLE_WARN(table, ...) WARN_AT((table)->team, (table)->name, __VA_ARGS__)

/* The first row that names the ends, or MOST_HEAD_ROWS. */
uint64_t find_named_header(const struct text_table *table);

/* Sets `first_data` and the header, and any counts in the layout. */
void find_data(struct text_table *table, uint64_t named, struct text_layout *layout);

spate_status take_given_columns(const struct text_table *table, uint32_t *columns);

/* Fills the layout's columns, their description and the widths of its rows. */
spate_status choose_columns(const struct text_table *table, struct text_layout *layout);

/* In other_formats.c: refuses rows that are no list of edges, whatever their columns. */
spate_status refuse_brackets(const struct text_table *table);
spate_status refuse_other_lists(const struct text_table *table);
spate_status refuse_dense_matrix(const struct text_table *table);
