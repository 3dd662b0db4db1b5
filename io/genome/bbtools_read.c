/* Reads BBTools' text: `#key<tab>value` lines, then a line of scores for each sketch. Rank 0 reads,
 * and sends the scores to the ranks a block each in turn, as a database has gigabytes of them. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/hooks.h"
#include "io/genome/bbtools_text.h"
#include "io/genome/sketch_table.h"
#include "io/table/line_reader.h"
#include "io/table/numbers.h"

enum { BLOCK_SCORES = 8 << 20 };

/* Writing the sketches again gives these and the texts, with a new date. */
static const char KEPT_KEYS[] =
    "#k|#seed|#exponent|#blacklist|#date|#spate_text_version|#id|#name|#file|#bases|"
    "#contigs|#gc|#len|#offset";

enum record_text { TAXON, NAME, FILE_NAME, ORIGIN, LINEAGE, LABEL, RECORD_TEXTS };
static const char *const TEXT_KEYS[RECORD_TEXTS] = {"#tid",    "#name",    "#file",
                                                    "#origin", "#lineage", "#label"};

/* What the lines before a sketch's scores have said. */
struct record {
  struct pool pool;
  const char *texts[RECORD_TEXTS]; /* NULL for none */
  struct genome_facts facts;
  uint64_t buckets;
  uint64_t offset;
  uint64_t has_kmers;
  bool started;
};

struct reading {
  struct pool pool;
  const char *path;
  struct line_reader lines;
  struct sketch_scheme scheme;
  char blacklist[PATH_MAX];
  struct string_table gone;
  uint64_t sketches; /* so far */
  struct pool block_pool;
  struct sketch_rows block;
  struct record record;
  bool expects_kmers;
  bool drops_lines;
  bool ended;
};

/* Files that were joined by `cat` repeat their parameters, which must agree. */
static bool set_parameter(const struct reading *reading, uint32_t *parameter, struct text value) {
  uint64_t number;
  if (!parse_count(value, &number) || number > UINT32_MAX ||
      (reading->sketches && number != *parameter))
    return false;
  *parameter = (uint32_t)number;
  return true;
}

static bool read_key(struct reading *reading, struct text key, struct text value) {
  struct record *record = &reading->record;
  uint64_t id;
  if (text_is(key, "#id"))
    reading->drops_lines |= !parse_count(value, &id) || id != reading->sketches;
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
  if (text_is(key, "#k"))
    return set_parameter(reading, &reading->scheme.k, value);
  if (text_is(key, "#seed"))
    return set_parameter(reading, &reading->scheme.seed, value);
  if (text_is(key, "#exponent"))
    return set_parameter(reading, &reading->scheme.exponent_bits, value);
  if (text_is(key, "#blacklist") && reading->sketches)
    return text_equals(value, whole_text(reading->blacklist));
  if (text_is(key, "#blacklist"))
    (void)snprintf(reading->blacklist, PATH_MAX, "%.*s", (int)value.length, value.start);
  return true;
}

static bool parse_scores(const struct reading *reading, struct text line, uint16_t *scores) {
  uint64_t floor = reading->record.offset << (16 - reading->scheme.exponent_bits);
  const char *at = line.start, *end = at + line.length;
  for (uint32_t bucket = 0; bucket < reading->scheme.buckets; bucket++) {
    if (bucket && (at == end || *at++ != '\t'))
      return false;
    const char *first = at;
    uint64_t score = 0;
    for (; at < end && (uint8_t)(*at - '0') < DIGIT_BASE; at++)
      score = score * DIGIT_BASE + (uint8_t)(*at - '0');
    if (at == first || at - first > SCORE_DIGITS || score + floor > UINT16_MAX)
      return false;
    scores[bucket] = (uint16_t)(score ? score + floor : 0);
  }
  return at == end;
}

static struct text text_of_record(const struct record *record, enum record_text which) {
  return whole_text(record->texts[which] ? record->texts[which] : "");
}

