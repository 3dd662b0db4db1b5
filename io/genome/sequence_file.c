/* Lines are copied as they are. One vectorised look at the copy then counts the letters and tells
 * whether any byte needs more care, which few files have. */
#include "io/genome/sequence_file.h"

#include <inttypes.h>

#include "base/vectorised.h"
#include "io/input_stream.h"

enum { BLOCK_BYTES = 1 << 16, LONGEST_ID = 4096, END = -1 };

struct sequence_file {
  struct input_stream *stream;
  const char *name;
  spate_status failure; /* of the stream, which then looks ended */
  int marker;           /* the first byte of a header */
  const uint8_t *next;
  const uint8_t *end;
  uint64_t records;
  uint64_t record_letters;
  uint64_t letters;
  uint64_t nucleotides; /* letters that are plain, N or a gap */
  size_t id_length;
  char id[LONGEST_ID];
  uint8_t block[BLOCK_BYTES];
};

static int peek(struct sequence_file *file) {
  if (file->next == file->end && file->failure == SPATE_OK) {
    size_t count = 0;
    file->failure = input_stream_read(file->stream, file->block, BLOCK_BYTES, &count);
    file->next = file->block;
    file->end = file->block + (file->failure == SPATE_OK ? count : 0);
  }
  return file->next == file->end ? END : *file->next;
}

