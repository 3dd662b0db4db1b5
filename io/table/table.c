#include "io/table/table.h"

#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/picked_columns.h"
#include "io/table/separator.h"

static struct text without_row_end(struct text line, char row_end) {
  line = row_end ? text_trimmed(line) : line;
  line.length -= row_end && line.length > 0 && line.start[line.length - 1] == row_end;
  return line;
}

/* Between blanks, a lone # after the ends of an edge starts a remark. */
static void drop_remark(const struct table_shape *shape, struct row *row) {
  for (uint32_t at = 2; shape->separator == BLANKS && at < min_u32(row->count, MOST_FIELDS); at++)
    if (text_is(row->fields[at], "#"))
      row->count = row->filled = at;
}

void table_row(const struct text_table *table, uint64_t index, struct row *row) {
  split_row(without_row_end(sample_line(&table->sample, index), table->shape.row_end),
            table->shape.separator, false, row);
  drop_remark(&table->shape, row);
}

/* Excel's first line, such as sep=; which it may pad like any other row. */
static spate_status take_separator_line(struct line_reader *reader, char *separator) {
  struct text line;
  line_reader_mark(reader);
  TRY(line_reader_next(reader, &line));
  line_reader_rewind(reader);
  struct text value = after_mark(line, "sep= SEP= Sep= \"sep=");
  if (!value.start || value.length == 0)
    return SPATE_OK;
  char given[SEPARATOR_WORDS_BYTES] = "";
  bool is_alone = is_empty_row((struct text){value.start + 1, value.length - 1});
  text_append(given, sizeof given, "%.*s", is_alone ? 1 : (int)min_u64(value.length, sizeof given),
              value.start);
  char named;
  if (parse_separator(given, &named) != SPATE_OK)
    return SPATE_OK;
  if (!*separator)
    *separator = named;
  return line_reader_next(reader, &line);
}

spate_status table_look(struct team *team, struct line_reader *reader,
                        const struct table_request *given, struct pool *pool,
                        struct text_table **found) {
  TRY(HOST_ARRAY(pool, *found, 1));
  struct text_table *table = *found;
  struct table_request *request = &table->request;
  table->team = team;
  table->name = reader->name;
  table->path = strcmp(reader->name, input_name("-")) == 0 ? "-" : reader->name;
  *request = *given;
  if (!request->columns)
    request->columns = picked_columns_of(team, table->path);
  if (!request->separators)
    request->separators = USUAL_SEPARATORS;
  if (!request->comments.is_given)
    request->comments = (struct comment_rule){COMMENT_MARKS};
  table->shape = (struct table_shape){.row_end = request->row_end, .comments = request->comments};
  memset(table->shape.columns, 0xFF, sizeof table->shape.columns);
  TRY(take_separator_line(reader, &request->separator));
  TRY(sample_read(reader, pool, request->comments.marks, &table->sample));
  TRY(choose_separator(table));
  table_find_head(table);
  return SPATE_OK;
}

/* Whatever its letter case, and without a mark or an empty heading before it. */
static uint64_t hash_of_header(const struct row *row) {
  uint64_t hash = 0;
  for (uint32_t column = 0; column < min_u32(row->filled, MOST_FIELDS); column++)
    for (size_t i = 0; i < row->fields[column].length; i++)
      if (!strchr("#% \"", row->fields[column].start[i]))
        hash = mix_u64(hash + (uint8_t)(row->fields[column].start[i] | 0x20));
  return hash;
}

static void complete_shape(struct text_table *table) {
  struct table_shape *shape = &table->shape;
  struct row first;
  table_row(table, table->first_data, &first);
  uint32_t read = 0;
  for (uint32_t role = 0; role < MOST_ROLES; role++)
    if (shape->columns[role] != NO_COLUMN)
      read = max_u32(read, shape->columns[role] + 1);
  bool is_ragged = table->request.columns && (table->request.has_flags || !table->header.count);
  shape->least_fields = is_ragged ? read : max_u32(read, min_u32(first.filled, table->width));
  shape->most_fields =
      is_ragged ? UINT32_MAX : max_u32(read, max_u32(table->width, table->header.count));
  if (table->width == MOST_FIELDS)
    shape->most_fields = max_u32(shape->most_fields, first.count);
  shape->expects_numbers = true;
  for (uint32_t role = 0; role < table->request.needed; role++)
    shape->expects_numbers &= holds_numbers(table, shape->columns[role]);
  for (uint32_t role = 0; role < HEADED_ROLES; role++)
    text_append(shape->headings[role], KEPT_HEADING_BYTES, "%.*s",
                QUOTED(field_at(&table->header, shape->columns[role])));
  shape->has_header = has_word(whole_text(shape->headings[0]));
  shape->header_hash = hash_of_header(&table->header);
}

/* Among numbers, a line that starts with a mark is a row only if that alone is amiss, and if it is
 * no row that was commented out. */
