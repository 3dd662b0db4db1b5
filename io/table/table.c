/* The head of a text file that declares nothing, by the rule of docs/formats.md: a reading accounts
 * for every row and field of a sample, the one with the best evidence for its two ends is taken,
 * and a tie is refused with the flags that settle it. The steps are the separator (separator.c),
 * the rows above the data (head.c) and the columns (columns.c). */
#include "io/table/table.h"

#include "io/table/separator.h"

/* Gephi gives each edge's direction as its type. */
static void warn_of_direction(const struct text_table *table) {
  struct row row;
  for (uint32_t column = 0; column < table->header.filled; column++) {
    if (!heading_is(field_at(&table->header, column), "type|edgetype|direction"))
      continue;
    for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
      sample_row(&table->sample, i, &row);
      if (text_is(field_at(&row, column), "undirected")) {
        TABLE_WARN(table, table->sample.lines[i],
                   "the row is read as a directed edge; --undirected lets all go both ways");
        return;
      }
    }
  }
}

static spate_status take_sample(struct text_table *table, struct line_reader *reader,
                                struct pool *pool, const struct text_layout *layout,
                                struct rival_separator *rival) {
  struct sample *sample = &table->sample;
  TRY(sample_read(reader, pool, &layout->comments, sample));
  sample->separator = layout->separator;
  if (!table->options->separator)
    TRY(choose_separator(sample, table->options->columns, layout->body == BODY_ADJACENCY, rival));
  return sample_profile(sample, 0, &table->profile);
}

static spate_status settle_rival(const struct text_table *table, struct rival_separator rival) {
  if (!rival.separator)
    return SPATE_OK;
  const char *name = separator_name(table->sample.separator);
  const char *other = separator_name(rival.separator);
  uint64_t last = table->sample.rows.count - 1;
  struct text row = string_table_get(&table->sample.rows, last);
  ERROR_AT(table->name, table->sample.lines[last],
           "rows such as '%.*s' %s parted by %ss, but %ss fit too; choose with --separator %s "
           "or --separator %s",
           QUOTED(row), rival.fits_as_well ? "may be" : "are read as", name, other, name, other);
  if (!rival.fits_as_well)
    team_warn(table->team, "%s", spate_error_message());
  return rival.fits_as_well ? SPATE_ERROR_INPUT : SPATE_OK;
}

/* Many a file that is named as SIF is a plain table. */
static bool is_sif(const struct text_table *table, const struct text_layout *layout,
                   uint64_t named) {
  const struct row_profile *profile = &table->profile;
  if (layout->body != BODY_SIF || table->options->format)
    return layout->body == BODY_SIF;
  return profile->misfits > 0 || (profile->titles > 0 && named == MOST_HEAD_ROWS) ||
         !(named < MOST_HEAD_ROWS || (profile->width == 2 && profile->cut > 0) ||
           table->options->header == SPATE_HEADER_YES || are_linked(profile, 0, 1) ||
           (holds_numbers(profile, 2) && !holds_numbers(profile, 0)));
}

/* Cytoscape's rule: tabs if there are any, or else blanks. */
static void read_sif_head(struct text_table *table, struct text_layout *layout, uint64_t named) {
  if (!table->options->separator && (layout->separator == BLANKS || table->profile.width == 2))
    layout->separator = sample_holds(&table->sample, "\t") ? '\t' : BLANKS;
  spate_header header = table->options->header;
  table->first_data = header == SPATE_HEADER_AUTO ? named == 0 : header == SPATE_HEADER_YES;
}

static spate_status read_rows_head(struct text_table *table, struct text_layout *layout,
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
  TRY(sample_profile(&table->sample, table->first_data, &table->profile));
  TRY(choose_columns(table, layout));
  if (!table->options->undirected && !layout->undirected)
    warn_of_direction(table);
  return SPATE_OK;
}

static void note_numbers(const struct text_table *table, struct text_layout *layout) {
  const struct row_profile *profile = &table->profile;
  uint32_t source = layout->columns[ROLE_SOURCE];
  uint32_t target = layout->columns[ROLE_TARGET];
  layout->expects_numbers = holds_numbers(profile, source) && holds_numbers(profile, target);
  layout->ids_are_numbers = layout->expects_numbers && !table->options->as_typed &&
                            !layout->declares_vertices &&
                            profile->columns[source].words + profile->columns[target].words == 0;
}

spate_status read_table_head(struct team *team, struct line_reader *reader,
                             const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct text_table *table;
  TRY(HOST_ARRAY(&scratch, table, 1));
  table->team = team;
  table->name = reader->name;
  table->options = options;
  struct rival_separator rival = {0};
  /* A line such as "#a #b" is a row if "#a" is some row's target. */
  layout->comments.spares_ids = !options->comment;
  TRY(take_sample(table, reader, &scratch, layout, &rival));
  if (layout->comments.spares_ids && !table->profile.shares_marked_id) {
    layout->comments.spares_ids = false;
    if (sample_holds(&table->sample, "#") || sample_holds(&table->sample, "%"))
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
