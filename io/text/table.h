/* What table_head.c and table_columns.c share: an edge list's sample, with its header found. */
#ifndef IO_TEXT_TABLE_H
#define IO_TEXT_TABLE_H

#include "io/text/layout.h"
#include "io/text/sample.h"

struct table {
  struct team *team; /* hears warnings */
  const char *name;
  const spate_import_options *options;
  struct sample sample;
  uint64_t first_data; /* a row of the sample */
  struct row header;   /* has no fields if there is none */
  struct row first;    /* the first row of data */
};

/* Whether --columns gives a heading, and whether the row has all that it gives. */
bool columns_are_named(const char *columns);
bool has_named_columns(const struct row *row, const char *columns);

/* Fills the layout's columns and their description. */
spate_status choose_columns(const struct table *table, struct text_layout *layout);

#endif
