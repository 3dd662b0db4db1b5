/* Accounts for the rows above an edge list's data. A row is no edge if it names the ends, stands
 * above one that does, has one field, or has a word above a column of numbers; but headings and
 * titles do not come again below, as ids do. */
#include "io/table/numbers.h"
#include "io/table/table.h"

static void warn_of_row(const struct text_table *table, uint64_t index, const char *what) {
  TABLE_WARN(table, table->sample.lines[index], "'%.*s' %s",
             QUOTED(string_table_get(&table->sample.rows, index)), what);
}

static uint32_t count_numbers(const struct row *row) {
  uint32_t numbers = 0;
  double value;
  for (uint32_t column = 0; column < row->filled; column++)
    numbers += parse_real(field_at(row, column), &value);
  return numbers;
}

/* A bit for each of the row's first three fields that comes again from row `below` on. */
static uint32_t recurring(const struct text_table *table, const struct row *row, uint64_t below) {
  uint32_t found = 0;
  struct row later;
  for (uint64_t i = below; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &later);
    for (uint32_t own = 0; own < min_u32(row->filled, 3); own++)
      for (uint32_t column = 0; column < min_u32(later.filled, 3); column++)
        if (row->fields[own].length > 0 && text_equals(row->fields[own], later.fields[column]))
          found |= 1U << own;
  }
  return found;
}

/* A bit for each column that holds only numbers from row `below` on, and none in this row. */
static uint64_t over_numbers(const struct text_table *table, const struct row *row,
                             uint64_t below) {
  uint64_t found = 0;
  double value;
  for (uint32_t at = 0; at < table->profile.width; at++) {
    const struct column_profile *column = &table->profile.columns[at];
    if (column->numbers > 0 && column->below_word <= min_u64(below, table->profile.rows - 1) &&
        (at >= row->count || !parse_weight(row->fields[at], &value)))
      found |= 1ULL << min_u32(at, 63);
  }
  return found;
}

/* Whether its words alone make the row a header for the rows from `below` on. */
static bool names_ends(const struct text_table *table, const struct row *row, uint64_t below) {
  if (columns_are_named(table->options->columns))
    return has_named_columns(row, table->options->columns);
  struct heading_pair ends = find_end_headings(row, NULL);
  const struct column_profile *columns = table->profile.columns;
  /* pandas and R leave the heading of their row numbers empty, and no edge lacks its source. */
  if (row->filled > 2 && row->fields[0].length == 0 &&
      (ends.match == MATCH_DEFAULTS ||
       (count_numbers(row) == 0 && holds_numbers(&table->profile, 0))))
    return true;
  /* pandas' 0,1 is an edge, unless it has the only numbers. */
  if (!ends.match || count_numbers(row) > 0)
    return ends.match == MATCH_DEFAULTS && below == 1 && columns[0].words > 1 &&
           columns[0].numbers + columns[1].numbers == 2;
  /* In a graph of words, "from to" is an edge. */
  if (ends.match == MATCH_WORDS || ends.match == MATCH_WEAK)
    return row->filled > 2 || !text_is(row->fields[0], "from") || recurring(table, row, below) != 3;
  /* So is "node1 node2" above "node3 node4", "src_x dst_x" above "src_y dst_y", or a late "u v". */
  struct row next;
  sample_row(&table->sample, below, &next);
  struct text heading = row->fields[ends.source];
  struct text id = field_at(&next, ends.source);
  size_t stem = heading.length - 1;
  bool is_alike = ends.match == MATCH_TWINS || ends.match == MATCH_DEFAULTS
                      ? id.length >= stem && memcmp(heading.start, id.start, stem) == 0
                      : find_end_headings(&next, NULL).match == ends.match;
  return next.count > 0 && !is_alike && (stem > 0 || row->filled > 2 || below <= 1) &&
         !recurring(table, row, below);
}

uint64_t find_named_header(const struct text_table *table) {
  uint64_t named = 0;
  for (struct row row; named < MOST_HEAD_ROWS; named++) {
    sample_row(&table->sample, named, &row);
    if (row.count > 0 && names_ends(table, &row, named + 1))
      break;
  }
  return named;
}

static bool is_title(const struct text_table *table, const struct row *row, uint64_t named) {
  uint64_t index = table->first_data;
  if (index >= named || index + 1 >= table->profile.rows || count_numbers(row) == row->filled)
    return false;
  if (row->filled < 2)
    return table->profile.cut > 0;
  bool has_width = row->filled == table->profile.width;
  if (named < MOST_HEAD_ROWS)
    return !has_width || !recurring(table, row, index + 1) || over_numbers(table, row, named + 1);
  /* R's write.table quotes its headings, and gives none to the row names. */
  bool heads_row_names = row->filled + 1 == table->profile.width &&
                         (table->options->header == SPATE_HEADER_YES ||
                          starts_with_mark(string_table_get(&table->sample.rows, index), "\""));
  struct row next;
  sample_row(&table->sample, index + 1, &next);
  return !has_width && !heads_row_names &&
         (over_numbers(table, row, MOST_HEAD_ROWS) || over_numbers(table, &next, index + 2)) &&
         (count_numbers(row) > 0 || !(recurring(table, row, index + 1) & 1));
}

