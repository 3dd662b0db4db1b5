/* Turns a rank's files into batches of letters. Each thread has a reader of its own. */
#pragma once

#include "io/genome/genome_paths.h"
#include "io/genome/sequence_file.h"
#include "io/genome/sketch_table.h"
#include "kernels/sketch/sketch_batch.h"

enum file_state { FILE_UNREAD, FILE_READ, FILE_FINISHED };

/* An input and its sketches. Only the thread that took it touches it, until the round ends. */
struct genome_file {
  struct pool pool;
  struct text path;
  struct file_stamp stamp;
  enum file_state state;
  bool is_fastq;
  const char *failure;  /* why it is skipped */
  uint32_t open_pieces; /* whose suspects have not all been collected */
  struct sketch_rows rows;
};

struct file_queue {
  struct sketch_scheme scheme;
  bool per_record;
  bool skip_bad;
  bool with_winners;
  const char *pooled_name; /* of the one sketch that all files make, or NULL */
  struct genome_file *files;
  uint64_t count;
  uint64_t next; /* atomic; may pass the count */
};

/* The sketch that a segment adds to. */
struct piece {
  struct genome_file *file;
  uint64_t row;
};

struct text_batch {
  uint8_t *text;
  uint32_t capacity;
  uint32_t bytes;
  struct segment *segments;
  struct piece *pieces;
  uint32_t most_segments;
  uint32_t count;
};

enum { LEAST_SEGMENT_ROOM = 4 * SEGMENT_ALIGNMENT };

/* Starts as all zeros. Release its pool at the end. */
struct genome_reader {
  struct pool pool;
  struct genome_file *file; /* NULL between files */
  struct sequence_file *sequence;
  bool in_record;
  struct letter_counts counts;   /* of the current sketch */
  uint8_t overlap[LONGEST_KMER]; /* the end of a segment that was cut, which starts the next */
  uint32_t overlap_length;
};

/* Replaces the batch's contents. It has no segments once the queue is used up. */
spate_status reader_fill(struct genome_reader *reader, struct file_queue *queue,
                         struct text_batch *batch);
