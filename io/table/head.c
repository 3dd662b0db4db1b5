/* The rows above a table's data. The header is the first row, or the comment just above it, if it
 * has known headings or words above numbers. Rows of another width above it are titles. */
#include <math.h>

#include "io/table/numbers.h"
#include "io/table/roles.h"

enum naming { UNNAMED, MAY_BE_NAMED, NAMED };

static uint32_t count_numbers(const struct row *row) {
  uint32_t numbers = 0;
  double value;
  for (uint32_t column = 0; column < row->filled; column++)
    numbers += parse_real(field_at(row, column), &value);
  return numbers;
}

/* Ids come again further down, and headings do not. */
static bool recurs(const struct text_table *table, struct text field, uint64_t below) {
  struct row row;
  for (uint64_t i = below; i < table->sample.rows.count && field.length > 0; i++) {
    struct text line = sample_line(&table->sample, i);
    if (!memmem(line.start, line.length, field.start, field.length))
      continue;
    table_row(table, i, &row);
    for (uint32_t column = 0; column < min_u32(row.filled, HEADED_ROLES); column++)
      if (text_equals(field, row.fields[column]))
        return true;
  }
  return false;
}

static bool any_recurs(const struct text_table *table, const struct row *row, uint64_t below) {
  for (uint32_t column = 0; column < min_u32(row->filled, HEADED_ROLES); column++)
    if (recurs(table, row->fields[column], below))
      return true;
  return false;
}

/* As node1 above node3, u above w, or src_a and dst_a above src_b and dst_b. */
static bool is_like_next(const struct row *row, uint32_t column, const struct row *next) {
  struct text heading = row->fields[column];
  struct text id = field_at(next, column);
  size_t stem = heading.length - 1;
  struct heading_pair ends = find_end_headings(next, NULL);
  if (next->count == 0 || (ends.rank && ends.source == column))
    return true;
  return stem > 0                   ? id.length > stem && memcmp(heading.start, id.start, stem) == 0
         : is_digit(*heading.start) ? count_numbers(next) > 0
                                    : id.length == 1 && !is_digit(*id.start);
}

static enum naming naming_of_ends(const struct text_table *table, const struct row *row,
                                  const struct row *next, uint64_t below) {
  struct heading_pair ends = find_end_headings(row, NULL);
  if (ends.rank && !ends.may_be_ids) {
    /* In a graph of words, "from to" is an edge. */
    bool may_be_edge = count_numbers(row) > 0 || find_end_headings(next, NULL).rank ||
                       (row->filled == 2 && recurs(table, row->fields[0], below) &&
                        recurs(table, row->fields[1], below));
    return row->filled <= 3 && may_be_edge ? MAY_BE_NAMED : NAMED;
  }
  bool is_usual = true;
  for (uint32_t column = 0; column < min_u32(row->filled, MOST_FIELDS); column++)
    is_usual &= is_usual_heading(row->fields[column]);
  bool has_ends = has_default_headings(row) || (ends.rank && !count_numbers(row));
  return (is_usual || (has_ends && !is_like_next(row, ends.source, next))) &&
                 !any_recurs(table, row, below)
             ? NAMED
             : UNNAMED;
}

/* How far its headings make the row a header for the rows from `below` on. */
static enum naming naming_of(const struct text_table *table, const struct row *row,
                             uint64_t below) {
  const struct table_request *request = &table->request;
  bool has_width = row_fits(row, table->width) || row->filled + 1 == table->width;
  if (row->filled < min_u32(table->width, 2) ||
      (!has_width && (table->shape.separator == BLANKS || row->filled < table->width)))
    return UNNAMED;
  if (columns_are_named(request->columns))
    return has_named_columns(row, request->columns) ? NAMED : UNNAMED;
  struct row next;
  table_row(table, below, &next);
  /* pandas and R leave the heading of their row names empty, and pandas counts the others. */
  if (row->filled > request->needed && row->fields[0].length == 0 &&
      field_at(&next, 0).length > 0 && (!count_numbers(row) || text_is(row->fields[1], "0")))
    return NAMED;
  if (!request->roles[0]->headings)
    return naming_of_ends(table, row, &next, below);
  uint32_t known = 0;
  for (uint32_t role = 0; role < request->needed; role++)
    known += find_role(row, request->roles[role], NULL, NULL) != NO_COLUMN;
  return known == request->needed || (known && row->filled > request->needed && !count_numbers(row))
             ? NAMED
             : UNNAMED;
}

static bool has_other_width(const struct text_table *table, const struct row *row) {
  return !row->has_open_quote &&
         (!row_fits(row, table->width) || row->filled < min_u32(table->width, 2));
}

