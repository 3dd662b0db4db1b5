/* The column of numbers in a text table of values or trips. */
#include <inttypes.h>
#include <math.h>

#include "io/table/numbers.h"
#include "io/table/roles.h"
#include "src/graph/vertex_list.h"

/* One that has no role, and does more than label the rows. */
static uint32_t find_spare_numbers(const struct text_table *table) {
  uint32_t columns[MOST_FIELDS];
  uint32_t count = table_free_columns(table, columns);
  for (uint32_t i = 0; i < count; i++) {
    struct text heading = field_at(&table->header, columns[i]);
    bool is_label = columns[i] == 0 && heading.length > 0 && is_label_heading(heading);
    if (holds_numbers(table, columns[i]) && !is_label)
      return columns[i];
  }
  return NO_COLUMN;
}

static spate_status refuse_unread_volumes(const struct text_table *table, uint32_t column) {
  return TABLE_REFUSE(table,
                      "column %" PRIu32 " holds numbers; give --volume %" PRIu32
                      " if they are the pairs' trips, or --volume none to count each pair once",
                      column + 1, column + 1);
}

static spate_status fill_pairs_alone(struct text_table *table) {
  if (table->width == 3 && holds_numbers(table, 2) && !table->request.columns &&
      !find_end_headings(&table->header, NULL).rank)
    return refuse_unread_volumes(table, 2);
  TRY(table_fill_roles(table));
  uint32_t spare = find_spare_numbers(table);
  return spare == NO_COLUMN ? SPATE_OK : refuse_unread_volumes(table, spare);
}

static spate_status fill_trips(struct text_table *table, const char *volume) {
  uint32_t *columns = table->shape.columns;
  if (table->is_header_short && columns_are_named(volume))
    return TABLE_REFUSE(table, "a column lacks its heading, so give --volume by number");
  TRY(table_find_column(table, whole_text(volume), &columns[2]));
  TRY(table_fill_roles(table));
  if (columns[2] == columns[0] || columns[2] == columns[1])
    return TABLE_REFUSE(table, "column %" PRIu32 " holds the %ss, so --volume needs another",
                        columns[2] + 1, table->request.roles[columns[2] == columns[1]]->name);
  return SPATE_OK;
}

spate_status numbers_fill_roles(const struct listed_numbers *numbers, struct text_table *table) {
  memset(table->shape.columns, 0xFF, sizeof table->shape.columns);
  if (!numbers->are_volumes)
    return table_fill_roles(table);
  return numbers->column ? fill_trips(table, numbers->column) : fill_pairs_alone(table);
}

static struct text number_in(const struct listed_numbers *numbers, const struct text_table *table,
                             const struct row *row) {
  return field_at(row, table->shape.columns[numbers->are_volumes ? 2 : 1]);
}

/* A number may be a heading too, such as a year, or the 0 of a series that pandas has not named. */
static bool may_be_header(const struct listed_numbers *numbers, const struct text_table *table) {
  struct row row;
  double number;
  table_row(table, table->titles, &row);
  return table->doubtful_line || !parse_weight(number_in(numbers, table, &row), &number) ||
         find_role(&row, table->request.roles[0], NULL, NULL) == 0 ||
         (field_at(&row, 0).length == 0 && text_is(field_at(&row, 1), "0"));
}

spate_header numbers_judge_head(const struct listed_numbers *numbers, struct text_table *table,
                                bool has_vertices) {
  bool is_named = find_named_header(table) == table->titles || columns_are_named(numbers->column);
  if (has_vertices && table->first_data > table->titles && !is_named) {
    /* Only its bad number made it look like one, and is refused when the row is read. */
    struct row above;
    table_row(table, table->titles - 1, &above);
    if (above.filled != table->width)
      return SPATE_HEADER_NO;
    table_take_header(table, table->titles - 1);
  }
  if (has_vertices || table->header_line || !may_be_header(numbers, table))
    return SPATE_HEADER_AUTO;
  TABLE_WARN(table, table->sample.lines[table->titles],
             "'%.*s' names no vertex, so it is taken for a header",
             QUOTED(sample_line(&table->sample, table->titles)));
  return SPATE_HEADER_YES;
}

/* As in 1.500, where semicolons suggest a decimal comma. */
static bool point_may_mark_thousands(struct text text, char separator) {
  text = starts_with_mark(text, "-") ? after_mark(text, "-") : text;
  return separator == ';' && text.length > 4 && text.length < 8 && *text.start != '0' &&
         text.start[text.length - 4] == '.';
}

void numbers_enter(struct listed_numbers *numbers, const struct text_table *table) {
  struct row row;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    struct text text = number_in(numbers, table, &row);
    numbers->has_decimal_points |= memchr(text.start, '.', text.length) &&
                                   !point_may_mark_thousands(text, table->shape.separator);
  }
  if (!numbers->are_volumes && !table->request.columns && find_spare_numbers(table) != NO_COLUMN)
    TABLE_WARN(table, table->header_line,
               "the values are those of '%.*s', at the vertices of '%.*s'; for others, give %s",
               QUOTED(number_in(numbers, table, &table->header)),
               QUOTED(field_at(&table->header, table->shape.columns[0])),
               columns_flag(table, NULL).text);
}

static const char *find_fault(const struct listed_numbers *numbers, char separator,
                              struct text text, double *number) {
  if (!parse_real(text, number))
    return "is not a number";
  if (!isfinite(*number))
    return "is not finite";
  if (numbers->are_volumes && *number < 0)
    return "is negative";
  if (may_mark_thousands(text, *number, separator))
    return "has a comma that may mark thousands or decimals; write it with a point or without";
  if (!numbers->has_decimal_points && point_may_mark_thousands(text, separator))
    return "has a point that may mark thousands or decimals; write it with a comma or without";
  return NULL;
}

spate_status numbers_parse(const struct listed_numbers *numbers, const struct text_table *table,
                           uint64_t line, struct text text, double *number) {
  const char *name = numbers->are_volumes ? "volume" : "value";
  if (is_missing(text))
    return TABLE_FAIL(table, line, "the %s is missing; write 0 for none", name);
  const char *fault = find_fault(numbers, table->shape.separator, text, number);
  return fault ? TABLE_FAIL(table, line, "the %s '%.*s' %s", name, QUOTED(text), fault) : SPATE_OK;
}
