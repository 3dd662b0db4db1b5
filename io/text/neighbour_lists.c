/* The heads of adjacency lists and of SIF, whose lines have any width. */
#include "io/table/numbers.h"
#include "io/table/separator.h"
#include "io/text/edge_table.h"

/* Whether the separator parts two fields of some row. Blanks beside another separator do not. */
static bool parts_fields(const struct sample *sample, char separator) {
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    struct text line = text_trimmed(sample_line(sample, i));
    bool is_quoted = false;
    for (size_t at = 0; at < line.length; at++) {
      is_quoted ^= line.start[at] == '"';
      if (line.start[at] == separator && !is_quoted &&
          (separator != BLANKS ||
           (!strchr(USUAL_SEPARATORS, line.start[at - 1]) && !strchr("\t,;|", line.start[at + 1]))))
        return true;
    }
  }
  return false;
}

static bool has_only_numbers(const struct sample *sample) {
  return sample->rows.count > 0 &&
         !has_word((struct text){sample->rows.bytes, string_table_bytes(&sample->rows)});
}

/* Only one may be there; but blanks between tabs are part of a name, unless all ids are numbers. */
static spate_status choose_list_separator(const char *name, const struct sample *sample,
                                          char *separator) {
  *separator = 0;
  for (const char *next = USUAL_SEPARATORS; *next; next++) {
    if (!parts_fields(sample, *next))
      continue;
    if (*separator == '\t' && !has_only_numbers(sample))
      break;
    if (*separator && (*separator != '\t' || *next != BLANKS))
      return FAIL(SPATE_ERROR_INPUT,
                  "%s has both %ss and %ss between its vertices; part them in one way and give no "
                  "weights, or if names hold one of them, give --separator %s or --separator %s",
                  name, separator_name(*separator), separator_name(*next),
                  separator_name(*separator), separator_name(*next));
    *separator = *next;
  }
  *separator = (char)(*separator ? *separator : BLANKS);
  return SPATE_OK;
}

static void note_numbers(const struct sample *sample, const spate_import_options *options,
                         struct text_layout *layout) {
  layout->shape.expects_numbers = has_only_numbers(sample);
  layout->ids_are_numbers = layout->shape.expects_numbers && !options->as_typed;
}

spate_status read_adjacency_head(struct line_reader *reader, const spate_import_options *options,
                                 struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct sample sample;
  layout->body = BODY_ADJACENCY;
  TRY(sample_read(reader, &scratch, layout->shape.comments.marks, &sample));
  TRY(refuse_brackets(&sample, BLANKS, reader->name));
  note_numbers(&sample, options, layout);
  return options->separator
             ? SPATE_OK
             : choose_list_separator(reader->name, &sample, &layout->shape.separator);
}

/* Many a file that is named as SIF is a plain table: it has one width, and a header, no relation,
 * or a weight where a target would be. */
static bool is_plain_table(const struct text_table *table) {
  struct row row;
  for (uint64_t i = table->header.count ? table->first_data : 0; i < table->sample.rows.count;
       i++) {
    table_row(table, i, &row);
    if (!row_fits(&row, table->width) || row.filled < 2)
      return false;
  }
  return table->header.count > 0 || table->width == 2 ||
         (table->width == 3 && holds_numbers(table, 2) && !holds_numbers(table, 0));
}

spate_status read_sif_head(struct team *team, struct line_reader *reader,
                           const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct sample sample;
  struct text_table *table;
  struct spate_import_options told = *options;
  TRY(sample_read(reader, &scratch, layout->shape.comments.marks, &sample));
  /* Cytoscape's rule: tabs if there are any, or else blanks. */
  for (const char *next = "\t ,;"; *next && !told.separator; next++)
    if (parts_fields(&sample, *next)) {
      layout->shape.separator = *next;
      told.separator = separator_name(*next);
    }
  TRY(look_at_edge_table(team, reader, &told, layout, &scratch, &table));
  if (!options->format && is_plain_table(table)) {
    if (!table->header.count)
      name_format(layout, "edges");
    return enter_edge_table(table, reader, options, layout);
  }
  layout->body = BODY_SIF;
  struct row first;
  table_row(table, 0, &first);
  bool has_header = options->header == SPATE_HEADER_AUTO
                        ? find_end_headings(&first, NULL).rank == WORD_PAIR
                        : options->header == SPATE_HEADER_YES;
  for (struct text line; has_header && reader->line < table->sample.lines[0];)
    TRY(line_reader_next(reader, &line));
  return SPATE_OK;
}
