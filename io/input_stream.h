/* The bytes of a file or of standard input ("-"), unpacked if they are gzip, xz, bzip2 or zstd.
 * All members are read and all checksums verified, and a file that changes meanwhile is bad input.
 * A stream belongs to one thread at a time. */
#pragma once

#include "base/pool.h"
#include "io/input_identity.h"

struct input_stream;

/* The path, or "standard input". */
const char *input_name(const char *path);

/* The pool closes the stream. The path must outlive it. */
spate_status input_stream_open(struct pool *pool, const char *path, struct input_stream **opened);

/* Fills the buffer; `*count` is less than `capacity` only at the end. Damage may show only when
 * the end is read, so trust nothing until then. */
spate_status input_stream_read(struct input_stream *stream, void *buffer, size_t capacity,
                               size_t *count);

/* The same for the bytes of an uncompressed file from `offset` on. Threads share the copying. */
spate_status input_read_at(const char *name, int descriptor, uint64_t offset, char *buffer,
                           size_t capacity, size_t *count);

/* Damage to compressed data may first show as nonsense in the text. After such a failure, this
 * reads on for a while, and replaces the message if it finds that cause. */
void input_stream_explain_failure(struct input_stream *stream);

const struct input_file *input_stream_file(const struct input_stream *stream);

/* "gzip", "xz", "bzip2", "zstd", or NULL for none. */
const char *input_stream_compression(const struct input_stream *stream);
