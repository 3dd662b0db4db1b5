/* An entry is a head, the path, the rows' four arrays and a checksum of them all. A part ends at
 * the first entry that a kill or a crash has torn. */
#include "io/genome/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/fault.h"

static const char PART_PREFIX[] = "spate-part-";
static const char MAGIC[8] = "SPATECKP";
enum { VERSION = 1, SECTIONS = 6, FIRST_ROW_SECTION = 2 };

struct head {
  char magic[sizeof MAGIC];
  uint32_t version;
  uint32_t is_fastq;
  uint64_t job;
  struct file_stamp stamp;
  uint32_t path_bytes;
  uint32_t rows;
  uint64_t name_bytes;
};

struct entry {
  struct {
    const void *data;
    uint64_t bytes;
  } sections[SECTIONS];
};

static struct entry entry_of(const struct head *head, const struct genome_file *file,
                             uint32_t buckets) {
  const struct sketch_rows *rows = &file->rows;
  return (struct entry){{
      {head, sizeof *head},
      {file->path.start, head->path_bytes},
      {rows->names.offsets, (head->rows + 1ULL) * sizeof *rows->names.offsets},
      {rows->names.bytes, head->name_bytes},
      {rows->facts, head->rows * sizeof *rows->facts},
      {rows->scores, (uint64_t)head->rows * buckets * sizeof *rows->scores},
  }};
}

static uint64_t checksum_of(const struct entry *entry) {
  uint64_t checksum = 0;
  for (int i = 0; i < SECTIONS; i++)
    checksum = XXH64(entry->sections[i].data, entry->sections[i].bytes, checksum);
  return checksum;
}

static void close_part(void *owner, void *part, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  (void)fclose(part);
}

static spate_status fail_to_keep(const struct checkpoint *checkpoint, int cause) {
  return FAIL(SPATE_ERROR_IO, "cannot keep finished sketches in %s: %s", checkpoint->folder,
              strerror(cause));
}

static spate_status create_part(struct checkpoint *checkpoint, struct pool *pool) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%sXXXXXX", checkpoint->folder, PART_PREFIX);
  if (mkdir(checkpoint->folder, 0777) != 0 && errno != EEXIST)
    return fail_to_keep(checkpoint, errno);
  int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor < 0)
    return fail_to_keep(checkpoint, errno);
  FILE *part = fdopen(descriptor, "w");
  if (!part) {
    close(descriptor);
    return fail_to_keep(checkpoint, ENOMEM);
  }
  TRY(pool_adopt(pool, part, 0, close_part, NULL));
  checkpoint->part = part;
  return SPATE_OK;
}

spate_status checkpoint_keep(struct checkpoint *checkpoint, struct pool *pool,
                             const struct genome_file *file) {
  /* A pipe has no stamp, as what it gave once it need not give again. */
  if (!checkpoint->folder || (!file->stamp.bytes && !file->stamp.modified))
    return SPATE_OK;
  if (!checkpoint->part)
    TRY(create_part(checkpoint, pool));
  struct head head = {.version = VERSION,
                      .is_fastq = file->is_fastq,
                      .job = checkpoint->job,
                      .stamp = file->stamp,
                      .path_bytes = (uint32_t)file->path.length,
                      .rows = (uint32_t)file->rows.names.count,
                      .name_bytes = string_table_bytes(&file->rows.names)};
  memcpy(head.magic, MAGIC, sizeof MAGIC);
  struct entry entry = entry_of(&head, file, checkpoint->buckets);
  uint64_t checksum = checksum_of(&entry);
  for (int i = 0; i < SECTIONS; i++)
    (void)fwrite(entry.sections[i].data, 1, entry.sections[i].bytes, checkpoint->part);
  (void)fwrite(&checksum, sizeof checksum, 1, checkpoint->part);
  if (fflush(checkpoint->part) != 0 || ferror(checkpoint->part))
    return fail_to_keep(checkpoint, errno);
  return fault_strikes("write") ? fail_to_keep(checkpoint, ENOSPC) : SPATE_OK;
}

static bool read_exactly(FILE *part, const void *to, uint64_t bytes) {
  return fread((void *)to, 1, bytes, part) == bytes;
}

/* Finishes the file, unless the entry is torn. */
static spate_status read_rows(FILE *part, const struct head *head, uint32_t buckets,
                              struct genome_file *file) {
  struct sketch_rows *rows = &file->rows;
  rows->names.count = head->rows;
  TRY(HOST_ARRAY(&file->pool, rows->names.offsets, head->rows + 1ULL));
  TRY(HOST_ARRAY(&file->pool, rows->names.bytes, head->name_bytes));
  TRY(HOST_ARRAY(&file->pool, rows->facts, head->rows));
  TRY(HOST_ARRAY(&file->pool, rows->scores, (uint64_t)head->rows * buckets));
  struct entry entry = entry_of(head, file, buckets);
  uint64_t checksum = 0;
  bool whole = true;
  for (int i = FIRST_ROW_SECTION; i < SECTIONS; i++)
    whole &= read_exactly(part, entry.sections[i].data, entry.sections[i].bytes);
  if (whole && read_exactly(part, &checksum, sizeof checksum) && checksum == checksum_of(&entry)) {
    file->state = FILE_FINISHED;
    file->is_fastq = head->is_fastq;
  } else {
    pool_release(&file->pool);
    *rows = (struct sketch_rows){0};
  }
  return SPATE_OK;
}

