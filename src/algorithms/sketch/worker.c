#include "src/algorithms/sketch/worker.h"

#include "base/hooks.h"
#include "kernels/sketch/genome.h"

enum { BATCH_BYTES = 8 << 20, BATCH_CELLS = 1 << 19, SUSPECT_CAPACITY = 1 << 18 };

static uint32_t most_segments(const struct sketch_job *job) {
  return BATCH_CELLS / job->queue.scheme.buckets;
}

static spate_status allocate(const struct sketch_job *job, bool on_host, struct pool *pool,
                             void *pointer, uint64_t count, size_t item_size) {
  if (on_host)
    return device_allocate_staging(job->device, pool, pointer, count, item_size, "a batch");
  return device_allocate(job->device, pool, pointer, count, item_size, false, "a batch");
}

static spate_status allocate_batch(const struct sketch_job *job, bool on_host, struct pool *pool,
                                   struct sketch_batch *batch) {
#define BATCH_ARRAY(array, count)                                                                  \
  allocate(job, on_host, pool, (void *)&(array), count, sizeof *(array))
  batch->scheme = job->queue.scheme;
  batch->blacklist = job->blacklist.on_device;
  TRY(BATCH_ARRAY(batch->text, job->batch_bytes + TEXT_SLACK));
  TRY(BATCH_ARRAY(batch->segments, most_segments(job)));
  TRY(BATCH_ARRAY(batch->ceilings, most_segments(job)));
  TRY(BATCH_ARRAY(batch->scores, BATCH_CELLS));
  if (job->queue.with_winners)
    TRY(BATCH_ARRAY(batch->winners, BATCH_CELLS));
  if (job->blacklist.has_peers)
    TRY(BATCH_ARRAY(batch->suspects, bitset_words(job->batch_bytes)));
  return SPATE_OK;
#undef BATCH_ARRAY
}

spate_status sketch_job_prepare(struct sketch_job *job, struct pool *pool) {
  uint32_t bytes = max_u32(hook_or(hooks.batch_bytes, BATCH_BYTES), LEAST_SEGMENT_ROOM);
  job->suspect_capacity = hook_or(hooks.suspects, SUSPECT_CAPACITY);
  job->batch_bytes = (uint32_t)round_up(bytes, SEGMENT_ALIGNMENT);
  return job->device->is_gpu ? allocate_batch(job, false, pool, &job->on_gpu) : SPATE_OK;
}

spate_status worker_prepare(struct worker *worker, const struct sketch_job *job,
                            struct pool *pool) {
  uint64_t suspects = job->blacklist.has_peers ? job->suspect_capacity : 0;
  TRY(allocate_batch(job, true, pool, &worker->batch));
  worker->text = (struct text_batch){
      .text = (uint8_t *)worker->batch.text,
      .capacity = job->batch_bytes,
      .segments = (struct segment *)worker->batch.segments,
      .most_segments = most_segments(job),
  };
  TRY(HOST_ARRAY(pool, worker->text.pieces, most_segments(job)));
  TRY(HOST_ARRAY(pool, worker->suspects.words, suspects));
  return HOST_ARRAY(pool, worker->suspects.pieces, suspects);
}

static spate_status sketch_on_gpu(struct sketch_job *job, const struct sketch_batch *host) {
  struct device *device = job->device;
  struct sketch_batch *gpu = &job->on_gpu;
  uint64_t cells = (uint64_t)host->segment_count * host->scheme.buckets;
  gpu->text_bytes = host->text_bytes;
  gpu->segment_count = host->segment_count;
  gpu->longest = host->longest;
  device->genome->join_thread(device);
  device_copy(device, (void *)gpu->text, host->text, host->text_bytes);
  device_copy(device, (void *)gpu->segments, host->segments,
              host->segment_count * sizeof *host->segments);
  device_sketch(device, gpu);
  device_copy(device, host->scores, gpu->scores, cells * sizeof *host->scores);
  if (host->winners)
    device_copy(device, host->winners, gpu->winners, cells * sizeof *host->winners);
  if (host->suspects)
    device_copy(device, host->suspects, gpu->suspects,
                bitset_words(host->text_bytes) * sizeof *host->suspects);
  return device_wait(device);
}

static uint16_t *scores_of(struct piece piece, const struct sketch_scheme *scheme) {
  return piece.file->rows.scores + piece.row * scheme->buckets;
}

