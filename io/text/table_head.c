/* Accounts for the rows above an edge list's data: each is a title, the sizes or the header. */
#include "io/text/numbers.h"
#include "io/text/table.h"

static void warn_of_row(const struct table *table, uint64_t index, const char *what) {
  table_warn(table, table->sample.lines[index], "'%.*s' %s",
             QUOTED(string_table_get(&table->sample.rows, index)), what);
}

static uint32_t count_numbers(const struct row *row) {
  uint32_t numbers = 0;
  double value;
  for (uint32_t column = 0; column < row->filled; column++)
    numbers += parse_real(field_at(row, column), &value);
  return numbers;
}

/* How many of the row's first fields come again from row `below` on. Ids do, and headings not. */
static uint32_t count_recurring(const struct table *table, const struct row *row, uint32_t fields,
                                uint64_t below) {
  uint32_t found = 0;
  struct row later;
  for (uint64_t i = below; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &later);
    for (uint32_t own = 0; own < min_u32(row->filled, fields); own++)
      for (uint32_t column = 0; column < min_u32(later.filled, 3); column++)
        if (row->fields[own].length > 0 && text_equals(row->fields[own], later.fields[column]))
          found |= 1U << own;
  }
  return (uint32_t)__builtin_popcount(found);
}

/* pandas and R leave the heading of their row numbers empty, and no edge lacks its source. */
static bool heads_index(const struct table *table, const struct row *row,
                        struct heading_pair ends) {
  return row->filled > 2 && row->fields[0].length == 0 &&
         (ends.match == MATCH_DEFAULTS ||
          (count_numbers(row) == 0 && holds_numbers(&table->survey, 0)));
}

/* Whether its words alone make the row a header for the rows from `below` on. */
static bool names_ends(const struct table *table, const struct row *row, uint64_t below) {
  if (columns_are_named(table->options->columns))
    return has_named_columns(row, table->options->columns);
  struct heading_pair ends = find_end_headings(row, NULL);
  const struct column_survey *columns = table->survey.columns;
  if (heads_index(table, row, ends))
    return true;
  /* pandas' 0,1 is an edge, unless it has the only numbers. */
  if (ends.match == MATCH_DEFAULTS && count_numbers(row) > 0)
    return below == 1 && columns[0].words > 1 && columns[0].numbers + columns[1].numbers == 2;
  /* Letters say too little to turn the rows above them into titles. */
  if (!ends.match || count_numbers(row) > 0 ||
      (ends.match == MATCH_LETTERS && row->filled == 2 && below > 1))
    return false;
  /* In a graph of words, "from to" is an edge. */
  if (ends.match == MATCH_WORDS || ends.match == MATCH_WEAK)
    return row->filled > 2 || !text_is(row->fields[0], "from") ||
           count_recurring(table, row, 2, below) < 2;
  /* So is "node1 node2" above "node3 node4", or "src_x dst_x" above "src_y dst_y". */
  struct row next;
  sample_row(&table->sample, below, &next);
  struct text heading = row->fields[ends.source];
  struct text id = field_at(&next, ends.source);
  size_t stem = heading.length - 1;
  bool is_alike = ends.match == MATCH_TWINS || ends.match == MATCH_DEFAULTS
                      ? id.length >= stem && memcmp(heading.start, id.start, stem) == 0
                      : find_end_headings(&next, NULL).match == ends.match;
  return next.count > 0 && !is_alike && count_recurring(table, row, 3, below) == 0;
}

/* The columns that hold only numbers from row `below` on, and in which this row has none. */
static uint64_t columns_over_numbers(const struct table *table, const struct row *row,
                                     uint64_t below) {
  uint64_t found = 0;
  double value;
  for (uint32_t at = 0; at < table->survey.width; at++) {
    const struct column_survey *column = &table->survey.columns[at];
    if (column->numbers > 0 && column->below_word <= below &&
        column->below_word < table->sample.rows.count &&
        (at >= row->count || !parse_weight(row->fields[at], &value)))
      found |= 1ULL << min_u32(at, 63);
  }
  return found;
}