struct files_by_path {
  struct genome_file *files;
  struct string_table paths;
  struct string_index index;
};

static spate_status read_part(const struct checkpoint *checkpoint, const char *name,
                              const struct files_by_path *own) {
  SCOPED_POOL(scratch);
  struct stat facts;
  FILE *part = stat(name, &facts) == 0 ? fopen(name, "re") : NULL;
  if (!part)
    return FAIL(SPATE_ERROR_IO, "cannot resume from %s: %s", name, strerror(errno));
  TRY(pool_adopt(&scratch, part, 0, close_part, NULL));
  struct head head;
  char path[PATH_MAX];
  for (uint64_t at = 0, size = (uint64_t)facts.st_size; fseeko(part, (off_t)at, SEEK_SET) == 0;) {
    if (!read_exactly(part, &head, sizeof head) || memcmp(head.magic, MAGIC, sizeof MAGIC) != 0)
      break;
    if (head.version > VERSION)
      return FAIL(SPATE_ERROR_INPUT, "%s is from a newer release of Spate; use that, or remove it",
                  checkpoint->folder);
    if (head.job != checkpoint->job || head.path_bytes > sizeof path || head.name_bytes > size ||
        !read_exactly(part, path, head.path_bytes))
      break;
    struct entry entry = entry_of(&head, &(struct genome_file){0}, checkpoint->buckets);
    at += sizeof(uint64_t);
    for (int i = 0; i < SECTIONS; i++)
      at += entry.sections[i].bytes;
    uint32_t place =
        string_index_find(&own->index, &own->paths, (struct text){path, head.path_bytes});
    if (at > size || place == NO_STRING)
      continue;
    struct genome_file *file = &own->files[place];
    if (file->state == FILE_UNREAD && file->stamp.bytes == head.stamp.bytes &&
        file->stamp.modified == head.stamp.modified)
      TRY(read_rows(part, &head, checkpoint->buckets, file));
  }
  return SPATE_OK;
}

/* The path of the folder's next part, if it has another. */
static bool next_part(DIR *listing, const char *folder, char path[PATH_MAX]) {
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (strncmp(entry->d_name, PART_PREFIX, strlen(PART_PREFIX)) == 0)
      return snprintf(path, PATH_MAX, "%s/%s", folder, entry->d_name) < PATH_MAX;
  }
  return false;
}

static uint64_t job_digest(const struct file_queue *queue, const struct kmer_set *blacklist) {
  enum { FILES, RECORDS, POOLED };
  uint64_t unit = queue->pooled_name ? POOLED : queue->per_record ? RECORDS : FILES;
  const struct sketch_scheme *scheme = &queue->scheme;
  const uint64_t parameters[] = {scheme->k,          scheme->buckets, scheme->exponent_bits,
                                 scheme->bbtools,    scheme->seed,    unit,
                                 blacklist->identity};
  uint64_t digest = 0;
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    digest = random_u64(digest, parameters[i]);
  return digest;
}

spate_status checkpoint_resume(struct checkpoint *checkpoint, const char *folder,
                               const struct kmer_set *blacklist, struct file_queue *queue,
                               uint64_t *resumed) {
  SCOPED_POOL(scratch);
  struct files_by_path own = {queue->files};
  *checkpoint = (struct checkpoint){folder, job_digest(queue, blacklist), queue->scheme.buckets};
  if (!folder || !queue->count)
    return SPATE_OK;
  for (uint64_t i = 0; i < queue->count; i++)
    TRY(string_table_add(&own.paths, &scratch, queue->files[i].path));
  TRY(string_index_update(&own.index, &own.paths, &scratch));
  DIR *listing = opendir(folder);
  if (!listing)
    return SPATE_OK;
  spate_status status = SPATE_OK;
  for (char path[PATH_MAX]; status == SPATE_OK && next_part(listing, folder, path);)
    status = read_part(checkpoint, path, &own);
  closedir(listing);
  for (uint64_t i = 0; i < queue->count; i++)
    *resumed += queue->files[i].state == FILE_FINISHED;
  return status;
}

void checkpoint_remove(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  for (char path[PATH_MAX]; next_part(listing, folder, path);)
    unlink(path);
  closedir(listing);
  rmdir(folder);
}
