/* The finished work of a long `sketch` run: a folder in which each rank of each attempt appends to
 * a part of its own. An entry holds the sketches of one input file, and counts only while that file
 * and the job's parameters are unchanged. All calls are local. */
#pragma once

#include <stdio.h>

#include "io/genome/genome_paths.h"
#include "io/genome/sketch_table.h"

/* The caller sets the first three fields. */
struct checkpoint {
  const char *folder;
  uint64_t job; /* a digest of all that shapes a sketch */
  uint32_t buckets;
  FILE *part; /* made by the first entry */
};

struct checkpoint_entry {
  struct text path;
  struct file_stamp stamp;
  bool is_fastq;
  struct sketch_rows rows;
};

struct checkpoint_visitor {
  bool (*wants)(void *user, const struct checkpoint_entry *entry); /* not yet with its rows */
  spate_status (*take)(void *user, const struct checkpoint_entry *entry);
  void *user;
};

/* Offers every whole entry of this job. The folder need not exist. */
spate_status checkpoint_read(const struct checkpoint *checkpoint,
                             const struct checkpoint_visitor *visitor);

/* The pool closes the part. Once this returns, the entry outlives the process. */
spate_status checkpoint_append(struct checkpoint *checkpoint, struct pool *pool,
                               const struct checkpoint_entry *entry);

/* Removes the parts, and the folder if it holds nothing else. */
void checkpoint_remove(const char *folder);
