/* Ties a rank's files to the checkpoint. All calls are local. */
#pragma once

#include "io/genome/checkpoint.h"
#include "src/algorithms/sketch/genome_reader.h"

/* The caller sets the stamps, one for each file of the queue. */
struct resume {
  const struct file_stamp *stamps;
  struct file_queue *queue;
  struct checkpoint checkpoint;
};

/* Finishes the files that an earlier run kept, and counts them. `folder` may be NULL. */
spate_status resume_start(struct resume *resume, const char *folder,
                          const struct sketch_header *made, struct file_queue *queue,
                          uint64_t *resumed);

/* Keeps a finished file of the queue for a later run. */
spate_status resume_keep(struct resume *resume, struct pool *pool, uint64_t index);
