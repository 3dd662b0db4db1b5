/* Which two headings of a table name the ends of its edges. */
#pragma once

#include "io/table/fields.h"

enum heading_match {
  MATCH_NONE,
  MATCH_WEAK,     /* start and end, or words that are no pair, such as source and reference */
  MATCH_DEFAULTS, /* V1 and V2, which R and others give to columns without names */
  MATCH_TWINS,    /* gene_a and gene_b, protein1 and protein2 */
  MATCH_AFFIXES,  /* src_ip and dst_ip */
  MATCH_LETTERS,  /* u and v */
  MATCH_WORDS,    /* source and target, from_id and to_id */
};

struct heading_pair {
  enum heading_match match;
  uint32_t source;
  uint32_t target;
};

static inline uint32_t left_column(struct heading_pair pair) {
  return min_u32(pair.source, pair.target);
}

/* The pair that fits best. `rival`, unless NULL, gets one that fits as well or stands before it. */
struct heading_pair find_end_headings(const struct row *header, struct heading_pair *rival);

/* Whether a heading is one of "word|word|...", whatever its letter case, punctuation and
 * decoration: a leading mark, a :type, or brackets at its end. */
bool heading_is(struct text heading, const char *words);

/* Neo4j's "(User)" in ":START_ID(User)"; empty for other headings. */
struct text id_space_of(struct text heading);

#define NO_COLUMN UINT32_MAX

/* Both give NO_COLUMN for none. The first takes the exact name before one that is only alike. */
uint32_t find_heading(const struct row *header, struct text name);
uint32_t find_heading_among(const struct row *header, const char *words);

/* In given_columns.c: whether --columns, which may be NULL, gives a heading, and whether the row
 * has all it gives. */
bool columns_are_named(const char *columns);
bool has_named_columns(const struct row *row, const char *columns);