/* The file's name, unless the sketch was named after something else, such as its taxon. */
static struct text name_of(const struct record *record) {
  struct text name = text_of_record(record, NAME);
  struct text file = text_of_record(record, FILE_NAME);
  return !name.length || text_equals(name, bbtools_short_name(file)) ? file : name;
}

static spate_status keep_texts(struct reading *reading, struct text name, uint64_t row) {
  struct record *record = &reading->record;
  struct growing_text lines = {0};
  for (enum record_text which = TAXON; which < LABEL; which++) {
    struct text value = text_of_record(record, which);
    bool follows_from_name = (which == NAME && text_equals(value, bbtools_short_name(name))) ||
                             (which == FILE_NAME && text_equals(value, name));
    if (!follows_from_name)
      TRY(bbtools_add_line(&lines, &record->pool, TEXT_KEYS[which], value));
  }
  struct text label = text_of_record(record, LABEL);
  if (!label.length)
    TRY(bbtools_label(text_so_far(&lines), &record->pool, &label));
  TRY(optional_text_add(&reading->block.labels, &reading->block_pool, row, label));
  return optional_text_add(&reading->block.bbtools_lines, &reading->block_pool, row,
                           text_so_far(&lines));
}

static spate_status add_sketch(struct reading *reading, struct text line) {
  struct sketch_rows *rows = &reading->block;
  struct record *record = &reading->record;
  uint64_t row = rows->names.count;
  if (!reading->scheme.k || !record->buckets)
    return FAIL(SPATE_ERROR_INPUT,
                "%s holds no sketches: it is not HDF5, and at line %" PRIu64
                " lacks the #k or #len of BBTools' text; `spate sketch` makes sketches",
                reading->path, reading->lines.line);
  if (reading->sketches++ == 0) {
    reading->scheme.buckets = (uint32_t)min_u64(record->buckets, UINT32_MAX);
    TRY(sketch_scheme_check(&reading->scheme, reading->path));
  }
  uint32_t buckets = reading->scheme.buckets;
  struct text name = name_of(record);
  TRY(sketch_rows_add(rows, &reading->block_pool, name, buckets));
  TRY(keep_texts(reading, name, row));
  if (record->buckets != buckets || !parse_scores(reading, line, rows->scores + row * buckets))
    return LINE_FAIL(&reading->lines, "this is not a sketch of %" PRIu32 " scores", buckets);
  rows->facts[row] = record->facts;
  rows->facts[row].cardinality =
      estimate_cardinality(&reading->scheme, rows->scores + row * buckets);
  reading->expects_kmers = record->has_kmers;
  pool_release(&record->pool);
  *record = (struct record){0};
  return SPATE_OK;
}

static spate_status read_line(struct reading *reading, struct text line) {
  struct record *record = &reading->record;
  if (line.start[0] != '#' && !reading->expects_kmers)
    return add_sketch(reading, line);
  reading->expects_kmers = false;
  struct text value = line;
  struct text key = text_take(&value, '\t');
  if (value.start && text_is(key, "#dropped"))
    return string_table_add(&reading->gone, &reading->pool, value);
  record->started |= value.start && text_is_any(key, "#id|#tid|#name|#file|#len");
  for (enum record_text which = TAXON; value.start && which < RECORD_TEXTS; which++) {
    if (!text_is(key, TEXT_KEYS[which]))
      continue;
    reading->drops_lines |= record->texts[which] || memchr(value.start, '\t', value.length);
    return text_copy(&record->pool, value, &record->texts[which]);
  }
  reading->drops_lines |= !text_is_any(key, KEPT_KEYS);
  if (value.start && !read_key(reading, key, value))
    return LINE_FAIL(&reading->lines, "%.*s cannot be '%.*s', or was something else before",
                     QUOTED(key), QUOTED(value));
  return SPATE_OK;
}

