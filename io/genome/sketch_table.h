/* A collection of sketches in memory, as its files are read into it and written from it. */
#ifndef IO_GENOME_SKETCH_TABLE_H
#define IO_GENOME_SKETCH_TABLE_H

#include "io/genome/kmer_set.h"
#include "io/string_table.h"

enum { MOST_SKETCHES = 1 << 24 };

struct genome_facts {
  uint64_t bases;
  uint64_t records;
  double gc; /* the share of G and C among the plain bases */
  double cardinality;
};

/* Starts as all zeros. Its arrays belong to the pool that is passed with it. */
struct sketch_rows {
  struct string_table names; /* its count is that of the rows */
  struct genome_facts *facts;
  uint16_t *scores;
  uint64_t capacity;
};

/* Adds a row of zeros. With no buckets it holds no scores. */
spate_status sketch_rows_add(struct sketch_rows *rows, struct pool *pool, struct text name,
                             uint32_t buckets);

/* Adds the names and facts of other rows, and their scores if there are buckets. */
spate_status sketch_rows_copy(struct sketch_rows *rows, struct pool *pool,
                              const struct sketch_rows *more, uint32_t buckets);

/* Consecutive sketches whose scores one rank holds. */
struct sketch_run {
  uint64_t first;
  uint64_t count;
  int owner;
  const uint16_t *scores;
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
  struct sketch_rows all; /* without scores */
  struct sketch_run *runs;
  uint64_t run_count;
  uint64_t run_capacity;
  struct string_table
      abridged; /* on rank 0: terminated paths of files with lines that were dropped */
};

/* Local. Refuses parameters that Spate does not support. `source` starts the message. */
spate_status sketch_scheme_check(const struct sketch_scheme *scheme, const char *source);

/* Local. Says who holds the scores of the next `count` sketches. */
spate_status sketch_table_add_run(struct sketch_table *table, uint64_t count, int owner,
                                  const uint16_t *scores);

/* Collective. Adds the rows of rank `owner`, whose scores must live in the table's pool. */
spate_status sketch_table_add_rows(struct sketch_table *table, struct team *team,
                                   const struct sketch_rows *rows, int owner);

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

#endif
