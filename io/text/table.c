/* The head of a text file that declares nothing. One rule holds throughout: every row and field of
 * a sample is accounted for. The evidence for a pair of ends is, from strongest to weakest,
 * headings that name them, ids that they share, and numbers in both. The best reading is taken; if
 * another is as good, the file is refused with the flags that settle it; and what is skipped or
 * taken without evidence brings a warning. The steps are the separator (separator.c), the rows
 * above the data (table_head.c), and the columns (table_columns.c, table_contents.c). */
#include "io/text/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "io/text/separator.h"

__attribute__((format(printf, 3, 0))) static void blame(const struct table *table, uint64_t line,
                                                        const char *format, va_list arguments) {
  char cause[ERROR_MESSAGE_BYTES];
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  error_set("%s, line %" PRIu64 ": %s", table->name, line, cause);
}

void table_blame(const struct table *table, uint64_t line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  blame(table, line, format, arguments);
  va_end(arguments);
}

void table_warn(const struct table *table, uint64_t line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  blame(table, line, format, arguments);
  va_end(arguments);
  team_warn(table->team, "%s", spate_error_message());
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
        table_warn(table, table->sample.lines[i],
                   "the row is read as a directed edge; --undirected lets all go both ways");
        return;
      }
    }
  }
}

static spate_status take_sample(struct table *table, struct line_reader *reader, struct pool *pool,
                                const struct text_layout *layout, struct rival_separator *rival) {
  struct sample *sample = &table->sample;
  TRY(sample_read(reader, pool, &layout->comments, sample));
  sample->separator = layout->separator;
  if (!table->options->separator)
    TRY(layout->body == BODY_ADJACENCY ? choose_neighbour_separator(sample)
                                       : choose_separator(sample, table->options->columns, rival));
  return sample_survey(sample, 0, &table->survey);
}

static spate_status settle_rival(const struct table *table, struct rival_separator rival) {
  if (!rival.separator)
    return SPATE_OK;
  const char *name = separator_name(table->sample.separator);
  const char *other = separator_name(rival.separator);
  uint64_t last = table->sample.rows.count - 1;
  struct text row = string_table_get(&table->sample.rows, last);
  if (rival.fits_as_well)
    return TABLE_FAIL(table, table->sample.lines[last],
                      "rows such as '%.*s' may be parted by %ss or by %ss; choose with "
                      "--separator %s or --separator %s",
                      QUOTED(row), name, other, name, other);
  table_warn(table, table->sample.lines[last],
             "rows such as '%.*s' are parted at %ss; if %ss part them, give --separator %s",
             QUOTED(row), name, other, other);
  return SPATE_OK;
}

/* Many a file that is named as SIF is a plain table. */
static bool is_sif(const struct table *table, const struct text_layout *layout, uint64_t named) {
  const struct survey *survey = &table->survey;
  if (layout->body != BODY_SIF || table->options->format)
    return layout->body == BODY_SIF;
  return survey->misfits > 0 || (survey->titles > 0 && named == MOST_HEAD_ROWS) ||
         !(named < MOST_HEAD_ROWS || (survey->width == 2 && survey->cut > 0) ||
           table->options->header == SPATE_HEADER_YES || are_linked(survey, 0, 1) ||
           (holds_numbers(survey, 2) && !holds_numbers(survey, 0)));
}

/* Cytoscape's rule: tabs if there are any, or else blanks. */
static void read_sif_head(struct table *table, struct text_layout *layout, uint64_t named) {
  const struct string_table *rows = &table->sample.rows;
  if (!table->options->separator && (layout->separator == BLANKS || table->survey.width == 2))
    layout->separator = memchr(rows->bytes, '\t', string_table_bytes(rows)) ? '\t' : BLANKS;
  spate_header header = table->options->header;
  table->first_data = header == SPATE_HEADER_AUTO ? named == 0 : header == SPATE_HEADER_YES;
}

static spate_status read_rows_head(struct table *table, struct text_layout *layout,
                                   struct rival_separator rival) {
  uint64_t named = find_named_header(table);
  if (is_sif(table, layout, named)) {
    read_sif_head(table, layout, named);
    return SPATE_OK;
  }
  if (layout->body == BODY_SIF)
    name_format(layout, "edges");
  layout->body = BODY_ROWS;
  TRY(refuse_brackets(table));
  if (!table->options->columns && !table->options->format && strcmp(layout->format, "edges") == 0)
    TRY(refuse_dense_matrix(table));
  TRY(settle_rival(table, rival));
  find_data(table, named, layout);
  sample_row(&table->sample, table->first_data, &table->first);
  TRY(sample_survey(&table->sample, table->first_data, &table->survey));
  TRY(choose_columns(table, layout));
  if (!table->options->undirected && !layout->undirected)
    warn_of_direction(table);
  return SPATE_OK;
}

static void note_numbers(const struct table *table, struct text_layout *layout) {
  const struct survey *survey = &table->survey;
  uint32_t source = layout->columns[ROLE_SOURCE];
  uint32_t target = layout->columns[ROLE_TARGET];
  layout->expects_numbers = holds_numbers(survey, source) && holds_numbers(survey, target);
  layout->ids_are_numbers = layout->expects_numbers && !table->options->as_typed &&
                            !layout->declares_vertices &&
                            survey->columns[source].words + survey->columns[target].words == 0;
}

spate_status read_table_head(struct team *team, struct line_reader *reader,
                             const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct table *table;
  TRY(HOST_ARRAY(&scratch, table, 1));
  table->team = team;
  table->name = reader->name;
  table->options = options;
  struct rival_separator rival = {0};
  /* A line such as "#a #b" is a row if "#a" is some row's target. */
  layout->comments.spares_ids = !options->comment;
  TRY(take_sample(table, reader, &scratch, layout, &rival));
  if (layout->comments.spares_ids && !table->survey.shares_marked_id) {
    layout->comments.spares_ids = false;
    TRY(take_sample(table, reader, &scratch, layout, &rival));
  }
  if (table->sample.rows.count == 0)
    return SPATE_OK;
  layout->separator = table->sample.separator;
  TRY(layout->body == BODY_ADJACENCY ? refuse_other_lists(table)
                                     : read_rows_head(table, layout, rival));
  note_numbers(table, layout);
  uint64_t last_head_line = table->first_data ? table->sample.lines[table->first_data - 1] : 0;
  if (table->header_is_comment)
    last_head_line = table->header_line;
  for (struct text line; reader->line < last_head_line;)
    TRY(line_reader_next(reader, &line));
  return SPATE_OK;
}
