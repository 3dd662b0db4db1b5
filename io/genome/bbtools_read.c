/* Reads BBTools' text: `#key<tab>value` lines, then a line of scores for each sketch. */
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "io/genome/bbtools_text.h"
#include "io/genome/lines.h"
#include "io/genome/sketch_table.h"
#include "io/input_stream.h"
#include "io/text/numbers.h"

/* Writing the sketches again gives these, with a new date. */
static const char KEPT_KEYS[] = "#k|#seed|#exponent|#blacklist|#date|#spate_text_version|#id|#name|"
                                "#file|#bases|#contigs|#gc|#len|#offset";

/* What the lines before a sketch's scores have said. */
struct record {
  char name[PATH_MAX];
  char file[PATH_MAX];
  struct genome_facts facts;
  uint64_t buckets;
  uint64_t offset;
  uint64_t has_kmers;
  bool started;
};

struct reading {
  const char *path;
  struct pool *pool;
  struct sketch_scheme scheme;
  char blacklist[PATH_MAX];
  struct sketch_rows rows;
  struct record record;
  bool expects_kmers;
  bool drops_lines;
};

static void set_text(char field[PATH_MAX], struct text value) {
  field[0] = '\0';
  text_append(field, PATH_MAX, "%.*s", (int)value.length, value.start);
}

/* Files that were joined by `cat` repeat their parameters, which must agree. */
static bool set_parameter(const struct reading *reading, uint32_t *parameter, struct text value) {
  uint64_t number;
  if (!parse_count(value, &number) || number > UINT32_MAX ||
      (reading->rows.names.count && number != *parameter))
    return false;
  *parameter = (uint32_t)number;
  return true;
}

static bool read_parameter(struct reading *reading, struct text key, struct text value) {
  if (text_is(key, "#k"))
    return set_parameter(reading, &reading->scheme.k, value);
  if (text_is(key, "#seed"))
    return set_parameter(reading, &reading->scheme.seed, value);
  if (text_is(key, "#exponent"))
    return set_parameter(reading, &reading->scheme.exponent_bits, value);
  if (text_is(key, "#blacklist") && reading->rows.names.count)
    return text_equals(value, whole_text(reading->blacklist));
  if (text_is(key, "#blacklist"))
    set_text(reading->blacklist, value);
  return true;
}

static bool read_key(struct reading *reading, struct text key, struct text value) {
  struct record *record = &reading->record;
  uint64_t id;
  if (text_is(key, "#id"))
    reading->drops_lines |= !parse_count(value, &id) || id != reading->rows.names.count;
  record->started |= text_is_any(key, "#id|#name|#file|#len");
  if (text_is(key, "#name"))
    set_text(record->name, value);
  if (text_is(key, "#file"))
    set_text(record->file, value);
  if (text_is(key, "#bases"))
    return parse_count(value, &record->facts.bases);
  if (text_is(key, "#contigs"))
    return parse_count(value, &record->facts.records);
  if (text_is(key, "#gc"))
    return parse_real(value, &record->facts.gc);
  if (text_is(key, "#len"))
    return parse_count(value, &record->buckets);
  if (text_is(key, "#offset"))
    return parse_count(value, &record->offset) && record->offset < 64;
  if (text_is(key, "#haskmers"))
    return parse_count(value, &record->has_kmers);
  return read_parameter(reading, key, value);
}

static bool parse_scores(const struct reading *reading, struct text line, uint16_t *scores) {
  uint64_t floor = reading->record.offset << (16 - reading->scheme.exponent_bits);
  for (uint32_t bucket = 0; bucket < reading->scheme.buckets; bucket++) {
    struct text digits = text_take(&line, '\t');
    uint64_t score = 0;
    if (digits.length == 0 || digits.length > SCORE_DIGITS)
      return false;
    for (size_t i = 0; i < digits.length; i++) {
      if ((uint8_t)(digits.start[i] - '0') >= DIGIT_BASE)
        return false;
      score = score * DIGIT_BASE + (uint8_t)(digits.start[i] - '0');
    }
    if (score + floor > UINT16_MAX)
      return false;
    scores[bucket] = (uint16_t)(score ? score + floor : 0);
  }
  return !line.start;
}

