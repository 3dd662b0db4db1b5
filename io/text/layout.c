/* Tells a text file's format, from the user's word, its first lines or its name. */
#include "io/text/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/table/numbers.h"
#include "io/table/separator.h"
#include "io/text/edge_table.h"
#include "io/text/ntriples.h"
#include "io/text/tntp_trips.h"

bool has_extension(const char *path, const char *extensions) {
  const char *end = path + strlen(path);
  for (const char *dot; (dot = memrchr(path, '.', (size_t)(end - path))); end = dot) {
    struct text extension = {dot + 1, (size_t)(end - dot - 1)};
    if (!text_is_any(extension, "gz|bgz|xz|bz2|zst"))
      return text_is_any(extension, extensions);
  }
  return false;
}

void name_format(struct text_layout *layout, const char *name) {
  (void)snprintf(layout->format, sizeof layout->format, "%s", name);
}

/* SIF and N-Triples fix their columns, but may be read without their relations. */
static bool suits_triples(const char *columns) {
  return !columns || text_is_any(whole_text(columns), "1,3,2|1,3");
}

static spate_status starts_as_ntriples(struct line_reader *reader, bool *does) {
  struct text line;
  struct triple triple;
  line_reader_mark(reader);
  TRY(next_data_line(reader, &line));
  *does = line.start && starts_with_mark(line, "< _:") && split_triple(line, &triple) &&
          triple.predicate.start[0] == '<';
  line_reader_rewind(reader);
  return SPATE_OK;
}

static spate_status guess_format(struct line_reader *reader, const char *path,
                                 const spate_import_options *options, const char **format) {
  bool is_ntriples = false;
  if (suits_triples(options->columns) && !options->separator && !options->header)
    TRY(starts_as_ntriples(reader, &is_ntriples));
  struct text line;
  struct row row;
  line_reader_mark(reader);
  do {
    TRY(line_reader_next(reader, &line));
    split_row(line, BLANKS, false, &row);
  } while (line.start && reader->line < SAMPLE_ROWS &&
           (row.count == 0 || text_is(field_at(&row, 0), "c")));
  uint64_t count;
  bool is_dimacs = text_is(field_at(&row, 0), "p") && !parse_count(field_at(&row, 1), &count) &&
                   parse_count(field_at(&row, 2), &count) && parse_count(field_at(&row, 3), &count);
  bool is_mtx = text_is_any(field_at(&row, 0), "%%MatrixMarket|%MatrixMarket");
  bool is_tntp = starts_as_tntp(line);
  line_reader_rewind(reader);
  if (is_tntp)
    *format = "tntp";
  else if (is_mtx || has_extension(path, "mtx"))
    *format = "mtx";
  else if (is_dimacs || has_extension(path, "gr|dimacs"))
    *format = "dimacs";
  else if (has_extension(path, "graph|metis"))
    *format = "metis";
  else if (has_extension(path, "adj|adjlist"))
    *format = "adjacency";
  else if (is_ntriples)
    *format = "ntriples";
  else if (has_extension(path, "sif") && suits_triples(options->columns))
    *format = "sif";
  else
    *format = has_extension(path, "e") ? "graphalytics" : "edges";
  return SPATE_OK;
}

static spate_status take_marks_and_separator(const spate_import_options *options,
                                             struct text_layout *layout) {
  const char *marks = options->comment;
  if (marks && strlen(marks) >= sizeof layout->shape.comments.marks)
    return FAIL(SPATE_ERROR_INPUT, "--comment is '%s', which is longer than %zu bytes", marks,
                sizeof layout->shape.comments.marks - 1);
  layout->shape.comments.is_given = marks != NULL;
  if (marks && !text_is_any(whole_text(marks), "#%|%#"))
    (void)snprintf(layout->shape.comments.marks, sizeof layout->shape.comments.marks, "%s",
                   text_is(whole_text(marks), "none") ? "" : marks);
  return options->separator ? parse_separator(options->separator, &layout->shape.separator)
                            : SPATE_OK;
}

/* The first of the options for tables that is given and that the format has no use for. */
static const char *find_useless_option(struct text format, const spate_import_options *options) {
  bool has_triples = text_is_any(format, "sif|ntriples");
  bool has_lists = text_is_any(format, "sif|adjacency");
  bool has_columns = text_is(format, "tntp");
  if (options->columns && !has_columns && !(has_triples && suits_triples(options->columns)))
    return "--columns";
  if (options->weight && !has_columns && !text_is(format, "sif"))
    return "--weight";
  if (options->header != SPATE_HEADER_AUTO && !text_is(format, "sif"))
    return "--header";
  if (options->separator && !has_lists)
    return "--separator";
  return options->comment && !has_lists && !has_triples ? "--comment" : NULL;
}

static spate_status read_edge_list_head(struct team *team, struct line_reader *reader,
                                        const spate_import_options *options,
                                        struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct text_table *table;
  if (!options->format || text_is_any(whole_text(layout->format), "snap|konect"))
    TRY(read_edge_list_comments(reader, layout));
  TRY(look_at_edge_table(team, reader, options, layout, &scratch, &table));
  return enter_edge_table(table, reader, options, layout);
}

