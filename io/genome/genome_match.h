/* Which row of a table belongs to which genome.
 *
 * A row is a genome's whole name, or the same path in other words. If it is neither, it may be
 * short for one name: without leading folders or last endings, or only NCBI's accession. A row
 * never says more than the name does, as binners number their bins alike and s1/bin.fa is not
 * s2/bin.fa. */
#pragma once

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

struct genome_names {
  const struct string_table *unique;
  const struct string_table *given; /* differs for namesakes, which the others number */
  const struct string_table *gone;  /* dropped names, which still claim the rows that are whole */
  bool gone_claim_short_rows;
  bool given_means_all; /* or else a namesake must be named by its number */
};

struct genome_match {
  uint32_t *rows;       /* for each genome, or NO_ROW */
  struct named missing; /* genomes without a row */
  struct named several; /* genomes with several that differ, of which `rows` has the first */
  struct named strays;  /* rows without a genome, but for a list's header */
};

/* Collective, with the same result on every rank. Refuses a row that is short for two names, and a
 * table that has only the paths of other folders. */
spate_status genome_match(struct team *team, const struct genome_table *table,
                          const struct genome_names *genomes, struct pool *pool,
                          struct genome_match *match);

/* The same for a table of values, in which no genome may have several rows. */
spate_status genome_match_values(struct team *team, const struct genome_table *table,
                                 const struct genome_names *genomes, struct pool *pool,
                                 struct genome_match *match);