/* "VERTICES [VERTICES] EDGES", on one line or two. Only the whole file can bear them out. */
static void read_counts(struct text_table *table, struct text_layout *layout) {
  const struct column_profile *columns = table->profile.columns;
  uint64_t counts[3];
  uint32_t found = 0;
  uint64_t below = table->first_data;
  struct row row;
  do {
    sample_row(&table->sample, below++, &row);
    for (uint32_t column = 0; column < row.filled; column++)
      if (found == COUNT_OF(counts) || !parse_count(row.fields[column], &counts[found++]))
        return;
  } while (found == 1 && row.filled == 1);
  if (found < 2 || (below > table->first_data + 1 && row.filled > 1) || layout->declares_entries ||
      columns[0].below_word > below || columns[row.filled == 1].largest > (double)counts[0] ||
      columns[1].largest > (double)max_u64(counts[0], counts[1]))
    return;
  layout->entries = counts[found == 3 && counts[0] == counts[1] ? 2 : 1];
  layout->declaring_line = table->sample.lines[below - 1];
  layout->first_row_may_count = row_fits(&row, table->profile.width);
  if (!layout->first_row_may_count) {
    layout->declares_entries = true;
    layout->vertices = counts[0];
    table->first_data = below;
  }
}

/* A comment of the data's width that names the ends, or is words parted as the data are, and no
 * prose. */
static bool take_commented_header(struct text_table *table) {
  const struct sample *sample = &table->sample;
  struct row row;
  uint32_t width = table->profile.width;
  split_row(sample->comment, sample->separator, false, &row);
  bool is_headings =
      row.filled == width && width > 2 &&
      (sample->separator != BLANKS || heading_is(row.fields[0], "id|index|edge|edgeid")) &&
      !table->options->columns && table->options->header == SPATE_HEADER_AUTO &&
      count_numbers(&row) == 0 && !recurring(table, &row, 0);
  if (row.filled != width)
    split_row(sample->comment, BLANKS, false, &row);
  if (row.filled != width || !(is_headings || names_ends(table, &row, 0)))
    return false;
  table->header = row;
  table->header_line = sample->comment_line;
  return table->header_is_comment = true;
}

static uint32_t count_characters(const struct text_table *table, uint64_t index,
                                 const char *which) {
  struct text line = string_table_get(&table->sample.rows, index);
  uint32_t count = 0;
  for (size_t i = 0; i < line.length; i++)
    count += strchr(which, line.start[i]) != NULL;
  return count;
}

/* Among names, nothing tells unknown headings or a title from an edge whose ends come only once. */
static void doubt_first_row(const struct text_table *table, const struct row *row, uint64_t named) {
  uint64_t index = table->first_data;
  struct row last;
  sample_row(&table->sample, table->profile.rows - 1, &last);
  bool is_unlike = count_characters(table, index, "0123456789") == 0 ||
                   count_numbers(row) != count_numbers(&last) ||
                   count_characters(table, index, " ") >
                       count_characters(table, table->profile.rows - 1, " ") + 1;
  if (named < MOST_HEAD_ROWS)
    warn_of_row(table, named,
                "looks like a header, but is read as an edge, as are the rows above it; start a "
                "title with #");
  else if (index + 1 < table->profile.rows &&
           (find_end_headings(row, NULL).match > MATCH_TWINS ||
            (index + 2 < table->profile.rows && is_unlike && !recurring(table, row, index + 1))))
    warn_of_row(
        table, index,
        "is read as an edge; if it is a header, give --header yes, and start a title with #");
}

void find_data(struct text_table *table, uint64_t named, struct text_layout *layout) {
  const spate_import_options *options = table->options;
  struct row row;
  for (;; table->first_data++) {
    sample_row(&table->sample, table->first_data, &row);
    if (!is_title(table, &row, named))
      break;
    warn_of_row(table, table->first_data,
                row.filled > 1 && row.filled + 1 == table->profile.width && named == MOST_HEAD_ROWS
                    ? "is skipped as a title; if it is a header, and the rows start with R's row "
                      "names, give --columns 2,3"
                    : "is skipped as a title");
  }
  uint64_t index = table->first_data;
  bool is_named = index == named && named < MOST_HEAD_ROWS;
  bool recurs = recurring(table, &row, index + 1);
  uint64_t over = recurs || count_numbers(&row) > 0 ? 0 : over_numbers(table, &row, index + 1);
  if (options->header == SPATE_HEADER_NO ||
      (index == 0 && !is_named && !over && take_commented_header(table)))
    return;
  bool is_told = options->header == SPATE_HEADER_YES || columns_are_named(options->columns);
  if (!is_told && !is_named && !over) {
    read_counts(table, layout);
    if (table->first_data == index)
      doubt_first_row(table, &row, named);
    return;
  }
  table->header = row;
  table->header_line = table->sample.lines[table->first_data++];
  /* A word above the numbers of one end alone may be a name. */
  if (!is_told && (is_named ? recurs && count_numbers(&row) == 0 : over == 1 || over == 2))
    warn_of_row(table, index, "is read as the header; if it is an edge, give --header no");
}