/* `named` is the first row that names the ends. */
static bool is_title(const struct table *table, uint64_t index, uint64_t named) {
  struct row row;
  sample_row(&table->sample, index, &row);
  if (index >= named || count_numbers(&row) == row.filled)
    return false;
  if (row.filled < 2)
    return table->survey.cut > 0;
  bool has_width = row.filled == table->survey.width;
  if (named < MOST_HEAD_ROWS)
    return !has_width || count_recurring(table, &row, 3, index + 1) == 0 ||
           columns_over_numbers(table, &row, named + 1);
  /* R's write.table quotes its headings, and gives none to the row names. */
  bool heads_row_names = row.filled + 1 == table->survey.width &&
                         (table->options->header == SPATE_HEADER_YES ||
                          starts_with_mark(string_table_get(&table->sample.rows, index), "\""));
  double value;
  return !has_width && !heads_row_names &&
         (parse_real(row.fields[0], &value) || count_recurring(table, &row, 1, index + 1) == 0) &&
         columns_over_numbers(table, &row, MOST_HEAD_ROWS);
}

static void skip_titles(struct table *table, uint64_t named) {
  uint64_t *index = &table->first_data;
  for (; *index + 1 < table->sample.rows.count && is_title(table, *index, named); ++*index) {
    struct row title;
    sample_row(&table->sample, *index, &title);
    bool may_be_header = title.filled >= 2 && title.filled + 1 == table->survey.width;
    warn_of_row(table, *index,
                may_be_header && named == MOST_HEAD_ROWS
                    ? "is skipped as a title; if it is a header, and the rows start with R's row "
                      "names, give --columns 2,3"
                    : "is skipped as a title");
  }
}

/* Whether the ends from row `below` on are all whole numbers up to `vertices`. */
static bool ids_stay_within(const struct table *table, uint64_t below, uint64_t vertices) {
  struct row row;
  uint64_t id;
  for (uint64_t i = below; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &row);
    for (uint32_t end = 0; end < 2; end++)
      if (!parse_count(field_at(&row, end), &id) || id > vertices)
        return false;
  }
  return below < table->sample.rows.count;
}

/* "VERTICES [VERTICES] EDGES", on one line or two. Only the whole file can bear them out. */
static void read_sizes(struct table *table, struct text_layout *layout) {
  uint64_t sizes[3];
  uint32_t count = 0;
  uint64_t below = table->first_data;
  struct row row;
  do {
    sample_row(&table->sample, below++, &row);
    for (uint32_t column = 0; column < row.filled; column++)
      if (count == COUNT_OF(sizes) || !parse_count(row.fields[column], &sizes[count++]))
        return;
  } while (count == 1 && row.filled == 1);
  if (count < 2 || (below > table->first_data + 1 && row.filled > 1) || layout->declares_entries ||
      !ids_stay_within(table, below, sizes[0]))
    return;
  layout->entries = sizes[count == 3 && sizes[0] == sizes[1] ? 2 : 1];
  layout->declaring_line = table->sample.lines[below - 1];
  if (row_fits(&row, table->survey.width)) {
    layout->first_row_may_count = true;
  } else {
    layout->declares_entries = true;
    layout->vertices = sizes[0];
    table->first_data = below;
  }
}

/* A comment of the data's width, if it names the ends or at least reads like headings. */
static void take_commented_header(struct table *table) {
  const struct sample *sample = &table->sample;
  struct row *row = &table->header;
  uint32_t width = table->survey.width;
  split_row(sample->comment, sample->separator, false, row);
  bool is_cut_alike = row->filled == width && sample->separator != BLANKS;
  if (row->filled != width)
    split_row(sample->comment, BLANKS, false, row);
  table->header_line = sample->comment_line;
  table->header_is_comment =
      row->filled == width &&
      (names_ends(table, row, 0) ||
       (!table->options->columns && table->options->header == SPATE_HEADER_AUTO && width > 2 &&
        count_numbers(row) == 0 && count_recurring(table, row, 3, 0) == 0 &&
        (is_cut_alike || heading_is(row->fields[0], "id|index|edge|edgeid"))));
  if (!table->header_is_comment)
    row->count = row->filled = 0;
}