static spate_status read_triples_head(struct team *team, struct line_reader *reader,
                                      const spate_import_options *options,
                                      struct text_layout *layout) {
  if (strcmp(layout->format, "sif") == 0)
    TRY(read_sif_head(team, reader, options, layout));
  else
    layout->body = BODY_NTRIPLES;
  if (layout->body == BODY_ROWS)
    return SPATE_OK;
  if (options->weight)
    return FAIL(SPATE_ERROR_INPUT, "%s is read as sif, to which --weight does not apply",
                reader->name);
  layout->shape.columns[ROLE_KIND] =
      options->columns && strlen(options->columns) == 3 ? NO_COLUMN : 1;
  text_append(layout->description, DESCRIPTION_BYTES, "source 1, target 3%s; as %s",
              layout_has(layout, ROLE_KIND) ? ", kind 2" : "",
              layout->body == BODY_SIF ? "SIF" : "N-Triples");
  return SPATE_OK;
}

static spate_status read_head(struct team *team, struct line_reader *reader,
                              const spate_import_options *options, struct text_layout *layout) {
  struct text format = whole_text(layout->format);
  TRY(take_marks_and_separator(options, layout));
  if (text_is_any(format, "edges|triples|snap|konect|graphalytics"))
    return read_edge_list_head(team, reader, options, layout);
  if (!text_is_any(format, "mtx|dimacs|pace|metis|tntp|adjacency|sif|ntriples"))
    return FAIL(SPATE_ERROR_INPUT,
                "unknown format '%s'; use edges, triples, adjacency, sif, ntriples, snap, konect, "
                "graphalytics, mtx, dimacs, pace, metis, tntp, webgraph or hdf5",
                options->format);
  const char *useless = find_useless_option(format, options);
  if (useless)
    return FAIL(SPATE_ERROR_INPUT, "%s is read as %s, to which %s does not apply", reader->name,
                layout->format, useless);
  if (text_is(format, "mtx"))
    return read_matrix_market_head(reader, layout);
  if (text_is(format, "metis"))
    return read_metis_head(reader, layout);
  if (text_is_any(format, "dimacs|pace"))
    return read_dimacs_head(reader, layout);
  if (text_is(format, "tntp"))
    return read_tntp_head(team, reader, options, layout);
  return text_is(format, "adjacency") ? read_adjacency_head(reader, options, layout)
                                      : read_triples_head(team, reader, options, layout);
}

/* An entry takes two bytes at the least, and a line of METIS one; METIS may list an edge once. */
static spate_status check_promises(const struct line_reader *reader,
                                   const struct text_layout *layout) {
  uint64_t bytes = layout->file_bytes;
  bool has_too_many_lines = layout->body == BODY_METIS && layout->vertices > bytes;
  if (bytes == 0 || !layout->declares_entries || layout->count_is_advisory ||
      (layout->entries <= (layout->body == BODY_METIS ? bytes : bytes / 2) && !has_too_many_lines))
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT,
              "%s, line %" PRIu64 ": the header promises %" PRIu64
              " %s, more than a file of %" PRIu64 " bytes could hold",
              reader->name, layout->declaring_line,
              has_too_many_lines ? layout->vertices : layout->entries,
              has_too_many_lines ? "vertices" : "entries", bytes);
}

spate_status text_layout_read(struct team *team, struct line_reader *reader, const char *path,
                              const spate_import_options *options, struct text_layout *layout) {
  *layout = (struct text_layout){
      .shape = {.separator = BLANKS,
                .comments = {COMMENT_MARKS},
                .columns = {0, 1, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN},
                .least_fields = 2,
                .most_fields = 2}};
  const char *format = options->format;
  TRY(refuse_other_formats(reader, path, format));
  if (!format)
    TRY(guess_format(reader, path, options, &format));
  for (size_t i = 0; format[i] && i + 1 < sizeof layout->format; i++)
    layout->format[i] = (char)(format[i] | 0x20);
  TRY(read_head(team, reader, options, layout));
  layout->shape.comments.is_given |= layout->declares_vertices || layout->body == BODY_NTRIPLES;
  if (layout_has(layout, ROLE_WEIGHT) && !*layout->weight)
    text_append(layout->weight, sizeof layout->weight,
                layout->body == BODY_ROWS ? "column %" PRIu32 : "values",
                layout->shape.columns[ROLE_WEIGHT] + 1);

  const char *compression = input_stream_compression(reader->stream);
  struct stat found;
  if (compression)
    (void)snprintf(layout->compression, sizeof layout->compression, "%s", compression);
  else if (reader->name == path && !reader->returns_end_lines && stat(path, &found) == 0 &&
           S_ISREG(found.st_mode))
    layout->file_bytes = (uint64_t)found.st_size;
  layout->body_start = line_reader_offset(reader);
  return check_promises(reader, layout);
}
