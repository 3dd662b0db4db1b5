#include "io/genome/genome_reader.h"

static void take_file(struct genome_reader *reader, struct file_queue *queue) {
  uint64_t next;
  do /* past those that an earlier run finished */
    next = atomic_add_u64(&queue->next, 1);
  while (next < queue->count && queue->files[next].state != FILE_UNREAD);
  reader->file = next < queue->count ? &queue->files[next] : NULL;
}

static spate_status open_file(struct genome_reader *reader) {
  const char *path;
  TRY(text_copy(&reader->pool, reader->file->path, &path));
  TRY(sequence_open(&reader->pool, path, &reader->sequence));
  reader->file->is_fastq = sequence_is_fastq(reader->sequence);
  return SPATE_OK;
}

static void close_file(struct genome_reader *reader) {
  reader->file->state = FILE_READ;
  pool_release(&reader->pool);
  *reader = (struct genome_reader){0};
}

/* An empty file still gets its sketch, and so keeps its place. */
static spate_status start_record(struct genome_reader *reader, const struct file_queue *queue) {
  struct genome_file *file = reader->file;
  struct text id;
  TRY(sequence_next(reader->sequence, &id));
  reader->in_record = id.start != NULL;
  bool is_own_sketch = queue->per_record && reader->in_record;
  if (is_own_sketch || !file->rows.names.count) {
    reader->counts = (struct letter_counts){0};
    file->rows.has_winners = queue->with_winners;
    TRY(sketch_rows_add(&file->rows, &file->pool, is_own_sketch && id.length ? id : file->path,
                        queue->scheme.buckets));
  }
  reader->counts.records += reader->in_record;
  return SPATE_OK;
}

/* Reads until the sketch ends or the room does. `*ended` says whether the file has. */
static spate_status read_letters(struct genome_reader *reader, const struct file_queue *queue,
                                 uint8_t *letters, uint32_t room, uint32_t *length, bool *ended) {
  memcpy(letters, reader->overlap, reader->overlap_length);
  *length = reader->overlap_length;
  do {
    if (!reader->in_record) {
      TRY(start_record(reader, queue));
      *ended = !reader->in_record;
      if (*ended)
        break;
      if (*length)
        letters[(*length)++] = RECORD_BREAK;
    }
    size_t count;
    TRY(sequence_read(reader->sequence, letters + *length, room - *length, &count,
                      &reader->counts));
    *length += (uint32_t)count;
    reader->in_record = *length == room;
  } while (!reader->in_record && !queue->per_record);
  reader->overlap_length = reader->in_record ? queue->scheme.k - 1 : 0;
  memcpy(reader->overlap, letters + *length - reader->overlap_length, reader->overlap_length);
  return SPATE_OK;
}

static spate_status read_piece(struct genome_reader *reader, const struct file_queue *queue,
                               struct text_batch *batch) {
  struct genome_file *file = reader->file;
  struct segment segment = {batch->bytes};
  bool ended = false;
  if (!reader->sequence)
    TRY(open_file(reader));
  TRY(read_letters(reader, queue, batch->text + batch->bytes, batch->capacity - batch->bytes,
                   &segment.length, &ended));
  uint64_t row = file->rows.names.count - 1;
  const struct letter_counts *counts = &reader->counts;
  file->rows.facts[row] = (struct genome_facts){counts->bases, counts->records, gc_share(counts),
                                                .plain_bases = counts->plain};
  segment.least_score =
      lowest_score(&queue->scheme, file->rows.scores + row * queue->scheme.buckets);
  file->open_pieces++;
  batch->segments[batch->count] = segment;
  batch->pieces[batch->count++] = (struct piece){file, row};
  batch->bytes += (uint32_t)round_up(segment.length, SEGMENT_ALIGNMENT);
  if (ended)
    close_file(reader);
  return SPATE_OK;
}

spate_status reader_fill(struct genome_reader *reader, struct file_queue *queue,
                         struct text_batch *batch) {
  batch->bytes = batch->count = 0;
  while (batch->count < batch->most_segments &&
         batch->bytes + LEAST_SEGMENT_ROOM <= batch->capacity) {
    if (!reader->file)
      take_file(reader, queue);
    if (!reader->file)
      break;
    spate_status status = read_piece(reader, queue, batch);
    if (queue->skip_bad && (status == SPATE_ERROR_INPUT || status == SPATE_ERROR_IO)) {
      struct genome_file *file = reader->file;
      status = text_copy(&file->pool, whole_text(spate_error_message()), &file->failure);
      close_file(reader);
    }
    TRY(status);
  }
  return SPATE_OK;
}
