/* Tables with a row for each genome, and lists of genomes, as other programs and people write them.
 * genome_match.h says which row is whose. */
#pragma once

#include "io/genome/texts.h"

enum { MOST_GENOME_VALUES = 2 };

/* Each is "word|word|...", the likeliest first, in lower case and without punctuation. With no
 * values it is a list. Two values need a header; one may be the second column of a bare table. */
struct genome_headings {
  /* Optional: tried before the usual ones, and those before the first column. In a table that has
   * both, the usual column fills `judged`. */
  const char *names;
  const char *values[MOST_GENOME_VALUES];
  const char *rivals[2]; /* optional, as written: a first value that could be either is refused */
};

/* The same on every rank. Starts as all zeros. */
struct genome_table {
  const char *source; /* for messages */
  struct string_table names;
  struct string_table values[MOST_GENOME_VALUES];
  struct string_table judged; /* of a dereplication: all genomes, not just representatives */
  uint64_t *lines;            /* of the rows in a file; NULL for rows from memory */
};

/* Collective. Rank 0 reads it. */
spate_status genome_table_read(struct team *team, const char *path,
                               const struct genome_headings *headings, struct pool *pool,
                               struct genome_table *table);

/* Local. A table of names alone, from a caller's strings. */
spate_status genome_table_of_names(const char *source, const char *const *names, uint64_t count,
                                   struct pool *pool, struct genome_table *table);

/* Whether a list's first row may be its header. */
bool is_genome_heading(struct text name);
