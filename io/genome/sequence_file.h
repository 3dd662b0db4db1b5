/* The records of a FASTA or FASTQ file, in pieces of any size. */
#pragma once

#include "io/text.h"

struct sequence_file;

/* What has been read of a genome. */
struct letter_counts {
  uint64_t bases; /* all letters */
  uint64_t records;
  uint64_t plain; /* A, C, G, T and U */
  uint64_t gc;
};

static inline double gc_share(const struct letter_counts *counts) {
  return (double)counts->gc / (double)max_u64(counts->plain, 1);
}

/* The pool closes the file. The path must outlive it. */
spate_status sequence_open(struct pool *pool, const char *path, struct sequence_file **opened);

/* Whether the file starts as FASTA or FASTQ does, or is empty. */
bool sequence_has_records(const struct sequence_file *file);
bool sequence_is_fastq(const struct sequence_file *file);

/* Moves on once a record's letters have all been read. `*id` is the header's first word, valid
 * until the next call, and has no start at the end of the file. */
spate_status sequence_next(struct sequence_file *file, struct text *id);

/* The record's letters, without white space. `*count` is less than `capacity` only at its end. */
spate_status sequence_read(struct sequence_file *file, uint8_t *letters, size_t capacity,
                           size_t *count, struct letter_counts *counts);
