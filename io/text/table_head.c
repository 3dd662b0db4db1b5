/* Finds where an edge list's data starts, below any titles and header. */
#include <inttypes.h>

#include "io/text/numbers.h"
#include "io/text/table.h"

enum { MOST_HEAD_ROWS = 12 };

static uint32_t count_numbers(const struct row *row) {
  uint32_t numbers = 0;
  double value;
  for (uint32_t column = 0; column < row->filled; column++)
    numbers += parse_real(field_at(row, column), &value);
  return numbers;
}

/* The first row from which some column holds only numbers. */
static uint64_t start_of_numbers(const struct sample *sample) {
  uint64_t count = sample->rows.count;
  struct row row;
  sample_row(sample, count - 1, &row);
  uint32_t width = min_u32(row.filled, MOST_FIELDS);
  bool numeric[MOST_FIELDS];
  double value;
  for (uint32_t column = 0; column < width; column++)
    numeric[column] = parse_real(row.fields[column], &value);
  for (uint64_t i = count; i > 0; i--) {
    bool any = false;
    sample_row(sample, i - 1, &row);
    for (uint32_t column = 0; column < width; column++) {
      numeric[column] &= column < row.filled && parse_weight(field_at(&row, column), &value);
      any |= numeric[column];
    }
    if (!any)
      return i;
  }
  return 0;
}

static bool comes_below(const struct sample *sample, uint64_t index, struct text field) {
  struct row later;
  for (uint64_t i = index + 1; field.length > 0 && i < sample->rows.count; i++) {
    sample_row(sample, i, &later);
    for (uint32_t column = 0; column < min_u32(later.filled, 3); column++)
      if (text_equals(field, later.fields[column]))
        return true;
  }
  return false;
}

/* Whether any of the row's fields comes again below, as ids do and headings do not. */
static bool recurs(const struct sample *sample, uint64_t index, const struct row *row) {
  for (uint32_t column = 0; column < min_u32(row->filled, 3); column++)
    if (comes_below(sample, index, row->fields[column]))
      return true;
  return false;
}

/* As "node1 node2" above "node3 node4", or "src_x dst_x" above "src_y dst_y". */
static bool is_like_next_row(const struct sample *sample, uint64_t index, const struct row *row,
                             struct heading_pair ends) {
  if (index + 1 >= sample->rows.count)
    return true;
  struct row next;
  sample_row(sample, index + 1, &next);
  if (ends.match != MATCH_TWINS)
    return find_end_headings(&next, NULL).match == ends.match;
  struct text heading = row->fields[ends.source];
  struct text below = field_at(&next, ends.source);
  size_t stem = heading.length - 1;
  return below.length >= stem && memcmp(heading.start, below.start, stem) == 0;
}

static bool is_known_header(const struct table *table, uint64_t index) {
  const struct sample *sample = &table->sample;
  struct row row;
  sample_row(sample, index, &row);
  if (columns_are_named(table->options->columns))
    return has_named_columns(&row, table->options->columns);
  struct heading_pair ends = find_end_headings(&row, NULL);
  if (!ends.match || count_numbers(&row) > 0)
    return false;
  /* Letters say too little to turn the rows above them into titles. */
  if (ends.match == MATCH_LETTERS && row.filled == 2 && index > 0)
    return false;
  if (ends.match != MATCH_WORDS && ends.match != MATCH_WEAK)
    return !recurs(sample, index, &row) && !is_like_next_row(sample, index, &row, ends);
  /* In a graph of words, "from to" is an edge. */
  return row.filled > 2 || !text_is(row.fields[0], "from") ||
         !comes_below(sample, index, row.fields[0]) || !comes_below(sample, index, row.fields[1]);
}

/* R's write.table gives the column of row names no heading. */
static bool heads_row_names(const struct table *table, uint64_t index, const struct row *row,
                            const struct row *below) {
  return row->filled + 1 == below->filled &&
         (table->options->header == SPATE_HEADER_YES || text_is_any(row->fields[0], "V1|X1") ||
          starts_with_mark(string_table_get(&table->sample.rows, index), "\""));
}

