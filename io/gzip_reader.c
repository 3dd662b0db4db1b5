/* ISA-L inflates genomes faster than zlib, and that is the slowest step of sketching. */
#include "io/gzip_reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "io/input_observer.h"

/* ISA-L wants a member's header in one piece. */
enum { HEADER_BYTES = 1 << 16 };

/* Afterwards there are `least` unread bytes, or all that the file has left. */
static spate_status top_up(struct gzip_reader *reader, uint32_t least) {
  struct inflate_state *state = &reader->state;
  if (state->avail_in >= least)
    return SPATE_OK;
  if (state->avail_in)
    memmove(reader->packed, state->next_in, state->avail_in);
  state->next_in = reader->packed;
  for (ssize_t got = 1; got != 0 && state->avail_in < least;) {
    got = read(reader->descriptor, reader->packed + state->avail_in,
               sizeof reader->packed - state->avail_in);
    if (got < 0 && errno != EINTR)
      return fail_to_read(reader->name, errno);
    uint32_t added = got > 0 ? (uint32_t)got : 0;
    fingerprint_add(&reader->raw, reader->packed + state->avail_in, added);
    state->avail_in += added;
    /* A slow pipe takes long to fill a block. The stream passes a failure on. */
    (void)input_tell_observer();
  }
  return SPATE_OK;
}

static void skip(struct inflate_state *state, uint32_t bytes) {
  state->next_in += bytes;
  state->avail_in -= bytes;
}

/* BGZF's members are small, so a file that was cut between two is whole as gzip. But each has the
 * extra field BC, and a finished file ends in an empty one. */
static bool is_bgzf_block(const struct inflate_state *state) {
  enum { FLAGS = 3, HAS_EXTRA = 4, FIRST_FIELD = 12, FIELD_HEAD_BYTES = 4 };
  return state->avail_in >= FIRST_FIELD + FIELD_HEAD_BYTES && state->next_in[FLAGS] & HAS_EXTRA &&
         memcmp(state->next_in + FIRST_FIELD, "BC\2\0", FIELD_HEAD_BYTES) == 0;
}

static spate_status fail_as_damaged(const struct gzip_reader *reader, const char *how) {
  return FAIL(SPATE_ERROR_INPUT, "%s: the gzip data is %s", reader->name, how);
}

static spate_status fail_as_unfinished(const struct gzip_reader *reader) {
  return FAIL(SPATE_ERROR_INPUT, "%s is truncated: it was cut short before BGZF's end marker",
              reader->name);
}

static spate_status inflate_some(struct gzip_reader *reader) {
  struct inflate_state *state = &reader->state;
  if (!reader->in_member && *state->next_in == 0) {
    skip(state, 1); /* padding, as tapes and some archivers leave */
    return SPATE_OK;
  }
  if (!reader->in_member) {
    bool is_bgzf = is_bgzf_block(state);
    if (reader->owes_end_marker && !is_bgzf)
      return state->next_in[0] == 0x1f ? fail_as_unfinished(reader)
                                       : fail_as_damaged(reader, "corrupt");
    reader->owes_end_marker = is_bgzf;
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
  }
  uint32_t had = state->avail_in;
  uint32_t room = state->avail_out;
  if (isal_inflate(state) != ISAL_DECOMP_OK)
    return fail_as_damaged(reader, "corrupt");
  reader->in_member = state->block_state != ISAL_BLOCK_FINISH;
  if (!reader->in_member && state->total_out == 0)
    reader->owes_end_marker = false;
  if (reader->in_member && state->avail_in == had && state->avail_out == room)
    return fail_as_damaged(reader, had ? "corrupt" : "truncated");
  return SPATE_OK;
}

spate_status gzip_read(struct gzip_reader *reader, void *buffer, uint32_t capacity, size_t *count) {
  struct inflate_state *state = &reader->state;
  *count = 0;
  if (!reader->started) {
    isal_inflate_init(state);
    TRY(top_up(reader, 2));
    reader->is_gzip = state->avail_in >= 2 && memcmp(state->next_in, "\x1f\x8b", 2) == 0;
    reader->started = true;
  }
  state->next_out = buffer;
  state->avail_out = capacity;
  while (state->avail_out) {
    TRY(top_up(reader, reader->is_gzip && !reader->in_member ? HEADER_BYTES : 1));
    if (!state->avail_in && !reader->in_member)
      return reader->owes_end_marker ? fail_as_unfinished(reader) : SPATE_OK;
    if (!reader->is_gzip) {
      *count = min_u32(state->avail_in, capacity);
      memcpy(buffer, state->next_in, *count);
      skip(state, (uint32_t)*count);
      break;
    }
    TRY(inflate_some(reader));
    *count = capacity - state->avail_out;
  }
  return SPATE_OK;
}