/* A row as wide as the table is a title only if it is set off, or is prose. */
static bool are_titles(const struct text_table *table, uint64_t count) {
  struct row row;
  for (uint64_t i = 0; i < count; i++) {
    struct text line = text_trimmed(sample_line(&table->sample, i));
    table_row(table, i, &row);
    bool is_prose =
        memchr(line.start, ' ', line.length) && i < 3 && !any_recurs(table, &row, count + 1);
    if (!has_other_width(table, &row) &&
        !(has_word(line) && (is_prose || (i < 3 && table->sample.is_set_off[count - 1]))))
      return false;
  }
  return true;
}

/* `doubtful` gets the first row that may be a header, but is not found to be one. */
static uint64_t search_headings(const struct text_table *table, uint64_t *doubtful) {
  struct row row;
  *doubtful = MOST_HEAD_ROWS;
  for (uint64_t i = 0; i < min_u64(table->sample.rows.count, MOST_HEAD_ROWS); i++) {
    table_row(table, i, &row);
    enum naming naming = naming_of(table, &row, i + 1);
    if (naming == NAMED && are_titles(table, i))
      return i;
    if (naming != UNNAMED && (i == 0 || find_end_headings(&row, NULL).rank == WORD_PAIR))
      *doubtful = min_u64(*doubtful, i);
  }
  return MOST_HEAD_ROWS;
}

uint64_t find_named_header(const struct text_table *table) {
  uint64_t doubtful;
  return search_headings(table, &doubtful);
}

static void profile_columns(struct text_table *table, uint64_t first) {
  memset(table->columns, 0, sizeof table->columns);
  struct row row;
  double value;
  for (uint64_t i = first; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    for (uint32_t column = 0; column < min_u32(row.filled, MOST_FIELDS); column++) {
      if (!parse_weight(row.fields[column], &value))
        table->columns[column].words++;
      else if (!isnan(value))
        table->columns[column].numbers++;
    }
  }
}

/* How many rows from `top` on have a word in a column that otherwise holds numbers. */
static uint32_t count_rows_above_numbers(struct text_table *table, uint64_t top) {
  profile_columns(table, top);
  uint32_t most = 0;
  struct row row;
  double value;
  /* A label, or a kind's name, may be a word among numbers. */
  bool has_labels = table->request.roles[0]->headings && table->width == table->request.needed &&
                    table->request.roles[1] != &VALUE_ROLE;
  for (uint32_t column = 0; column < (has_labels ? 1 : table->width); column++) {
    const struct column_profile *profile = &table->columns[column];
    uint32_t run = 0;
    for (; profile->numbers > run && run <= 3; run++) {
      table_row(table, top + run, &row);
      if (parse_weight(field_at(&row, column), &value))
        break;
    }
    if (run <= 3 && 10 * (profile->words - run) <= profile->numbers)
      most = max_u32(most, run);
  }
  return most;
}

bool table_counts_rows(const struct text_table *table) {
  struct row row;
  uint64_t first = 0;
  for (uint64_t i = table->first_data, number; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    if (!parse_count(field_at(&row, 0), &number))
      return false;
    first = i == table->first_data ? number : first;
    if (first > 1 || number != first + i - table->first_data)
      return false;
  }
  return true;
}

/* R's write.table gives its row names no heading. It quotes its headings unless told otherwise. */
static void make_room_for_row_names(struct text_table *table) {
  struct row *header = &table->header;
  table->is_header_short = !starts_with_mark(sample_line(&table->sample, table->titles), "\"") &&
                           !(table_counts_rows(table) && !holds_numbers(table, 1));
  if (table->is_header_short)
    return;
  memmove(header->fields + 1, header->fields, header->filled * sizeof *header->fields);
  header->fields[0].length = 0;
  header->count = ++header->filled;
}

void table_take_header(struct text_table *table, uint64_t index) {
  table_row(table, index, &table->header);
  table->header_line = table->sample.lines[index];
  table->titles = index;
  table->first_data = index + 1;
  profile_columns(table, table->first_data);
  if (table->header.count + 1 == table->width)
    make_room_for_row_names(table);
}

/* Between blanks, only known headings tell a header from prose. Blanks may part such headings
 * whatever parts the data. */
static bool take_commented_header(struct text_table *table) {
  struct row *header = &table->header;
  split_row(table->sample.comment, table->shape.separator, false, header);
  bool is_header = false;
  for (uint32_t column = 0; column < table->width; column++)
    is_header |= holds_numbers(table, column);
  is_header &= header->filled == table->width && table->width > 2 &&
               table->shape.separator != BLANKS && !count_numbers(header);
  if (header->filled != table->width)
    split_row(table->sample.comment, BLANKS, false, header);
  bool needs_ends =
      !table->request.roles[0]->headings && !columns_are_named(table->request.columns);
  is_header |= header->filled == table->width && naming_of(table, header, 0) == NAMED &&
               (!needs_ends || find_end_headings(header, NULL).rank);
  if (is_header)
    table->header_line = table->sample.comment_line;
  else
    header->count = header->filled = 0;
  return is_header;
}

