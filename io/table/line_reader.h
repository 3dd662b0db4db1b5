/* The lines of a text file, or of a byte range of one. Any line end will do, the last line needs
 * none, and a UTF-8 byte-order mark is dropped. */
#pragma once

#include <stdarg.h>

#include "io/input_stream.h"
#include "io/text.h"

/* Bytes after the buffer's last line that may be read, so that digits can be taken by the word. */
enum { LINE_SLACK = 16 };

struct line_reader {
  const char *name;
  /* Whole lines, each ending in '\n'. A parser may take some itself, if it counts them. */
  char *at;
  char *limit;
  uint64_t line; /* of the latest line taken, from 1 at the start of the range */
  size_t wanted; /* the buffer doubles at each read until it holds this many bytes */

  struct pool *pool;
  struct input_stream *stream; /* NULL for a range */
  int descriptor;
  uint64_t range_start;
  uint64_t range_end;
  char *buffer;
  size_t capacity;
  size_t filled;
  uint64_t buffer_offset; /* in the file */
  bool ended;
  bool returns_end_lines; /* the file has carriage returns and no line feeds */
  bool marked;
  uint64_t marked_offset;
  uint64_t marked_line;
};

/* Both keep their memory and their file in the pool. The reader must stay at its address. */
spate_status line_reader_open(struct line_reader *reader, struct pool *pool, const char *path);
/* For an uncompressed file. It has no lines until it is given a range. */
spate_status line_reader_open_ranges(struct line_reader *reader, struct pool *pool,
                                     const char *path);

/* Moves on to the lines that start in [start, end). `start` is 0, or follows the byte-order mark,
 * only if `at_line_start`. */
spate_status line_reader_take_range(struct line_reader *reader, uint64_t start, uint64_t end,
                                    bool at_line_start);

/* Makes `at` less than `limit`, unless there are no more lines. */
spate_status line_reader_fill(struct line_reader *reader);

/* The line at that place in the buffer, without its line end. Gives its size with it. */
static inline size_t line_at(const char *at, struct text *line) {
  size_t length = (size_t)((const char *)rawmemchr(at, '\n') - at);
  *line = (struct text){at, length};
  while (line->length > 0 && at[line->length - 1] == '\r')
    line->length--;
  return length + 1;
}

/* Without its line end; `start` is NULL after the last. Valid until the next line is taken. */
spate_status line_reader_next(struct line_reader *reader, struct text *line);

/* Where the next line starts in the file. */
static inline uint64_t line_reader_offset(const struct line_reader *reader) {
  return reader->buffer_offset + (uint64_t)(reader->at - reader->buffer);
}

/* To look ahead: all from the mark on stays in memory until the rewind. */
void line_reader_mark(struct line_reader *reader);
void line_reader_rewind(struct line_reader *reader);

#define HAS_ZERO_BYTE "there is a zero byte, so this is binary data or UTF-16 and not UTF-8 text"

/* The number of the latest line in the whole file. For a range this reads all that lies before it,
 * so it is only for messages. */
uint64_t line_in_file(const struct line_reader *reader);

/* Puts the file and the line before the error's message. */
void locate_error(const char *name, uint64_t line);

/* An error's message, or a warning, about any line of a file. */
#define ERROR_AT(name, line, ...) (error_set(__VA_ARGS__), locate_error(name, line))
#define WARN_AT(team, name, line, ...)                                                             \
  (ERROR_AT(name, line, __VA_ARGS__), team_warn(team, "%s", spate_error_message()))

/* The same about the reader's latest line. LINE_FAIL also gives the status of bad input. */
#define LINE_ERROR(reader, ...) ERROR_AT((reader)->name, line_in_file(reader), __VA_ARGS__)
#define LINE_FAIL(reader, ...) (LINE_ERROR(reader, __VA_ARGS__), SPATE_ERROR_INPUT)
#define LINE_WARN(team, reader, ...)                                                               \
  WARN_AT(team, (reader)->name, line_in_file(reader), __VA_ARGS__)
