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
enum { VERSION = 1, SECTIONS = 6 };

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

struct section {
  const void *data;
  uint64_t bytes;
};

struct checkpoint_places {
  struct section sections[SECTIONS];
};

enum { FIRST_ROW_SECTION = 2 };

static struct checkpoint_places layout_of(const struct head *head,
                                          const struct checkpoint_entry *entry, uint32_t buckets) {
  const struct sketch_rows *rows = &entry->rows;
  return (struct checkpoint_places){{
      {head, sizeof *head},
      {entry->path.start, head->path_bytes},
      {rows->names.offsets, (head->rows + 1ULL) * sizeof *rows->names.offsets},
      {rows->names.bytes, head->name_bytes},
      {rows->facts, head->rows * sizeof *rows->facts},
      {rows->scores, (uint64_t)head->rows * buckets * sizeof *rows->scores},
  }};
}

static uint64_t checksum_of(const struct checkpoint_places *layout) {
  uint64_t checksum = 0;
  for (int i = 0; i < SECTIONS; i++)
    checksum = XXH64(layout->sections[i].data, layout->sections[i].bytes, checksum);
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

spate_status checkpoint_append(struct checkpoint *checkpoint, struct pool *pool,
                               const struct checkpoint_entry *entry) {
  if (!checkpoint->part)
    TRY(create_part(checkpoint, pool));
  struct head head = {.version = VERSION,
                      .is_fastq = entry->is_fastq,
                      .job = checkpoint->job,
                      .stamp = entry->stamp,
                      .path_bytes = (uint32_t)entry->path.length,
                      .rows = (uint32_t)entry->rows.names.count,
                      .name_bytes = string_table_bytes(&entry->rows.names)};
  memcpy(head.magic, MAGIC, sizeof MAGIC);
  struct checkpoint_places layout = layout_of(&head, entry, checkpoint->buckets);
  uint64_t checksum = checksum_of(&layout);
  for (int i = 0; i < SECTIONS; i++)
    (void)fwrite(layout.sections[i].data, 1, layout.sections[i].bytes, checkpoint->part);
  (void)fwrite(&checksum, sizeof checksum, 1, checkpoint->part);
  if (fflush(checkpoint->part) != 0 || ferror(checkpoint->part))
    return fail_to_keep(checkpoint, errno);
  return fault_strikes("write") ? fail_to_keep(checkpoint, ENOSPC) : SPATE_OK;
}

static bool read_exactly(FILE *part, const void *to, uint64_t bytes) {
  return fread((void *)to, 1, bytes, part) == bytes;
}

static spate_status read_rows(const struct checkpoint *checkpoint, FILE *part,
                              const struct head *head, struct checkpoint_entry *entry,
                              const struct checkpoint_visitor *visitor) {
  SCOPED_POOL(scratch);
  struct sketch_rows *rows = &entry->rows;
  rows->names.count = head->rows;
  TRY(HOST_ARRAY(&scratch, rows->names.offsets, head->rows + 1ULL));
  TRY(HOST_ARRAY(&scratch, rows->names.bytes, head->name_bytes));
  TRY(HOST_ARRAY(&scratch, rows->facts, head->rows));
  TRY(HOST_ARRAY(&scratch, rows->scores, (uint64_t)head->rows * checkpoint->buckets));
  struct checkpoint_places layout = layout_of(head, entry, checkpoint->buckets);
  uint64_t checksum = 0;
  bool whole = true;
  for (int i = FIRST_ROW_SECTION; i < SECTIONS; i++)
    whole &= read_exactly(part, layout.sections[i].data, layout.sections[i].bytes);
  if (whole && read_exactly(part, &checksum, sizeof checksum) && checksum == checksum_of(&layout))
    return visitor->take(visitor->user, entry);
  return SPATE_OK;
}

static spate_status read_part(const struct checkpoint *checkpoint, FILE *part, uint64_t size,
                              const struct checkpoint_visitor *visitor) {
  struct head head;
  char path[PATH_MAX];
  for (uint64_t at = 0; fseeko(part, (off_t)at, SEEK_SET) == 0;) {
    if (!read_exactly(part, &head, sizeof head) || memcmp(head.magic, MAGIC, sizeof MAGIC) != 0)
      break;
    if (head.version > VERSION)
      return FAIL(SPATE_ERROR_INPUT, "%s is from a newer release of Spate; use that, or remove it",
                  checkpoint->folder);
    if (head.job != checkpoint->job || head.path_bytes > sizeof path || head.name_bytes > size ||
        !read_exactly(part, path, head.path_bytes))
      break;
    struct checkpoint_entry entry = {
        .path = {path, head.path_bytes}, .stamp = head.stamp, .is_fastq = head.is_fastq};
    struct checkpoint_places layout = layout_of(&head, &entry, checkpoint->buckets);
    at += sizeof(uint64_t);
    for (int i = 0; i < SECTIONS; i++)
      at += layout.sections[i].bytes;
    if (at <= size && visitor->wants(visitor->user, &entry))
      TRY(read_rows(checkpoint, part, &head, &entry, visitor));
  }
  return SPATE_OK;
}

/* The path of the folder's next part, if it has another. */
static bool next_part(DIR *listing, const char *folder, char path[PATH_MAX]) {
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    if (strncmp(entry->d_name, PART_PREFIX, strlen(PART_PREFIX)) == 0)
      return snprintf(path, PATH_MAX, "%s/%s", folder, entry->d_name) < PATH_MAX;
  }
  return false;
}

spate_status checkpoint_read(const struct checkpoint *checkpoint,
                             const struct checkpoint_visitor *visitor) {
  DIR *listing = opendir(checkpoint->folder);
  char path[PATH_MAX];
  spate_status status = SPATE_OK;
  while (status == SPATE_OK && next_part(listing, checkpoint->folder, path)) {
    FILE *part = fopen(path, "re");
    struct stat facts;
    if (part && fstat(fileno(part), &facts) == 0)
      status = read_part(checkpoint, part, (uint64_t)facts.st_size, visitor);
    else
      status = FAIL(SPATE_ERROR_IO, "cannot resume from %s: %s", path, strerror(errno));
    if (part)
      (void)fclose(part);
  }
  if (listing)
    closedir(listing);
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
