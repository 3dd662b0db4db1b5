/* Which row of a table belongs to which genome. All is local, and the same on every rank.
 *
 * Names are compared whole, then as paths of which one ends the other, the longest first: with the
 * file's name, without an ending for compression, without one for sequence, and last by NCBI's
 * accession. The closest fit wins, and a row that has found its genome fits no other. */
#ifndef IO_GENOME_GENOME_MATCH_H
#define IO_GENOME_GENOME_MATCH_H

#include "io/genome/genome_table.h"

enum { NAMED_BYTES = 1200 };

/* Names for a message: the first few, and how many more. Starts as all zeros. */
struct named {
  uint64_t count;
  uint64_t shown;
  char text[NAMED_BYTES];
};

void named_add(struct named *named, struct text name);

/* Call it once, after the last name. */
const char *named_finish(struct named *named);

#define NO_ROW UINT32_MAX

struct genome_match {
  uint32_t *rows;       /* for each genome, or NO_ROW */
  struct named missing; /* genomes without a row */
  struct named several; /* genomes with more than one, of which `rows` has the closest */
  struct named strays;  /* rows without a genome, but for a list's header */
};

/* Binners number their bins alike, so s1/bin.fa is not s2/bin.fa. Only a table that shares no
 * folder with its genomes may be older than a move, which gets a warning. */
enum folder_rule { FOLDERS_MUST_AGREE, FILES_MAY_HAVE_MOVED };

/* Refuses a row that fits genomes of different names equally well. */
spate_status genome_match(struct team *team, const struct genome_table *table,
                          const struct string_table *genomes, enum folder_rule rule,
                          struct pool *pool, struct genome_match *match);

/* The same for a table of values, in which no genome may have several rows. */
spate_status genome_match_values(struct team *team, const struct genome_table *table,
                                 const struct string_table *genomes, struct pool *pool,
                                 struct genome_match *match);

#endif
