/* The headings by which columns are known. Letter case, punctuation and decoration do not count: a
 * leading mark, a :type, or brackets at the end. */
#pragma once

#include "io/table/fields.h"

#define NO_COLUMN UINT32_MAX

/* What a column is for. */
struct table_role {
  const char *name;
  /* "word|word>word|...": those before a '>' go before those after it. NULL for the two ends of an
   * edge or a pair, whose headings come in pairs. */
  const char *headings;
  const char *endings;  /* optional: what may follow a heading, such as a unit */
  const char *if_first; /* optional: further headings, which count only above the first column */
  bool needs_heading;   /* its place alone never tells it */
  const char *vague; /* optional: headings that any other of the role's rivals, whatever its rank */
};

extern const struct table_role SOURCE_ROLE, TARGET_ROLE, KIND_ROLE, WEIGHT_ROLE, VERTEX_ROLE,
    VALUE_ROLE, RELATION_ROLE, GROUP_ROLE, GENOME_ROLE, REPRESENTATIVE_ROLE, LABEL_ROLE,
    COMPLETENESS_ROLE, CONTAMINATION_ROLE;

/* Lower is better; NO_COLUMN if the heading is none of the role's. */
uint32_t heading_rank(struct text heading, const struct table_role *role);

/* Whether it is one of "word|word|...". */
bool heading_is(struct text heading, const char *words);

/* Whether it is usual in the header of an edge list, with a role or without. */
bool is_usual_heading(struct text heading);

/* Whether it starts or ends with a word for that end: 0 for the source, 1 for the target. */
bool hints_at_end(struct text heading, int end);

/* Whether it heads a column that only labels or dates the rows. */
bool is_label_heading(struct text heading);

enum pair_rank {
  NO_PAIR,
  LOOSE_PAIR, /* start and end; or a stem that is not listed, as in hero1 and hero2 */
  STEM_PAIR,  /* src_ip and dst_ip */
  WORD_PAIR,  /* source and target, from_id and to_id */
};

struct heading_pair {
  enum pair_rank rank;
  uint32_t source;
  uint32_t target;
  bool may_be_ids; /* as u and v, or node1 and node2, often are */
};

/* The best pair. `rival`, unless NULL, gets one that fits as well or stands before it. */
struct heading_pair find_end_headings(const struct row *header, struct heading_pair *rival);

/* V1 and V2, or 0 and 1, which R and others give to columns without names. */
bool has_default_headings(const struct row *header);

/* The column of that name, as the user gives it, or NO_COLUMN. An exact one goes first, and
 * one that is only alike must be the only such. */
uint32_t find_heading(const struct row *header, struct text name);

/* Neo4j's "(User)" in ":START_ID(User)"; empty for other headings. */
struct text id_space_of(struct text heading);
