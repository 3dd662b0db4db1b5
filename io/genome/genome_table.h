/* Tables with a row for each genome, and lists of genomes, as other programs and people write them.
 * genome_match.h says which row is whose. */
#pragma once

#include "io/genome/texts.h"
#include "io/table/headings.h"

enum { MOST_GENOME_VALUES = 2 };

/* With no values it is a list. */
struct genome_roles {
  const struct table_role *names; /* if these are not GENOME_ROLE's, that column fills `judged` */
  const struct table_role *values[MOST_GENOME_VALUES];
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
                               const struct genome_roles *roles, struct pool *pool,
                               struct genome_table *table);

/* Local. A table of names alone, from a caller's strings. */
spate_status genome_table_of_names(const char *source, const char *const *names, uint64_t count,
                                   struct pool *pool, struct genome_table *table);

/* Whether a list's first row may be its header. */
bool is_genome_heading(struct text name);
