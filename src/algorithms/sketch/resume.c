#include "src/algorithms/sketch/resume.h"

struct recovery {
  const struct resume *resume;
  struct string_table paths;
  struct string_index index;
  struct genome_file *wanted;
  uint64_t count;
};

static uint64_t job_digest(const struct sketch_header *made, const struct file_queue *queue) {
  enum { FILES, RECORDS, POOLED };
  uint64_t unit = queue->pooled_name ? POOLED : queue->per_record ? RECORDS : FILES;
  const struct sketch_scheme *scheme = &made->scheme;
  const uint64_t shapers[] = {
      scheme->k, scheme->buckets,         scheme->exponent_bits, scheme->bbtools, scheme->seed,
      unit,      made->blacklist.identity};
  uint64_t digest = 0;
  for (size_t i = 0; i < COUNT_OF(shapers); i++)
    digest = random_u64(digest, shapers[i]);
  return digest;
}

static bool wants_entry(void *user, const struct checkpoint_entry *entry) {
  struct recovery *recovery = user;
  uint32_t place = string_index_find(&recovery->index, &recovery->paths, entry->path);
  if (place == NO_STRING)
    return false;
  struct file_stamp stamp = recovery->resume->stamps[place];
  recovery->wanted = &recovery->resume->queue->files[place];
  return recovery->wanted->state == FILE_UNREAD && stamp.bytes == entry->stamp.bytes &&
         stamp.modified == entry->stamp.modified;
}

static spate_status take_entry(void *user, const struct checkpoint_entry *entry) {
  struct recovery *recovery = user;
  struct genome_file *file = recovery->wanted;
  file->state = FILE_FINISHED;
  file->is_fastq = entry->is_fastq;
  recovery->count++;
  return sketch_rows_copy(&file->rows, &file->pool, &entry->rows,
                          recovery->resume->checkpoint.buckets);
}

spate_status resume_start(struct resume *resume, const char *folder,
                          const struct sketch_header *made, struct file_queue *queue,
                          uint64_t *resumed) {
  SCOPED_POOL(scratch);
  struct recovery recovery = {resume};
  resume->queue = queue;
  resume->checkpoint = (struct checkpoint){folder, job_digest(made, queue), made->scheme.buckets};
  if (!folder || !queue->count)
    return SPATE_OK;
  for (uint64_t i = 0; i < queue->count; i++)
    TRY(string_table_add(&recovery.paths, &scratch, queue->files[i].path));
  TRY(string_index_update(&recovery.index, &recovery.paths, &scratch));
  TRY(checkpoint_read(&resume->checkpoint,
                      &(struct checkpoint_visitor){wants_entry, take_entry, &recovery}));
  *resumed = recovery.count;
  return SPATE_OK;
}

spate_status resume_keep(struct resume *resume, struct pool *pool, uint64_t index) {
  const struct genome_file *file = &resume->queue->files[index];
  struct file_stamp stamp = resume->stamps[index];
  /* What a pipe gave once, it need not give again. */
  if (!resume->checkpoint.folder || (!stamp.bytes && !stamp.modified))
    return SPATE_OK;
  struct checkpoint_entry entry = {file->path, stamp, file->is_fastq, file->rows};
  return checkpoint_append(&resume->checkpoint, pool, &entry);
}