/* `body` is the first row that is surely data, and `known` the first known header. */
static bool is_title(const struct table *table, uint64_t index, uint64_t body, uint64_t known) {
  const struct sample *sample = &table->sample;
  struct row row;
  struct row below;
  sample_row(sample, index, &row);
  if (index >= known || count_numbers(&row) == row.filled)
    return false;
  if (row.filled < 2)
    return true;
  if (known < MOST_HEAD_ROWS) {
    sample_row(sample, known, &below);
    return row.filled != below.filled || body <= known + 1 || !recurs(sample, index, &row);
  }
  /* A title may hold a year, and so hide where the numbers start. */
  uint64_t data = max_u64(body, index + 1);
  if (data >= min_u64(MOST_HEAD_ROWS, sample->rows.count))
    return false;
  sample_row(sample, data, &below);
  if (body == index + 1 && heads_row_names(table, index, &row, &below))
    return false;
  double value;
  return row.filled != below.filled &&
         (body > index ? count_numbers(&below) > 0
                       : !parse_real(row.fields[0], &value) && parse_real(below.fields[0], &value));
}

static void warn_of_row(const struct table *table, uint64_t index, const char *what) {
  team_warn(table->team, "%s, line %" PRIu64 ": '%.*s' %s", table->name, table->sample.lines[index],
            QUOTED(string_table_get(&table->sample.rows, index)), what);
}

static bool may_be_no_edge(const struct table *table) {
  const struct sample *sample = &table->sample;
  uint64_t index = table->first_data;
  if (sample->rows.count < index + 2)
    return false;
  uint32_t numbers = count_numbers(&table->first);
  if (find_end_headings(&table->first, NULL).match > MATCH_TWINS)
    return true;
  if (sample->rows.count < index + 3)
    return false;
  struct text line = string_table_get(&sample->rows, index);
  struct row last;
  sample_row(sample, sample->rows.count - 1, &last);
  bool has_digit = false;
  for (size_t i = 0; i < line.length; i++)
    has_digit |= is_digit(line.start[i]);
  bool is_unlike = !has_digit || (numbers > 0 && count_numbers(&last) == 0);
  return numbers < count_numbers(&last) || (is_unlike && !recurs(sample, index, &table->first));
}

static void warn_of_doubt(const struct table *table, uint64_t known) {
  uint64_t index = table->first_data;
  if (table->header.count > 0) {
    if (!columns_are_named(table->options->columns) &&
        recurs(&table->sample, index - 1, &table->header))
      warn_of_row(table, index - 1,
                  "is read as the header, although a word of it comes again; if it is an edge, "
                  "give --header no");
  } else if (known < MOST_HEAD_ROWS) {
    warn_of_row(table, known,
                "looks like a header, but is read as an edge, as are the rows above it; start a "
                "title with #");
  } else if (may_be_no_edge(table)) {
    warn_of_row(
        table, index,
        "is read as an edge; if it is a header, give --header yes, and start a title with #");
  }
}

static void skip_title(const struct table *table, uint64_t index) {
  struct row title;
  struct row below;
  sample_row(&table->sample, index, &title);
  sample_row(&table->sample, index + 1, &below);
  bool may_be_header =
      title.filled >= 2 && title.filled + 1 == below.filled && count_numbers(&below) > 0;
  warn_of_row(table, index,
              may_be_header ? "is skipped as a title; if it is a header, and the rows start with "
                              "R's row names, give --columns 2,3"
                            : "is skipped as a title");
}

static void find_data(struct table *table) {
  const struct sample *sample = &table->sample;
  uint64_t count = sample->rows.count;
  uint64_t body = start_of_numbers(sample);
  uint64_t known = 0;
  while (known < MOST_HEAD_ROWS && !(known < count && is_known_header(table, known)))
    known++;
  uint64_t index = 0;
  for (; index + 1 < count && is_title(table, index, body, known); index++)
    skip_title(table, index);

  sample_row(sample, index, &table->header);
  bool heads_numbers = body == index + 1 && body < count && count_numbers(&table->header) == 0 &&
                       !recurs(sample, index, &table->header);
  bool has_header = (index == known && known < MOST_HEAD_ROWS) || heads_numbers ||
                    columns_are_named(table->options->columns);
  if (table->options->header != SPATE_HEADER_AUTO)
    has_header = table->options->header == SPATE_HEADER_YES;
  if (!has_header)
    table->header.count = table->header.filled = 0;
  table->first_data = index + has_header;
  if (table->first_data < count)
    sample_row(sample, table->first_data, &table->first);
  if (table->options->header == SPATE_HEADER_AUTO)
    warn_of_doubt(table, known);
}

