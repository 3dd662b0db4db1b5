#include "io/table/line_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/interrupt.h"

enum { LIKELY_LINE_BYTES = 1 << 12, FIRST_CAPACITY = 1 << 18, MOST_CAPACITY = 1 << 30 };

static spate_status read_bytes(struct line_reader *reader, char *to, size_t room, size_t *count) {
  if (reader->stream)
    return input_stream_read(reader->stream, to, room, count);
  return input_read_at(reader->name, reader->descriptor, reader->buffer_offset + reader->filled, to,
                       room, count);
}

/* Drops what has been taken, and grows the buffer if that frees too little. */
static spate_status make_room(struct line_reader *reader) {
  size_t taken = reader->buffer ? (size_t)(reader->at - reader->buffer) : 0;
  size_t dropped = reader->marked ? reader->marked_offset - reader->buffer_offset : taken;
  if (reader->buffer && dropped > 0)
    memmove(reader->buffer, reader->buffer + dropped, reader->filled - dropped);
  reader->filled -= dropped;
  reader->buffer_offset += dropped;
  if ((reader->filled >= reader->capacity / 2 || reader->capacity < reader->wanted) &&
      reader->capacity < MOST_CAPACITY) {
    reader->capacity = max_u64(FIRST_CAPACITY, 2 * reader->capacity);
    TRY(HOST_RESIZE(reader->pool, reader->buffer, reader->capacity + 1 + LINE_SLACK));
  }
  reader->at = reader->limit = reader->buffer + (taken - dropped);
  if (reader->filled < reader->capacity)
    return SPATE_OK;
  reader->line++;
  return LINE_FAIL(reader, "the line is longer than 1 GiB");
}

static void convert_returns(struct line_reader *reader, char *fresh, size_t count) {
  if (reader->stream && reader->buffer_offset == 0 && fresh == reader->buffer)
    reader->returns_end_lines = !memchr(fresh, '\n', count) && count > 0 &&
                                memchr(fresh, '\r', reader->ended ? count : count - 1);
  for (size_t i = 0; reader->returns_end_lines && i < count; i++)
    if (fresh[i] == '\r')
      fresh[i] = '\n';
}

static void find_limit(struct line_reader *reader) {
  char *end = reader->buffer + reader->filled;
  if (reader->range_end - reader->buffer_offset <= reader->filled) {
    char *last_byte = reader->buffer + (reader->range_end - reader->buffer_offset - 1);
    char *closing = memchr(last_byte, '\n', (size_t)(end - last_byte));
    if (closing) {
      reader->limit = closing + 1;
      reader->ended = true;
      return;
    }
  }
  char *last = memrchr(reader->at, '\n', (size_t)(end - reader->at));
  reader->limit = last ? last + 1 : reader->at;
}

spate_status line_reader_fill(struct line_reader *reader) {
  while (reader->at == reader->limit && !reader->ended) {
    TRY(interrupt_poll());
    TRY(make_room(reader));
    char *fresh = reader->buffer + reader->filled;
    size_t room = reader->capacity - reader->filled;
    uint64_t offset = reader->buffer_offset + reader->filled;
    if (!reader->stream && offset < reader->range_end)
      room = min_u64(room, reader->range_end - offset + LIKELY_LINE_BYTES);
    size_t count;
    TRY(read_bytes(reader, fresh, room, &count));
    reader->ended = count < room;
    convert_returns(reader, fresh, count);
    reader->filled += count;
    if (reader->ended && fresh + count > reader->at && fresh[(ptrdiff_t)count - 1] != '\n')
      reader->buffer[reader->filled++] = '\n';
    memset(reader->buffer + reader->filled, 0, LINE_SLACK);
    find_limit(reader);
  }
  return SPATE_OK;
}

spate_status line_reader_next(struct line_reader *reader, struct text *line) {
  *line = (struct text){NULL, 0};
  TRY(line_reader_fill(reader));
  if (reader->at == reader->limit)
    return SPATE_OK;
  reader->at += line_at(reader->at, line);
  reader->line++;
  return SPATE_OK;
}

spate_status line_reader_open(struct line_reader *reader, struct pool *pool, const char *path) {
  *reader = (struct line_reader){.name = input_name(path), .pool = pool, .range_end = UINT64_MAX};
  TRY(input_stream_open(pool, path, &reader->stream));
  TRY(line_reader_fill(reader));
  if (memcmp(reader->at, "\xEF\xBB\xBF", 3) == 0)
    reader->at += 3;
  if (memcmp(reader->at, "\xFF\xFE", 2) == 0 || memcmp(reader->at, "\xFE\xFF", 2) == 0)
    return FAIL(SPATE_ERROR_INPUT,
                "%s is UTF-16 text; save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8",
                reader->name);
  return SPATE_OK;
}

static void close_file(void *owner, void *memory, uint64_t descriptor) {
  (void)owner;
  (void)memory;
  close((int)descriptor);
}

spate_status line_reader_open_ranges(struct line_reader *reader, struct pool *pool,
                                     const char *path) {
  *reader = (struct line_reader){.name = path, .pool = pool, .ended = true};
  reader->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (reader->descriptor < 0)
    return FAIL(SPATE_ERROR_INPUT, "cannot open %s: %s; all ranks must see the same file", path,
                strerror(errno));
  return pool_adopt(pool, reader, (uint64_t)reader->descriptor, close_file, NULL);
}

spate_status line_reader_take_range(struct line_reader *reader, uint64_t start, uint64_t end,
                                    bool at_line_start) {
  reader->at = reader->limit = reader->buffer;
  reader->filled = reader->range_start = 0;
  reader->range_end = end;
  reader->buffer_offset = at_line_start ? start : start - 1;
  reader->ended = start >= end;
  struct text earlier;
  if (!at_line_start)
    TRY(line_reader_next(reader, &earlier));
  reader->range_start = line_reader_offset(reader);
  reader->line = 0;
  return SPATE_OK;
}

void line_reader_mark(struct line_reader *reader) {
  reader->marked = true;
  reader->marked_offset = line_reader_offset(reader);
  reader->marked_line = reader->line;
}

void line_reader_rewind(struct line_reader *reader) {
  reader->marked = false;
  reader->at = reader->buffer + (reader->marked_offset - reader->buffer_offset);
  reader->line = reader->marked_line;
}

uint64_t line_in_file(const struct line_reader *reader) {
  char block[1 << 16];
  uint64_t lines = reader->line;
  for (uint64_t done = 0; done < reader->range_start;) {
    ssize_t got = pread(reader->descriptor, block,
                        min_u64(sizeof block, reader->range_start - done), (off_t)done);
    if (got <= 0)
      break;
    for (ssize_t i = 0; i < got; i++)
      lines += block[i] == '\n';
    done += (uint64_t)got;
  }
  return lines;
}

void locate_error(const char *name, uint64_t line) {
  error_set("%s, line %" PRIu64 ": %s", name, line, spate_error_message());
}
