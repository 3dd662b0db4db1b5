/* The header is the first line that has the wanted headings under some separator, so titles and
 * logs may stand above it. */
#include "io/genome/genome_table.h"

#include <inttypes.h>
#include <xxhash.h>

#include "io/table/sample.h"

static const char NAME_HEADINGS[] =
    "genome|usergenome|binid|name|genomeid|genomename|bin|accession|"
    "assemblyaccession|assembly|file|filename|path|sample|id|member|representative";

/* CheckM's default: columns are two or more blanks apart, as headings and values hold single ones.
 */
#define ALIGNED '\1'

struct table_shape {
  char separator;
  uint64_t header_line; /* 0 for none */
  uint32_t least_fields;
  uint32_t most_fields;
  uint32_t name;
  uint32_t judged; /* the same as `name` for none */
  uint32_t values[MOST_GENOME_VALUES];
  uint32_t value_count;
  uint64_t name_heading; /* its hash */
  bool has_rivals;
  uint64_t doubtful_line; /* above the header, yet as wide; 0 for none */
};

bool is_genome_heading(struct text name) {
  return heading_is(name, NAME_HEADINGS);
}

static void split_aligned(struct text line, struct row *row) {
  *row = (struct row){0};
  for (line = text_trimmed(line); line.length && row->count < MOST_FIELDS;) {
    const char *gap = memmem(line.start, line.length, "  ", 2);
    size_t length = gap ? (size_t)(gap - line.start) : line.length;
    row->fields[row->count++] = (struct text){line.start, length};
    line = text_trimmed((struct text){line.start + length, line.length - length});
  }
  row->filled = row->count;
}

static void split_line(struct text line, char separator, bool may_edit, struct row *row) {
  line = without_byte_order_mark(line);
  if (separator == ALIGNED)
    split_aligned(line, row);
  else
    split_row(line, separator, may_edit, row);
}

static uint32_t find_likeliest(const struct row *header, const char *words) {
  uint32_t column = NO_COLUMN;
  for (struct text rest = {words, words ? strlen(words) : 0}; rest.start && column == NO_COLUMN;) {
    struct text next = text_take(&rest, '|');
    char word[MOST_QUOTED] = "";
    text_append(word, sizeof word, "%.*s", QUOTED(next));
    column = find_heading_among(header, word);
  }
  return column;
}

static bool take_header(const struct row *row, const struct genome_headings *headings,
                        struct table_shape *shape) {
  uint32_t usual = find_likeliest(row, NAME_HEADINGS);
  shape->name = find_likeliest(row, headings->names);
  if (shape->name == NO_COLUMN)
    shape->name = usual;
  if (row->filled < 2 || (shape->name == NO_COLUMN && !shape->value_count))
    return false;
  shape->name = shape->name == NO_COLUMN ? 0 : shape->name;
  shape->judged = usual == NO_COLUMN ? shape->name : usual;
  struct text heading = field_at(row, shape->name);
  shape->name_heading = XXH3_64bits(heading.start, heading.length);
  for (uint32_t i = 0; i < shape->value_count; i++) {
    shape->values[i] = find_likeliest(row, headings->values[i]);
    if (shape->values[i] == NO_COLUMN || shape->values[i] == shape->name)
      return false;
  }
  shape->has_rivals = headings->rivals[0] &&
                      find_heading(row, whole_text(headings->rivals[0])) == shape->values[0] &&
                      find_heading(row, whole_text(headings->rivals[1])) != NO_COLUMN;
  shape->least_fields = shape->value_count > 1 ? row->filled : 1;
  shape->most_fields = row->count;
  return true;
}

/* Where a header is optional, a genome called "assembly" may have been taken for one. */
static uint64_t find_doubtful_line(const struct sample *sample, uint64_t header,
                                   const struct table_shape *shape) {
  struct row row;
  for (uint64_t i = 0; i < header; i++) {
    split_line(string_table_get(&sample->rows, i), shape->separator, false, &row);
    if (row.filled == shape->most_fields)
      return sample->lines[i];
  }
  return 0;
}

static bool find_header(const struct sample *sample, const struct genome_headings *headings,
                        struct table_shape *shape) {
  bool is_needed = shape->value_count > 1;
  /* A name with blanks in it must not pass for a header. */
  const char *separators =
      is_needed ? (const char[]){'\t', ',', ';', '|', ALIGNED, BLANKS, 0} : "\t,;";
  uint64_t rows = min_u64(sample->rows.count, is_needed ? SAMPLE_ROWS : MOST_HEAD_ROWS);
  struct row row;
  for (uint64_t i = 0; i < rows; i++) {
    for (const char *separator = separators; *separator; separator++) {
      split_line(string_table_get(&sample->rows, i), *separator, false, &row);
      if (take_header(&row, headings, shape)) {
        shape->separator = *separator;
        shape->header_line = sample->lines[i];
        shape->doubtful_line = is_needed ? 0 : find_doubtful_line(sample, i, shape);
        return true;
      }
    }
  }
  return false;
}