/* Replaces the block by the next sketches, until they have this many scores. */
static spate_status read_block(struct reading *reading, uint64_t scores) {
  pool_release(&reading->block_pool);
  reading->block = (struct sketch_rows){0};
  while (!reading->ended && reading->block.names.count * reading->scheme.buckets < scores) {
    struct text line;
    TRY(line_reader_next(&reading->lines, &line));
    reading->ended = !line.start;
    if (line.start && text_trimmed(line).length)
      TRY(read_line(reading, text_trimmed(line)));
  }
  if (reading->record.started)
    return FAIL(SPATE_ERROR_INPUT, "%s is truncated: its last sketch has no scores", reading->path);
  if (!reading->sketches)
    return FAIL(SPATE_ERROR_INPUT, "%s holds no sketches; `spate sketch` makes them",
                reading->path);
  return SPATE_OK;
}

static spate_status send_block(struct team *team, const struct reading *reading, int owner,
                               struct sketch_table *table) {
  SCOPED_POOL(scratch);
  uint64_t *counts, sketches, received;
  uint16_t *scores;
  TRY(sketch_table_announce(table, team, &reading->block, 0, &sketches));
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  counts[owner] = reading->block.names.count * reading->scheme.buckets;
  TRY(team_route(team, reading->block.scores, sizeof *scores, counts, &table->pool,
                 (void **)&scores, &received));
  return sketch_table_add_run(table, sketches, owner, owner == team->rank ? scores : NULL);
}

static spate_status read_text(struct team *team, struct reading *reading, bool header_only,
                              struct sketch_table *table) {
  uint64_t scores = min_u32(hooks.text_block_scores, BLOCK_SCORES);
  if (team->rank == 0)
    TRY(line_reader_open(&reading->lines, &reading->pool, reading->path));
  if (header_only)
    return team->rank == 0 ? read_block(reading, 1) : SPATE_OK;
  while (!reading->ended) {
    if (team->rank == 0)
      TRY(read_block(reading, scores));
    TRY(team_broadcast(team, &reading->ended, sizeof reading->ended, 0));
    TRY(send_block(team, reading, (int)(table->run_count % (uint64_t)team->size), table));
    team_progress(team, "read %" PRIu64 " sketches of %s", reading->sketches, reading->path);
  }
  TRY(string_table_broadcast(&reading->gone, &reading->pool, team, 0));
  TRY(sketch_table_add_gone(table, &reading->gone));
  if (!reading->drops_lines)
    return SPATE_OK;
  return string_table_add(&table->abridged, &table->pool,
                          (struct text){reading->path, strlen(reading->path) + 1});
}

spate_status bbtools_file_read(struct team *team, const char *path, bool header_only,
                               struct sketch_header *header, struct sketch_table *table) {
  struct reading reading = {.path = path, .scheme = {.exponent_bits = 6, .bbtools = true}};
  spate_status status = read_text(team, &reading, header_only, table);
  pool_release(&reading.record.pool);
  pool_release(&reading.block_pool);
  pool_release(&reading.pool);
  TRY(status);
  TRY(team_broadcast(team, &reading.scheme, sizeof reading.scheme, 0));
  TRY(team_broadcast(team, reading.blacklist, sizeof reading.blacklist, 0));
  *header = (struct sketch_header){reading.scheme};
  if (!reading.blacklist[0])
    return SPATE_OK;
  struct text name = whole_text(reading.blacklist);
  header->blacklist.identity = max_u64(1, XXH64(name.start, name.length, 0));
  return text_copy(&table->pool, name, &header->blacklist.name);
}

bool bbtools_file_has_signature(const char *path) {
  static const char FIRST[] = "#k\t", LATER[] = "#len\t";
  SCOPED_POOL(scratch);
  struct stat file;
  struct input_stream *stream;
  char start[4096];
  size_t count;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
      input_stream_open(&scratch, path, &stream) != SPATE_OK ||
      input_stream_read(stream, start, sizeof start, &count) != SPATE_OK)
    return false;
  /* A comment or a byte-order mark may come first. */
  return text_is((struct text){start, min_u64(count, strlen(FIRST))}, FIRST) ||
         (memmem(start, count, FIRST, strlen(FIRST)) && memmem(start, count, LATER, strlen(LATER)));
}
