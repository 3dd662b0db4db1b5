/* A thread that reads batches and has them sketched: on its own core, or in turn with the others on
 * the GPU, which thus works while they read. */
#pragma once

#include "io/genome/genome_reader.h"
#include "partition/genome/buckets.h"

/* What a rank's workers share. */
struct sketch_job {
  struct device *device;
  struct file_queue queue;
  struct blacklist_shard blacklist;
  uint32_t batch_bytes;
  uint32_t suspect_capacity;
  struct sketch_batch on_gpu;
};

enum { RECENT_SUSPECTS = 1024 };

/* K-mers that would win their bucket, but may be in another rank's part of the blacklist. */
struct suspects {
  uint64_t *words;
  struct piece *pieces;
  uint32_t count;
  uint32_t recent[RECENT_SUSPECTS]; /* places, by hash: catches the copies of a repeat */
};

/* Starts as all zeros. Release its reader's pool at the end. */
struct worker {
  struct genome_reader reader;
  struct text_batch text;
  struct sketch_batch batch; /* in host memory */
  struct suspects suspects;
  uint32_t segment; /* where collecting the batch's suspects goes on */
  uint32_t position;
  uint64_t letters; /* sketched so far */
  spate_status status;
  char message[ERROR_MESSAGE_BYTES];
};

/* Both are for the main thread. */
spate_status sketch_job_prepare(struct sketch_job *job, struct pool *pool);
spate_status worker_prepare(struct worker *worker, const struct sketch_job *job, struct pool *pool);

enum worker_state { WORKER_BUSY, WORKER_IDLE, WORKER_NEEDS_ROUND };

/* Sketches one batch. A round is needed when its suspects fill their buffer, or it has failed. */
enum worker_state worker_step(struct worker *worker, struct sketch_job *job);

/* Adds the suspects that are not banned to their sketches, and empties their buffer. */
void worker_settle(struct worker *worker, const struct sketch_job *job, const bool *banned);