static spate_status find_shape(struct line_reader *reader, const struct genome_headings *headings,
                               struct table_shape *shape) {
  SCOPED_POOL(scratch);
  struct sample sample;
  uint32_t values = headings->values[1] ? 2 : headings->values[0] != NULL;
  TRY(sample_read(reader, &scratch, &(struct comment_rule){""}, &sample));
  *shape = (struct table_shape){.value_count = values};
  if (find_header(&sample, headings, shape))
    return SPATE_OK;
  if (values > 1)
    return FAIL(SPATE_ERROR_INPUT, "%s has no header with the columns %.*s and %.*s", reader->name,
                (int)strcspn(headings->values[0], "|"), headings->values[0],
                (int)strcspn(headings->values[1], "|"), headings->values[1]);
  *shape = (struct table_shape){'\t', 0, 1, MOST_FIELDS, 0, 0, {1}, values};
  if (values && !sample_holds(&sample, "\t")) {
    shape->separator = *(sample_holds(&sample, ",") ? "," : sample_holds(&sample, ";") ? ";" : " ");
    struct row first = {0};
    if (sample.rows.count && shape->separator != BLANKS)
      split_line(string_table_get(&sample.rows, 0), shape->separator, false, &first);
    /* Only a header tells a third column from a label with a separator in it. */
    shape->most_fields = is_genome_heading(field_at(&first, 0)) ? max_u32(first.count, 2) : 2;
  }
  return SPATE_OK;
}

/* Files that were joined have a header each. In a list, a genome called "assembly" must not pass
 * for one, so the names' heading has to be the same. */
static bool take_later_header(const struct row *row, const struct genome_headings *headings,
                              struct table_shape *shape) {
  struct table_shape later = *shape;
  if (!shape->header_line || !is_genome_heading(field_at(row, shape->name)) ||
      !take_header(row, headings, &later) ||
      (!shape->value_count && later.name_heading != shape->name_heading))
    return false;
  *shape = later;
  return true;
}

/* CheckM's rules of dashes, and its log, which goes to the same stream. */
static bool is_decoration(struct text line) {
  line = text_trimmed(line);
  size_t dashes = 0;
  while (dashes < line.length && line.start[dashes] == '-')
    dashes++;
  return (dashes > 2 && dashes == line.length) ||
         (line.start[0] == '[' && memmem(line.start, line.length, "] INFO", strlen("] INFO")));
}

static spate_status add_row(const struct line_reader *reader, const struct table_shape *shape,
                            const struct row *row, struct pool *pool, struct genome_table *table) {
  if (row->has_open_quote)
    return LINE_FAIL(reader, "a quote is not closed");
  if (row->filled > shape->most_fields || row->count < shape->least_fields)
    return LINE_FAIL(reader, "there are %" PRIu32 " fields, and %s %" PRIu32, row->count,
                     shape->header_line ? "the header has"
                                        : "without tabs or a header there may be",
                     shape->most_fields);
  uint64_t count = table->names.count;
  if (count == NO_STRING - 1)
    return LINE_FAIL(reader, "there are too many rows");
  if ((count & (count + 1)) == 0)
    TRY(HOST_RESIZE(pool, table->lines, 2 * count + 1));
  table->lines[count] = reader->line;
  for (uint32_t i = 0; i < shape->value_count; i++)
    TRY(string_table_add(&table->values[i], pool, field_at(row, shape->values[i])));
  if (shape->judged != shape->name)
    TRY(string_table_add(&table->judged, pool, field_at(row, shape->judged)));
  return string_table_add(&table->names, pool, field_at(row, shape->name));
}

static spate_status read_rows(struct team *team, const struct genome_headings *headings,
                              struct pool *pool, struct genome_table *table) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  struct table_shape shape;
  TRY(line_reader_open(&reader, &scratch, table->source));
  TRY(find_shape(&reader, headings, &shape));
  if (shape.doubtful_line)
    team_warn(team,
              "%s: line %" PRIu64 " is read as the header, and line %" PRIu64
              " as a title; if they name genomes, put a header above them",
              reader.name, shape.header_line, shape.doubtful_line);
  struct row row;
  for (struct text line;;) {
    TRY(next_data_line(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    if (reader.line <= shape.header_line || is_decoration(line))
      continue;
    split_line(line, shape.separator, true, &row);
    if (take_later_header(&row, headings, &shape) || !field_at(&row, shape.name).length)
      continue;
    if (shape.has_rivals)
      return FAIL(SPATE_ERROR_INPUT, "%s has both %s and %s; call the one to use %.*s", reader.name,
                  headings->rivals[0], headings->rivals[1], (int)strcspn(headings->values[0], "|"),
                  headings->values[0]);
    TRY(add_row(&reader, &shape, &row, pool, table));
  }
}

spate_status genome_table_read(struct team *team, const char *path,
                               const struct genome_headings *headings, struct pool *pool,
                               struct genome_table *table) {
  *table = (struct genome_table){path};
  if (team->rank == 0)
    TRY(read_rows(team, headings, pool, table));
  TRY(string_table_broadcast(&table->names, pool, team, 0));
  TRY(string_table_broadcast(&table->judged, pool, team, 0));
  for (size_t i = 0; i < MOST_GENOME_VALUES; i++)
    TRY(string_table_broadcast(&table->values[i], pool, team, 0));
  if (!table->lines)
    TRY(HOST_ARRAY(pool, table->lines, table->names.count));
  return team_broadcast(team, table->lines, table->names.count * sizeof *table->lines, 0);
}

spate_status genome_table_of_names(const char *source, const char *const *names, uint64_t count,
                                   struct pool *pool, struct genome_table *table) {
  *table = (struct genome_table){source};
  for (uint64_t row = 0; row < count; row++) {
    if (!names || !names[row])
      return FAIL(SPATE_ERROR_INPUT, "%s, row %" PRIu64 ": there is no name", source, row);
    TRY(string_table_add(&table->names, pool, whole_text(names[row])));
  }
  return SPATE_OK;
}