static bool is_space(int byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static int peek_past_spaces(struct sequence_file *file) {
  while (is_space(peek(file)))
    file->next++;
  return peek(file);
}

static const uint8_t *find(const uint8_t *from, const uint8_t *end, int byte) {
  const uint8_t *found = memchr(from, byte, (size_t)(end - from));
  return found ? found : end;
}

/* Moves to the end of the line, and counts the bytes on the way that are not blank. */
static uint64_t skip_line(struct sequence_file *file) {
  uint64_t skipped = 0;
  while (peek(file) != END) {
    const uint8_t *stop = find(file->next, find(file->next, file->end, '\n'), '\r');
    for (const uint8_t *byte = file->next; byte < stop; byte++)
      skipped += *byte > ' ';
    file->next = stop;
    if (stop < file->end)
      break;
  }
  return skipped;
}

/* Damaged compression garbles the text before its checksum is reached, and is the better cause. */
static spate_status refuse(struct sequence_file *file, const char *cause) {
  while (input_stream_compression(file->stream) && peek(file) != END)
    file->next = file->end;
  TRY(file->failure);
  if (!file->records)
    return FAIL(SPATE_ERROR_INPUT, "%s %s", file->name, cause);
  return FAIL(SPATE_ERROR_INPUT, "%s: record %" PRIu64 " (%.*s) %s", file->name, file->records,
              QUOTED(((struct text){file->id, file->id_length})), cause);
}

spate_status sequence_open(struct pool *pool, const char *path, struct sequence_file **opened) {
  struct sequence_file *file;
  TRY(HOST_ARRAY(pool, file, 1));
  TRY(input_stream_open(pool, path, &file->stream));
  file->name = input_name(path);
  if (peek(file) != END && file->end - file->next >= 3 && !memcmp(file->next, "\xEF\xBB\xBF", 3))
    file->next += 3;
  while (peek_past_spaces(file) == ';' || peek(file) == '#')
    skip_line(file);
  file->marker = peek(file);
  *opened = file;
  return file->failure;
}

bool sequence_has_records(const struct sequence_file *file) {
  return file->marker == '>' || file->marker == '@' || file->marker == END;
}

bool sequence_is_fastq(const struct sequence_file *file) {
  return file->marker == '@';
}

static spate_status skip_qualities(struct sequence_file *file) {
  if (peek(file) != '+')
    return refuse(file, "has no '+' line, which FASTQ needs");
  skip_line(file);
  uint64_t qualities = 0;
  while (qualities < file->record_letters && peek_past_spaces(file) != END)
    qualities += skip_line(file);
  if (qualities != file->record_letters)
    return refuse(file, "does not have one quality for each base, which FASTQ needs");
  return SPATE_OK;
}

static spate_status check_ending(struct sequence_file *file) {
  TRY(file->failure);
  if (file->nucleotides < file->letters / 2)
    return FAIL(SPATE_ERROR_INPUT,
                "%s is not nucleotide sequence: under half of its letters are A, C, G, T, U or N",
                file->name);
  return SPATE_OK;
}

spate_status sequence_next(struct sequence_file *file, struct text *id) {
  *id = (struct text){NULL, 0};
  if (!sequence_has_records(file))
    return refuse(file, "is not sequence: FASTA starts with '>' and FASTQ with '@', in ASCII");
  if (file->records && sequence_is_fastq(file))
    TRY(skip_qualities(file));
  if (peek_past_spaces(file) == END)
    return check_ending(file);
  if (peek(file) != file->marker)
    return refuse(file, "is not followed by a FASTQ header, which starts with '@'");
  file->next++;
  while (peek(file) == ' ' || peek(file) == '\t')
    file->next++;
  for (file->id_length = 0; peek(file) > ' ' && file->id_length < LONGEST_ID; file->next++)
    file->id[file->id_length++] = (char)*file->next;
  skip_line(file);
  file->records++;
  file->record_letters = 0;
  *id = (struct text){file->id, file->id_length};
  return file->failure;
}

struct letter_tally {
  uint64_t plain;
  uint64_t gc;
  uint64_t unknown; /* N and gaps */
  uint64_t odd;     /* bytes that are no letter */
};

static bool is_odd(uint8_t byte) {
  return ((uint8_t)((byte | 0x20) - 'a') > 'z' - 'a') & (byte != '-');
}

VECTORISED static struct letter_tally tally_letters(const uint8_t *letters, size_t count) {
  enum { RUN = 192 }; /* whole vectors, and few enough for sums as narrow as the letters */
  struct letter_tally tally = {0};
  for (size_t done = 0; done < count; done += RUN) {
    uint8_t at = 0, gc = 0, unknown = 0, odd = 0;
    for (size_t i = done; i < min_u64(done + RUN, count); i++) {
      uint8_t lower = letters[i] | 0x20;
      at = (uint8_t)(at + ((lower == 'a') | ((lower | 1) == 'u')));
      gc = (uint8_t)(gc + ((lower | 4) == 'g'));
      unknown = (uint8_t)(unknown + ((lower == 'n') | (lower == '-')));
      odd |= is_odd(letters[i]);
    }
    tally = (struct letter_tally){tally.plain + at + gc, tally.gc + gc, tally.unknown + unknown,
                                  tally.odd + odd};
  }
  return tally;
}

/* Drops white space, and refuses what no sequence holds. */
static spate_status clean_letters(struct sequence_file *file, uint8_t *letters, size_t *count) {
  size_t kept = 0;
  for (size_t i = 0; i < *count; i++) {
    if (is_space(letters[i]))
      continue;
    if (is_odd(letters[i]) && !(letters[i] && strchr(".*?~", letters[i]))) {
      char cause[64] = "";
      text_append(cause, sizeof cause,
                  letters[i] > ' ' && letters[i] <= '~' ? "holds '%c', which is not sequence"
                                                        : "holds byte %d, which is not sequence",
                  letters[i]);
      return refuse(file, cause);
    }
    letters[kept++] = letters[i];
  }
  *count = kept;
  return SPATE_OK;
}

/* Copies from the block up to the byte `stop`, without the line ends. */
static size_t copy_lines(struct sequence_file *file, int stop, uint8_t *letters, size_t capacity) {
  const uint8_t *from = file->next;
  const uint8_t *end = find(from, from + min_u64(capacity, (uint64_t)(file->end - from)), stop);
  size_t count = 0;
  while (from < end) {
    const uint8_t *line_end = find(from, end, '\n');
    size_t length = (size_t)(line_end - from);
    memcpy(letters + count, from, length);
    count += length - (length && line_end[-1] == '\r');
    from = line_end + (line_end < end);
  }
  file->next = end;
  return count;
}

spate_status sequence_read(struct sequence_file *file, uint8_t *letters, size_t capacity,
                           size_t *count, struct letter_counts *counts) {
  int stop = sequence_is_fastq(file) ? '+' : '>';
  *count = 0;
  while (*count < capacity && peek(file) != END && peek(file) != stop) {
    uint8_t *copy = letters + *count;
    size_t copied = copy_lines(file, stop, copy, capacity - *count);
    struct letter_tally tally = tally_letters(copy, copied);
    if (tally.odd) {
      TRY(clean_letters(file, copy, &copied));
      tally = tally_letters(copy, copied);
    }
    *count += copied;
    counts->plain += tally.plain;
    counts->gc += tally.gc;
    file->nucleotides += tally.plain + tally.unknown;
  }
  counts->bases += *count;
  file->record_letters += *count;
  file->letters += *count;
  return file->failure;
}