/* Whether it has a digit, or an id that comes again, as headings have neither. */
static bool looks_like_data(const struct text_table *table, uint64_t index) {
  struct text line = sample_line(&table->sample, index);
  struct row row;
  table_row(table, index, &row);
  for (size_t i = 0; i < line.length; i++)
    if (is_digit(line.start[i]))
      return true;
  return row.has_open_quote || any_recurs(table, &row, index + 1);
}

/* Among names, nothing tells an edge from unknown headings or a title. A first row is in doubt if
 * it is unlike the next ones, or if it alone is set off. */
static bool stands_apart(struct text_table *table, uint64_t top) {
  const struct sample *sample = &table->sample;
  struct row row;
  table_row(table, top, &row);
  if (top + 1 >= sample->rows.count || count_numbers(&row) || any_recurs(table, &row, top + 1))
    return false;
  if (sample->is_set_off[top] && !sample->is_set_off[top + 1])
    return true;
  table->may_have_header =
      table->width > 1 && row.fields[0].length > 1 && !looks_like_data(table, top);
  uint32_t unlike = 0;
  for (uint64_t i = top + 1; i <= top + 4; i++)
    unlike += looks_like_data(table, i);
  return table->may_have_header && unlike >= 2;
}

static bool may_head_row_names(struct text_table *table, uint64_t index) {
  struct row row;
  table_row(table, index, &row);
  table->first_data = index + 1;
  return row.count + 1 == table->width && row.count >= table->request.needed &&
         !count_numbers(&row) && !table->sample.is_set_off[index] &&
         !any_recurs(table, &row, index + 1) &&
         (table->request.header == SPATE_HEADER_YES ||
          (row.count > 1 && (starts_with_mark(sample_line(&table->sample, index), "\"") ||
                             table_counts_rows(table))));
}

/* Gives MOST_HEAD_ROWS for none. `top` is the first row that is no title. */
static uint64_t find_header(struct text_table *table, uint64_t top, uint64_t *doubtful) {
  uint64_t named = search_headings(table, doubtful);
  if (named < MOST_HEAD_ROWS)
    return named;
  if (top > 0 && may_head_row_names(table, top - 1))
    return top - 1;
  uint32_t above = count_rows_above_numbers(table, top);
  struct row row;
  table_row(table, top + above - 1, &row);
  if (above > 0 && !count_numbers(&row) && !any_recurs(table, &row, top + above))
    return top + above - 1;
  if (*doubtful == MOST_HEAD_ROWS && (above > 0 || stands_apart(table, top)))
    *doubtful = top + above - (above > 0);
  if (table->request.header == SPATE_HEADER_YES)
    return *doubtful < MOST_HEAD_ROWS ? *doubtful : top;
  return MOST_HEAD_ROWS;
}

void table_find_head(struct text_table *table) {
  const struct sample *sample = &table->sample;
  const struct table_request *request = &table->request;
  table->header.count = table->header.filled = 0;
  table->header_line = table->doubtful_line = 0;
  table->is_header_short = table->may_have_header = false;
  uint64_t top = 0;
  for (struct row row; top < min_u64(sample->rows.count, MOST_HEAD_ROWS); top++) {
    table_row(table, top, &row);
    if (!has_other_width(table, &row) || !has_word(sample_line(sample, top)))
      break;
  }
  top = top < min_u64(sample->rows.count, MOST_HEAD_ROWS) ? top : 0;
  bool seeks_header = request->header != SPATE_HEADER_NO && sample->rows.count > 0;
  uint64_t doubtful = MOST_HEAD_ROWS;
  uint64_t index = seeks_header ? find_header(table, top, &doubtful) : MOST_HEAD_ROWS;
  bool is_commented = index == MOST_HEAD_ROWS && top == 0 && seeks_header &&
                      sample->comment.start && take_commented_header(table);
  if (index == MOST_HEAD_ROWS && !is_commented && seeks_header &&
      columns_are_named(request->columns))
    index = top;
  if (index != MOST_HEAD_ROWS) {
    table_take_header(table, index);
    return;
  }
  table->titles = table->first_data = top;
  if (doubtful < MOST_HEAD_ROWS && !is_commented)
    table->doubtful_line = sample->lines[doubtful];
  profile_columns(table, top);
}