/* The file's name, unless the sketch was named after something else, such as its record. */
static struct text name_of(const struct record *record) {
  struct text name = whole_text(record->name);
  struct text file = whole_text(record->file);
  return !name.length || text_equals(name, bbtools_short_name(file)) ? file : name;
}

static spate_status add_sketch(struct reading *reading, struct text line, uint64_t number) {
  struct sketch_rows *rows = &reading->rows;
  const struct record *record = &reading->record;
  uint64_t row = rows->names.count;
  if (!reading->scheme.k || !record->buckets)
    return FAIL(SPATE_ERROR_INPUT,
                "%s holds no sketches: it is not HDF5, and at line %" PRIu64
                " lacks the #k or #len "
                "of BBTools' text; `spate sketch` makes sketches",
                reading->path, number);
  if (row == 0) {
    reading->scheme.buckets = (uint32_t)min_u64(record->buckets, UINT32_MAX);
    TRY(sketch_scheme_check(&reading->scheme, reading->path));
  }
  uint32_t buckets = reading->scheme.buckets;
  struct text name = name_of(record);
  reading->drops_lines |= *record->file && !text_equals(name, whole_text(record->file));
  TRY(sketch_rows_add(rows, reading->pool, name, buckets));
  if (record->buckets != buckets || !parse_scores(reading, line, rows->scores + row * buckets))
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": this is not a sketch of %" PRIu32 " scores", reading->path,
                number, buckets);
  rows->facts[row] = record->facts;
  rows->facts[row].cardinality =
      estimate_cardinality(&reading->scheme, rows->scores + row * buckets);
  reading->expects_kmers = record->has_kmers;
  reading->record = (struct record){0};
  return SPATE_OK;
}

static spate_status read_line(void *user, struct text line, uint64_t number) {
  struct reading *reading = user;
  if (line.start[0] != '#' && !reading->expects_kmers)
    return add_sketch(reading, line, number);
  reading->expects_kmers = false;
  struct text value = line;
  struct text key = text_take(&value, '\t');
  reading->drops_lines |= !text_is_any(key, KEPT_KEYS);
  if (value.start && !read_key(reading, key, value))
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": %.*s cannot be '%.*s', or was something else before",
                reading->path, number, QUOTED(key), QUOTED(value));
  return SPATE_OK;
}

static spate_status read_text(struct reading *reading) {
  TRY(visit_lines(reading->path, read_line, reading));
  if (reading->record.started)
    return FAIL(SPATE_ERROR_INPUT, "%s is truncated: its last sketch has no scores", reading->path);
  if (!reading->rows.names.count)
    return FAIL(SPATE_ERROR_INPUT, "%s holds no sketches; `spate sketch` makes them",
                reading->path);
  return SPATE_OK;
}

spate_status bbtools_file_read(struct team *team, const char *path, bool header_only,
                               struct sketch_header *header, struct sketch_table *table) {
  SCOPED_POOL(scratch);
  struct reading reading = {path, header_only ? &scratch : &table->pool,
                            .scheme = {.exponent_bits = 6, .bbtools = true}};
  if (team->rank == 0)
    TRY(read_text(&reading));
  if (reading.drops_lines)
    TRY(string_table_add(&table->abridged, &table->pool, (struct text){path, strlen(path) + 1}));
  TRY(team_broadcast(team, &reading.scheme, sizeof reading.scheme, 0));
  TRY(team_broadcast(team, reading.blacklist, sizeof reading.blacklist, 0));
  *header = (struct sketch_header){reading.scheme};
  if (reading.blacklist[0]) {
    struct text name = whole_text(reading.blacklist);
    header->blacklist.identity = max_u64(1, XXH64(name.start, name.length, 0));
    TRY(text_copy(&table->pool, name, &header->blacklist.name));
  }
  return header_only ? SPATE_OK : sketch_table_add_rows(table, team, &reading.rows, 0);
}

bool bbtools_file_has_signature(const char *path) {
  SCOPED_POOL(scratch);
  struct stat file;
  struct input_stream *stream;
  char start[3];
  size_t count;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
         input_stream_open(&scratch, path, &stream) == SPATE_OK &&
         input_stream_read(stream, start, sizeof start, &count) == SPATE_OK &&
         text_is((struct text){start, count}, "#k\t");
}
