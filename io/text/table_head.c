/* Finds where an edge list's data starts, below any titles and header. */
#include <inttypes.h>
#include <strings.h>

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

/* Whether any of the row's fields comes again below, as ids do and headings do not. */
static bool recurs(const struct sample *sample, uint64_t index, const struct row *row) {
  struct row later;
  for (uint64_t i = index + 1; i < sample->rows.count; i++) {
    sample_row(sample, i, &later);
    for (uint32_t column = 0; column < min_u32(row->filled, 3); column++)
      for (uint32_t other = 0; other < min_u32(later.filled, 3); other++)
        if (row->fields[column].length && text_equals(row->fields[column], later.fields[other]))
          return true;
  }
  return false;
}

/* Such as "protein1 protein2" or "gene_a gene_b", above ids that look otherwise. */
static bool has_twin_headings(const struct sample *sample, uint64_t index, const struct row *row) {
  struct text one = field_at(row, 0);
  struct text two = field_at(row, 1);
  if (one.length < 3 || one.length != two.length || index + 1 >= sample->rows.count)
    return false;
  size_t stem = one.length - 1;
  struct row next;
  sample_row(sample, index + 1, &next);
  return memcmp(one.start, two.start, stem) == 0 && strchr("1aA", one.start[stem]) &&
         two.start[stem] == one.start[stem] + 1 && !is_digit(one.start[stem - 1]) &&
         (field_at(&next, 0).length < stem || memcmp(one.start, next.fields[0].start, stem) != 0);
}

static bool is_known_header(const struct table *table, uint64_t index) {
  struct row row;
  sample_row(&table->sample, index, &row);
  if (columns_are_named(table->options->columns))
    return has_named_columns(&row, table->options->columns);
  bool names_both_ends = column_by_heading(&row, ROLE_SOURCE) != NO_COLUMN &&
                         column_by_heading(&row, ROLE_TARGET) != NO_COLUMN;
  return count_numbers(&row) == 0 &&
         (names_both_ends || has_twin_headings(&table->sample, index, &row)) &&
         !recurs(&table->sample, index, &row);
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
    return row.filled != below.filled || count_numbers(&row) == 0 || body <= known + 1;
  }
  /* A title may hold a year, and so hide where the numbers start. */
  uint64_t data = max_u64(body, index + 1);
  if (data >= min_u64(MOST_HEAD_ROWS, sample->rows.count))
    return false;
  sample_row(sample, data, &below);
  double value;
  return row.filled != below.filled &&
         (body > index ? count_numbers(&below) > 0
                       : !parse_real(row.fields[0], &value) && parse_real(below.fields[0], &value));
}

static void warn_of_doubt(struct team *team, const struct table *table) {
  const struct sample *sample = &table->sample;
  uint64_t index = table->first_data;
  if (table->options->header != SPATE_HEADER_AUTO || sample->rows.count < index + 3)
    return;
  struct text line = string_table_get(&sample->rows, index);
  struct row last;
  sample_row(sample, sample->rows.count - 1, &last);
  bool has_digit = false;
  for (size_t i = 0; i < line.length; i++)
    has_digit |= is_digit(line.start[i]);
  if (count_numbers(&table->first) < count_numbers(&last) ||
      (!has_digit && !recurs(sample, index, &table->first)))
    team_warn(team,
              "%s, line %" PRIu64 ": '%.*s' is read as an edge; if it is a header, give "
              "--header yes",
              table->name, sample->lines[index], QUOTED(line));
}

static void find_data(struct team *team, struct table *table) {
  const struct sample *sample = &table->sample;
  uint64_t count = sample->rows.count;
  uint64_t body = start_of_numbers(sample);
  uint64_t known = 0;
  while (known < MOST_HEAD_ROWS && !(known < count && is_known_header(table, known)))
    known++;
  uint64_t index = 0;
  for (; index + 1 < count && is_title(table, index, body, known); index++)
    team_warn(team, "%s, line %" PRIu64 ": '%.*s' is skipped as a title", table->name,
              sample->lines[index], QUOTED(string_table_get(&sample->rows, index)));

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
  if (!has_header)
    warn_of_doubt(team, table);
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
  table->name = reader->name;
  table->options = options;
  TRY(sample_take(reader, &scratch, &table->sample));
  if (table->sample.rows.count == 0)
    return SPATE_OK;
  layout->separator = table->sample.separator;
  find_data(team, table);
  TRY(choose_columns(table, layout));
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
