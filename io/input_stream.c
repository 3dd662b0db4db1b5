/* The bytes go through gzip_reader and then libarchive, and each leaves alone what it does not
 * unpack. libarchive could inflate too, but does not verify gzip's checksum. A large
 * file that neither unpacks is read directly. */
#include "io/input_stream.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/interrupt.h"
#include "io/gzip_reader.h"
#include "io/input_list.h"
#include "io/input_observer.h"

enum { BLOCK_BYTES = 1 << 17, MOST_EXPLAINING_BYTES = 1 << 26 };

struct input_stream {
  struct input_file file;
  struct gzip_reader gzip;
  struct archive *archive;
  spate_status failure; /* whose message is set */
  bool ended;
  bool is_direct;
  uint64_t offset; /* if it is */
  char block[BLOCK_BYTES];
};

const char *input_name(const char *path) {
  return strcmp(path, "-") == 0 ? "standard input" : path;
}

static la_ssize_t read_gzip_layer(struct archive *archive, void *user, const void **block) {
  (void)archive;
  struct input_stream *stream = user;
  *block = stream->block;
  size_t count = 0;
  if (stream->failure == SPATE_OK)
    stream->failure = gzip_read(&stream->gzip, stream->block, BLOCK_BYTES, &count);
  if (input_file_check(&stream->file) != SPATE_OK) /* a change explains any failure */
    stream->failure = SPATE_ERROR_INPUT;
  else if (stream->failure == SPATE_OK && fault_strikes("read"))
    stream->failure = fail_to_read(stream->file.name, EIO);
  return stream->failure == SPATE_OK ? (la_ssize_t)count : -1;
}

static spate_status fail_to_unpack(struct input_stream *stream) {
  if (stream->failure != SPATE_OK)
    return stream->failure;
  const char *cause = archive_error_string(stream->archive);
  stream->failure = FAIL(SPATE_ERROR_INPUT, "%s: the compressed data is truncated or corrupt (%s)",
                         stream->file.name, cause ? cause : "no detail");
  return stream->failure;
}

static void close_stream(void *owner, void *memory, uint64_t bytes) {
  (void)memory;
  (void)bytes;
  struct input_stream *stream = owner;
  if (stream->archive)
    archive_read_free(stream->archive);
  if (stream->gzip.descriptor < 0)
    return;
  if (lseek(stream->gzip.descriptor, 0, SEEK_CUR) < 0)
    remember_piped_input(&stream->gzip.raw);
  close(stream->gzip.descriptor);
}

static spate_status start_unpacking(struct input_stream *stream) {
  stream->archive = archive_read_new();
  if (!stream->archive)
    return fail_to_read(stream->file.name, ENOMEM);
  archive_read_support_filter_xz(stream->archive);
  archive_read_support_filter_bzip2(stream->archive);
  archive_read_support_filter_zstd(stream->archive);
  archive_read_support_format_raw(stream->archive);
  archive_read_support_format_empty(stream->archive);
  if (archive_read_open(stream->archive, stream, NULL, read_gzip_layer, NULL) != ARCHIVE_OK)
    return fail_to_unpack(stream);
  struct archive_entry *entry;
  int code = archive_read_next_header(stream->archive, &entry);
  stream->ended = code == ARCHIVE_EOF;
  return code == ARCHIVE_OK || stream->ended ? stream->failure : fail_to_unpack(stream);
}

spate_status input_stream_open(struct pool *pool, const char *path, struct input_stream **opened) {
  struct input_stream *stream;
  TRY(HOST_ARRAY(pool, stream, 1));
  const char *name = input_name(path);
  stream->gzip.descriptor = -1;
  TRY(pool_adopt(pool, stream->block, 0, close_stream, stream));
  int descriptor = name == path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  if (descriptor < 0)
    return FAIL(SPATE_ERROR_INPUT, "cannot open %s: %s", name, strerror(errno));
  stream->gzip.name = name;
  stream->gzip.descriptor = descriptor;
  stream->file = input_file_of(name, descriptor);
  TRY(inputs_add(path, stream->file.identity));
  *opened = stream;
  TRY(start_unpacking(stream));
  stream->is_direct = name == path && stream->file.identity.bytes > BLOCK_BYTES &&
                      !input_stream_compression(stream);
  return SPATE_OK;
}

spate_status input_read_at(const char *name, int descriptor, uint64_t offset, char *buffer,
                           size_t capacity, size_t *count) {
  size_t end = capacity;
  int cause = fault_strikes("read") ? EIO : 0;
#pragma omp parallel for if (capacity > 4 * (size_t)BLOCK_BYTES) schedule(dynamic)                 \
    reduction(min                                                                                  \
              : end) reduction(max                                                                 \
                               : cause)
  for (size_t first = 0; first < capacity; first += BLOCK_BYTES)
    for (size_t at = first, last = min_u64(first + BLOCK_BYTES, capacity);
         at < min_u64(last, end);) {
      ssize_t got = pread(descriptor, buffer + at, last - at, (off_t)(offset + at));
      if (got > 0) {
        at += (size_t)got;
      } else if (got == 0 || errno != EINTR) {
        cause = got ? errno : cause;
        end = at;
      }
    }
  *count = end;
  return cause ? fail_to_read(name, cause) : SPATE_OK;
}

static spate_status read_directly(struct input_stream *stream, void *buffer, size_t capacity,
                                  size_t *count) {
  const struct input_file *file = &stream->file;
  spate_status status =
      input_read_at(file->name, file->descriptor, stream->offset, buffer, capacity, count);
  stream->offset += *count;
  TRY(input_file_check(file));
  TRY(status);
  return input_tell_observer();
}

spate_status input_stream_read(struct input_stream *stream, void *buffer, size_t capacity,
                               size_t *count) {
  *count = 0;
  if (stream->is_direct)
    return read_directly(stream, buffer, capacity, count);
  while (*count < capacity && !stream->ended) {
    TRY(interrupt_poll());
    la_ssize_t got = archive_read_data(stream->archive, (char *)buffer + *count, capacity - *count);
    TRY(input_tell_observer());
    if (got < 0 || stream->failure != SPATE_OK)
      return fail_to_unpack(stream);
    stream->ended = got == 0;
    *count += (size_t)got;
  }
  return SPATE_OK;
}

const struct input_file *input_stream_file(const struct input_stream *stream) {
  return &stream->file;
}

const char *input_stream_compression(const struct input_stream *stream) {
  if (stream->gzip.is_gzip)
    return "gzip";
  switch (archive_filter_code(stream->archive, 0)) {
  case ARCHIVE_FILTER_XZ:
    return "xz";
  case ARCHIVE_FILTER_BZIP2:
    return "bzip2";
  case ARCHIVE_FILTER_ZSTD:
    return "zstd";
  default:
    return NULL;
  }
}

void input_stream_explain_failure(struct input_stream *stream) {
  if (!stream || !stream->archive || stream->failure != SPATE_OK ||
      !input_stream_compression(stream))
    return;
  char discarded[1 << 14];
  size_t count;
  for (size_t done = 0; done < MOST_EXPLAINING_BYTES && !stream->ended; done += count)
    if (input_stream_read(stream, discarded, sizeof discarded, &count) != SPATE_OK)
      return;
}
