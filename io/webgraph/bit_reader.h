/* Whole numbers from a file of bits, in the codes that WebGraph uses.
 *
 * No read fails. Past the file's end, or once the file cannot be read, all bits are ones, which is
 * a zero in every code, and a code too long to be sound gives OVERLONG. So a caller checks its
 * numbers' ranges, and now and then asks has_overrun. */
#pragma once

#include <endian.h>

#include "io/input_identity.h"

/* A peek gives at least PEEKED_BITS, and the greatest k keeps ζ of any sound number within them. */
enum { BIT_BUFFER_BYTES = 1 << 14, PEEKED_BITS = 57, MOST_VALUE_BITS = 40, MOST_ZETA_K = 16 };

#define OVERLONG (1ULL << PEEKED_BITS)

/* From 1 to MOST_ZETA_K, a code is Boldi and Vigna's ζ with that k. Elias's γ is the first. */
enum bit_code { CODE_UNARY, CODE_GAMMA, CODE_DELTA = MOST_ZETA_K + 1 };

/* Set the first two fields, and seek. */
struct bit_reader {
  const struct input_file *file;
  bool is_little_endian; /* each byte's lowest bit comes first, and each number's too */
  int failure;           /* as input_file_read gives it */
  uint64_t first;        /* the file's bit at the start of the buffer */
  uint64_t at;           /* bits from there */
  char buffer[BIT_BUFFER_BYTES + sizeof(uint64_t)];
};

void bit_reader_seek(struct bit_reader *reader, uint64_t bit);

static inline uint64_t bit_position(const struct bit_reader *reader) {
  return reader->first + reader->at;
}

static inline bool has_overrun(const struct bit_reader *reader) {
  return reader->failure || bit_position(reader) > 8 * reader->file->identity.bytes;
}

/* For a reader that has overrun in what belongs to this vertex. */
spate_status fail_as_overrun(const struct bit_reader *reader, uint64_t vertex);

static inline uint64_t peek_bits(struct bit_reader *reader) {
  if (__builtin_expect(reader->at >= 8 * BIT_BUFFER_BYTES, false))
    bit_reader_seek(reader, bit_position(reader));
  uint64_t word;
  memcpy(&word, reader->buffer + reader->at / 8, sizeof word);
  return reader->is_little_endian ? le64toh(word) >> reader->at % 8
                                  : be64toh(word) << reader->at % 8;
}

/* The zeros that a peeked word starts with, up to PEEKED_BITS. */
static inline unsigned zeros_of(const struct bit_reader *reader, uint64_t word) {
  return (unsigned)(reader->is_little_endian ? __builtin_ctzll(word | 1ULL << PEEKED_BITS)
                                             : __builtin_clzll(word | 1ULL << (63 - PEEKED_BITS)));
}

/* The number in `count` bits of a peeked word, after its first `skipped`. */
static inline uint64_t bits_of(const struct bit_reader *reader, uint64_t word, unsigned skipped,
                               unsigned count) {
  return reader->is_little_endian ? word >> skipped & ((1ULL << count) - 1)
                                  : word << skipped >> 1 >> (63 - count);
}

static inline uint64_t read_unary(struct bit_reader *reader) {
  for (uint64_t value = 0; value <= UINT32_MAX; value += PEEKED_BITS) {
    unsigned zeros = zeros_of(reader, peek_bits(reader));
    reader->at += zeros + (zeros < PEEKED_BITS);
    if (zeros < PEEKED_BITS)
      return value + zeros;
  }
  return OVERLONG;
}

/* With h = floor(log2(value + 1) / k): h in unary, and then value + 1 in hk + k bits. If it is
 * below 2^(hk + 1), it loses its highest one, and takes a bit less. */
static inline uint64_t read_zeta(struct bit_reader *reader, unsigned k) {
  uint64_t word = peek_bits(reader);
  unsigned skipped = zeros_of(reader, word) + 1;
  unsigned count = skipped * k - 1;
  unsigned least_bits = count + 1 - k;
  if (__builtin_expect(skipped + count >= PEEKED_BITS, false)) {
    if (least_bits > MOST_VALUE_BITS)
      return OVERLONG;
    reader->at += skipped;
    word = peek_bits(reader);
    skipped = 0;
  }
  uint64_t least = 1ULL << least_bits;
  uint64_t value = bits_of(reader, word, skipped, count);
  /* The same as value >= least, but the next code need not wait for `value`. */
  bool is_long =
      bits_of(reader, word, skipped + (reader->is_little_endian ? least_bits : 0), k - 1);
  reader->at += skipped + count + is_long;
  uint64_t rest = value + bits_of(reader, word, skipped + count, 1);
  return value + (is_long ? rest : least) - 1;
}

static inline uint64_t read_delta(struct bit_reader *reader) {
  uint64_t count = read_zeta(reader, 1);
  if (count > MOST_VALUE_BITS)
    return OVERLONG;
  uint64_t value = bits_of(reader, peek_bits(reader), 0, (unsigned)count);
  reader->at += count;
  return value + (1ULL << count) - 1;
}

static inline uint64_t read_code(struct bit_reader *reader, enum bit_code code) {
  if (code == CODE_GAMMA)
    return read_zeta(reader, 1);
  if (code == CODE_UNARY)
    return read_unary(reader);
  return code == CODE_DELTA ? read_delta(reader) : read_zeta(reader, code);
}