/* In files that were joined, the header would pass for ids by coming again. */
static spate_status drop_repeated_heads(struct sample *sample, struct pool *pool) {
  struct string_table kept = {0};
  struct row row;
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    struct text line = string_table_get(&sample->rows, i);
    bool is_repeat = false;
    for (uint64_t head = 0; head < min_u64(kept.count, MOST_HEAD_ROWS); head++)
      is_repeat |=
          text_equals_any_case(without_byte_order_mark(line), string_table_get(&kept, head));
    sample_row(sample, i, &row);
    if (is_repeat && count_numbers(&row) == 0)
      continue;
    sample->lines[kept.count] = sample->lines[i];
    TRY(string_table_add(&kept, pool, line));
  }
  sample->rows = kept;
  return SPATE_OK;
}

/* As Python prints pairs: the bracket that opens the first field closes in a later one. */
static bool is_bracketed(const struct sample *sample, uint64_t index) {
  struct text line = text_trimmed(string_table_get(&sample->rows, index));
  struct row row;
  sample_row(sample, index, &row);
  struct text first = field_at(&row, 0);
  for (const char *pair = "()[]{}"; *pair; pair += 2)
    if (line.start[0] == pair[0])
      return !memchr(first.start, pair[1], first.length) &&
             memchr(line.start, pair[1], line.length);
  return false;
}

static spate_status refuse_brackets(const struct table *table) {
  const struct sample *sample = &table->sample;
  uint64_t count = 0;
  uint64_t first = 0;
  for (uint64_t i = 0; i < sample->rows.count; i++)
    if (is_bracketed(sample, i) && count++ == 0)
      first = i;
  if (2 * count < sample->rows.count)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT,
              "%s, line %" PRIu64 ": '%.*s' is in brackets, which would become part of the ids; "
              "remove them, or put the ids in quotes",
              table->name, sample->lines[first], QUOTED(string_table_get(&sample->rows, first)));
}

/* Gephi gives each edge's direction as its type. */
static void warn_of_direction(const struct table *table) {
  struct row row;
  for (uint32_t column = 0; column < table->header.filled; column++) {
    if (!heading_is(field_at(&table->header, column), "type|edgetype|direction"))
      continue;
    for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
      sample_row(&table->sample, i, &row);
      if (text_is(field_at(&row, column), "undirected")) {
        warn_of_row(table, i, "is read as a directed edge; --undirected lets all go both ways");
        return;
      }
    }
  }
}

static void set_widths(const struct table *table, struct text_layout *layout) {
  uint32_t needed = 0;
  for (enum role role = 0; role < ROLE_COUNT; role++)
    if (layout_has(layout, role))
      needed = max_u32(needed, layout->columns[role] + 1);
  /* NetworkX ends each line in a dictionary. */
  bool is_ragged = table->options->columns || strcmp(layout->format, "konect") == 0 ||
                   starts_with_mark(field_at(&table->first, 2), "{#");
  layout->least_fields = is_ragged ? needed : max_u32(needed, table->first.filled);
  layout->most_fields =
      is_ragged ? UINT32_MAX : max_u32(needed, max_u32(table->first.count, table->header.count));
}

spate_status read_table_head(struct team *team, struct line_reader *reader,
                             const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct table *table;
  TRY(HOST_ARRAY(&scratch, table, 1));
  table->team = team;
  table->name = reader->name;
  table->options = options;
  TRY(sample_take(reader, &scratch, &table->sample));
  if (table->sample.rows.count == 0)
    return SPATE_OK;
  layout->separator = table->sample.separator;
  TRY(refuse_brackets(table));
  TRY(drop_repeated_heads(&table->sample, &scratch));
  find_data(table);
  TRY(choose_columns(table, layout));
  if (!options->undirected && !layout->undirected)
    warn_of_direction(table);
  set_widths(table, layout);
  struct row last;
  int64_t id;
  sample_row(&table->sample, table->sample.rows.count - 1, &last);
  layout->expects_numbers = parse_id(field_at(&last, layout->columns[ROLE_SOURCE]), &id) &&
                            parse_id(field_at(&last, layout->columns[ROLE_TARGET]), &id);
  uint64_t last_head_line = table->first_data ? table->sample.lines[table->first_data - 1] : 0;
  for (struct text line; reader->line < last_head_line;)
    TRY(line_reader_next(reader, &line));
  return SPATE_OK;
}