/* Whether the first row has no digit, or numbers or many blanks where the last has none. */
static bool is_unlike_last(const struct table *table, const struct row *first) {
  const struct string_table *rows = &table->sample.rows;
  struct text line = string_table_get(rows, table->first_data);
  struct row last;
  struct row words[2];
  sample_row(&table->sample, rows->count - 1, &last);
  split_row(line, BLANKS, false, &words[0]);
  split_row(string_table_get(rows, rows->count - 1), BLANKS, false, &words[1]);
  bool has_digit = false;
  for (size_t i = 0; i < line.length; i++)
    has_digit |= is_digit(line.start[i]);
  return !has_digit || (count_numbers(first) > 0 && count_numbers(&last) == 0) ||
         words[0].count > words[1].count + 1;
}

static void warn_of_first_row(const struct table *table, uint64_t named) {
  uint64_t index = table->first_data;
  uint64_t left = table->sample.rows.count - index;
  struct row row;
  sample_row(&table->sample, index, &row);
  bool may_be_head =
      (row_fits(&row, table->survey.width) && columns_over_numbers(table, &row, MOST_HEAD_ROWS)) ||
      (is_unlike_last(table, &row) && count_recurring(table, &row, 3, index + 1) == 0);
  if (named < MOST_HEAD_ROWS)
    warn_of_row(table, named,
                "looks like a header, but is read as an edge, as are the rows above it; start a "
                "title with #");
  else if ((left > 1 && find_end_headings(&row, NULL).match > MATCH_TWINS) ||
           (left > 2 && may_be_head))
    warn_of_row(
        table, index,
        "is read as an edge; if it is a header, give --header yes, and start a title with #");
}

uint64_t find_named_header(const struct table *table) {
  uint64_t named = 0;
  for (struct row row; named < MOST_HEAD_ROWS; named++) {
    sample_row(&table->sample, named, &row);
    if (row.count > 0 && names_ends(table, &row, named + 1))
      break;
  }
  return named;
}

void find_data(struct table *table, uint64_t named, struct text_layout *layout) {
  skip_titles(table, named);
  const spate_import_options *options = table->options;
  uint64_t index = table->first_data;
  struct row *row = &table->header;
  sample_row(&table->sample, index, row);
  uint32_t recurring = count_recurring(table, row, 3, index + 1);
  uint64_t over_numbers =
      count_numbers(row) == 0 && !recurring ? columns_over_numbers(table, row, index + 1) : 0;
  bool is_named = index == named && named < MOST_HEAD_ROWS;
  row->count = row->filled = 0;
  if (options->header != SPATE_HEADER_NO && index == 0 && !is_named && !over_numbers)
    take_commented_header(table);
  if (table->header_is_comment || options->header == SPATE_HEADER_NO)
    return;
  bool is_told = options->header == SPATE_HEADER_YES || columns_are_named(options->columns);
  if (!is_told && !is_named && !over_numbers) {
    read_sizes(table, layout);
    if (table->first_data == index)
      warn_of_first_row(table, named);
    return;
  }
  sample_row(&table->sample, index, row);
  table->header_line = table->sample.lines[table->first_data++];
  /* A word above the numbers of one end alone may be a name. */
  if (!is_told && (is_named ? recurring > 0 && count_numbers(row) == 0
                            : over_numbers == 1 || over_numbers == 2))
    warn_of_row(table, index, "is read as the header; if it is an edge, give --header no");
}