static void merge_segment(const struct sketch_batch *batch, uint64_t segment, struct piece piece) {
  uint32_t buckets = batch->scheme.buckets;
  const uint32_t *found = batch->scores + segment * buckets;
  uint16_t *scores = scores_of(piece, &batch->scheme);
  for (uint32_t bucket = 0; batch->winners && bucket < buckets; bucket++) {
    uint64_t *winner = &piece.file->rows.winners[piece.row * buckets + bucket];
    if (found[bucket] >= scores[bucket])
      *winner = max_u64(batch->winners[segment * buckets + bucket],
                        found[bucket] == scores[bucket] ? *winner : 0);
  }
  for (uint32_t bucket = 0; bucket < buckets; bucket++)
    scores[bucket] = (uint16_t)max_u32(scores[bucket], found[bucket]);
}

static spate_status sketch_next_batch(struct worker *worker, struct sketch_job *job) {
  struct sketch_batch *batch = &worker->batch;
  worker->segment = worker->position = 0;
  TRY(reader_fill(&worker->reader, &job->queue, &worker->text));
  if (!worker->text.count)
    return SPATE_OK;
  batch->text_bytes = worker->text.bytes;
  batch->segment_count = worker->text.count;
  batch->longest = 0;
  for (uint32_t i = 0; i < batch->segment_count; i++) {
    batch->longest = max_u32(batch->longest, batch->segments[i].length);
    worker->letters += batch->segments[i].length;
  }
  spate_status status = SPATE_OK;
  if (job->device->is_gpu) {
#pragma omp critical(gpu)
    status = sketch_on_gpu(job, batch);
  } else {
    device_sketch(job->device, batch);
  }
  for (uint32_t i = 0; status == SPATE_OK && i < batch->segment_count; i++)
    merge_segment(batch, i, worker->text.pieces[i]);
  return status;
}

/* A later window may have beaten the suspect since the kernel marked it. */
static void add_suspect(struct suspects *suspects, const struct sketch_scheme *scheme,
                        struct piece piece, uint64_t word) {
  uint64_t hash = word_hash(scheme, word);
  uint32_t *recent = &suspects->recent[hash % RECENT_SUSPECTS];
  if (hash_score(scheme, hash) <= scores_of(piece, scheme)[hash_bucket(scheme, hash)] ||
      (*recent < suspects->count && suspects->words[*recent] == word &&
       suspects->pieces[*recent].file == piece.file && suspects->pieces[*recent].row == piece.row))
    return;
  *recent = suspects->count++;
  suspects->words[*recent] = word;
  suspects->pieces[*recent] = piece;
}

/* Says whether it got to the end of the batch before the buffer was full. */
static bool collect_suspects(struct worker *worker, uint32_t capacity) {
  const struct sketch_batch *batch = &worker->batch;
  for (; worker->segment < worker->text.count; worker->segment++, worker->position = 0) {
    struct segment segment = batch->segments[worker->segment];
    struct piece piece = worker->text.pieces[worker->segment];
    while (batch->suspects && worker->position < segment.length) {
      uint64_t place = segment.start + worker->position;
      uint32_t marks = batch->suspects[place / 32] >> (place % 32);
      if (marks & 1 && worker->suspects.count == capacity)
        return false;
      if (marks & 1)
        add_suspect(&worker->suspects, &batch->scheme, piece,
                    word_of_letters(batch->text + place, batch->scheme.k));
      worker->position += marks ? 1 : 32 - (uint32_t)(place % 32);
    }
    piece.file->open_pieces--;
  }
  return true;
}

enum worker_state worker_step(struct worker *worker, struct sketch_job *job) {
  if (worker->segment == worker->text.count)
    worker->status = sketch_next_batch(worker, job);
  if (worker->status != SPATE_OK) {
    text_append(worker->message, sizeof worker->message, "%s", spate_error_message());
    return WORKER_NEEDS_ROUND;
  }
  if (!collect_suspects(worker, job->suspect_capacity))
    return WORKER_NEEDS_ROUND;
  return worker->text.count ? WORKER_BUSY : WORKER_IDLE;
}

void worker_settle(struct worker *worker, const struct sketch_job *job, const bool *banned) {
  const struct sketch_scheme *scheme = &job->queue.scheme;
  struct suspects *suspects = &worker->suspects;
  for (uint32_t i = 0; i < suspects->count; i++) {
    uint64_t hash = word_hash(scheme, suspects->words[i]);
    uint16_t *score = &scores_of(suspects->pieces[i], scheme)[hash_bucket(scheme, hash)];
    if (!banned[i])
      *score = (uint16_t)max_u32(*score, hash_score(scheme, hash));
  }
  suspects->count = 0;
}
