/* The finished work of a long `sketch` run: a folder in which each rank of each attempt appends to
 * a part of its own. An entry holds the sketches of one input file, and counts only while that file
 * and the job's parameters are unchanged. All calls are local. */
#pragma once

#include <stdio.h>

#include "io/genome/genome_reader.h"

struct checkpoint {
  const char *folder; /* NULL if nothing is kept */
  uint64_t job;       /* a digest of all that shapes a sketch */
  uint32_t buckets;
  FILE *part; /* made by the first entry */
};

/* Finishes the queue's files that an earlier run kept, and adds their number to `*resumed`. The
 * folder may be NULL, and need not exist. */
spate_status checkpoint_resume(struct checkpoint *checkpoint, const char *folder,
                               const struct kmer_set *blacklist, struct file_queue *queue,
                               uint64_t *resumed);

/* Keeps a finished file, which then outlives the process. The pool closes the part. */
spate_status checkpoint_keep(struct checkpoint *checkpoint, struct pool *pool,
                             const struct genome_file *file);

/* Removes the parts, and the folder if it holds nothing else. */
void checkpoint_remove(const char *folder);
