/* A collection of sketches in memory, as its files are read into it and written from it. */
#pragma once

#include "io/genome/kmer_set.h"
#include "io/genome/texts.h"

enum { MOST_SKETCHES = 1 << 24, LEAST_BUCKETS = 2048, MOST_SKETCH_BUCKETS = 32768 };

struct genome_facts {
  uint64_t bases;
  uint64_t records;
  double gc; /* the share of G and C among the plain bases */
  union {
    double cardinality;
    uint64_t plain_bases; /* instead, until a file's sketch is finished or pooled */
  };
};

/* Starts as all zeros. Its arrays belong to the pool that is passed with it. */
struct sketch_rows {
  struct string_table names; /* its count is that of the rows */
  struct genome_facts *facts;
  uint16_t *scores;
  uint64_t *winners; /* beside each score: the complement of the k-mer that has it, or 0 */
  bool has_winners;
  uint64_t capacity;

  /* Each ends with the last row that has one, and so is empty if none has. */
  struct string_table labels;
  struct string_table bbtools_lines; /* of its text, which writing would not otherwise give again */
};

/* A row's text in one of those two tables. Empty for none. */
static inline struct text optional_text(const struct string_table *texts, uint64_t row) {
  return row < texts->count ? string_table_get(texts, row) : whole_text("");
}

static inline struct text sketch_label(const struct sketch_rows *rows, uint64_t row) {
  return optional_text(&rows->labels, row);
}

/* Rows get their texts in ascending order. */
spate_status optional_text_add(struct string_table *texts, struct pool *pool, uint64_t row,
                               struct text text);

/* Adds a row of zeros. With no buckets it holds no scores. */
spate_status sketch_rows_add(struct sketch_rows *rows, struct pool *pool, struct text name,
                             uint32_t buckets);

/* Adds all of the other rows. Their scores come too if there are buckets. */
spate_status sketch_rows_copy(struct sketch_rows *rows, struct pool *pool,
                              const struct sketch_rows *more, uint32_t buckets);

/* Consecutive sketches whose scores one rank holds. */
struct sketch_run {
  uint64_t first;
  uint64_t count;
  int owner;
  const uint16_t *scores; /* NULL on the other ranks */
};

/* How sketches were made. */
struct sketch_header {
  struct sketch_scheme scheme;
  struct kmer_set blacklist;
};

/* The same on every rank, but for the scores and the blacklist's keys. Starts as all zeros. */
struct sketch_table {
  struct pool pool;
  struct sketch_header made;
  struct sketch_rows all; /* without scores; once the collection is complete, no name repeats */
  struct string_table given_names; /* as files hold them, if they differ from those */
  /* Names that were dropped, once each. A list that is applied again must find them taken, or its
   * rows would pass to other genomes. */
  struct string_table gone;
  struct string_index gone_index;
  struct sketch_run *runs;
  uint64_t run_count;
  uint64_t run_capacity;
  /* On rank 0: the paths, terminated, of files with lines that were dropped. */
  struct string_table abridged;
};

static inline const struct string_table *
sketch_table_given_names(const struct sketch_table *table) {
  return table->given_names.count ? &table->given_names : &table->all.names;
}

/* Local. Refuses parameters that Spate does not support. `source` starts the message. */
spate_status sketch_scheme_check(const struct sketch_scheme *scheme, const char *source);

/* Local. Says who holds the scores of the next `count` sketches. */
spate_status sketch_table_add_run(struct sketch_table *table, uint64_t count, int owner,
                                  const uint16_t *scores);

/* Collective. Adds the rows of rank `root` but for their scores, and says how many they are. */
spate_status sketch_table_announce(struct sketch_table *table, struct team *team,
                                   const struct sketch_rows *rows, int root, uint64_t *count);

/* Local. Adds those that are new to `gone`. */
spate_status sketch_table_add_gone(struct sketch_table *table, const struct string_table *names);

/* Local. Both are for a table that is not complete. The first copies a complete one onto its end,
 * and the second closes it up over the marked sketches. */
spate_status sketch_table_append(struct sketch_table *table, const struct sketch_table *more);
spate_status sketch_table_remove(struct sketch_table *table, const bool *goes);

/* Collective. Each reader adds a file's sketches to the table, unless `header_only`. The header
 * lives in the table's pool. */
spate_status sketch_file_read(struct team *team, const char *path, bool header_only,
                              struct sketch_header *header, struct sketch_table *table);
spate_status bbtools_file_read(struct team *team, const char *path, bool header_only,
                               struct sketch_header *header, struct sketch_table *table);
spate_status sketch_file_write(struct team *team, const char *path,
                               const struct sketch_table *table);
spate_status bbtools_file_write(struct team *team, const char *path,
                                const struct sketch_table *table);

/* Local. */
bool sketch_file_is_ours(const struct team *team, const char *path);

/* Local. Whether this is a regular file that starts as BBTools' text does. */
bool bbtools_file_has_signature(const char *path);