static bool could_be_row(const struct table_shape *shape, struct text line, const struct row *row) {
  if (shape->comments.is_given || row->count < shape->least_fields ||
      row->filled > shape->most_fields ||
      ((shape->separator == BLANKS || shape->least_fields < 2) && !has_marked_id(line)))
    return false;
  double value;
  for (uint32_t end = 0; end < 2 && shape->expects_numbers; end++) {
    struct text field = field_at(row, shape->columns[end]);
    struct text unmarked = after_mark(field, shape->comments.marks);
    if (unmarked.start ? parse_real(text_trimmed(unmarked), &value) : !parse_weight(field, &value))
      return false;
  }
  return true;
}

spate_status table_enter(struct text_table *table, struct line_reader *reader) {
  const struct sample *sample = &table->sample;
  complete_shape(table);
  if (table->titles > 0)
    TABLE_WARN(table, sample->lines[0], "'%.*s' is skipped as a title%s",
               QUOTED(sample_line(sample, 0)),
               table->titles > 1 ? ", as are the rows between it and the table" : "");
  uint64_t last = table->first_data ? sample->lines[table->first_data - 1] : table->header_line;
  for (struct text line; reader->line < last;)
    TRY(line_reader_next(reader, &line));
  /* Above the first row, a mark and a blank always start a comment. */
  for (struct text line; !last && reader->line < sample->comment_line;) {
    struct row row;
    line_reader_mark(reader);
    TRY(line_reader_next(reader, &line));
    line_reader_rewind(reader);
    split_row(line, table->shape.separator, false, &row);
    if (has_marked_id(line) && could_be_row(&table->shape, line, &row))
      break;
    TRY(line_reader_next(reader, &line));
  }
  return SPATE_OK;
}

spate_status table_open(struct team *team, struct line_reader *reader,
                        const struct table_request *request, struct pool *pool,
                        struct text_table **table) {
  TRY(table_look(team, reader, request, pool, table));
  TRY(table_fill_roles(*table));
  return table_enter(*table, reader);
}

static bool is_some_heading(const struct table_shape *shape, struct text field) {
  for (uint32_t role = 0; role < HEADED_ROLES && field.length > 0; role++)
    if ((*field.start | 0x20) == (*shape->headings[role] | 0x20) &&
        text_is(field, shape->headings[role]))
      return true;
  return false;
}

static bool has_only_headings(const struct table_shape *shape, const struct row *row) {
  for (uint32_t role = 0; role < HEADED_ROLES; role++)
    if (*shape->headings[role] && !is_some_heading(shape, field_at(row, shape->columns[role])))
      return false;
  return true;
}

static spate_status check_width(const struct table_shape *shape, const struct line_reader *reader,
                                const struct row *row) {
  if (row->has_open_quote)
    return LINE_FAIL(reader, OPEN_QUOTE);
  bool is_short = row->count < shape->least_fields;
  if (!is_short && row->filled <= shape->most_fields)
    return SPATE_OK;
  char words[SEPARATOR_WORDS_BYTES];
  return LINE_FAIL(reader,
                   "the row is too %s, with %" PRIu32 " field%s parted by %s where %" PRIu32
                   " are expected",
                   is_short ? "short" : "long", row->count, row->count == 1 ? "" : "s",
                   separator_words(shape->separator, words),
                   is_short ? shape->least_fields : shape->most_fields);
}

spate_status table_split(const struct table_shape *shape, const struct line_reader *reader,
                         struct text line, struct row *row, enum line_sort *sort) {
  *sort = LINE_SKIPPED;
  line = without_row_end(without_byte_order_mark(line), shape->row_end);
  if (is_empty_row(line))
    return SPATE_OK;
  bool is_marked = starts_with_mark(line, shape->comments.marks);
  split_row(line, shape->separator, true, row);
  bool is_headings = shape->has_header && has_only_headings(shape, row);
  if (shape->has_header && (is_headings || is_marked || row->count < shape->least_fields) &&
      hash_of_header(row) == shape->header_hash)
    return SPATE_OK;
  if (is_marked) {
    *sort = could_be_row(shape, line, row) ? LINE_MARKED : LINE_SKIPPED;
    return SPATE_OK;
  }
  if (is_headings && *shape->headings[1] &&
      !text_equals(field_at(row, shape->columns[0]), field_at(row, shape->columns[1])))
    return LINE_FAIL(reader, OTHER_HEADER);
  *sort = LINE_ROW;
  if (row->filled > shape->most_fields)
    drop_remark(shape, row);
  return check_width(shape, reader, row);
}

spate_status refuse_marked_line(const struct line_reader *reader, struct text line) {
  return LINE_FAIL(reader,
                   "'%.*s' may be a comment or a row; give --comment none if ids start with # or "
                   "%%, or --comment '# %%' if all such lines are comments",
                   QUOTED(line));
}
